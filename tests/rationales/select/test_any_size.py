"""Shards, workers, broken rows and interruptions change nothing, and lose no row."""

import errno
import gzip
import json
import subprocess
import sys

import pytest

import whyfor
from whyfor.core import files
from whyfor.data import copies, limits
from whyfor.data.tables import read_table
from whyfor.rationales.audit import scan, workers
from whyfor.rationales.audit.row_audit import RowAudit
from whyfor.samples.demo import SAMPLES

CHAINS = SAMPLES / "synthetic_chains.jsonl"
LINES = CHAINS.read_text().splitlines(keepends=True)


def selected(data, out, **options):
    """The ids of the kept rows, and the reasons of the others. It is decided by vote."""
    whyfor.select(data, out=out, audit_only=True, answer="none", **options)
    kept, gone = (list(map(json.loads, path.read_text().splitlines())) for path in pair(out))
    return {row["id"] for row in kept}, sorted(row["whyfor_reason"] for row in gone)


def pair(out):
    return out, out.with_name("kept.dropped.jsonl")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out" / "kept.jsonl"


@pytest.fixture
def shards(tmp_path):
    """Most cuts part the chains of a question."""
    (folder := tmp_path / "shards").mkdir()
    for number, start in enumerate(range(0, len(LINES), 46)):
        text = "".join(LINES[start : start + 46])
        (folder / f"part-{number}.jsonl.gz").write_bytes(gzip.compress(text.encode()))
    (folder / "part-9.jsonl.gz").write_bytes(gzip.compress(b""))
    return folder


@pytest.mark.parametrize("pattern", ["", "part-*.gz"])
def test_votes_and_copies_work_across_shards(pattern, shards, out):
    assert selected(shards / pattern, out) == (whole := selected(CHAINS, out))
    assert {"copy", "no_agreement", "wrong_conclusion"} <= set(whole[1])


def test_a_line_is_copied_as_it_stands_and_a_second_run_replaces_its_reason(tmp_path, out):
    rows = list(map(json.loads, LINES[:3]))
    lines = [json.dumps(row, separators=(",", ":")) for row in rows]
    (data := tmp_path / "chains.jsonl").write_bytes(("\ufeff" + " \r\n\r\n".join(lines)).encode())
    gone = whyfor.select(data, out=out, audit_only=True).dropped_out
    assert out.read_text().splitlines() == lines[1:]
    why = {"whyfor_reason": "wrong_conclusion", "whyfor_score": 0}
    assert json.loads(pair(out)[1].read_text()) == rows[0] | why
    whyfor.select(gone, out=(again := tmp_path / "kept.jsonl"), audit_only=True)
    assert pair(again)[1].read_text().count("whyfor_reason") == 1


def test_the_order_of_the_rows_changes_no_count():
    rows = list(map(json.loads, LINES))
    one, other = (whyfor.audit(each, answer="none") for each in (rows, rows[::-1]))
    assert (one.answers, one.select) == (other.answers, other.select)


def test_a_file_that_grows_while_it_is_read_is_not_half_copied(tmp_path, out, monkeypatch):
    data, audit = tmp_path / "chains.jsonl", RowAudit.__call__
    data.write_text("".join(LINES[:9]))

    def growing(self, batch):
        data.write_text("".join(LINES))
        return audit(self, batch)

    monkeypatch.setattr(RowAudit, "__call__", growing)
    with pytest.raises(whyfor.WhyforError, match="changed while it was read"):
        selected(data, out)
    assert not out.exists()


def test_the_output_may_not_join_the_shards(shards):
    with pytest.raises(whyfor.InputError, match="read as part"):
        whyfor.select(shards / "*.gz", out=shards / "kept.jsonl.gz", audit_only=True)


@pytest.mark.slow
def test_the_jobs_of_an_executor_do_all_the_work_and_give_the_same(shards, out, monkeypatch):
    (known := out.parent.parent / "known.jsonl").write_text(LINES[0])
    for part in sorted(shards.iterdir())[2:]:
        part.unlink()
    selected(shards, out, against=known)
    whole = [path.read_bytes() for path in pair(out)]
    assert all(kind in whole[1] for kind in (b'"copy"', b"in_benchmark", b"wrong_conclusion"))
    monkeypatch.setattr(workers, "ROWS_A_PART", 1)
    # So only a job can do each of these.
    monkeypatch.setattr(RowAudit, "__call__", None)
    for name in ("copies.same_question", "votes.winner", "leaks.repeats"):
        monkeypatch.setattr(f"whyfor.rationales.audit.{name}", None)
    monkeypatch.setattr(copies, "json_line", None)
    selected(shards, out, against=known, executor="local", workers=2)
    assert [path.read_bytes() for path in pair(out)] == whole
    assert sorted(out.parent.iterdir()) == sorted(pair(out))


