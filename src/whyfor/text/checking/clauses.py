"""What a concluding sentence asserts: its main clause, what it denies, and the phrase it gives."""

import re

from whyfor.text.checking.closings import CONCLUDING
from whyfor.text.checking.comparison import Comparison, any_of
from whyfor.text.checking.equality import compare
from whyfor.text.checking.notation import bare, undressed
from whyfor.text.checking.phrases import Span, is_prose, spans_of, stands_alone
from whyfor.text.lists import CUES
from whyfor.text.words import is_stop_word

#: These cut up one sentence, which `sentences` has already found.
_RESTART = re.compile(r"\b(?:no,? wait|wait,? no|sorry|i mean|or rather|actually)\b[,:]?", re.I)
_AFTERTHOUGHT = re.compile(
    rf"(?<=\S),? (?:{CUES['reason']})\b|, (?:not|as|which(?! (?:is|equals|means|gives|makes"
    r"|leaves))|including|with|whereas|while)\b|，?因为"
)
DENIES = re.compile(
    rf"(?:\b(?:{CUES['denying']})|(?:^|\bis )(?:just )?(?:over|under|above|below|before|at least"
    r"|at most|up to)|n['’]t|不是|[<>≠≤≥])(?: \w+ly)?(?: be| equal(?: to)?| have| get| need| an?"
    r"| the| option)?[\s*(\"]*\Z",
    re.I,
)
_CONCEDED = re.compile(r"\A(?:(?:al)?though|while) [^,]+, ", re.IGNORECASE)
_RULED_OUT = re.compile(rf"\W*(?:{CUES['ruled_out']})\b")
_HEDGE_BEFORE = re.compile(r"(?:\bor|\beither|或者?|还是) ?(?:maybe |an? |the )?\**\Z")
_HEDGE_AFTER = re.compile(r"\**(?:,? \(?(?:or|maybe|possibly|perhaps)\b|或|还是)")
#: In "Paris is larger, but the capital is Lyon", the last clause decides.
_OVERRULED = re.compile(r"\b(?:but|however|so)\b.* (?:is|was) [A-Z]")
_ASIDE = re.compile(r", (?:which|who|whose) \w+ (?!the \Z|called |named |known )\w")
_QUOTED = re.compile(r"\*\*(.+?)\*\*|`([^`]+)`")
_COPULA = re.compile(r"\b(?:is|are|was|were)\b:? |是")
_NAME = re.compile(r"\b[A-Z][a-z]+")
#: An answer may follow one of these words.
LEADS_IN = re.compile(
    r"\b(?:is|are|was|were|be|gets?|gives?|returns|prints|have|that|at|on)\b:? |:\** |是"
)


def main_clause(statement: str) -> str:
    """The statement without what its speaker takes back, or adds as a reason."""
    *_, restarted = _RESTART.split(statement)
    statement = _CONCEDED.sub("", restarted if any(map(str.isalnum, restarted)) else statement)
    *earlier, last = re.split(r",? so (?=.*\d)", statement)
    if earlier:  # "12, so 3 are left" gives 12; "She had 12, so 3 are left" gives 3
        statement = earlier[0] if re.fullmatch(r"\W*\d\S*(?: \S+)?", earlier[0]) else last
    for found in _AFTERTHOUGHT.finditer(statement):
        # In "So, since 3 are left, he has 5" the reason comes first.
        if len(head := statement[: found.start()]) > 12 or not head.isalpha() or len(head) < 2:
            return head
    return statement


def phrase_given(statement: str) -> str:
    """The words that answer: those in bold or in code, or after the last "is", or else all."""
    clause = main_clause(statement)
    marked = [bold + code for bold, code in _QUOTED.findall(clause) if not bold.endswith(":")]
    if len(marked) == 1:
        return undressed(marked[0])
    if opening := CONCLUDING.match(clause):
        clause = clause[opening.end() :].lstrip(" ,，")
    return undressed(_COPULA.split(clause)[-1])


def is_denied(clause: str, span: Span) -> bool:
    """Whether the clause names what stands at `span` only to rule it out."""
    before = clause[: span[0]][-30:]
    is_compared = before.endswith((" than ", " than the "))
    return bool(is_compared or DENIES.search(before) or _RULED_OUT.match(clause, span[1]))


def gives_phrase(statement: str, gold: str, question: str) -> Comparison | None:
    """Whether a statement gives this answer in words, or `None` if it does not even name it."""
    if compare(gold, statement, question) == "equal":
        return "equal"
    clause = main_clause(bare(statement))
    if not (spans := spans_of(gold, clause)):
        return None
    said = phrase_given(statement)
    is_all_said = compare(gold, said, question) == "equal"
    if gold.startswith("'") or not is_prose(bare(gold)):
        # A literal string has no edges that prose could show, so it must be all that is given.
        if len(said) >= len(clause):
            return None
        if not is_all_said:
            return "unclear"
    result = any_of(_gives_span(clause, span, gold, question) for span in spans)
    if result == "equal" and not is_all_said:
        before = clause[: spans[0][0]]
        is_in_brackets = before.count("(") + before.count("[") > sum(map(before.count, ")]"))
        if is_in_brackets or (gold[0].isupper() and _names_a_rival(before, question)):
            return "unclear"
    return result


def _names_a_rival(before: str, question: str) -> bool:
    """Whether a name that the question lacks comes first, as in "by Manet after Monet"."""
    # In "Nolan was born in London", the subject is no rival.
    predicate = _COPULA.split(before)[-1]
    before = before if "," in predicate else predicate
    opening = CONCLUDING.match(before)
    names = _NAME.findall(before, opening.end() if opening else 0)
    return any(not (is_stop_word(name) or spans_of(name, question[-1000:])) for name in names)


def _gives_span(clause: str, span: Span, gold: str, question: str) -> Comparison:
    before, name, after = clause[: span[0]], clause[span[0] : span[1]], clause[span[1] :]
    is_hedged = _HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(after)
    if is_hedged or is_denied(clause, span) or _OVERRULED.search(after) or _ASIDE.search(before):
        return "different"
    # "The capital of France is Paris" only repeats France.
    is_repeated = (
        LEADS_IN.search(after) and before.endswith((" of ", " in ")) and spans_of(gold, question)
    )
    if is_repeated or not stands_alone(span, clause, question):
        return "unclear"
    return compare(gold, name, question)
