import csv
import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from tiny import guessing_game

import whyfor
from whyfor.core import jobs
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_corpus
from whyfor.rationales.score.outcomes import Outcome
from whyfor.rationales.score.records import BB, IB, II
from whyfor.studies import claims, papers
from whyfor.studies import run as record
from whyfor.studies.catalogue import STUDIES


def around(value, margin=0.1):
    return whyfor.Estimate(value=value, low=value - margin, high=value + margin)


def results(study):
    return study["tables"]["results"]["rows"]


def test_a_ranking_has_the_figures_of_score_and_shares_its_fine_tunes(tiny, rows_file, trainings):
    labelled = [
        {"text": row["question"], "label": ("yes", "no")[n % 2], "rationale": row["noise"]}
        for n, row in enumerate(guessing_game(40))
    ]
    options = {"data": [rows_file, labelled], "model": [tiny("t5"), tiny("bart")]}
    scored = whyfor.score(rows_file, model=tiny("t5"))
    study = whyfor.study("treu-ranking", **options)
    assert len(trainings) == 8
    first = results(study)[0]
    assert (first["TREU"], first["Simulatability"]) == (scored.treu, scored.simulatability)
    assert {row["class"] for row in study["tables"]["classes"]["rows"]} == {"yes", "no"}
    assert len(study["tables"]["order"]["rows"]) == 4
    assert whyfor.study("treu-ranking", **options) == study
    assert len(trainings) == 8


