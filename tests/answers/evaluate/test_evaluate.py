import json
import subprocess
import sys

import pytest
from tiny import FILLER, FRUITS, stock

import whyfor
from whyfor.answers.walk.model import Answerer

PAIRS = [
    {"question": f"what is {filler} {thing}", "answer": f"it is {found}"}
    for filler in FILLER
    for thing, found in (("salt", "grape"), ("ice", "winter"))
]


@pytest.fixture
def trained(tiny, graph, tmp_path, trained_once):
    options = {"graph": graph, "out": tmp_path / "model", "model": tiny("t5")}
    return trained_once("salt", lambda: whyfor.train(PAIRS, **options)).model


@pytest.fixture
def file(tmp_path):
    (tmp_path / "pairs.json").write_text(json.dumps(PAIRS))
    return tmp_path / "pairs.json"


@pytest.mark.slow
def test_paths_that_carry_the_answer_are_shown_to_matter(tiny, tmp_path):
    """Each thing is met once, so only its path can tell the model which fruit to write."""
    things = [f"q{a}{b}x" for a in "bcdfghjklmnpqrstvwz" for b in "bcdfghjklmnpqrstvwz"]
    fruit = {thing: FRUITS[n * 7 // 3 % 8] for n, thing in enumerate(things)}
    triples = [(thing, "Yields", found) for thing, found in fruit.items()]
    triples += [
        (t, "Shuns", FRUITS[FRUITS.index(f) - 1 - n % 5]) for n, (t, f) in enumerate(fruit.items())
    ]
    pairs = [{"question": f"what is {t}", "answer": f"it is {f}"} for t, f in fruit.items()]
    graph = whyfor.graph.build(triples, out=tmp_path / "orchard")
    recipe = {"model": tiny("t5"), "epochs": 12, "learning_rate": 3e-3, "precision": "fp32"}
    walking = whyfor.train(pairs, graph=graph, out=tmp_path / "walking", layers=1, **recipe)
    plain = whyfor.train(pairs, walk=False, out=tmp_path / "plain", **recipe)

    found = whyfor.evaluate(walking, pairs, against=plain, max_tokens=5)
    assert found.paths["valid"] == 1
    assert found.paths["hit"]["low"] > found.paths["baselines"]["random"]["hit"]["high"]
    assert min(found.paths[name]["low"] for name in ("steering", "path_gain")) > 0
    gap = found.rougeL["value"] - found.against["rougeL"]["value"]
    assert found.differences["rougeL"]["value"] == pytest.approx(gap)
    assert found.differences["rougeL"]["low"] > 0
    assert "The paths matter" in str(found)

    asked = whyfor.ask(walking, found.per_row[0]["question"], ablate=True)
    (path,) = asked.paths
    assert path["marks"] == [{"node": path["nodes"][1], "span": [6, len(asked.answer)]}]
    assert f"it is [{path['nodes'][1]}]" in str(asked)
    assert "Without it:" in str(asked)


def test_a_model_that_ignores_its_paths_is_not(trained, tmp_path):
    model = whyfor.load(trained)
    for hop in model.hops:
        hop.inject.weight.data.zero_()
    model.save(tmp_path / "deaf")
    found = whyfor.evaluate(tmp_path / "deaf", PAIRS, max_tokens=5)
    assert found.paths["steering"]["value"] == found.paths["path_gain"]["value"] == 0
    assert "not shown to matter" in str(found)


def test_every_metric_and_form_of_output(cli, trained, tiny, file, tmp_path):
    judges = ["--bertscore-model", tiny("roberta"), "--bertscore-layer", 2]
    judges += ["--bartscore-model", tiny("bart"), "--metrics", "rouge,bertscore,bartscore,paths"]
    outs = [
        part
        for s in ("html", "json", "csv", "tex", "pdf")
        for part in ("--out", tmp_path / f"e.{s}")
    ]
    run = cli(
        "evaluate", trained, file, *judges, *outs, "--against", trained, "--max-tokens", 4, "--json"
    )
    found = json.loads(run.out, parse_constant=pytest.fail)
    for name in ("rouge1", "rouge2", "rougeL", "r", "bertscore", "bartscore"):
        assert found[name]["low"] <= found[name]["value"] <= found[name]["high"]
        assert found["differences"][name] == {"value": 0, "low": 0, "high": 0}
    assert "layer:2|idf|raw" in found["signatures"]["bertscore"]
    assert whyfor.load(tmp_path / "e.json").to_dict() == found
    assert (tmp_path / "e.html").read_text(encoding="utf-8").count('class="whyfor-walk"') == 4


def test_answers_are_written_once(trained, file, monkeypatch):
    first = whyfor.evaluate(trained, file, max_tokens=4)
    monkeypatch.setattr(Answerer, "encode", lambda *_: pytest.fail("answered again"))
    assert whyfor.evaluate(trained, file, max_tokens=4) == first
    program = "import sys, whyfor; whyfor.evaluate(*sys.argv[1:], max_tokens=4)"
    program += "; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, trained, file]).returncode == 0


def test_rows_that_it_trained_on_are_left_out_and_counted(trained):
    same = whyfor.evaluate(trained, PAIRS, metrics="rouge", max_tokens=2)
    assert same.rows == {"eval": 5, "trained_on": 19, "dropped": 0}
    seen = [p for p in PAIRS if p["question"] not in {r["question"] for r in same.per_row}]
    shouted = [pair | {"question": pair["question"].upper() + "?"} for pair in seen[:3]]
    new = [{"question": f"what is it {n}", "answer": "水"} for n in range(4)]
    other = whyfor.evaluate(trained, shouted + new, max_tokens=2)
    assert other.rows == {"eval": 4, "trained_on": 3, "dropped": 0}
    assert (other.counts["no_paths"], other.counts["unread_by_rouge"]) == (4, 4)
    assert other.paths["information"] is None
    assert "No question was linked" in other._repr_html_()
    json.dumps(other.to_dict(), allow_nan=False)
    with pytest.raises(whyfor.InputError, match="trained on all 3 rows"):
        whyfor.evaluate(trained, shouted)


def test_an_attached_model_leaves_out_the_pairs_that_it_was_given(tiny, graph, tmp_path):
    given = [(pair["question"], pair["answer"]) for pair in PAIRS[2:9]]
    whyfor.attach(*stock(tiny("t5")), graph, pairs=given).save(tmp_path / "m")
    found = whyfor.evaluate(tmp_path / "m", PAIRS[:5], metrics="rouge", max_tokens=2)
    assert (found.rows["eval"], found.rows["trained_on"]) == (2, 3)


def test_no_baseline_is_led_by_the_gold_answer_of_its_own_question(tiny, tmp_path):
    """With no training answers to count, the file's are counted. Each names one node, once."""
    things = [f"q{letter}x" for letter in "bcdfghjklm"]
    triples = [(t, "Yields", f"{t}{end}") for t in things for end in ("a", "b")]
    graph = whyfor.graph.build(triples, out=tmp_path / "g")
    whyfor.attach(*stock(tiny("t5")), graph, layers=1).save(tmp_path / "m")
    pairs = [{"question": f"what is {thing}", "answer": f"{thing}b"} for thing in things]
    paths = whyfor.evaluate(tmp_path / "m", pairs, max_tokens=2).paths
    assert (paths["walks"], paths["baselines"]["frequent"]["hit"]["value"]) == (10, 0)


def test_one_row_is_too_few_for_an_interval():
    with pytest.raises(whyfor.InputError, match="2 or more"):
        whyfor.evaluate("model", PAIRS, eval_rows=1)


def test_a_metric_model_that_cannot_be_had_is_named_with_its_flag(
    cli, trained, tiny, file, offline
):
    for arguments, parts in [
        (["bertscore"], ["microsoft/deberta-large-mnli", "--bertscore-model"]),
        (["bartscore"], ["facebook/bart-large-cnn", "--bartscore-model"]),
        (["bartscore", "--bartscore-model", tiny("t5")], ["Give --bartscore-model a BART"]),
        (["bertscore", "--bertscore-model", tiny("roberta")], ["Give --bertscore-layer"]),
        (["bleu"], ["--metrics is one of"]),
    ]:
        run = cli("evaluate", trained, file, "--metrics", *arguments)
        assert run.code == 2
        assert all(part in run.err for part in parts)


def test_taking_a_path_away_leaves_the_question_as_if_unlinked(model):
    question = model.question("why does salt melt ice")
    assert question.without(1).without(0).ids == model.words.enclose(
        model.words.encode(["why does salt melt ice"])[0]
    )
    rest = question.without(0)
    assert model.backbone.tokenizer.convert_ids_to_tokens(rest.ids[rest.marks[0]]) == "<rel_tok>"
    asked = whyfor.ask(model, "what is salt", ablate=True, max_tokens=5)
    model.walking = False
    assert (
        asked.paths[0]["without"]["answer"]
        == whyfor.ask(model, "what is salt", max_tokens=5).answer
    )


def test_a_breakdown_has_the_figures_of_each_part_and_no_interval_for_one_row(trained):
    rows = [
        {"question": f"why {pair['question']}", "answer": pair["answer"], "topic": "ab"[n % 2]}
        for n, pair in enumerate(PAIRS)
    ]
    short = {"metrics": "rouge", "max_tokens": 6}
    found = whyfor.evaluate(trained, rows, against=trained, by="topic", **short)
    for topic, part in found.by.items():
        own = [row for row in rows if row["topic"] == topic]
        alone = whyfor.evaluate(trained, own, **short)
        assert part["rows"] == len(own)
        assert part["rougeL"]["value"] == pytest.approx(alone.rougeL["value"])
        assert part["differences"]["rougeL"]["value"] == 0
    assert list(found.by) == ["a", "b"]
    rows[0]["topic"] = "lone"
    found = whyfor.evaluate(trained, rows, against=trained, by="topic", **short)
    assert found.by["lone"] == {"rows": 1}
    assert "lone" in str(found)
