"""Which number or formula of a concluding sentence is its answer. The gold answer has no say."""

import re
from fractions import Fraction
from typing import NamedTuple

from whyfor.text.amounts import (
    CURRENCY,
    MEASURES,
    SCALE,
    amount_of,
    measure_of,
    plain_math,
    same_amount,
)
from whyfor.text.languages import with_decimal_points
from whyfor.text.matching import NUMBER_IN_WORDS, canonical, numbers_in, undressed

_RESTART = re.compile(r"\b(?:no,? wait|wait,? no|sorry|i mean|or rather|actually)\b[,:]?", re.I)
_AFTERTHOUGHT = re.compile(
    r"(?<=\S),? (?:since|because|considering|assuming|given that|even though|(?:al)?though)\b"
    r"|, (?:not|as|which(?! (?:is|equals|means|gives|makes|leaves))|including|with|whereas|while)\b"
    r"|，?因为"
)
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
_LONGER = (
    r" and a half| (?:pi|sqrt\S*|root \d+|squared|cubed|factorial|thirds|fifths)\b"
    r"| (?:point|over|remainder|times|divided by|plus|minus|to the power of) \d+(?=\W*\Z)"
)
_MEASURE = rf" ?(?:per ?cent|{'|'.join(sorted(MEASURES, key=len, reverse=True))})s?\b"
_CANDIDATE = re.compile(
    rf"(?P<math>{_MATH})|(?:{_EXPRESSION}|(?P<words>(?:(?<!\w)-)?{NUMBER_IN_WORDS}))"
    rf"(?:{_LONGER})?(?:{SCALE})?(?:{_MEASURE})?",
    re.IGNORECASE,
)
_WORD = re.compile(
    r"(?<![\\A-Za-z{])(?!(?:sqrt|sin|cos|tan|log|mod)\b)[A-Za-z]{3,}|[^\0-ϿḀ-⯿]|[À-ÖØ-öø-ɏḀ-ỿ]"
)
_SHORT_WORD = re.compile(r"\b(?:is|or|to|of|in|so|it|es)\b")
_ASSIGNED = re.compile(r"[^,<>]*(?<![<>!])=(?![^{]*\})")
_INEQUALITY = re.compile(r"[<>≤≥]|\\[lgn]eq?\b")
_FILLERS = r"(?:[\s*(:\"]|about|approximately|exactly|only|just|still|now|then|indeed|equal to)*\Z"
_STATES = re.compile(
    r"(?:[=:是为為剩共有は]|(?<!who )\b(?:is|are|was|were|be|it['’]s|equals?|total of"
    rf"|gets?|gives?|totals?|es|son|est|ist|sind|è|é)\b){_FILLERS}",
    re.IGNORECASE,
)
_RESULT_OF_A_SUM = re.compile(r"\d[^=,]{0,24}= ?[^=a-z]*(?:[a-z]+)?\W*\Z")
#: After a number, the rest of a sum that it is part of.
_WORKED_ON = re.compile(r"[ )]*(?:[a-z/]+ ){0,2}(?:(?<!\b[a-z] )=|[-+/*] \W?\d)")
_SETS_THE_SCENE = re.compile(
    r"\b(?:the|these|those|his|her|their|its|all|each|every|per|for|in|after|before|over|within"
    r"|during|on|at|from|if|when|than|first|last|next|step|(?<!total )of|among|across|using"
    r"|after \w+ing(?: \w+)?|who (?:is|was))"
    r"[ *]+\Z",
    re.IGNORECASE,
)
DENIES = re.compile(
    r"(?:\b(?:not|never|neither|nor|cannot|(?:rather|more|less|fewer|greater) than|instead of"
    r"|unlike|rules? out|eliminates?|anything but|except|nicht|pas|no es|não é|non è|не)"
    r"|(?:^|\bis )(?:over|under|above|below)|n['’]t|不是|[<>≠])"
    r"(?: be| equal(?: to)?| have| get| need| an?| the| option)?[\s*(\"]*\Z",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"\W*(?:which )?is (?:wrong|incorrect|impossible|a contradiction"
    r"|not (?:right|correct|possible))"
)
#: "36 or more" is a hedge with no second number.
_OPEN_ENDED = re.compile(
    r"\**(?: [a-z]+)?,? or (?:more|less|fewer|higher|lower|greater|above|below)\b", re.IGNORECASE
)
_OPERATED_ON = re.compile(r"\b(?:(?:half|root|square|cube|reciprocal) of|twice) \Z", re.IGNORECASE)
_CONCEDED = re.compile(r"\A(?:(?:al)?though|while) [^,]+, ", re.IGNORECASE)
#: As AMC's solutions box it: "(D) 72".
_OPTION_LETTER = re.compile(r"\A\([A-E]\)[ ~]*(?=-?[\d\\£])")
_WITH_ITS_SUM = re.compile(r"(\S+) \([^()]*[-+*/=\\][^()]*\)")
#: Between two answers that are offered side by side.
_JOINS = re.compile(
    r"[*)]*(?: (?!(?:or|and|to|o|ou|oder)\b)[a-z]+)?[*]*"
    r"(?:,? \(?(?P<word>or|and|to|o|ou|oder|или)|,|;| ?(?P<han>或者?|还是)|(?= ))"
    r"(?: (?P<guess>maybe|possibly|perhaps|alternatively)| (?:even|about"
    r"|it (?:could|might|may) be))? ?(?:\w ?= ?)?[*(]*",
    re.IGNORECASE,
)


