"""One row of a table as an `Example`."""

import re
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from whyfor.data.answers import AnswerReading
from whyfor.data.cells import CellError, Row, text_of
from whyfor.data.chats import Chain, chain_in, images_in, turns_in
from whyfor.data.choices import ChoiceReader, in_no_telling_order, in_order
from whyfor.data.columns import cell_at, passage_at, plain, question_at, text_at
from whyfor.data.examples import Example
from whyfor.data.layout import ColumnLayout
from whyfor.data.records import listed, nested
from whyfor.data.split_names import SPLITS, UNSPLIT, split_named, split_of_file
from whyfor.data.tables import LooseRow, Table
from whyfor.text.checking.choices import as_lettered
from whyfor.text.checking.closings import calculates, closing
from whyfor.text.checking.conclusions import (
    NO_ENDING,
    TOO_SLOW,
    ChainEnding,
    as_answer,
    conclusion,
    conclusion_by,
    is_bare,
)
from whyfor.text.checking.statements import stated_in

_LONGEST_LABEL = 200
#: A gold cell that only says that it has no answer.
_NO_ANSWER = re.compile(r"#?n/a|#(?:ref|div/0|value|name|num|null|spill|calc|error)[!?]", re.I)


class RowReader:
    """Reads the rows of one table, and can be sent to another process without it."""

    def __init__(self, table: Table, split: str, layout: ColumnLayout) -> None:
        self.split, self.layout = split, layout
        #: How the answers are meant. Only many rows can show that, so `survey` sets it.
        self.reading = AnswerReading()
        self.choices = ChoiceReader(table, layout.choices)
        self._source = table.name, table.unit
        self._decimal_comma = table.delimiter == ";"
        # -1 hides a label on the hub, but is a class of its own in sentiment data.
        self._no_label = ("", "-", "-1") if layout.choices or layout.is_nli else ("", "-")

    def __call__(self, number: int, row: Row) -> Example:
        """The row, whose answer is "" unless a column has it. A broken one raises `CellError`."""
        example = self.as_typed(number, row)
        if example.answer:
            self.reading.settle(example)
        else:
            example.choices = tuple(filter(None, example.choices))
        return example

    def signature(self) -> list[Any]:
        """All that decides how a row is read, as plain data."""
        reading, separator = self.reading, vars(self.choices).get("_separator", "")
        labels = list(reading.labels.items())
        return [asdict(self.layout), reading.form, reading.may_mix, labels, separator]

    def kind_of_answer(self, row: Row) -> str:
        """Its answer as typed, and its number of choices."""
        with suppress(CellError):
            count = len(self.choices.read(row)[0]) if self.layout.choices else 0
            return f"{count} {cell_at(row, self.layout.answer or '')}"[:_LONGEST_LABEL]
        return ""

    def as_typed(self, number: int, row: Row) -> Example:
        """The row with its answer as the file has it, and any blank choices in their places."""
        layout = self.layout
        example = Example(text_at(row, layout.id), "", (), "", "", text_at(row, layout.group))
        example.source, example.number, example.split = self._source, number, self.split
        example.by, example.decimal_comma = text_at(row, layout.by), self._decimal_comma
        if layout.kind == "rationales":
            is_used = self._add_explained_answer(example, row)
        elif layout.kind == "pairs":
            is_used = self._add_pair(example, row)
        else:
            is_used = self._add_question_alone(example, row)
        chats = [images_in(cell_at(row, column)) for column in layout.question]
        if layout.context or layout.image or any(chats):
            example.context, example.image = passage_at(row, layout.context, layout.image, chats)
        if self.split == UNSPLIT and layout.split:
            value = text_at(row, layout.split)
            example.split = split_named(value) or split_of_file(value) or UNSPLIT
            if example.split == UNSPLIT and is_used:
                raise CellError(
                    f"{layout.split!r} is {value!r}, not a split. Write one of "
                    f"{', '.join(SPLITS)}, or rename the column"
                )
        return example

    def _add_explained_answer(self, example: Example, row: Row) -> bool:
        """Fill in the row, and say whether it is of use. One with no label is never broken."""
        layout = self.layout
        if layout.rationale:
            chain = chain_in(cell_at(row, layout.rationale), layout.rationale)
            example.rationale, example.flaw = chain.text, chain.flaw
            example.ending = self._ending(chain, row)
        if layout.answer:
            answer, *also = self._accepted(cell_at(row, layout.answer), layout.answer)
            is_blank = answer in self._no_label or _NO_ANSWER.fullmatch(answer)
            if is_blank and not self._is_a_choice(answer, row):
                with suppress(CellError):
                    self._add_question(example, row)
                return False
            example.answer, example.also = answer, tuple(also)
        self._add_question(example, row)
        if layout.choices:
            self._add_choices(example, row)
        return True

    def _ending(self, chain: Chain, row: Row) -> ChainEnding:
        layout, text = self.layout, chain.lines or chain.text
        if chain.flaw:
            return NO_ENDING
        reply = _reply(row, layout.reply) if layout.reply else chain.reply
        if reply == "" and not (chain.reply or layout.thoughts_alone):
            return NO_ENDING
        if not layout.answer_pattern:
            return ChainEnding(text, reply or "")
        try:
            return ChainEnding(concluded=conclusion_by(layout.answer_pattern, reply or text))
        except TimeoutError:
            raise CellError(TOO_SLOW) from None

    def _accepted(self, cell: Any, column: str) -> list[str]:
        """The answers that count as right. The first is the one to train on."""
        if not self.layout.lists_answers:
            if isinstance(cell, list) and len(cell) > 1:
                raise CellError(f"{column!r} lists several answers. Keep one for each row")
            return [text_of(cell, column)]
        texts = (text_of(each, column) for each in listed(cell))
        return [_gold_in(text) for text in texts if text] or [""]

    def _is_a_choice(self, answer: str, row: Row) -> bool:
        with suppress(CellError):
            return bool(answer and self.layout.choices) and answer in self.choices.read(row)[0]
        return False

    def _add_question(self, example: Example, row: Row) -> None:
        layout = self.layout
        if not layout.is_nli:
            example.question = _asked(row, layout.question)
            return
        premise, hypothesis = (_asked(row, [column]) for column in layout.question)
        example.question = f"what is the relation between {premise} and {hypothesis}?"
        example.group = example.group or premise

    def _add_choices(self, example: Example, row: Row) -> None:
        choices, keys = self.choices.read(row)
        if self.layout.has_distractors:
            # The answer stands beside its distractors, where its place would give it away.
            lettered = as_lettered(choices, example.question)
            choices, keys = tuple(lettered or in_no_telling_order(choices)), ()
            example.has_letters = bool(lettered)
        elif keys != tuple(sorted(keys)) and not example.answer[:1].isdecimal():
            # A chain's "B" is the second choice. An index, though, counts them as they stand.
            choices, keys = tuple(in_order(choices, keys)), tuple(in_order(keys, keys))
        example.choices, example.keys = choices, keys

    def _add_pair(self, example: Example, row: Row) -> bool:
        layout = self.layout
        assert layout.answer
        example.question, cell = question_at(row, layout.question), cell_at(row, layout.answer)
        # Only a column named in the plural has lists saved as text: one `output` may be code.
        if plain(layout.answer).startswith("answers"):
            cell = nested(cell)
        if answers := _long_answers(cell, layout.answer):
            example.answer, example.also = answers[0], tuple(answers[1:])
        if layout.gold_path:
            example.gold_path = nested(cell_at(row, layout.gold_path)) or None
        return bool(example.question and example.answer)

    def _add_question_alone(self, example: Example, row: Row) -> bool:
        """A footer asks nothing: it is one cell, or a short line that holds no choice."""
        question, columns = question_at(row, self.layout.question), self.layout.choices
        if columns:
            has_choices = any(cell_at(row, column) for column in columns)
            is_short = isinstance(row, LooseRow) or not question
            if (is_short and not has_choices) or sum(map(bool, row.values())) == 1:
                return False
            example.choices = self.choices.read(row)[0]
        example.question = question
        return True


