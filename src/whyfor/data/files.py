"""Files of questions as tables, each with its split, and as the tool that saved them means them."""

from dataclasses import replace
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.files import short_name
from whyfor.core.progress import log
from whyfor.data import workbooks
from whyfor.data.cells import quoted
from whyfor.data.columns import names_question_and_answer, plain
from whyfor.data.exports import as_exported
from whyfor.data.split_names import SPLITS, UNSPLIT, split_of_file
from whyfor.data.tables import Table, read_table, sheet_tables, without_guards
from whyfor.data.text import first_bytes

Tables = list[tuple[str, Table]]


def file_table(path: Path, streaming: bool = False) -> Table:
    return _as_meant(read_table(path, header=names_question_and_answer, streaming=streaming))


def _as_meant(table: Table) -> Table:
    return as_exported(without_guards(table))


def file_tables(paths: dict[str, list[Path]], streaming: bool = False) -> Tables:
    """A job that had nothing to write leaves an empty shard, which is passed over."""
    tables: Tables = []
    for split, files in paths.items():
        for path in [path for path in files if first_bytes(path, 1)] or files:
            if first_bytes(path, 4).startswith(workbooks.MAGIC):
                tables += workbook_tables(path, split)
            else:
                tables.append((split, file_table(path, streaming)))
    return tables


def workbook_tables(path: Path, split: str, sheet: str | None = None) -> Tables:
    """Several sheets are splits if they are named so, and else shards if they have one header."""
    tables = sheet_tables(path, names_question_and_answer, sheet)
    if len(tables) == 1 and not sheet:
        return [(split, _as_meant(replace(table, path=path))) for table in tables.values()]
    splits = {split_of_file(name): table for name, table in tables.items()}
    if split == UNSPLIT and None not in splits and len(splits) == len(tables) > 1:
        return [(name, _as_meant(splits[name])) for name in SPLITS if name in splits]
    headers = {frozenset(map(plain, table.columns)) for table in tables.values()}
    if len(headers) > 1 or len(splits) > 1:
        raise InputError(
            f"{short_name(path)} has several sheets of rows: {quoted(tables)}. Keep one, or name "
            f"it as {short_name(path)}:{next(iter(tables))}."
        )
    if len(tables) > 1:
        log.info("Sheets of %s that are read: %s.", short_name(path), quoted(tables))
    return [(split, _as_meant(table)) for table in tables.values()]
