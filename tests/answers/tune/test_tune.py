import json
import shlex
import socket

import pytest
from tiny import FILLER

import whyfor
from whyfor.models.training import loop


def test_the_best_settings_train_to_the_loss_that_was_found(
    cli, tiny, small_graph, tmp_path, trainings
):
    def rows(split, words):
        return [{"question": f"{w} salt", "answer": f"{w} grape", "split": split} for w in words]

    known = rows("train", ["red", "old", "big", "wet"] * 2) + rows("validation", ["new", "dry"])
    file = tmp_path / "split.jsonl"

    def tune(test_words, trials):
        file.write_text("\n".join(map(json.dumps, known + rows("test", test_words))))
        return whyfor.tune(file, graph=small_graph, model=tiny("t5"), epochs=4, trials=trials)

    found = tune(["hot", "soft"], 10)
    preset = {"learning_rate": 3e-4, "walk_learning_rate": 1e-3, "max_keywords": 5}
    assert found.trials[0]["settings"] == preset | {"depths": [1, 1]}
    assert {trial["state"] for trial in found.trials} == {"complete", "pruned"}
    assert found.loss < found.trials[0]["loss"]

    # Other test rows change nothing, and more trials go on from the earlier ones.
    assert tune(["tall", "dark"], 11).trials[:10] == found.trials
    assert len(trainings) == 11

    flags = (
        "--graph",
        small_graph,
        "--out",
        tmp_path / "model",
        "--json",
        *shlex.split(found.flags),
    )
    trained = json.loads(cli("train", file, *flags).out)
    assert trained["validation_loss"] == pytest.approx(found.loss, abs=1e-5)


def test_the_best_settings_name_the_columns_that_were_searched_on(tiny, small_graph, tmp_path):
    file = tmp_path / "two.csv"
    rows = (f"{word} salt,it is water,grape,{'train' if n < 8 else ('validation', 'test')[n % 2]}"
            for n, word in enumerate(FILLER))  # fmt: skip
    file.write_text("\n".join(["question,answer,short,split", *rows]))
    found = whyfor.tune(file, graph=small_graph, model=tiny("t5"), trials=1, answer="short")
    trained = whyfor.train(file, graph=small_graph, out=tmp_path / "model", **found.best)
    assert trained.validation_loss == pytest.approx(found.loss, abs=1e-5)
    assert "--answer short" in found.flags


def test_a_stopped_trial_goes_on_from_its_checkpoint(
    tiny, pairs_file, small_graph, elsewhere, monkeypatch, caplog
):
    def tune():
        return whyfor.tune(pairs_file, graph=small_graph, model=tiny("t5"), epochs=4, trials=1)

    def stop_at_five(path, step, *rest, save=loop.Checkpoints.save):
        save(path, step, *rest)
        if step == 5:
            raise SystemExit(144)

    calm = tune()
    elsewhere()
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="144"):
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(loop.Checkpoints, "save", stop_at_five)
        tune()
    with caplog.at_level("INFO", "whyfor"):
        assert tune().loss == calm.loss
    assert "going on from step 5" in caplog.text


def test_the_preset_is_tried_even_if_the_first_call_failed(tiny, pairs_file, small_graph):
    options = {"graph": small_graph, "model": tiny("t5"), "trials": 1, "precision": "fp32"}
    with pytest.raises(whyfor.InputError, match="no device"):
        whyfor.tune(pairs_file, device="gpu", **options)
    for _ in range(2):
        (trial,) = whyfor.tune(pairs_file, **options).trials
        assert trial["settings"]["learning_rate"] == 3e-4


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("sqlite:///:memory:", "--storage takes"),
        ("sqlite:///{folder}/db?timeout=soon", "Cannot use the database"),
        ("mysql://me:hunter2@/db?unix_socket={folder}/none&colour=red", "'colour'"),
        ("mysql://me:hun@/ter2@/db?unix_socket={folder}/none", "%40"),
    ],
)
def test_a_bad_address_is_bad_input(cli, tiny, pairs_file, small_graph, tmp_path, address, message):
    storage = address.format(folder=tmp_path)
    run = cli(
        "tune", pairs_file, "--graph", small_graph, "--model", tiny("t5"), "--storage", storage
    )
    assert run.code == 2
    assert message in run.err
    assert "ter2" not in run.err


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2"])
def test_an_unreachable_database_is_named_without_its_password(
    cli, tiny, pairs_file, small_graph, trainings, password
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"mysql://me:{password}@127.0.0.1:{closed.getsockname()[1]}/db"
        run = cli(
            "tune", pairs_file, "--graph", small_graph, "--model", tiny("t5"), "--storage", address
        )
    assert (run.code, trainings) == (2, [])
    assert "ter2" not in run.err + run.out
    assert ("%40" if "@" in password else "Cannot use the database") in run.err
