"""Where a row's chain ends, and the answer that a worked solution stands for.

This only finds them. Whether an ending is right is for the audit to say.
"""

from whyfor.data.cells import CellError, Row
from whyfor.data.chats import Chain, chain_in
from whyfor.data.columns import cell_at
from whyfor.data.examples import Example
from whyfor.data.layout import ColumnLayout
from whyfor.data.literals import listed
from whyfor.text.closings import calculates, closing
from whyfor.text.conclusions import TOO_SLOW, as_answer, conclusion, conclusion_by, is_bare
from whyfor.text.sentences import sentences
from whyfor.text.statements import stated_in


def ending_of(chain: Chain, row: Row, layout: ColumnLayout) -> tuple[str, str]:
    """The conclusion that the chain marks as one, or else the text in which to look for it."""
    if chain.flaw:
        return "", ""
    text = chain.lines or chain.text
    reply = _reply(row, layout.reply) if layout.reply else chain.reply
    if reply == "" and not (chain.reply or layout.thoughts_alone):
        return "", ""
    if layout.answer_pattern:
        return _by_pattern(layout.answer_pattern, reply or text), ""
    if not reply:
        return (marked, "") if (marked := conclusion(text)) else ("", text)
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


def own_answer(row: Example) -> str:
    """What stands in for the gold answer until the chains have voted."""
    if row.choices or (row.concluded and is_bare(row.concluded)):
        return as_answer(row.concluded)
    return _only_answer(row.concluded or row.closing, row.question) or row.concluded


def _only_answer(statement: str, question: str = "") -> str:
    answers = stated_in(statement, question).answers
    return as_answer(answers[0]) if len(answers) == 1 else ""


def gold_in(text: str) -> str:
    """A worked solution may stand for its answer."""
    marked = conclusion(text)
    if not is_bare(marked or text) and calculates(text):
        marked = _only_answer(marked or closing(text)) or marked
    return as_answer(marked) or text