class Stated(NamedTuple):
    """The amounts or formulas that a statement gives as its answer."""

    answers: tuple[str, ...] = ()
    #: With several: whether it gives them all ("14 or 15"), or we cannot tell which it means.
    gives_all: bool = True


class _Candidate(NamedTuple):
    text: str
    #: What stands between the previous one and it.
    gap: str
    weight: float


def is_formula(text: str) -> bool:
    """Whether plain math holds no prose."""
    has_math = any(character.isdigit() or character in "\\^+=/" for character in text)
    return has_math and not (_WORD.search(text) or _SHORT_WORD.search(text))


def bare_math(text: str) -> str:
    """Plain math, without delimiters or a variable that it is assigned to."""
    text = plain_math(text)
    text = text if re.search(r"\d!\Z", text) else undressed(text).strip("$*_ ")
    text = _OPTION_LETTER.sub("", text)
    if "=" in text and not _INEQUALITY.search(text) and (assigned := _ASSIGNED.match(text)):
        is_a_list = re.search(r"\b(?:or|and)\b", assigned[0])  # "x = 3 or x = 5"
        return text if is_a_list else text[assigned.end() :].strip()
    return text


def main_clause(statement: str) -> str:
    """Without what the speaker takes back in it, or adds as a reason."""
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


def stated_in(statement: str, question: str = "") -> Stated:
    if statement.isdecimal():
        return Stated((statement,))
    text = with_decimal_points(plain_math(statement), question)
    bare = bare_math(text)
    if (glossed := _WITH_ITS_SUM.fullmatch(bare)) and amount_of(glossed[1]):  # "72 (48 + 24)"
        bare = glossed[1]
    if (amount_of(bare) or is_formula(bare)) and not _WORD.search(text.partition(bare)[0]):
        return Stated((bare,))
    candidates = _candidates(main_clause(text), question) or _candidates(text, question)
    if not candidates:
        return Stated()
    best = max(candidate.weight for candidate in candidates)
    places = [n for n, candidate in enumerate(candidates) if candidate.weight == best]
    if len(offered := _distinct(_side_by_side(candidates, places[-1]))) > 1:
        return _as_asked(offered, question) if " or " in text else Stated(offered)
    if "otherwise" in text:
        places = list(range(len(candidates)))
    elif _STATES.search(candidates[places[-1]].gap):  # the later result builds on the other
        places = places[-1:]
    answers = _distinct([candidates[place].text for place in places])
    return Stated(answers, gives_all=len(answers) == 1)


