"""One table's rows, picked apart by its layout."""

import zlib
from collections.abc import Iterator

from whyfor.data.answers import Draft
from whyfor.data.cells import CellError, Row, text_of
from whyfor.data.chats import Chain, chain_in
from whyfor.data.choices import ChoiceReader
from whyfor.data.columns import cell_at, question_at, split_at, text_at
from whyfor.data.layout import ColumnLayout
from whyfor.data.literals import listed
from whyfor.data.tables import Table
from whyfor.text.conclusions import as_answer, conclusion, is_bare

_NO_LABEL = ("", "-", "-1")


def read_drafts(table: Table, layout: ColumnLayout, split: str | None) -> Iterator[Draft]:
    """Every row; one with no label has the answer "". With no `split`, its column gives it."""
    read = DraftReader(table, layout)
    for number, row in table.rows():
        try:
            draft = read(number, row)
        except CellError as error:
            table.refuse(number, str(error))
        if draft.question:
            draft.split = split or split_at(table, number, row, layout.split or "")
        else:
            draft.split = split or ""
        yield draft


class DraftReader:
    """Reads one row at a time, and can be sent to another process without its table."""

    def __init__(self, table: Table, layout: ColumnLayout) -> None:
        self.source, self.layout = (table.name, table.unit), layout
        self.choices = ChoiceReader(table, layout.choices)
        # -1 hides a label on the hub, but is a class of its own in sentiment data.
        self.no_label = _NO_LABEL if layout.choices or layout.is_nli else _NO_LABEL[:2]

    def __call__(self, number: int, row: Row) -> Draft:
        """The row with no split yet. A broken one raises `CellError`."""
        layout = self.layout
        chain = _chain(row, layout.rationale)
        concluded = _concluded(chain, row, layout.reply)
        answers = _answers(row, layout) if layout.answer else [as_answer(concluded)]
        draft = Draft(
            source=self.source,
            number=number,
            split="",
            id=text_at(row, layout.id),
            question="",
            choices=(),
            keys=(),
            answer=answers[0],
            rationale=chain.text,
            group=text_at(row, layout.group),
            by=text_at(row, layout.by),
            also=tuple(answers[1:]),
            concluded=concluded,
            flaw=chain.flaw,
        )
        if draft.answer in self.no_label and not _is_a_choice(draft.answer, self.choices, row):
            draft.answer = ""
            # A chain with no conclusion is still read: other chains may answer its question.
            if layout.answer:
                return draft
        _add_question(draft, row, layout)
        if layout.choices:
            draft.choices, draft.keys = self.choices.read(row)
        if layout.choices[:1] == [layout.answer] and len(layout.choices) > 1:
            # The answer beside its distractors: reordered, or it would always come first.
            draft.choices, draft.keys = tuple(sorted(draft.choices, key=_checksum)), ()
        return draft


def _chain(row: Row, column: str | None) -> Chain:
    return chain_in(cell_at(row, column), column) if column else Chain("")


def _concluded(chain: Chain, row: Row, reply_column: str | None) -> str:
    reply = chain.reply
    if reply_column:
        cell = cell_at(row, reply_column)
        is_list = isinstance(cell, str) and (cell == "[]" or listed(cell) != [cell])
        # A reply written as a list is the answer itself, and no list of sentences.
        given = Chain(cell.strip()) if is_list else chain_in(cell, reply_column)
        reply = given.text if given.reply is None else given.reply
    if chain.flaw or reply is None:
        return "" if chain.flaw else conclusion(chain.text)
    return conclusion(reply) or (reply if is_bare(reply) else "") or conclusion(chain.text)


def _answers(row: Row, layout: ColumnLayout) -> list[str]:
    """The first is the one to train on."""
    assert layout.answer
    cell = cell_at(row, layout.answer)
    if layout.choices or layout.is_nli or not layout.lists_answers:
        if isinstance(cell, list) and len(cell) > 1:
            raise CellError(f"{layout.answer!r} lists several answers. Keep one for each row")
        return [text_of(cell, layout.answer)]
    texts = (text_of(each, layout.answer) for each in listed(cell))
    # A gold solution may stand for its answer.
    return [as_answer(conclusion(text)) or text for text in texts if text] or [""]


def _checksum(choice: str) -> int:
    return zlib.crc32(choice.encode())


def _is_a_choice(answer: str, reader: ChoiceReader, row: Row) -> bool:
    try:
        return bool(answer and reader.columns) and answer in reader.read(row)[0]
    except CellError:
        return False


def _add_question(draft: Draft, row: Row, layout: ColumnLayout) -> None:
    # An NLI question needs both of its columns, and any other needs one of them.
    needed = [[column] for column in layout.question] if layout.is_nli else [layout.question]
    parts = [question_at(row, columns) for columns in needed]
    if not all(parts):
        raise CellError(f"{needed[parts.index('')][0]!r} is empty. Fill it in, or remove the row")
    if layout.is_nli:
        draft.question = f"what is the relation between {parts[0]} and {parts[1]}?"
        draft.group = draft.group or parts[0]
    else:
        draft.question = parts[0]
