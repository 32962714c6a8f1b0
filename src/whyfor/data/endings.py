"""Where a row's chain ends, and the answer that a worked solution stands for.

This only finds them. Whether an ending is right is for the audit to say.
"""

from whyfor.data.cells import CellError, Row
from whyfor.data.chats import Chain, chain_in
from whyfor.data.columns import cell_at
from whyfor.data.layout import ColumnLayout
from whyfor.data.literals import listed
from whyfor.text.checking.closings import calculates, closing
from whyfor.text.checking.conclusions import TOO_SLOW, as_answer, conclusion, conclusion_by, is_bare
from whyfor.text.checking.statements import stated_in
from whyfor.text.sentences import sentences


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


def gold_in(text: str) -> str:
    """A worked solution may stand for its answer."""
    marked = conclusion(text)
    if not is_bare(marked or text) and calculates(text):
        answers = stated_in(marked or closing(text)).answers
        marked = answers[0] if len(answers) == 1 else marked
    return as_answer(marked) or text
