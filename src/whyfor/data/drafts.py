"""One table's rows, picked apart by its layout."""

import zlib
from collections.abc import Iterator

from whyfor.data.answers import Draft
from whyfor.data.cells import CellError, Row
from whyfor.data.choices import ChoiceReader
from whyfor.data.columns import cell_at, split_at, text_at
from whyfor.data.layout import Layout
from whyfor.data.tables import Table

_NO_LABEL = ("", "-", "-1")


def read_drafts(table: Table, layout: Layout, split: str | None) -> Iterator[Draft]:
    """Every row; one with no label has the answer "". With no `split`, its column gives it."""
    source = (table.name, table.unit)
    reader = ChoiceReader(table, layout.choices)
    # -1 hides a label on the hub, but is a class of its own in sentiment data.
    no_label = _NO_LABEL if layout.choices or layout.is_nli else _NO_LABEL[:2]
    for number, row in table.rows():
        try:
            draft = Draft(
                source=source,
                number=number,
                split=split or "",
                id=text_at(row, layout.id),
                question="",
                choices=(),
                keys=(),
                answer=text_at(row, layout.answer),
                rationale=text_at(row, layout.rationale),
                group=text_at(row, layout.group),
                by=text_at(row, layout.by),
            )
            if isinstance(labels := cell_at(row, layout.answer), list) and len(labels) > 1:
                raise CellError(f"{layout.answer!r} lists several answers. Keep one for each row")
            if draft.answer in no_label and not _is_a_choice(draft.answer, reader, row):
                draft.answer = ""
            else:
                _add_question(draft, row, layout)
                draft.split = split or split_at(table, number, row, layout.split or "")
                if layout.choices:
                    draft.choices, draft.keys = reader.read(row)
                if layout.choices[:1] == [layout.answer] and len(layout.choices) > 1:
                    # The answer beside its distractors: reordered, or it would always come first.
                    draft.choices, draft.keys = tuple(sorted(draft.choices, key=_checksum)), ()
        except CellError as error:
            table.refuse(number, str(error))
        yield draft


def _checksum(choice: str) -> int:
    return zlib.crc32(choice.encode())


def _is_a_choice(answer: str, reader: ChoiceReader, row: Row) -> bool:
    try:
        return bool(answer and reader.columns) and answer in reader.read(row)[0]
    except CellError:
        return False


def _add_question(draft: Draft, row: Row, layout: Layout) -> None:
    parts = [text_at(row, column) for column in layout.question]
    if not (all(parts) if layout.is_nli else any(parts)):
        column = layout.question[parts.index("")]
        raise CellError(f"{column!r} is empty. Fill it in, or remove the row")
    if layout.is_nli:
        draft.question = f"what is the relation between {parts[0]} and {parts[1]}?"
        draft.group = draft.group or parts[0]
    else:
        draft.question = " ".join(filter(None, parts))