def test_a_study_writes_its_report_tables_and_figure(cli, tiny, rows_file, tmp_path):
    out = tmp_path / "out"
    run = cli("study", "self-rationalization", "--data", rows_file, "--model", tiny("t5"),
              "--out", out, "--json")  # fmt: skip
    assert run.code == 0
    found = results(json.loads(run.out))
    table = list(csv.DictReader((out / "results.csv").open(encoding="utf-8-sig")))
    assert [row["setting"] for row in table] == ["Baseline", "Self-rationalization", "Infusion"]
    assert [float(row["accuracy"]) for row in table] == [r["accuracy"]["value"] for r in found]
    assert "<svg" in (out / "report.html").read_text()
    assert "Infusion beats Baseline" in (out / "tables.tex").read_text()
    assert (out / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "Infusion beats Baseline" in (out / "claims.csv").read_text()
    assert "<svg" in (out / "figure.svg").read_text()
    assert results(whyfor.load(out / "study.json")) == found


def test_a_folder_keeps_no_table_of_an_earlier_study(tiny, rows_file, tmp_path):
    out = tmp_path / "out"
    whyfor.study("treu-ranking", data=rows_file, model=tiny("t5")).save(out)
    assert (out / "order.csv").exists()
    (out / "times.csv").write_text("mine")
    whyfor.study("negation", data=rows_file, model=tiny("t5")).save(out)
    assert {path.stem for path in out.glob("*.csv")} == {"results", "claims", "times"}


def test_long_names_stay_apart_in_the_figure_and_a_tie_is_no_order(tiny, rows_file, tmp_path):
    files = [tmp_path / ("long_" * 20) / f"round_{n}.jsonl" for n in (1, 2)]
    files[0].parent.mkdir()
    for file in files:
        file.write_bytes(rows_file.read_bytes())
    study = whyfor.study("treu-ranking", data=files, model=tiny("t5"))
    assert study["tables"]["order"]["rows"][0]["order"] == f"{files[0]} = {files[1]}"
    study.save(tmp_path / "figure.svg")
    assert re.findall(r"round_(.)\.jsonl, t5", (tmp_path / "figure.svg").read_text()) == ["1", "2"]


def test_jobs_that_fail_alike_show_one_log(tiny):
    rows = [row | {"question": row["question"] * 100} for row in guessing_game(20)]
    shown = str(
        whyfor.study("self-rationalization", data=rows, rationale="tells", model=tiny("bart"))
    )
    assert "3 jobs failed, which leaves holes. Of 2 claims: 2 not tested." in shown
    assert (shown.count("never cut"), shown.count("(and of 2 more) ends")) == (1, 1)


def test_a_dry_run_keeps_nothing_and_knows_what_is_cached(cli, tiny, rows_file, home):
    options = {"data": rows_file, "model": tiny("t5"), "dry_run": True}
    before = whyfor.study("self-rationalization", **options)
    assert [job["cached"] for job in before.jobs] == [False] * 3
    assert not (home / "runs").exists()
    longer = whyfor.study("self-rationalization", epochs=10_000, **options)
    assert all(job["seconds"] > 10 for job in longer.jobs)
    whyfor.score(rows_file, model=tiny("t5"))
    after = whyfor.study("self-rationalization", **options)
    assert [job["cached"] for job in after.jobs] == [True, True, False]
    assert "3 jobs, 2 cached" in str(after)


def test_a_failed_job_leaves_a_hole_and_a_rerun_does_only_that(
    cli, tiny, rows_file, trainings, monkeypatch
):
    from whyfor.models.training import loop

    def faulty(*arguments, label, fine_tune=loop.fine_tune, **options):
        if "Self" in label:
            raise MemoryError("no room for the model")
        return fine_tune(*arguments, label=label, **options)

    command = (
        "study",
        "self-rationalization",
        "--data",
        rows_file,
        "--model",
        tiny("t5"),
        "--json",
    )
    with monkeypatch.context() as patch:
        patch.setattr(loop, "fine_tune", faulty)
        run = cli(*command)
    study = json.loads(run.out)
    assert run.code == 1
    assert [row["accuracy"] is None for row in results(study)] == [False, True, False]
    assert study["claims"][1]["verdict"] == claims.NOT_RUN
    (failure,) = study["failures"]
    assert "no room for the model" in failure["ending"]
    assert cli(*command).code == 0
    assert trainings == ["Baseline", "Infusion", "Self-rationalization"]


def test_fractions_grow_to_the_rows_that_score_trains_on(tiny, rows_file, trainings, tmp_path):
    study = whyfor.study("data-fraction", data=rows_file, model=tiny("t5"), seeds=1)
    assert [row["rows"] for row in results(study)] == list(range(4, 41, 4))
    whole = whyfor.score(rows_file, model=tiny("t5")).accuracy
    assert len(trainings) == 20
    assert [results(study)[-1][pair] for pair in ("BB", "IB", "II", "BI")] == list(whole.values())
    study.save(tmp_path / "figure.svg")
    assert "% of the training rows" in (tmp_path / "figure.svg").read_text()
    tenth = whyfor.study("first-tenth", data=rows_file, model=tiny("t5"), seeds=1)
    assert len(trainings) == 20
    found = {row["setting"]: row["accuracy"]["value"] for row in results(tenth)}
    assert found == pytest.approx({pair: results(study)[0][pair] for pair in found}, abs=1e-4)
    assert list(found) == ["BB", "IB", "BI", "II"]


def test_negation_finds_a_planted_drop_in_its_class_alone(tiny, monkeypatch):
    rows = [
        {"text": f"q{n}", "label": "ab"[n % 2] * 2, "rationale": ("it is", "it isn't")[n // 2 % 2]}
        for n in range(500)
    ]

    def planted(experiment):
        misled = [r.answer == "aa" and "n't" in r.rationale for r in experiment.sample.eval]
        right = {"baseline|baseline": [True] * len(misled), "infusion|baseline": ~np.array(misled)}
        return {k: Outcome([], np.array([v], dtype=float), None) for k, v in right.items()}

    monkeypatch.setattr("whyfor.rationales.score.experiments.Experiment.outcomes", planted)
    study = whyfor.study("negation", data=rows, model=tiny("t5"), train_rows=8)
    assert [(r["class"], r["gap"]["value"]) for r in results(study)] == [("aa", 1), ("bb", 0)]
    assert [c["verdict"] for c in study.claims] == [claims.HELD, claims.BEYOND]


def test_a_revelio_study_agrees_with_train_and_evaluate(
    tiny, pairs_file, small_graph, trainings, tmp_path
):
    recipe = {"model": tiny("t5"), "epochs": 12, "learning_rate": 3e-3, "graph": small_graph}
    schedule = whyfor.study("revelio-main", data=pairs_file, dry_run=True, **recipe)
    assert [job["cached"] for job in schedule.jobs] == [False, False]
    trainings.clear()
    study = whyfor.study("revelio-main", data=pairs_file, **recipe)
    trained = whyfor.train(pairs_file, out=tmp_path / "model", **recipe)
    assert len(trainings) == 2
    expected = whyfor.evaluate(trained, pairs_file, metrics="rouge")
    walking = results(study)[1]
    assert walking["ROUGE-L"]["value"] == pytest.approx(expected.rougeL["value"], abs=1e-3)
    assert walking["R"] == pytest.approx(expected.r["value"], abs=1e-3)
    assert walking["R"] > 0
    assert all(row["minutes"] > 0 for row in study["times"]["rows"])
    assert "times" not in study.to_dict()

    layers = whyfor.study("revelio-layers", data=pairs_file, **recipe)
    assert results(layers)[1]["ROUGE-L"] == walking["ROUGE-L"]
    assert len(trainings) == 5
    two, three = (results(layers)[n]["ROUGE-L"]["value"] for n in (1, 2))
    assert abs(layers.claims[-1]["gap"]["value"] - 0.5) == pytest.approx(abs(two - three))

    both = whyfor.study(
        "revelio-main", data=pairs_file, **recipe | {"model": [tiny("t5"), tiny("bart")]}
    )
    *_, overall, of_t5, of_bart = (each["gap"]["value"] for each in both.claims)
    assert overall == pytest.approx((of_t5 + of_bart) / 2)
    with pytest.raises(whyfor.InputError, match="--rationale is for the TREU studies"):
        whyfor.study("revelio-main", data=pairs_file, rationale="why", **recipe)


def test_the_keyword_study_varies_the_extractor(tiny, pairs_file, small_graph, monkeypatch):
    from whyfor.graph import keywords

    used = []
    for name in ("yake", "keybert"):
        monkeypatch.setitem(
            keywords.EXTRACTORS, name, lambda n=name: used.append(n) or keywords.rake
        )
    study = whyfor.study("revelio-keywords", data=pairs_file, model=tiny("t5"), graph=small_graph)
    assert [row["variant"] for row in results(study)] == ["RAKE", "YAKE", "KeyBERT"]
    assert set(used) == {"yake", "keybert"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--data", "nowhere.csv"], "no file or folder"),
        (["--executor", "slurm"], "needs sbatch"),
        (["--executor", "local", "--time", "soon"], "--time takes minutes"),
        (["--partition", "gpu"], "needs --executor"),
        (["--executor", "local", "--gpus", "0", "--device", "cuda"], "leave out --device"),
        (["--seeds", "42"], "For the one seed 42"),
        (["--graph", "g"], "for the REVELIO studies"),
        (["--device", "gpu", "--precision", "fp32"], "no device 'gpu'"),
    ],
)
def test_faults_are_named_before_any_training(
    cli, tiny, rows_file, trainings, monkeypatch, flags, message
):
    monkeypatch.setenv("PATH", "")
    run = cli("study", "negation", "--data", rows_file, "--model", tiny("t5"), *flags)
    assert (run.code, trainings) == (2, [])
    assert message in run.err


@pytest.mark.parametrize("executor", [None, pytest.param("local", marks=pytest.mark.slow)])
def test_a_study_holds_off_pruning_and_stops_whole_when_cancelled(
    tiny, rows_file, trainings, monkeypatch, executor
):
    run_missing = record.run_missing

    def cancelled_first(*arguments):
        with pytest.raises(whyfor.WhyforError, match="A run is using the cache"):
            whyfor.cache(prune="all")
        jobs.current.get().cancel()
        return run_missing(*arguments)

    monkeypatch.setattr(record, "run_missing", cancelled_first)
    with pytest.raises(jobs.Cancelled):
        whyfor.study("data-fraction", data=rows_file, model=tiny("t5"), executor=executor)
    assert len(trainings) <= 1
    assert whyfor.cache(prune="all").kinds["weights"]["entries"] == 0


def test_the_list_names_every_study(cli):
    assert [line.split()[0] for line in cli("study", "--list").out.splitlines()] == list(STUDIES)


def test_a_claim_needs_every_gap():
    def verdict(*gaps):
        return claims.claim("", *gaps)["verdict"]

    assert verdict(around(0.2), around(0.3)) == claims.HELD
    assert verdict(around(0.2), around(0.05)) == claims.BEYOND
    assert verdict(around(0, 1), around(-0.2)) == claims.NOT_HELD
    assert verdict(around(0.2), None) == claims.NOT_RUN
    assert claims.claim("", around(0.2), None, ran=True)["verdict"] == claims.BEYOND
    assert claims.minus(around(1, 0.3), around(0, 0.4)) == pytest.approx(around(1, 0.5))


def test_limits_and_means_keep_their_margins():
    assert claims.under(0.5, around(0.1, 0.2)) == pytest.approx(around(0.4, 0.2))
    assert claims.mean_of([around(1, 0.3), around(3, 0.4)]) == pytest.approx(around(2, 0.25))
    assert claims.mean_of([around(1), None]) is None


@pytest.mark.parametrize(
    ("other", "alike", "unlike"),
    [
        (-1, claims.HELD, claims.NOT_HELD),
        (-0.01, claims.BEYOND, claims.BEYOND),
        (0.01, claims.BEYOND, claims.BEYOND),
        (1, claims.NOT_HELD, claims.HELD),
    ],
)
def test_backbones_agree_or_differ_only_beyond_their_intervals(other, alike, unlike):
    rankings = [{"a": around(1), "b": around(0)}, {"a": around(0), "b": around(other)}]
    assert claims.orders_claim("", rankings, alike=True)["verdict"] == alike
    assert claims.orders_claim("", rankings, alike=False)["verdict"] == unlike


def test_the_papers_own_accuracies_bear_out_its_claims_but_one(tiny, monkeypatch):
    rows = guessing_game(2000)
    taught = [row | {"id": f"t{row['id']}", "question": row["id"]} for row in rows[:8]]
    corpus = load_corpus({"train": taught, "test": rows}, columns=Columns(rationale="tells"))
    named = {name: replace(corpus, name=name, named=name) for name in papers.ACCURACIES["t5"]}

    def printed(experiment):
        accuracies = papers.ACCURACIES[experiment.settings.model.family][
            experiment.label.split(",")[0]
        ]
        places = np.arange(len(experiment.sample.eval))[None] / len(experiment.sample.eval)
        right = (1.0 * (places < accuracy) for accuracy in accuracies)
        return {name: Outcome([], r, None) for name, r in zip((BB, IB, II), right, strict=True)}

    monkeypatch.setattr("whyfor.studies.run.StudyRequest.rationales", lambda *_: named)
    monkeypatch.setattr("whyfor.rationales.score.experiments.Experiment.outcomes", printed)
    monkeypatch.setattr(record, "run_missing", lambda *_: [])
    for module in (
        "rationales.score.outcomes",
        "studies.cells",
    ):  # printed figures owe nothing to a seed
        monkeypatch.setattr(f"whyfor.{module}.seed_variance", lambda *_: 0.0)
    study = whyfor.study("treu-ranking", model=[tiny("bart"), tiny("t5")], eval_rows=2000)
    verdicts = [each["verdict"] for each in study.claims]
    assert (len(verdicts), verdicts.count(claims.HELD)) == (19, 12)
    # In the paper's own table, BART's IB on ComVE is the higher.
    (refuted,) = (each for each in study.claims if each["verdict"] == claims.NOT_HELD)
    assert "in every setting" in refuted["claim"]
    assert refuted["gap"]["value"] == pytest.approx(0.527 - 0.596)
    # Table 3's TREU: BART, then T5. The study works it out from the rows, and from the table.
    table = [0.483, 0.263, 0.252, -0.14, -0.164, 0.591, 0.197, 0.133, -0.157, -0.284]
    assert [row["TREU"]["value"] for row in results(study)] == pytest.approx(table)
    assert [row["paper's TREU"] for row in results(study)] == table


def test_a_studys_rouge_interval_stays_in_range(tiny, pairs_file, small_graph, monkeypatch):
    from whyfor.studies import revelio

    one_good_answer = np.array([[90.0, 0, 0]])
    monkeypatch.setattr(revelio._Variant, "scores", lambda self, metric: one_good_answer)
    study = whyfor.study(
        "revelio-main", data=pairs_file, model=tiny("t5"), graph=small_graph, eval_rows=3
    )
    assert results(study)[0]["ROUGE-L"] == {"value": 30, "low": 0, "high": 100}


def test_the_drugmechdb_script_keeps_each_drug_in_one_split(tmp_path):
    def record(drug, disease):
        names = {"D": drug, "P": "dorase B", "I": disease}
        return {
            "nodes": [{"id": key, "label": "Thing", "name": name} for key, name in names.items()],
            "links": [
                {"key": "inhibits", "source": "D", "target": "P"},
                {"key": "causes", "source": "P", "target": "I"},
            ],
        }

    source, folder = tmp_path / "indication_paths.json", tmp_path / "mechanisms"
    source.write_text(json.dumps([record(f"drug {n // 2}", f"ill {n}") for n in range(80)]))
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "drugmechdb.py"))
    script["main"](source, folder)
    splits = [list(map(json.loads, path.read_text().splitlines())) for path in folder.iterdir()]
    assert sum(map(len, splits)) == 80
    assert sum(len({row["drug"] for row in rows}) for rows in splits) == 40
    first = next(row for rows in splits for row in rows if "ill 0" in row["answer"])
    assert first["answer"] == "Drug 0 inhibits dorase B. Dorase B causes ill 0."
    assert whyfor.graph.build(f"{folder}_graph.csv", out=tmp_path / "graph").edges == 120
