"""A selection as two files of the user's own rows, which are one result."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from whyfor.core.files import real, replacing_together
from whyfor.core.progress import progress
from whyfor.core.work import Work
from whyfor.data import limits
from whyfor.data.cells import Fault, json_text, whole_characters
from whyfor.data.copies import (
    JsonLine,
    Record,
    columns_of,
    dialect_of,
    row_writer,
    suffix_of,
)
from whyfor.data.files import file_table
from whyfor.data.grids import Dialect
from whyfor.data.outputs import check_output, check_side_file
from whyfor.data.reader import Shard
from whyfor.data.split_names import UNSPLIT, split_column
from whyfor.data.tables import Table
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.audit.workers import Workers
from whyfor.rationales.select.rule import Graded

_ROWS_A_STEP = 256

#: Gives each record of a table, under its number.
_Reading = Callable[[Table], Iterator[tuple[int, Record]]]


def files_for(out: Path) -> tuple[Path, Path]:
    """Those of the kept rows and of the dropped ones."""
    at = out.name.lower().rindex(suffix_of(out))
    files = out, out.with_name(f"{out.name[:at]}.dropped{out.name[at:]}")
    check_output(out)
    check_side_file(files[1], "whyfor_reason")
    return files


def write_both(
    files: tuple[Path, Path], inspection: Inspection, graded: list[Graded], dropped: dict[int, str]
) -> None:
    """Every row of the input goes to exactly one of them."""
    going = [each for each in graded if each.row.position in dropped]
    reasons = {each.row: dropped[each.row.position] for each in going}
    whys = {
        e.row: why(inspection, e.row, reasons[e.row], e.known_score and round(e.score, 4))
        for e in going
    }
    shards = inspection.survey.shards
    output = _Output(files, headers(inspection, reasons), dialect_of(s.table for s in shards))
    is_json_lines = suffix_of(files[0]) in (".jsonl", ".ndjson")
    executor = inspection.options.chosen_executor()
    with replacing_together(*files) as drafts:
        if (
            executor.kind
            and is_json_lines
            and len(shards) > 1
            and all(s.table.path for s in shards)
        ):
            _write_in_jobs(output, drafts, inspection, whys, Workers(executor, len(shards)))
            return
        with output.writer(drafts) as write, progress("Writing", len(inspection.rows)) as advance:
            for row, record in contents(inspection, takes_lines=is_json_lines):
                write(record, whys.get(row))
                if (row.position + 1) % _ROWS_A_STEP == 0:
                    advance(_ROWS_A_STEP)


@dataclass(frozen=True)
class _Output:
    """The kept file and the dropped one, and how their rows are written."""

    files: tuple[Path, Path]
    headers: tuple[list[str], list[str]]
    dialect: Dialect

    @contextmanager
    def writer(self, drafts: list[Path]) -> Iterator[Callable[[Record, Record | None], None]]:
        """Take each row, with the cells that say why it is dropped if it is."""

        def write(record: Record, why: Record | None) -> None:
            record.update(why or ())
            (drop if why else keep)(record)

        with (
            row_writer(self.files[0], drafts[0], self.headers[0], self.dialect) as keep,
            row_writer(self.files[1], drafts[1], self.headers[1], self.dialect) as drop,
        ):
            yield write

    def write_part(
        self, path: Path, read: _Reading, whys: dict[int, Record | None], parts: list[Path]
    ) -> None:
        """Write the rows of one shard. `whys` has each row's number."""
        with replacing_together(*parts) as drafts, self.writer(drafts) as write:
            for number, record in read(file_table(path, streaming=True)):
                if number in whys:
                    write(record, whys[number])


