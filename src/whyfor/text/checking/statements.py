"""Which number or formula of a concluding sentence is its answer. The gold answer has no say."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from whyfor.text.checking.clauses import DENIES, LEADS_IN, main_clause
from whyfor.text.checking.closings import CONCLUDING, REJECTED
from whyfor.text.checking.equality import compare, is_value
from whyfor.text.checking.formulas import has_words
from whyfor.text.checking.notation import CURRENCY, bare, plain_math
from whyfor.text.checking.numbers import NUMBER_IN_WORDS, numbers_in
from whyfor.text.checking.quantities import SCALE, amount_of, unit_after, unit_asked
from whyfor.text.lists import CUES

_MATH = r"\\\((?:(?!\\\)).)+\\\)|\\\[.+?\\\]|\$\$.+?\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)"
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_OPERAND = (
    rf"(?:(?:{CURRENCY} ?)?-?(?:\d+(?:[.,]\d+)*(?:e[-+]?\d+)?|\.\d+)"
    rf"|\\(?:frac|sqrt|pi|infty) ?(?:{_BRACED}|\(\w+\))*)"
    rf"(?:\^(?:{_BRACED}|-?\w+)|[a-z](?![a-z])|!(?= [a-z])| ?[%°])*"
)
_OPERATOR = r" ?(?:[-+/:x]|\*(?!\*)|\\(?:times|cdot|div|pm)) ?"
_EXPRESSION = (
    rf"(?<![A-Za-z\d_.^])(?:(?<![\w)])-|(?<![\w'’])[b-z]{_OPERATOR})?{_OPERAND}"
    rf"(?:(?:{_OPERATOR}| ?(?=\\)| (?:and )?(?=\d+/\d)|(?<=\\sqrt )){_OPERAND}"
    r"| ?[-+/] ?[a-z](?![a-z]))*"
)
#: Words that make another number of the one before them.
_LONGER = (
    r" and (?:a|one|two|three) (?:half|third|quarter)s?| ?[ap]\.?m\b\.?| b\.?c\.?e?\b"
    r"| (?:pi|sqrt\S*|root \d+|squared|cubed|factorial|(?:third|fourth|fifth|tenth|hundredth)s)\b"
    r"| (?:point|over|remainder|times|divided by|plus|minus|mod|to the(?: power of)?) \d+"
    r"(?=\w*\W*\Z)"
)
_CANDIDATE = re.compile(
    rf"(?P<math>{_MATH})|(?:{_EXPRESSION}|(?P<words>(?:(?<!\w)-)?{NUMBER_IN_WORDS}))"
    rf"(?:{_LONGER})?(?:{SCALE})?(?: ?per ?cent\b)?"
    rf"(?:(?<=\d)(?:[a-z]{{2,3}}\b|[-+](?=\.?\Z)|_\S*\w\}}?))?",
    re.IGNORECASE,
)
_NAME_BEFORE = re.compile(r"(?:\A|[A-Za-z]{2},? |\A\W+ )([A-Za-z] ?= ?)\Z")
_EQUALS = re.compile(r"(?<![<>!=])=(?!=|[^{]*\})")
_VARIABLE = re.compile(r"(?<![\\A-Za-z])(?!x ?[\d(]|(?:sqrt|pi)\b)[A-Za-z]")
#: Prose that leads up to "=" may deny it, and amounts joined by "or" may be one amount.
_LEFT_TO_CANDIDATES = re.compile(r"[^=]*(?<![\\A-Za-z])[A-Za-z]{2,},? [^=]*[^ =] ?=|[^=<>≤≥]* or ")
_OPENS_IN_PROSE = re.compile(r"[A-Z][a-z]+,? [A-Za-z]{2}")
#: The signs of a value that is more than a number or a sum.
_IS_STRUCTURED = re.compile(
    r"(?:\A|(?<=[a-z:,] )|(?<=:\*\* ))[$*`]*(?:\\\w*)?[(\[{]"
    r"|[<>≤≥≠]|\d ?: ?\d|\d to \d|\b\d\d?,? \w* ?\d{4}|\d/\d+/\d|base \d|\\in\b"
    r"|\b(?:pi|sqrt|exp|ln|log|sin|cos|tan)\b"
    r"|(?<![A-Za-z'’])[a-z](?:\^| ?[-+*/=(] ?[\d(a-z](?![a-z]))"
)
_FILLERS = r"(?:[\s*(:\"]|about|approximately|exactly|only|just|still|now|then|indeed|equal to)*\Z"
_STATES = re.compile(
    rf"(?:[=:是为為剩共有は]|(?<!who )\b(?:{CUES['stating']})\b)(?:[\s*(:\"]|about|approximately"
    r"|exactly|only|just|still|now|then|indeed|equal to)*\Z",
    re.I,
)
_RESULT_OF_A_SUM = re.compile(r"\d[^=,]{0,24}= ?[^=a-z]*(?:[a-z]+)?\W*\Z")
#: A number that this follows is only a term of a sum.
_WORKED_ON = re.compile(r"[ )]*(?:[a-z/]+ ){0,2}(?:(?<!\b[a-z] )=|[-+/*] \W?\d)")
_SETS_THE_SCENE = re.compile(rf"\b(?:{CUES['setting_the_scene']})[ *]+\Z", re.I)
#: "36 or more" is a hedge with no second number.
_OPEN_ENDED = re.compile(
    r"\**(?: [a-z]+)?,? or (?:more|less|fewer|higher|lower|greater|above|below)\b", re.IGNORECASE
)
_OPERATED_ON = re.compile(
    r"\b(?:(?:half|root|square|cube|reciprocal|multiple|divisor) of|twice|(?:\A|is )double) \Z",
    re.I,
)
#: AMC's solutions box the option's letter with its value: "(D) 72".
_OPTION_LETTER = re.compile(r"\A\([A-E]\)[ ~]*(?=-?[\d\\¤])")
_WITH_ITS_SUM = re.compile(r"(\S+) \([^()]*[-+*/=\\][^()]*\)")
#: This stands between two answers that are offered side by side.
_JOINS = re.compile(
    r"[*)]*(?P<unit> (?!(?:or|and|to|o|ou|oder)\b)[a-z]+)?[*]*"
    r"(?:,? \(?(?P<word>or|and|to|o|ou|oder|или)|,|;| ?(?P<han>或者?|还是)|(?= ))"
    r"(?: (?P<guess>maybe|possibly|perhaps|alternatively)| (?:even|about"
    r"|it (?:could|might|may) be))? ?(?:\w ?= ?)?[*(]*",
    re.IGNORECASE,
)
#: The weight of a candidate that cannot be the answer.
_NO_ANSWER = -9


class Stated(NamedTuple):
    """The amounts or formulas that a statement gives as its answer."""

    answers: tuple[str, ...] = ()
    #: Whether it gives them all, as "14 or 15" does. Otherwise we cannot tell which it means.
    gives_all: bool = True


class _StatedValue(NamedTuple):
    text: str
    #: What stands between the previous one and it.
    gap: str
    weight: float


def _result_of(text: str, question: str) -> str:
    """A value without the working that leads to it: `x = 4 * 9 = 36` gives `x = 36`."""
    text = _OPTION_LETTER.sub("", bare(text))
    if (glossed := _WITH_ITS_SUM.fullmatch(text)) and amount_of(glossed[1]):  # "72 (48 + 24)"
        return glossed[1] + unit_after(glossed[1], text[glossed.end(1) :])
    first, *others = map(str.strip, _EQUALS.split(text))
    if not others or re.search(r", |\b(?:or|and)\b|[<>≤≥]|,\w=", text):
        return text
    # An equation keeps its left side, unless that is a sum or the very thing that was asked for.
    if not _VARIABLE.search(first) or _is_asked_for(first, question):
        return others[-1]
    has_unit = (amount := amount_of(others[-1])) and amount.unit and not has_words(first)
    return others[-1] if has_unit else f"{first} = {others[-1]}"


def _is_asked_for(formula: str, question: str) -> bool:
    """Whether the question ends by asking for it, as in "Find m + n"."""
    formula = formula.replace(" ", "")
    before, found, after = question[-300:].replace(" ", "").rpartition(formula)
    is_whole = before[-1:] not in ("+", "-", "=") and after[:1] not in ("+", "-", "=", "^")
    return len(formula) > 2 and bool(found) and is_whole


def stated_in(statement: str, question: str = "") -> Stated:
    """The values that a statement gives as its answer."""
    if statement.isdecimal():
        return Stated((statement,))
    text = plain_math(statement)
    if whole := _whole_value(text, question):
        return Stated((whole,))
    candidates = _candidates(main_clause(text), question) or _candidates(text, question)
    if not candidates:
        return Stated()
    best = max(candidate.weight for candidate in candidates)
    places = [n for n, candidate in enumerate(candidates) if candidate.weight == best]
    if len(offered := _distinct(_side_by_side(candidates, places[-1]))) > 1:
        return _as_offered(offered, question)
    if "otherwise" in text:
        places = list(range(len(candidates)))
    elif _STATES.search(candidates[places[-1]].gap):  # the later result builds on the other
        places = places[-1:]
    answers = _distinct([candidates[place].text for place in places])
    return Stated(answers, gives_all=len(answers) == 1)


def _whole_value(text: str, question: str) -> str:
    """The statement if it is one value, or else a structured value that follows its verb."""
    if not _OPENS_IN_PROSE.match(text):
        whole = _result_of(text, question)
        if not _LEFT_TO_CANDIDATES.match(whole) and is_value(whole):
            return whole
    if not _IS_STRUCTURED.search(text):
        return ""
    clause = main_clause(text)
    opening = CONCLUDING.match(clause)
    for lead in filter(None, (opening, *LEADS_IN.finditer(clause))):
        rest = clause[lead.end() :].lstrip(" ,")
        if not _IS_STRUCTURED.search(rest) or _LEFT_TO_CANDIDATES.match(rest):
            continue
        if is_value(value := _result_of(rest, question)):
            return "" if DENIES.search(clause[: lead.start()].rstrip()[-30:]) else value
    return ""


def _as_offered(offered: tuple[str, ...], question: str) -> Stated:
    """Several answers are a list or a hedge. But "90 minutes or 1.5 hours" is one answer."""
    if all(compare(offered[0], other) == "equal" for other in offered[1:]):
        return Stated(offered[:1]) if unit_asked(question) else Stated(offered, gives_all=False)
    together = " ".join(offered)  # "3 hours and 20 minutes"
    return Stated((together,) if offered[0][-1].isalpha() and amount_of(together) else offered)


def _candidates(text: str, question: str) -> list[_StatedValue]:
    found, end = [], 0
    matches = list(_CANDIDATE.finditer(text))
    given = _numbers_given(question[-2000:]) if len(matches) > 1 else frozenset()
    for match in matches:
        gap, end = text[end : match.start()], match.end()
        is_worked_on = _WORKED_ON.match(text, end) or _OPERATED_ON.search(gap[-30:])
        is_ruled_out = DENIES.search(gap[-30:]) or REJECTED.match(text, end)
        if not (is_worked_on or is_ruled_out or _OPEN_ENDED.match(text, end)):
            answer = _result_of(match[0], question)
            weight = _weight(match, gap[-40:], answer.rpartition("= ")[2], given)
            if weight > _NO_ANSWER:
                name = _NAME_BEFORE.search(gap[-20:])
                answer = (name[1] if name else "") + answer + unit_after(answer, text[end:])
                found.append(_StatedValue(answer, gap, weight))
    return found


@lru_cache(maxsize=256)
def _numbers_given(question: str) -> frozenset[Fraction]:
    return frozenset(value for value, _ in numbers_in(question))


def _weight(match: re.Match[str], gap: str, answer: str, given: frozenset[Fraction]) -> float:
    """How much a candidate looks like the answer, and not like a part of the question."""
    text, amount = match.string, amount_of(answer)
    before, after = text[: match.start()], text[match.end() :]
    is_stated = bool(_STATES.search(gap) or "=" in match[0])
    is_a_name = not (amount or re.search(r"\d|\\(?:pi|infty)", answer))  # as in "the area of $ABC$"
    is_a_pronoun = match[0].lower() == "one" and not re.match(r"\W*\Z", after)
    if (is_a_name or is_a_pronoun) and not (is_stated and not after.startswith(" of")):
        return _NO_ANSWER
    weight = 2.0 * is_stated + 5 * (before.count("**") % 2) + 1.5 * (not before.strip("* "))
    if _RESULT_OF_A_SUM.search(text, max(0, match.start() - 40), match.end()):
        weight += 1
    elif amount and amount.number in given:
        weight -= 3
    weight -= 2.5 * bool(_SETS_THE_SCENE.search(gap))
    weight -= 2 * (before.count("(") > before.count(")"))
    weight -= 4 * bool(re.match(r"(?:st|nd|rd|th)\b|-[a-z]", after))  # "20th", "5-day"
    return weight - 1.5 * bool(match["words"]) - 3 * is_a_name


def _side_by_side(candidates: list[_StatedValue], place: int) -> list[str]:
    """The candidate at `place`, with those that a list, a range or a hedge joins to it."""

    def is_joined(later: int) -> bool:
        if not 0 < later < len(candidates):
            return False
        one, other = candidates[later - 1], candidates[later]
        if not (joint := _JOINS.fullmatch(other.gap)):
            return False
        word = (joint["word"] or joint["han"] or "").lower()
        if word == "to":  # and not "gives 5 sweets to 3 friends"
            return other.gap == " to " and "from" not in one.gap
        if joint["guess"] or (word and word != "and"):
            return True
        if not word and "," not in other.gap and ";" not in other.gap:  # "3 hours 20 minutes"
            are_measures = one.text[-1].isalpha() and other.text[0].isdigit()
            return are_measures and bool(amount_of(f"{one.text} {other.text}"))
        is_a_part = _SETS_THE_SCENE.search(one.gap) and "," in other.gap  # "After 3 days, 5 remain"
        return not is_a_part and bool(word or not joint["unit"])

    first = last = place
    while is_joined(first):
        first -= 1
    while is_joined(last + 1):
        last += 1
    return [candidate.text for candidate in candidates[first : last + 1]]


def _distinct(answers: list[str]) -> tuple[str, ...]:
    """Drop the repeats among answers, so that "0.5 or 1/2" is one."""
    kept: dict[object, str] = {}
    for answer in answers:
        amount = amount_of(answer)
        earlier = kept.setdefault(amount.value if amount else answer, answer)
        if compare(earlier, answer) == "different":  # 5 m and 5 km
            kept[answer] = answer
    return tuple(kept.values())
