"""Whether one chain of thought ends on the gold answer: right, wrong or unchecked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal, NamedTuple

from whyfor.data.examples import Example
from whyfor.text.checking.choices import (
    as_lettered,
    choice_copied,
    choice_keyed,
    choice_written,
    choices_given,
    options_in,
)
from whyfor.text.checking.clauses import gives_phrase, phrase_given
from whyfor.text.checking.closings import calculates, draws_conclusion
from whyfor.text.checking.comparison import Comparison, any_of
from whyfor.text.checking.conclusions import is_bare
from whyfor.text.checking.equality import compare, is_value
from whyfor.text.checking.notation import (
    bare,
    has_separators,
    with_decimal_points,
    writes_decimal_commas,
)
from whyfor.text.checking.phrases import VERDICTS
from whyfor.text.checking.quantities import amount_of
from whyfor.text.checking.statements import stated_in

#: Why a row is unchecked.
UNCHECKED = {
    "no_conclusion": "The chain is cut off, or ends on no answer",
    "unclear_conclusion": "The chain's ending is shown neither equal to the answer nor different",
    "timeout": "Comparing the two formulas took too long",
    "no_gold": "The row has no gold answer",
}
#: What each result of a comparison makes of a chain.
_REASONS = {
    "equal": "",
    "different": "wrong_conclusion",
    "unclear": "unclear_conclusion",
    "timeout": "timeout",
}
_LETTER = re.compile(r"\(?[A-Za-z][).]?")
_NAMES_LETTER = re.compile(
    r"(?<!\w)\([A-Za-z]\)|^\W*[A-Z]\b(?! [a-z]| ?[=+^_/(-])|\b(?i:option|choice|is) [A-Z]\b"
)
_APPROXIMATION = re.compile(r" ?(?:≈|\\approx) ?-?\d+\.\d+(?:\\?%)?")
_PICKS = re.compile(r"\b(?:best|most|correct|right|answer|choose|pick|[Ii]t is)\b|\*\*")
_GIVES_UP = re.compile(r"\b(?:can ?not|can['’]t|unable|unknown|unclear|not sure|don['’]t know)\b")


@dataclass(frozen=True, slots=True)
class AnswerCheck:
    #: Empty if right, `wrong_conclusion` if wrong, and else one of `UNCHECKED`.
    reason: str
    #: The answer that it ends on, as the chain or the choices spell it. Without one it has no vote.
    answer: str = ""

    @property
    def outcome(self) -> Literal["right", "wrong", "unchecked"]:
        if self.reason in UNCHECKED:
            return "unchecked"
        return "wrong" if self.reason else "right"


class _LetteredOptions(NamedTuple):
    choices: Sequence[str]
    gold: str
    #: Whether a letter means the choice in its place.
    has_letters: bool = True


_NO_CONCLUSION, _UNCLEAR = AnswerCheck("no_conclusion"), AnswerCheck("unclear_conclusion")


def check_answer(row: Example) -> AnswerCheck:
    """No other row has a say. One with no gold answer, `answer == ""`, is still read."""
    if row.flaw or not (row.concluded or row.closing):
        return _NO_CONCLUSION
    if row.concluded == row.answer != "" and not row.choices:
        return AnswerCheck("", row.concluded)
    if not row.choices and row.concluded.isdecimal() and row.answer.isdecimal() and not row.also:
        return AnswerCheck(_REASONS[compare(row.answer, row.concluded)], row.concluded)
    if not (options := _options_of(row)):
        return _check_open(row)
    check = _check_choice(row, options)
    # With no gold letter to show it, a question's "a) ... b) ..." may be its parts.
    return check if check.answer or options.gold or row.choices else _check_open(row)


def is_chain(row: Example) -> bool:
    """Whether it reads as a chain of thought, and not as a plain rationale."""
    if row.flaw or row.concluded or draws_conclusion(row.closing) or calculates(row.rationale):
        return True
    return bool(not row.choices and re.search(r"\d", row.closing) and amount_of(bare(row.answer)))


def own_answer(row: Example) -> str:
    """What a model that learns from the chain learns to answer."""
    check = check_answer(row)
    is_usable = check.answer in row.choices if row.choices else check.answer
    return check.answer if check.outcome == "wrong" and is_usable and is_chain(row) else row.answer


def _options_of(row: Example) -> _LetteredOptions | None:
    """Options that only the question lists count as choices, and its letters outrank a file's."""
    is_letter = _LETTER.fullmatch(row.answer)
    are_letters = all(map(_LETTER.fullmatch, row.choices)) or (is_letter and not row.has_letters)
    if row.choices and not are_letters:
        if lettered := as_lettered(row.choices, row.question):
            return _LetteredOptions(lettered, row.answer)
        if row.has_letters:
            return _LetteredOptions(row.choices, row.answer)
    may_pick = not is_value(bare(row.answer)) or _NAMES_LETTER.search(row.concluded or row.closing)
    if may_pick and (options := options_in(row.question)):
        if not row.answer:
            return _LetteredOptions(options, "")
        place = (choice_keyed if is_letter else choice_written)(row.answer, options)
        if place is not None:
            return _LetteredOptions(options, options[place])
    if is_letter and (row.answer.isupper() or len(row.answer) > 1):
        return _LetteredOptions(ascii_uppercase, row.answer.strip("().").upper())
    if (verdict := row.answer.casefold()) in VERDICTS and not row.choices:
        return _LetteredOptions(
            ("yes", "no") if verdict in ("yes", "no") else ("true", "false"), verdict, False
        )
    return _LetteredOptions(row.choices, row.answer, row.has_letters) if row.choices else None