def _write_in_jobs(
    output: _Output,
    drafts: list[Path],
    inspection: Inspection,
    whys: dict[RowFacts, Record],
    workers: Workers,
) -> None:
    """Each shard's job writes its own rows. End to end, the parts are one file, even gzipped."""
    works = []
    parts: list[list[Path]] = []
    for shard, rows, read in _readings(inspection, takes_lines=True):
        assert shard.table.path
        own = [draft.with_name(f"part-{len(parts)}") for draft in drafts]
        by_number = {row.number: whys.get(row) for row in rows}
        job = partial(output.write_part, real(shard.table.path), read, by_number, own)
        works.append(Work(f"writing {shard.table.name}", job, own[0].exists))
        parts.append(own)
    workers.run(works)
    for shard in inspection.survey.shards:
        shard.check_unchanged()
    for draft, its_parts in zip(drafts, zip(*parts, strict=True), strict=True):
        with draft.open("wb") as whole:
            for part in its_parts:
                with part.open("rb") as file:
                    shutil.copyfileobj(file, whole, 2**20)
                part.unlink()


def headers(inspection: Inspection, reasons: dict[RowFacts, str]) -> tuple[list[str], list[str]]:
    """The columns of the kept file, and those of the file of these dropped rows."""
    shards = inspection.survey.shards
    columns = columns_of(shard.table for shard in shards)
    if any(shard.split != UNSPLIT for shard in shards):
        columns.append(split_column(inspection.columns))
    added = ["whyfor_reason", "whyfor_score"]
    if any((reason, row) in inspection.matches for row, reason in reasons.items()):
        added += ["whyfor_match", "whyfor_match_at"]
    if inspection.found["broken"]:
        added += ["whyfor_problem", "whyfor_raw"]
    return list(dict.fromkeys(columns)), list(dict.fromkeys(columns + added))


def contents(
    inspection: Inspection, takes_lines: bool = False
) -> Iterator[tuple[RowFacts, Record]]:
    """Each row as its file holds it, with its split. Of a broken row, what can be saved.

    With `takes_lines`, a line of JSON is not parsed again, and only a JSON file can take it.
    """
    for _, rows, read in _readings(inspection, takes_lines):
        yield from inspection.read_again(rows, read)


def _readings(
    inspection: Inspection, takes_lines: bool
) -> Iterator[tuple[Shard, list[RowFacts], _Reading]]:
    takes_lines = takes_lines and not any(name.startswith("whyfor_") for name in inspection.columns)
    for place, members in groupby(inspection.rows, lambda row: row.shard):
        shard, rows = inspection.survey.shards[place], list(members)
        split = {} if shard.split == UNSPLIT else {split_column(inspection.columns): shard.split}
        yield (
            shard,
            rows,
            partial(_records, split, takes_lines and not any(r.problem for r in rows)),
        )


def _records(split: Record, takes_lines: bool, table: Table) -> Iterator[tuple[int, Record]]:
    if takes_lines and table.lines:
        return enumerate((JsonLine(line, split) for line in table.lines()), 1)
    return (
        (number, (_salvaged(cells.content) if isinstance(cells, Fault) else cells) | split)
        for number, cells in table.entries(typed=True)
    )


def why(inspection: Inspection, row: RowFacts, reason: str, score: float | None) -> Record:
    """The cells that say why a row was dropped."""
    cells: Record = {"whyfor_reason": reason, "whyfor_score": score}
    if match := inspection.matches.get((reason, row)):
        cells |= {"whyfor_match": match.id, "whyfor_match_at": match.place}
    if row.problem:
        cells["whyfor_problem"] = f"{inspection.place(row)}: {row.problem}"
    return cells


def _salvaged(content: Any) -> dict[str, Any]:
    """What a broken row held: its columns if it has any, and else its text."""
    if isinstance(content, str):
        return {"whyfor_raw": whole_characters(content.rstrip("\n"))}
    if not _is_shallow(content, limits.NESTING):
        return {"whyfor_raw": repr(content)}
    return content if isinstance(content, dict) else {"whyfor_raw": json_text(content)}


def _is_shallow(value: Any, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels >= 0 and all(_is_shallow(each, levels - 1) for each in inner)
