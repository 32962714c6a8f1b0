import json
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest
from tiny import guessing_game, hub_cache

import whyfor
from whyfor.data.corpus import load_corpus
from whyfor.models.training.settings import Recipe
from whyfor.rationales.score.settings import ScorerSettings, VerdictSettings

LEARNING = {"epochs": 6, "learning_rate": 4e-3, "precision": "fp32"}


@pytest.fixture
def small(tiny):
    def score(rows=None, **changes):
        options = {"model": tiny("t5"), "rationale": "tells", "precision": "fp32"} | changes
        return whyfor.score(guessing_game(30) if rows is None else rows, **options)

    return score


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, guessing_game(30))))
    return path


@pytest.mark.slow
def test_a_rationale_that_holds_the_answer_helps_and_noise_does_not(small, trainings):
    # Said several times, so that a tiny model need not learn to read positions.
    rows = [row | {"tells": f"{row['answer']} " * 5} for row in guessing_game(600)]
    tells, noise = (small(rows, rationale=name, **LEARNING) for name in ("tells", "noise"))
    assert tells.accuracy["infusion|infusion"] > 0.9
    assert tells.accuracy["baseline|baseline"] < 0.45
    assert tells.treu["low"] > 0.25
    assert noise.treu["low"] < 0 < noise.treu["high"]
    assert abs(noise.treu["value"]) < 0.15
    assert trainings == ["Baseline", "Infusion", "Infusion"]
    assert tells.signature == noise.signature


@pytest.mark.slow
@pytest.mark.parametrize("family", ["t5", "bart"])
def test_generation_and_self_rationalization_learn_a_constant_answer(small, tiny, family):
    rows = [row | {"choices": ["fig", "lime"], "answer": "lime"} for row in guessing_game(120)]
    options = {"predict": "generate", "self_rationalization": True, "target_length": 12}
    result = small(rows, model=tiny(family), **options, **LEARNING | {"epochs": 8})
    assert result.accuracy["baseline|baseline"] == 1
    assert result.self_rationalization["accuracy"]["value"] == 1
    assert result.unmatched["self-rationalization"] == 0


def test_outputs_that_match_no_choice_are_counted(small):
    result = small(predict="generate", target_length=8, learning_rate=1e-9)
    assert result.unmatched["baseline|baseline"] == result.rows["eval"] == 6
    assert result.accuracy["baseline|baseline"] == 0
    assert "6 in baseline|baseline" in str(result)


def edited(column, value):
    return [row | {column: value(row)} for row in guessing_game(30)]


BOTH = ["Baseline", "Infusion"]


@pytest.mark.parametrize(
    ("change", "retrained"),
    [
        ({}, []),
        ({"rows": edited("id", lambda row: row["id"] + "x")}, []),
        ({"rows": edited("noise", lambda row: "unused")}, []),
        ({"rows": edited("copy", lambda row: row["tells"]), "rationale": "copy"}, []),
        ({"eval_rows": 3, "device": "cpu", "by": "noise", "train_rows": 500}, []),
        ({"predict": "generate", "target_length": 8}, []),
        ({"rationale": "noise"}, ["Infusion"]),
        ({"max_length": 30}, ["Infusion"]),
        ({"truncate": "end"}, ["Infusion"]),
        ({"self_rationalization": True}, ["Self-rationalization"]),
        ({"rows": edited("question", lambda row: row["question"] + " fig")}, BOTH),
        ({"rows": edited("answer", lambda row: row["choices"][0])}, BOTH),
        ({"rows": edited("choices", lambda row: row["choices"][::-1])}, BOTH),
        ({"seeds": 2}, BOTH),
        ({"epochs": 2}, BOTH),
        ({"batch_size": 4}, BOTH),
        ({"learning_rate": 1e-4}, BOTH),
        ({"train_rows": 10}, BOTH),
        ({"precision": "bf16"}, BOTH),
    ],
)
def test_what_changes_a_cache_key(small, trainings, trained_once, change, retrained):
    trained_once("small score", small)
    trainings.clear()
    small(**change)
    assert trainings == retrained


def test_a_model_is_known_by_its_content_and_not_its_path(small, tiny, tmp_path, trainings):
    small()
    moved = shutil.copytree(tiny("t5"), tmp_path / "moved")
    small(model=moved)
    assert trainings == BOTH
    shutil.copytree(tiny("flan"), moved, dirs_exist_ok=True)
    small(model=moved)
    assert trainings == BOTH * 2


def test_a_model_read_from_the_cache_predicts_as_it_did_when_trained(small, home):
    first = small()
    shutil.rmtree(next(home.glob("runs/*/prediction")))
    assert small() == first


def test_every_kind_of_input_gives_one_result_that_saves_and_loads(small, file, tmp_path):
    import datasets
    import pandas

    rows = guessing_game(30)
    kinds = (rows, file, pandas.DataFrame(rows), datasets.Dataset.from_list(rows))
    results = [small(data, seeds=2) for data in kinds]
    assert all(result.per_row == results[0].per_row for result in results)
    results[0].save(tmp_path / "score.json")
    assert whyfor.load(tmp_path / "score.json") == results[0]
    assert f"{results[0].treu['value']:+.3f}" in str(results[0])