def _check_choice(row: Example, options: _LetteredOptions) -> AnswerCheck:
    statement, (choices, gold, has_letters) = row.concluded or row.closing, options
    # As words, "-12" and "12 1/2" would both name the choice 12.
    if not _NAMES_LETTER.search(statement) and choice_copied(statement, choices) is None:
        values = [choice for choice in ([gold] if gold else choices) if is_value(bare(choice))]
        if values and (gold or 2 * len(values) > len(choices)):
            by_value = _check_values(row, [gold] if gold else [])
            if by_value.reason != "no_conclusion":
                return by_value if gold else _as_a_choice(by_value, values, row.question)
    places, gives_all = choices_given(statement, list(choices), has_letters)
    if not places:
        return _UNCLEAR if _NAMES_LETTER.search(statement) and not has_letters else _NO_CONCLUSION
    if not gives_all or (len(places) > 1 and not gold):
        return _UNCLEAR
    if len(places) > 1:
        return AnswerCheck("wrong_conclusion")
    if not gold:
        return AnswerCheck("no_gold", choices[places[0]])
    if (given := choices[places[0]]) == gold or _is_listed_twice(given, gold):
        return AnswerCheck("", given)
    # A last sentence may name a wrong choice only to rule it out.
    is_picked = row.concluded or draws_conclusion(statement) or _PICKS.search(statement)
    return AnswerCheck("wrong_conclusion", given) if is_picked else _UNCLEAR


def _as_a_choice(check: AnswerCheck, choices: list[str], question: str) -> AnswerCheck:
    equal = (each for each in choices if compare(each, check.answer, question) == "equal")
    return AnswerCheck(check.reason, next(equal, check.answer))


def _is_listed_twice(one: str, other: str) -> bool:
    """Two choices may be one answer, as 0.5 and 1/2 are. The genotypes Tt and tt are two."""
    first, second = amount_of(bare(one)), amount_of(bare(other))
    if first and second:
        return first._replace(step=second.step) == second
    return len(one) > 4 and choice_copied(one, [other]) is not None


def _check_open(row: Example) -> AnswerCheck:
    statement, golds = row.concluded or row.closing, [row.answer, *row.also] if row.answer else []
    if row.also and (said := phrase_given(statement)).startswith(("['", '["')):
        # The gold cell, which was read as several answers, may be the one list that was asked for.
        return AnswerCheck(_REASONS[compare(repr(golds), said, row.question)], said)
    values = [gold for gold in golds if is_value(bare(gold))]
    phrases = [gold for gold in golds if gold not in values]
    named = list(filter(None, (gives_phrase(statement, gold, row.question) for gold in phrases)))
    if "equal" in named:
        return AnswerCheck("", phrases[0])
    if values or not (golds or _is_a_name(row.concluded)):
        by_value = _check_values(row, values)
        if by_value.reason != "no_conclusion" or (values and not phrases):
            return by_value
    said = phrase_given(statement)
    is_given = row.concluded or draws_conclusion(statement) or "**" in statement
    if _GIVES_UP.search(statement) or not (is_given or (said != statement and is_bare(said))):
        return _NO_CONCLUSION
    if not golds:
        return AnswerCheck("no_gold", said)
    if said.startswith("not ") and not named:  # "not valid" may well mean "invalid".
        return _UNCLEAR
    result = any_of(named or (compare(gold, said, row.question) for gold in phrases))
    return AnswerCheck(_REASONS[result], said)


def _is_a_name(conclusion: str) -> bool:
    """Whether its digits are part of a name or a literal string, as in H2O and Apollo 11."""
    is_short = 0 < len(conclusion.split()) <= 2 and not conclusion[0].isdigit()
    return is_short and conclusion.isascii() and not is_value(bare(conclusion))


def _check_values(row: Example, golds: list[str]) -> AnswerCheck:
    statement = row.concluded or row.closing
    check = _check_stated(statement, row, golds)
    if check.reason == "unclear_conclusion" and _APPROXIMATION.search(statement):
        # In "5/36 ≈ 0.139", the exact value is given too.
        exact = _check_stated(_APPROXIMATION.sub("", statement), row, golds)
        return check if exact.reason else exact
    return check


def _check_stated(statement: str, row: Example, golds: list[str]) -> AnswerCheck:
    has_two_readings = has_separators(statement) or any(map(has_separators, golds))
    if has_two_readings and writes_decimal_commas(f"{row.question[:300]} {row.rationale[-300:]}"):
        # Such a file's gold answers may be written either way.
        statement = with_decimal_points(statement)
        golds = [*golds, *map(with_decimal_points, filter(amount_of, golds))]
    answers, gives_all = stated_in(statement, row.question)
    if not answers:
        return _NO_CONCLUSION
    if not gives_all:
        result = any_of(_compare(gold, each, row) for gold in golds for each in answers)
        return AnswerCheck("wrong_conclusion") if golds and result == "different" else _UNCLEAR
    answer = ", ".join(answers)
    if not golds:
        return AnswerCheck("no_gold", answer)
    return AnswerCheck(_REASONS[any_of(_compare(gold, answer, row) for gold in golds)], answer)


def _compare(gold: str, answer: str, row: Example) -> Comparison:
    """Where the file writes decimal commas, its gold 3,125 is not 3125."""
    result = compare(gold, answer, row.question)
    if not (row.decimal_comma and has_separators(gold) and amount_of(gold)) or gold in answer:
        return result
    as_written = compare(with_decimal_points(gold), answer, row.question)
    return "unclear" if as_written == "different" and result != "different" else as_written
