"""What a command warns of belongs to its result."""

import json
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from tiny import guessing_game

import whyfor
from whyfor.core import history
from whyfor.core.cache import Entry
from whyfor.core.parallel import WorkerPool
from whyfor.core.progress import collected, log, quietly

DROPPED = "Rows with no label, dropped: 1."


@pytest.fixture
def unlabelled(write):
    rows = [row | {"rationale": row["noise"]} for row in guessing_game(30)]
    rows[0]["answer"] = ""
    return write("rows.jsonl", "\n".join(map(json.dumps, rows)))


def test_a_score_shows_them_in_every_form_even_from_the_cache(unlabelled, tiny, tmp_path):
    unlabelled.write_text(unlabelled.read_text().replace('"question": "', '"question": "冰 '))
    first, cached = (whyfor.score(unlabelled, model=tiny("t5")) for _ in range(2))
    cached.save(tmp_path / "score.json")
    assert first == whyfor.load(tmp_path / "score.json")
    assert first.to_dict()["warnings"] == history.entries()[0]["warnings"] == first.warnings
    assert DROPPED in first.warnings
    assert f"Warning: {DROPPED}" in str(first)
    header = first._page().partition("<header>")[2].partition("</header>")[0]
    assert "cannot read some characters" in header and "has no token for" in header
    assert "no clear difference" not in header
    assert whyfor.compare([first, tmp_path / "score.json"]).warnings == first.warnings


def test_they_are_kept_whatever_the_logging_level(unlabelled, caplog):
    caplog.set_level(logging.ERROR, "whyfor")
    converted = whyfor.convert(unlabelled)
    assert (converted.warnings, caplog.text) == ([DROPPED], "")
    assert all(map(json.loads, str(converted).splitlines()))


def test_a_result_with_none_has_an_empty_list():
    converted = whyfor.convert(guessing_game(4), rationale="tells")
    assert (converted.warnings, "warnings" in converted) == ([], False)


def test_a_terminal_gets_each_once_and_a_file_gets_them_too(cli, write, monkeypatch):
    rows = write("rows.csv", "question,rationale\nwhat is 2+2,2+2=4. The answer is 4.\n")
    assert "Warning: There is no gold answer" in cli("audit", rows).out
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    run = cli("audit", rows)
    assert (run.out + run.err).count("There is no gold answer") == 1


def test_a_cached_step_warns_again_but_not_of_a_mishap():
    def compute():
        log.warning("All of them are %s.", "odd")
        log.warning("50% are cut.")
        log.mishap("The checkpoint is damaged.")

    entry = Entry.of("step", 1)
    with collected() as silenced, quietly():
        entry.value(compute)
    with collected() as made:
        entry.value(pytest.fail)
    with collected() as read:
        entry.read()
    assert (silenced, made, read) == ([], ["All of them are odd.", "50% are cut."], made)


def test_threads_keep_theirs_apart():
    both = Barrier(2)

    def work(name):
        with collected() as warnings:
            both.wait()
            log.warning(name)
            both.wait()
        return warnings

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, "ab")) == [["a"], ["b"]]


def test_a_worker_sends_its_own_back():
    def work(batch):
        from whyfor.core.progress import log

        log.warning(batch)
        return batch.upper()

    with collected() as warnings, WorkerPool(2, is_long=True) as pool:
        assert list(pool.map(work, "aab")) == ["A", "A", "B"]
    assert warnings == ["a", "b"]