def test_a_cached_score_prints_the_same_json_and_loads_no_torch(cli, file, tiny):
    arguments = ["score", file, "--model", tiny("t5"), "--rationale", "tells", "--json"]
    first = cli(*arguments)
    document = json.loads(first.out)
    assert document["rows"] == {"train": 24, "eval": 6, "dropped": 0}
    assert set(document["treu"]) == set(document["simulatability"]) == {"value", "low", "high"}
    assert "rationale = tells" in first.err

    program = "import sys; sys.modules['torch'] = None; from whyfor.cli.main import main; main()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == first.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "./no/such/model"], "Cannot find the model './no/such/model'"),
        (["--rationale", "why"], "no column 'why'"),
        (["--preset", "slow"], "--preset is one of quick, standard, paper"),
        (["--seeds", "0"], "--seeds is a count"),
        (["--seeds", "a,b"], "--seeds takes whole numbers"),
        (["--epochs", "0"], "--epochs must be"),
        (["--predict", "guess"], "--predict is one of"),
        (["--out", "x.csv", "--table", "nope"], "--table is one of accuracy"),
        (["--out", "result.doc"], "Cannot save to result.doc"),
    ],
)
def test_bad_settings_exit_2_before_any_training(cli, file, tiny, trainings, flags, message):
    run = cli("score", file, "--model", tiny("t5"), "--rationale", "tells", *flags)
    assert (run.code, run.out, trainings) == (2, "", [])
    assert message in run.err


def test_pickled_weights_and_other_families_are_refused(small, tiny, tmp_path):
    copy = shutil.copytree(tiny("t5"), tmp_path / "copy")
    (copy / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(whyfor.InputError, match="is a bert model"):
        small(model=copy)
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(whyfor.InputError, match="never opened"):
        small(model=copy)


def test_cut_rationales_and_unknown_characters_are_counted(small):
    result = small(edited("tells", lambda row: "{" + " old" * 600))
    assert result.truncated == {"train": 24, "eval": 6}
    assert result.unknown_tokens == 6
    assert result.verdict == "this model cannot do the task"
    assert result.next_run.model.startswith("Qwen/") and "TREU" not in str(result)


def test_the_paper_preset_is_appendix_b2(tiny):
    paper = ScorerSettings(preset="paper", model=tiny("t5")).config()
    assert paper.recipe == Recipe(5e-5, 12, 1, dropout=True, train_tables=True)
    assert (paper.max_length, paper.target_length, paper.predict) == (512, 64, "generate")
    esnli = replace(load_corpus(guessing_game(4), need_rationale=False), named="esnli")
    assert ScorerSettings(preset="paper", model=tiny("t5")).config(esnli).recipe.epochs == 2


def test_the_demo_explains_its_own_figures(cli, tiny, monkeypatch):
    fewer = partial(whyfor.score, train_rows=32, eval_rows=32)
    monkeypatch.setattr("whyfor.samples.demo.score", fewer)
    run = cli("demo", "--model", tiny("t5"), "--precision", "fp32")
    result = whyfor.demo(model=tiny("t5"), precision="fp32")
    assert f"gains: {result.treu['value']:+.2f}" in " ".join(run.out.split())
    assert "synthetic" in run.out


@pytest.mark.parametrize(
    ("name", "family", "method", "learning"),
    [
        (
            "google-t5/t5-small",
            "t5",
            "blocks:upper|prompt:2",
            {"encoder.1", "decoder.0", "decoder.1"},
        ),
        ("google/flan-t5-base", "flan", "blocks:top|prompt:3", {"decoder.1"}),
    ],
)
def test_the_quick_recipe_tunes_and_stores_only_some_blocks(
    small, tiny, offline, home, name, family, method, learning
):
    from safetensors.torch import load_file

    hub_cache(offline, {name: tiny(family)})
    result = small(model=name)
    assert method in result.signature
    tuned = load_file(next(home.glob("runs/*/fine-tune/*/tuned.safetensors")))
    assert {".".join(key.split(".")[:3:2]) for key in tuned if ".block." in key} == learning
    shutil.rmtree(next(home.glob("runs/*/prediction")))
    assert small(model=name) == result


@pytest.mark.parametrize(
    ("preset", "named", "model", "prompt"),
    [
        ("quick", None, "google/flan-t5-base", "flan"),
        ("standard", None, "google/flan-t5-base", "flan"),
        ("paper", None, "google-t5/t5-base", "paper"),
        ("quick", "ecqa", "google-t5/t5-small", "plain"),
        ("standard", "ecqa", "google-t5/t5-base", "plain"),
    ],
)
def test_only_the_paper_and_its_named_sets_get_a_plain_t5(
    tiny, offline, preset, named, model, prompt
):
    hub_cache(offline, {model: tiny("t5")})
    corpus = replace(load_corpus(guessing_game(4), need_rationale=False), named=named)
    config = VerdictSettings(preset=preset).config(corpus)
    assert (config.model.name, config.prompt) == (model, prompt)


@pytest.mark.parametrize(
    ("text", "model"), [("猫头鹰在夜间捕食", None), ("if (x) { y; }", "flan-t5-base")]
)
def test_text_that_the_default_model_cannot_read_is_refused(
    small, tiny, offline, trainings, text, model
):
    hub_cache(offline, {"google/flan-t5-base": tiny("flan")})
    with pytest.raises(whyfor.InputError, match=r"cannot read 6 of the 6 rows.*--model Qwen/"):
        small(edited("tells", lambda row: text), model=model, controls=True)
    assert trainings == []


def test_a_passage_takes_no_room_from_the_rationale_and_is_cut_to_the_window(small, tiny):
    rows = [row | {"passage": f"{row['id']} {'old ' * 400}"} for row in guessing_game(30)]
    rows = [row | {"tells": "wet " * 40} for row in rows]
    result = small(rows, model=tiny("bart"), max_length=120)
    assert result.truncated == {"train": 0, "eval": 0}
    assert any("lose their middle" in warning for warning in result.warnings)
