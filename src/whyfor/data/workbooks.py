"""Reading a workbook's sheets, and writing one."""

import datetime
import io
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import short_name
from whyfor.core.progress import log
from whyfor.data import limits
from whyfor.data.cells import Number, as_cell, flat, quoted, whole_characters
from whyfor.data.grids import Line, Typed
from whyfor.data.text import check_whole_size, whole_bytes

_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767
#: A spreadsheet keeps 15 digits of a number.
_EXACT_BELOW = 10**15
_DATES = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
#: A cell that holds only a format closes its own tag.
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,10})"[^<>]*(?<!/)>')


def sheets_of(path: Path, wanted: str | None = None) -> dict[str, list[Line]]:
    """The lines of the `wanted` sheet, or else of each visible one that holds a table.

    Beside a table, a sheet of one row or one column is taken for notes.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = io.BytesIO(whole_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            _check_size(path, zipfile.ZipFile(content))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        if wanted and wanted not in book.sheet_names:
            raise InputError(f"{path} has no sheet {wanted!r}. It has {quoted(book.sheet_names)}.")
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        names = [wanted] if wanted else visible or book.sheet_names
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a workbook that whyfor can open ({error}). "
            "Save it again as .xlsx or CSV, and unpack it if it is a zip file."
        ) from error
    filled = [sheet for sheet in sheets if sheet.height] or sheets[:1]
    tables = [sheet for sheet in filled if min(sheet.height, sheet.width) > 1] or filled
    if notes := [sheet.name for sheet in filled if sheet not in tables]:
        log.info("Sheets of %s that hold no table: %s.", short_name(path), quoted(notes))
    if hidden := [name for name in book.sheet_names if not wanted and name not in names]:
        log.info("Hidden sheets of %s, read only by name: %s.", short_name(path), quoted(hidden))
    return {sheet.name: list(enumerate(_lines(sheet), 1)) for sheet in tables}


class _Error(str):
    """A cell such as #N/A. It reads as blank, and a copy has it again."""


def _lines(sheet: Any) -> Iterator[Typed]:
    from python_calamine import CellError

    def own(value: Any) -> Any:
        if isinstance(value, CellError):
            return _Error(value)
        is_whole = isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_BELOW
        return int(value) if is_whole else value

    for line in sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True):
        values = list(map(own, line))
        yield Typed(as_cell([None if isinstance(v, _Error) else v for v in values]), values)


@contextmanager
def workbook_writer(
    path: Path, header: list[str], sheet: str
) -> Iterator[Callable[[list[Any]], None]]:
    """Take each row's values. Numbers, booleans and dates stay such, and all else is text."""
    lines: list[list[Any]] = [list(header)]

    def write(values: list[Any]) -> None:
        lines.append(list(map(_holdable, values)))
        longest = max((len(cell) for cell in lines[-1] if isinstance(cell, str)), default=0)
        if len(lines) > _MOST_ROWS + 1 or longest > _MOST_CHARACTERS:
            raise InputError(
                f"A workbook holds {_MOST_ROWS:,} rows, and {_MOST_CHARACTERS:,} characters a "
                "cell. These rows need more: write .jsonl or .parquet."
            )

    yield write
    import xlsxwriter

    packed = io.BytesIO()  # XlsxWriter would hide a full disk in an exception of its own.
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        page = book.add_worksheet(sheet[:31] or None)
        formats = {kind: book.add_format({"num_format": form}) for kind, form in _DATES.items()}
        for number, cells in enumerate(lines):
            for place, cell in enumerate(cells):
                if isinstance(cell, _Error) and re.fullmatch(r"#[A-Z/0]+[!?]?", cell):
                    page.write_formula(number, place, cell, None, cell)
                elif not isinstance(cell, str):
                    page.write(number, place, cell, formats.get(type(cell)))
                elif cell:  # `write` would take some texts for formulas.
                    page.write_string(number, place, whole_characters(cell))
    path.write_bytes(packed.getbuffer())


class _Exact(float):
    """XlsxWriter would round a float to 16 digits."""

    def __format__(self, _: str) -> str:
        return repr(float(self))


def _holdable(value: Any) -> Any:
    """The value, if a workbook holds it exactly, or else its text."""
    if isinstance(value, Number) and repr(value.value) == value:
        value = value.value
    if isinstance(value, float) and math.isfinite(value):
        return _Exact(value)
    if isinstance(value, _Error) or (isinstance(value, int) and abs(value) < _EXACT_BELOW):
        return value
    is_date = type(value) in _DATES and not getattr(value, "tzinfo", None)
    return value if is_date and getattr(value, "year", 1900) >= 1900 else flat(value)


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Calamine lays a sheet out whole, so one stray cell in its far corner takes gigabytes."""
    check_whole_size(path, sum(part.file_size for part in archive.infolist()))
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        columns, height = {b"A"}, 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            columns.add(cell[1])
            height = max(height, int(cell[2]))
        last = max(columns, key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
        if width * height > limits.WORKBOOK_CELLS:
            raise InputError(
                f"A sheet of {path} reaches column {last.decode()} and row {height:,}, which is "
                f"over {limits.WORKBOOK_CELLS:,} cells. Clear any stray cells, or save it as CSV."
            )
