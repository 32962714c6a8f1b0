"""No output replaces an input, or shows it to more people."""

import json
import os
from typing import Annotated

import pytest
from rated import rated_rows

import whyfor
from whyfor.core.errors import InputError
from whyfor.core.files import home as whyfor_home
from whyfor.core.files import replacing
from whyfor.core.options import Option
from whyfor.core.settings import Settings, command

ROWS = json.dumps(rated_rows(12))


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return path.stat().st_mode & 0o777


def test_no_flag_of_a_command_names_a_file_that_its_output_replaces(cli, write, tmp_path):
    graph = whyfor.graph.build([("bee", "likes", "pollen")], out=tmp_path / "graph").path
    data, other = write("rows.json", ROWS), write("qa.json", ROWS)
    (link := tmp_path / "link.json").symlink_to(other)
    for words in (
        ["ask", graph, "Why?", "--pairs", other, "--out", other],
        ["ask", graph, "Why?", "--pairs", other, "--out", link],
        ["ask", graph, "Why?", "--out", tmp_path / "graph" / "graph.json"],
        ["evaluate", graph, data, "--pairs", other, "--out", other],
        ["select", data, "--judge", "m", "--rubric", other, "--out", other],
        ["audit", data, "--against", other, "--out", other],
    ):
        run = cli(*words)
        assert (run.code, "would replace the input" in run.err) == (2, True)
    assert other.read_text() == ROWS
    with pytest.raises(InputError, match="would replace the input"):
        whyfor.audit(data).save(data)


@pytest.mark.parametrize("data", ["linked", "linked/*.json"])
@pytest.mark.parametrize("out", ["rows.json", "linked/train.json"])
def test_no_output_replaces_what_a_link_in_a_folder_leads_to(write, tmp_path, data, out):
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "train.json").symlink_to(rows := write("rows.json", ROWS))
    with pytest.raises(InputError, match="would replace the input"):
        whyfor.select(tmp_path / data, audit_only=True, out=tmp_path / out)
    assert rows.read_text() == ROWS


@pytest.mark.parametrize("name", ["ecqa.jsonl", "train.parquet"])
def test_no_output_replaces_a_named_sets_file(monkeypatch, tmp_path, name):
    monkeypatch.setenv("WHYFOR_DATA_DIR", str(tmp_path))
    (tmp_path / "ecqa").mkdir()
    (published := tmp_path / "ecqa" / name).touch()
    with pytest.raises(InputError, match="would replace the input"):
        whyfor.select("ecqa", audit_only=True, out=published)


def test_a_new_setting_is_guarded_unasked(write):
    class Copying(Settings):
        glossary: Annotated[str, Option("A file that no check has heard of.")]
        out: Annotated[str, Option("The copy.")]

    @command(Copying)
    def copy(settings):
        with replacing(settings.out) as draft:
            draft.write_text("lost")

    glossary = write("glossary.txt", "kept")
    with pytest.raises(InputError, match="would replace the input"):
        copy(glossary=str(glossary), out=str(glossary))
    assert glossary.read_text() == "kept"


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "jsonl.gz", "parquet", "xlsx"])
@pytest.mark.parametrize("copies", [1, 2])
def test_only_our_own_dropped_file_is_replaced(tmp_path, suffix, copies):
    rows = [
        {"question": "Why is ice cold?", "choices": ["frozen", "hot"], "answer": "frozen"}
        | {"rationale": "Water turns solid only below zero degrees, which feels cold."}
    ] * copies
    out, dropped = tmp_path / f"kept.{suffix}", tmp_path / f"kept.dropped.{suffix}"
    for _ in range(2):
        whyfor.select(rows, audit_only=True, out=out)
    out.replace(dropped)
    theirs = dropped.read_bytes()
    with pytest.raises(InputError, match="was not written by whyfor"):
        whyfor.select(rows, audit_only=True, out=out)
    assert dropped.read_bytes() == theirs


@pytest.mark.parametrize("given", [0o600, 0o640, 0o644])
def test_an_output_is_as_private_as_its_input(cli, write, tmp_path, given):
    data, edges = write("rows.json", ROWS), write("edges.csv", "head,relation,tail\nbee,has,wing\n")
    for path in (data, edges):
        path.chmod(given)
    outs = [tmp_path / name for name in ("a.csv", "a.dropped.csv", "b.json", "c.csv")]
    assert cli("select", data, "--audit-only", "--out", outs[0], "--report", outs[2]).code == 0
    whyfor.audit(data).save(outs[3])
    whyfor.graph.build(edges, out=tmp_path / "graph")
    assert {mode(path) for path in (*outs, *(tmp_path / "graph").iterdir())} == {given}


def test_a_private_folder_and_a_replaced_file_count_too(tmp_path):
    (tmp_path / "private").mkdir(0o700)
    (data := tmp_path / "private" / "rows.json").write_text(ROWS)
    whyfor.audit(data).save(out := tmp_path / "audit.json")
    assert mode(out) == 0o600
    with replacing(out) as draft:
        draft.write_text("{}")
        assert mode(draft.parent) == 0o700
    assert mode(out) == 0o600


def test_the_home_is_private_whether_new_or_old(monkeypatch, tmp_path):
    (tmp_path / "old").mkdir(0o755)
    for name in ("new/home", "old"):
        monkeypatch.setenv("WHYFOR_HOME", str(tmp_path / name))
        whyfor.audit(rated_rows(12))
        assert mode(tmp_path / name) == 0o700
    (tmp_path / "old").chmod(0o1777)
    with pytest.raises(InputError, match="Set WHYFOR_HOME to a folder of your own"):
        whyfor_home()
    assert mode(tmp_path / "old") == 0o777
