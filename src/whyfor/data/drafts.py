"""One table's rows, picked apart by its layout."""

from collections.abc import Iterator

from whyfor.data.answers import Draft
from whyfor.data.cells import CellError, Row, text_of
from whyfor.data.chats import Chain, chain_in
from whyfor.data.choices import ChoiceReader, in_no_telling_order
from whyfor.data.columns import cell_at, passage_at, question_at, split_at, text_at
from whyfor.data.layout import ColumnLayout
from whyfor.data.lettering import in_order
from whyfor.data.literals import listed
from whyfor.data.tables import Table
from whyfor.text.answer_patterns import TOO_SLOW, conclusion_by
from whyfor.text.closings import calculates, closing, sentences
from whyfor.text.conclusions import as_answer, conclusion, is_bare
from whyfor.text.statements import stated_in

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
        concluded, closes_on = _ending(chain, row, layout)
        answers = _answers(row, layout) if layout.answer else [""]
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
            closing=closes_on,
        )
        if layout.context or layout.image:
            draft.context, draft.image = passage_at(row, layout.context, layout.image)
        if not layout.answer:
            draft.answer = _own_answer(draft, question_at(row, layout.question), layout)
        if draft.answer in self.no_label and not _is_a_choice(draft.answer, self.choices, row):
            draft.answer = ""
            # A chain with no conclusion is still read: other chains may answer its question.
            if layout.answer:
                return draft
        _add_question(draft, row, layout)
        if layout.choices:
            draft.choices, draft.keys = self.choices.read(row)
        if layout.answer in layout.choices and len(layout.choices) > 1:
            # The answer beside its distractors: reordered, or its place would give it away.
            draft.choices, draft.keys = in_no_telling_order(draft.choices), ()
            draft.is_spelled_out = True
        elif (keys := draft.keys) != tuple(sorted(keys)) and not draft.answer[:1].isdecimal():
            # A chain's "B" is the second choice. An index, though, counts them as they stand.
            draft.choices = tuple(in_order(draft.choices, keys))
            draft.keys = tuple(in_order(keys, keys))
        return draft


def _chain(row: Row, column: str | None) -> Chain:
    return chain_in(cell_at(row, column), column) if column else Chain("")


def _ending(chain: Chain, row: Row, layout: ColumnLayout) -> tuple[str, str]:
    """The conclusion that it marks as one, or else the sentence on which it closes."""
    if chain.flaw:
        return "", ""
    text = chain.lines or chain.text
    reply = _reply(row, layout.reply) if layout.reply else chain.reply
    if reply == "" and not (chain.reply or layout.thoughts_alone):
        return "", ""
    if layout.answer_pattern:
        return _by_pattern(layout.answer_pattern, reply or text), ""
    if not reply:
        return (marked, "") if (marked := conclusion(text)) else ("", closing(text))
    if marked := conclusion(reply):
        return marked, ""
    if is_bare(reply) and len(sentences(reply)) < 2:
        return reply, ""
    # What a model replies outweighs what it had thought.
    last = closing(reply)
    return (last if any(map(str.isdigit, last)) else conclusion(text) or last), ""


def _reply(row: Row, column: str) -> str:
    cell = cell_at(row, column)
    is_list = isinstance(cell, str) and (cell == "[]" or listed(cell) != [cell])
    # A reply written as a list is the answer itself, and no list of sentences.
    given = Chain(cell.strip()) if is_list else chain_in(cell, column)
    return given.text if given.reply is None else given.reply


def _by_pattern(pattern: str, text: str) -> str:
    try:
        return conclusion_by(pattern, text)
    except TimeoutError:
        raise CellError(TOO_SLOW) from None


def _own_answer(draft: Draft, question: str, layout: ColumnLayout) -> str:
    """What stands in for the gold answer until the chains have voted."""
    if layout.choices or (draft.concluded and is_bare(draft.concluded)):
        return as_answer(draft.concluded)
    return _only_answer(draft.concluded or draft.closing, question) or draft.concluded


def _only_answer(statement: str, question: str = "") -> str:
    answers = stated_in(statement, question).answers
    return as_answer(answers[0]) if len(answers) == 1 else ""


def _answers(row: Row, layout: ColumnLayout) -> list[str]:
    """The first is the one to train on."""
    assert layout.answer
    cell = cell_at(row, layout.answer)
    if layout.choices or layout.is_nli or not layout.lists_answers:
        if isinstance(cell, list) and len(cell) > 1:
            raise CellError(f"{layout.answer!r} lists several answers. Keep one for each row")
        return [text_of(cell, layout.answer)]
    texts = (text_of(each, layout.answer) for each in listed(cell))
    return [_gold(text) for text in texts if text] or [""]


def _gold(text: str) -> str:
    """A worked solution may stand for its answer."""
    marked = conclusion(text)
    if not is_bare(marked or text) and calculates(text):
        marked = _only_answer(marked or closing(text)) or marked
    return as_answer(marked) or text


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
