"""A selection as two files of the user's own rows, which are one result."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from whyfor.core.files import replacing_together
from whyfor.core.progress import progress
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
from whyfor.data.outputs import check_output, check_side_file
from whyfor.data.split_names import UNSPLIT, split_column
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.select.rule import Graded

_ROWS_A_STEP = 256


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
    going = (each for each in graded if each.row.position in dropped)
    scores = {each.row: each.known_score and round(each.score, 4) for each in going}
    kept_header, dropped_header = headers(
        inspection, {row: dropped[row.position] for row in scores}
    )
    dialect = dialect_of(shard.table for shard in inspection.survey.shards)
    with (
        replacing_together(*files) as drafts,
        row_writer(files[0], drafts[0], kept_header, dialect) as keep,
        row_writer(files[1], drafts[1], dropped_header, dialect) as drop,
        progress("Writing", len(inspection.rows)) as advance,
    ):
        for row, record in contents(inspection, takes_lines=suffix_of(files[0]) == ".jsonl"):
            if reason := dropped.get(row.position):
                record.update(why(inspection, row, reason, scores[row]))
            (drop if reason else keep)(record)
            if (row.position + 1) % _ROWS_A_STEP == 0:
                advance(_ROWS_A_STEP)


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
    takes_lines = takes_lines and not any(name.startswith("whyfor_") for name in inspection.columns)
    for place, members in groupby(inspection.rows, lambda row: row.shard):
        shard, rows = inspection.survey.shards[place], list(members)
        split = {} if shard.split == UNSPLIT else {split_column(inspection.columns): shard.split}
        if takes_lines and shard.table.lines and not any(row.problem for row in rows):
            for row, line in inspection.read_again(rows, lambda t: enumerate(t.lines(), 1)):
                yield row, JsonLine(line, split)
            continue
        for row, cells in inspection.read_again(rows, lambda table: table.entries(typed=True)):
            yield row, (_salvaged(cells.content) if isinstance(cells, Fault) else cells) | split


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