def test_a_stopped_run_reads_no_finished_batch_again(shards, out, monkeypatch):
    whole, seen, audit = selected(CHAINS, out), [], RowAudit.__call__

    def stopping(self, batch):
        if len(seen) > 60 and not seen.count(None):
            seen.append(None)
            raise KeyboardInterrupt
        seen.extend(row["id"] for _, row in batch)
        return audit(self, batch)

    monkeypatch.setattr(scan, "BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(RowAudit, "__call__", stopping)
    with pytest.raises(KeyboardInterrupt):
        selected(shards, out)
    assert selected(shards, out) == whole and len(seen) == len(LINES) + 1
    (shards / "part-0.jsonl.gz").write_bytes(gzip.compress(LINES[0].encode()))
    assert selected(shards, out) != whole and len(seen) == len(LINES) + 2


@pytest.mark.slow
def test_workers_serve_a_script_that_has_no_main_guard(tmp_path, out):
    script = tmp_path / "script.py"
    script.write_text(
        "import whyfor\n"
        "from whyfor.rationales.audit import row_audit, scan\n"
        "from whyfor.core import parallel\n"
        "parallel.SECONDS_ALONE, parallel.cores, scan.BATCH_CHARACTERS = 0, lambda: 2, 2000\n"
        "row_audit.check_answer = None\n"  # so only a worker can do it
        f"print(whyfor.select({str(CHAINS)!r}, audit_only=True).reasons)\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == (f"{whyfor.select(CHAINS, audit_only=True).reasons}\n", "")


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_each_broken_row_is_set_aside_with_what_it_held(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 5000)
    row = json.loads(LINES[0])
    broken = [
        '{"id": "cut", "question": "How',
        json.dumps(row | {"id": "large", "response": "x" * 2000}),
        json.dumps(row | {"id": "huge", "response": "x" * 20_000}),
        json.dumps(row | {"id": "unasked", "question": ""}),
        '{"id": "deep", "question": ' + "[" * 50 + "]" * 50 + "}",
        '"loose"',
    ]
    data, out = tmp_path / "chains.jsonl", tmp_path / f"kept{suffix}"
    data.write_text(
        "".join(f"{bad}\n{good}" for bad, good in zip(broken, LINES, strict=False)) + LINES[9]
    )
    result = whyfor.select(data, out=out, audit_only=True)
    assert (result.reasons["broken"], result.rows.kept + result.rows.dropped) == (6, 13)
    assert "set aside: 6" in result.warnings[0] and "line 1:" in result.warnings[0]
    monkeypatch.undo()
    kept, gone = (list(read_table(p).rows()) for p in (out, result.dropped_out))
    assert (len(kept), len(gone)) == (result.rows.kept, result.rows.dropped)
    aside = [f"{r['id']} {r['whyfor_raw']}" for _, r in gone if r["whyfor_reason"] == "broken"]
    for name, text in zip(["cut", "large", "huge", "unasked", "deep", "loose"], aside, strict=True):
        assert name in text


def test_a_bad_byte_late_in_a_file_costs_one_row(tmp_path, monkeypatch):
    monkeypatch.setattr("whyfor.data.text._ENCODING_SAMPLE_BYTES", 1000)
    data = tmp_path / "chains.jsonl"
    data.write_bytes("".join(LINES[:9]).encode() + b'{"id": "\xff"}\n' + LINES[9].encode())
    result = whyfor.audit(data)
    assert (result.rows, result.select.reasons["broken"]) == (10, 1)


def test_one_answer_that_is_no_choice_is_set_aside_but_many_are_refused():
    rows = [
        {"question": f"q{n}", "choices": ["a cat", "a hen"], "answer": "B", "rationale": f"r{n}"}
        for n in range(12)
    ]
    odd = rows[0] | {"answer": "a fox"}
    assert whyfor.audit([*rows, odd]).select.reasons["broken"] == 1
    with pytest.raises(whyfor.InputError, match="not one of the choices"):
        whyfor.audit([*rows, *[odd] * 5])


def test_the_record_of_a_large_file_has_every_row_but_only_the_first_texts(monkeypatch):
    monkeypatch.setattr("whyfor.rationales.select.run.TEXT_CHARACTERS", 500)
    rows = whyfor.select(CHAINS, audit_only=True).per_row
    assert len(rows) == len(LINES) and rows[0].rationale and not rows[-1].rationale


@pytest.mark.parametrize("name", ["kept.jsonl", "kept.dropped.jsonl"])
def test_a_full_disk_names_the_file_and_leaves_the_old_pair(name, out, monkeypatch):
    selected(CHAINS, out)
    old, text = [path.read_bytes() for path in pair(out)], copies.json_line

    def failing(value):
        if isinstance(value, dict) and ("whyfor_reason" in value) == ("dropped" in name):
            raise OSError(errno.ENOSPC, "No space left on device")
        return text(value)

    monkeypatch.setattr(copies, "json_line", failing)
    with pytest.raises(OSError, match=f"No space.*{name}"):
        selected(CHAINS, out, keep=0.5)
    assert [path.read_bytes() for path in pair(out)] == old
    assert sorted(out.parent.iterdir()) == sorted(pair(out))


@pytest.mark.parametrize("step", range(4))
def test_at_no_moment_do_files_of_two_runs_stand_together(step, tmp_path, monkeypatch):
    both, move, moves = [tmp_path / "kept", tmp_path / "dropped"], files.move, []
    for path in both:
        path.write_text("old")

    def watched(source, target):
        assert not both[0].exists() or both[0].read_text() == both[1].read_text()
        moves.append(source)
        if len(moves) == step + 1:
            raise KeyboardInterrupt
        move(source, target)

    monkeypatch.setattr(files, "move", watched)
    with pytest.raises(KeyboardInterrupt), files.replacing_together(*both) as drafts:
        for draft in drafts:
            draft.write_text("new")
    assert [path.read_text() for path in both] == ["old", "old"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_are_kept_however_they_are_saved(end, encoding, tmp_path, out):
    lines = [line.strip() for line in LINES[1:3]]
    lines += [f'{LINES[n].strip()[:-1]}, "x": {x}}}' for n, x in ((4, "NaN"), (5, '"é\\ud83d"'))]
    (data := tmp_path / "chains.jsonl").write_bytes(("\n" + end.join(lines)).encode(encoding))
    whyfor.select(data, out=out, audit_only=True, ignore=["wrong_conclusion", "no_conclusion"])
    assert out.read_text().splitlines() == lines