def _asked(row: Row, columns: list[str]) -> str:
    if not (question := question_at(row, columns)):
        raise CellError(f"{columns[0]!r} is empty. Fill it in, or remove the row")
    return question


def _reply(row: Row, column: str) -> str:
    cell = cell_at(row, column)
    is_list = isinstance(cell, str) and (cell == "[]" or listed(cell) != [cell])
    # A reply written as a list is the answer itself, and no list of sentences.
    given = Chain(cell.strip()) if is_list else chain_in(cell, column)
    return given.text if given.reply is None else given.reply


def _gold_in(text: str) -> str:
    """A worked solution may stand for its answer."""
    marked = conclusion(text)
    if not is_bare(marked or text) and calculates(text):
        answers = stated_in(marked or closing(text)).answers
        marked = answers[0] if len(answers) == 1 else marked
    return as_answer(marked) if marked else text


def _long_answers(cell: Any, column: str) -> list[str]:
    """A list holds rival answers, the best first, or all the nodes that answer."""
    if turns_in(cell):
        raise CellError(f"{column!r} holds a conversation. Put the reply alone in a column")
    if isinstance(cell, list):
        return [text for each in cell for text in _long_answers(each, column)]
    if isinstance(cell, dict) and (field := cell.get("answer", cell.get("text"))) is not None:
        return _long_answers(field, column)
    return [text] if (text := text_of(cell, column)) else []
