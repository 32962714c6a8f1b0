import json
import os
import re

import pytest
from tiny import guessing_game

import whyfor
from whyfor.core import history
from whyfor.core.cache import Entry
from whyfor.core.jobs import Job
from whyfor.core.work import new_log_folder


def test_pruned_weights_leave_the_score_and_pruning_all_leaves_the_result(cli, tiny, trainings):
    def score():
        return whyfor.score(guessing_game(20), rationale="tells", model=tiny("t5"))

    scored, weights = score(), whyfor.cache().kinds["weights"]
    assert weights["entries"] == 2
    # Only the weights that learnt are kept.
    assert weights["bytes"] > (tiny("t5") / "model.safetensors").stat().st_size
    pruned = json.loads(cli("cache", "--prune", "weights", "--json").out)
    assert pruned["removed"] == {"entries": 2, "bytes": weights["bytes"]}
    assert (score(), len(trainings)) == (scored, 2)

    assert not any(kind["entries"] for kind in whyfor.cache(prune="all").kinds.values())
    assert whyfor.load(history.result_file(history.entries()[0]["id"])) == scored
    assert (score(), len(trainings)) == (scored, 4)


def test_age_counts_from_the_last_use():
    used, unused = (Entry.of("step", 1, n=n) for n in range(2))
    for entry in (used, unused):
        entry.value(lambda: 1)
        for path in (entry.folder, *entry.folder.iterdir()):
            os.utime(path, (0, 0))
    used.read()
    whyfor.cache(prune="all", older_than=30)
    assert (used.is_whole(), unused.is_whole()) == (True, False)


def test_work_under_way_is_left_alone():
    assert Entry.of("step", 1).value(lambda: whyfor.cache(prune="all").removed["entries"]) == 0
    with Job.create("score", "a.csv").running(), pytest.raises(whyfor.WhyforError, match=r"a\.csv"):
        whyfor.cache(prune="all")


@pytest.mark.parametrize(
    ("command", "reader"),
    [
        (["graph", "build", "a.csv", "--out", "g"], "whyfor.graph.sources.resolve"),
        (["convert", "a.csv"], "whyfor.rationales.convert.run.load_answered"),
        (
            ["explain", "a.csv", "--graph", "g", "--out", "b.csv"],
            "whyfor.answers.explain.run.open_source",
        ),
    ],
)
def test_whatever_may_read_a_download_holds_off_pruning(
    cli, tmp_path, monkeypatch, command, reader
):
    monkeypatch.chdir(tmp_path)
    whyfor.graph.build([("a", "Near", "b")], out="g")
    monkeypatch.setattr(reader, lambda *_, **__: whyfor.cache(prune="downloads"))
    assert f"A run is using the cache ({command[0]}" in cli(*command).err


def test_uploads_are_listed_and_kept(home):
    upload = home / "uploads" / "0123456789abcdef" / "a.csv"
    upload.parent.mkdir(parents=True)
    upload.write_text("12345")
    found = whyfor.cache(prune="all")
    assert (found.uploads, found.other_bytes) == ({"entries": 1, "bytes": 5}, 0)
    assert re.search(r"uploads +1 +5 bytes", str(found))
    assert upload.exists()


def test_a_stopped_build_is_a_checkpoint():
    with pytest.raises(ZeroDivisionError):
        Entry.of("fine-tune", 1).value(lambda: 1 / 0)
    counts = {kind: found["entries"] for kind, found in whyfor.cache().kinds.items()}
    assert counts == dict.fromkeys(counts, 0) | {"checkpoints": 1}


def test_only_what_whyfor_made_is_pruned(home):
    theirs = ["logs/a.log", "downloads/thesis.pdf", "runs/v2/vit/model.pt", "hub/x", "../big/a"]
    ours = ["downloads/whyfor-0123456789ab-a.csv", "downloads/whyfor-hub/a--b.json"]
    files = [home / name for name in theirs + ours] + [new_log_folder() / "1.log"]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    linked = Entry.of("step", 1).folder
    linked.parent.mkdir(parents=True)
    linked.symlink_to(home / "../big")
    assert whyfor.cache(prune="all").removed["entries"] == 4
    assert [file.exists() for file in files] == [True] * 5 + [False] * 3


@pytest.mark.parametrize("flags", [["--prune", "results"], ["--older-than", "3"]])
def test_refusals(cli, flags):
    assert cli("cache", *flags).code == 2