def _as_asked(offered: tuple[str, ...], question: str) -> Stated:
    """ "90 minutes or 1.5 hours" is no hedge. The last measure that the question names decides."""
    by_measure = {measure_of(answer): answer for answer in offered}
    if "" in by_measure or len(by_measure) < len(offered):
        return Stated(offered)
    for word in reversed(re.findall(r"(?<!['’])\b[a-z]+", question[-300:].lower())):
        if answer := by_measure.get(MEASURES.get(word.removesuffix("s"), "")):
            return Stated((answer,))
    return Stated(offered, gives_all=False)


def _candidates(text: str, question: str) -> list[_Candidate]:
    found, end = [], 0
    matches = list(_CANDIDATE.finditer(text))
    given = {value for value, _ in numbers_in(question[-2000:])} if len(matches) > 1 else set()
    for match in matches:
        gap, end = text[end : match.start()], match.end()
        is_worked_on = _WORKED_ON.match(text, end) or _OPERATED_ON.search(gap[-30:])
        is_ruled_out = DENIES.search(gap[-30:]) or _REJECTED.match(text, end)
        if not (is_worked_on or is_ruled_out or _OPEN_ENDED.match(text, end)):
            answer = bare_math(match[0])
            weight = _weight(match, gap[-40:], answer, given)
            found += [_Candidate(answer, gap, weight)] if weight > -9 else []
    return found


def _weight(match: re.Match[str], gap: str, answer: str, given: set[Fraction]) -> float:
    """How much a candidate looks like the answer, and not like a part of the question."""
    text, amount = match.string, amount_of(answer)
    before, after = text[: match.start()], text[match.end() :]
    is_stated = bool(_STATES.search(gap) or "=" in match[0])
    is_a_name = not (amount or re.search(r"\d|\\(?:pi|infty)", answer))  # as in "the area of $ABC$"
    is_a_pronoun = match[0].lower() == "one" and not re.match(r"\W*\Z", after)
    if (is_a_name or is_a_pronoun) and not (is_stated and not after.startswith(" of")):
        return -9
    weight = 2.0 * is_stated + 5 * (before.count("**") % 2) + 1.5 * (not before.strip("* "))
    if _RESULT_OF_A_SUM.search(text, max(0, match.start() - 40), match.end()):
        weight += 1
    elif amount and amount.number in given:
        weight -= 3
    weight -= 2.5 * bool(_SETS_THE_SCENE.search(gap))
    weight -= 2 * (before.count("(") > before.count(")"))
    weight -= 4 * bool(re.match(r"(?:st|nd|rd|th)\b|-[a-z]", after))  # "20th", "5-day"
    return weight - 1.5 * bool(match["words"]) - 3 * is_a_name


def _side_by_side(candidates: list[_Candidate], place: int) -> list[str]:
    """The one at `place`, with those that a list, a range or a hedge joins to it."""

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
        if other.gap == " ":  # as in "3 hours 20 minutes"
            return one.text[-1].isalpha() and other.text[-1].isalpha()
        is_a_part = _SETS_THE_SCENE.search(one.gap) and "," in other.gap  # "After 3 days, 5 remain"
        return not is_a_part and bool(word or other.gap.strip("* ") in (",", ";"))

    first = last = place
    while is_joined(first):
        first -= 1
    while is_joined(last + 1):
        last += 1
    return [candidate.text for candidate in candidates[first : last + 1]]


def _distinct(answers: list[str]) -> tuple[str, ...]:
    """ "0.5 or 1/2" is one answer."""
    kept: list[str] = []
    for answer in dict.fromkeys(answers):
        amount, earlier = amount_of(answer), filter(None, map(amount_of, kept))
        if not (amount and any(same_amount(amount, each) for each in earlier)):
            kept.append(answer)
    return tuple(kept)


def answer_key(answer: str) -> str:
    """Equal for two spellings of an amount, a formula or a text."""
    bare = bare_math(answer)
    if amount := amount_of(bare):
        return str(amount.value)
    if is_formula(bare):
        return re.sub(r"\{(\w)\}", r"\1", "".join(bare.split()))
    return canonical(bare)
