"""The one matcher of choices: which of them a gold answer, an output or a conclusion stands for.

`choice_written` is the rule for all three. A bare letter is no output, since a prompt shows no
letters, and only a conclusion goes on in prose.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from whyfor.text.checking.clauses import is_denied, main_clause
from whyfor.text.checking.notation import bare
from whyfor.text.checking.numbers import number_of
from whyfor.text.checking.phrases import (
    AS_TYPED,
    VERDICTS,
    Span,
    compare_phrases,
    spans_of,
    stands_alone,
)
from whyfor.text.words import folded, is_stop_word

#: Other signs count: "C++" is not "C", nor is "<5" ">5".
_PUNCTUATION = "!\"'()*,:;?[]_`{}"
_ARTICLES = re.compile(r"\b(?:a|an|the) (?=\w)")
_KEY = re.compile(r"(?:(?:option|choice) ?)?[(\[]?([a-z]|\d+)(?:[.):\]]{1,2} ?(.*))?")
_LETTER = re.compile(
    r"\b(?i:option|choice|letter)s? \(?([A-Z]|[b-z]|a(?! \w))\b\)?|(?<!\w)[(\[]([A-Za-z])[)\]]"
    r"|\A([A-Za-z])(?:[.:](?!\w)|\)|\Z)"
    # "A" and "I" are words too.
    r"|(?<![A-Za-z\d'’°/^+=-])([B-HJ-Z]|[AI](?! (?!(?:as|because|since|is|or|and|for)\b)[a-z]))"
    r"(?![A-Za-z\d'’+#=^_♭♯-]|\.[A-Z]| =)\)?|(?<=[A-Z]/)([A-Z])\b"
)
_LETTER_ALONE = re.compile(r"\(([A-Za-z])\)")
_OPTION = re.compile(r"(?<!\S)\(?([A-Za-z])(?:\)|[.:](?=\s))\s*")
_JOINS = re.compile(
    r"[\s*]*(?:,?\s*\(?(?:or|and|&|或者?|和)|[,/、])(?: maybe| possibly| perhaps| an?| the)?[\s*]*"
)
_STATES = re.compile(
    r"(?:\b(?:is|are|be|was|choose|pick|select|with)\b|[:是为选])(?: an?| the)?\W*\Z"
)


class ChoiceMention(NamedTuple):
    span: Span
    place: int
    is_letter: bool = False


class Given(NamedTuple):
    """The choices that a conclusion may mean, by their places."""

    places: list[int]
    #: Whether it gives them all, as "A or B" does. Otherwise we cannot tell which it means.
    gives_all: bool = True


def choice_written(text: str, *spellings: Sequence[str]) -> int | None:
    """The place of the choice that `text` spells out: "Owl.", "the owl" or "B) owl" for "owl".

    Each of `spellings` lists all the choices. The closest spelling decides.
    """
    if (place := _spelled(text, spellings)) is not None:
        return place
    key, rest = _key_and_rest(text)
    place = _spelled(rest, spellings)
    return place if place == _place_of_letter(key) else None


def choice_copied(text: str, *spellings: Sequence[str]) -> int | None:
    """The first choice that is `text` but for case, spacing and a full stop."""
    for form in (str.strip, folded, _unstopped):
        if places := _places(form(text), [list(map(form, each)) for each in spellings]):
            return places[0]
    return None


def choice_keyed(text: str, choices: Sequence[str], keys: Sequence[str] = ()) -> int | None:
    """The place meant by `b`, `B.`, `(b)`, `B) owl`, or by one of a file's own `keys`."""
    if (name := re.sub(r"[\W_]+", "", folded(text))) in keys:
        return keys.index(name)
    key, rest = _key_and_rest(text)
    place = keys.index(key) if key in keys else _place_of_letter(key)
    if place is None or place >= len(choices):
        return None
    return place if not rest or _spelled(rest, [[choices[place]]]) == 0 else None


def options_in(question: str) -> list[str]:
    """The options that a question lists by letter. Of several lists, the last is its own."""
    lists: list[list[re.Match[str]]] = []
    for mark in _OPTION.finditer(question, max(0, len(question) - 4000)):
        if mark[1] in "Aa":
            lists.append([mark])
            continue
        # An option may hold what looks like a first letter: "(B) A. Lincoln".
        following = [marks for marks in lists[-2:] if ord(mark[1]) == ord(marks[-1][1]) + 1]
        for marks in following[-1:]:
            marks.append(mark)
    if not (marks := next((marks for marks in reversed(lists) if len(marks) > 1), [])):
        return []
    ends = [*(mark.start() for mark in marks[1:]), len(question)]
    texts = (question[mark.end() : end] for mark, end in zip(marks, ends, strict=True))
    return [text.partition("\n")[0].strip(" ,;") for text in texts]


def as_lettered(choices: Sequence[str], question: str) -> tuple[str, ...] | None:
    """The choices in the order of the letters that the question gives them, if it does."""
    if len(options := options_in(question)) != len(choices):
        return None
    places = [choice_written(option, choices) for option in options]
    if places[-1] is None and len(left := set(range(len(choices))) - set(places)) == 1:
        places[-1] = left.pop()  # An instruction may follow the last option.
    ordered = tuple(choices[place] for place in places if place is not None)
    return ordered if sorted(ordered) == sorted(choices) else None


def choices_given(statement: str, choices: Sequence[str], has_letters: bool = True) -> Given:
    """Without `has_letters`, the chain saw the choices in another order, or with no letters."""
    text = bare(statement)
    if has_letters and (letter := _LETTER_ALONE.fullmatch(text)) and text not in choices:
        place = ord(letter[1].lower()) - ord("a")
        return Given([place] if place < len(choices) else [])
    for spelling in dict.fromkeys((statement, text)):
        if (written := choice_written(spelling, choices)) is not None:
            return Given([written])
    clause = main_clause(text)
    every = mentions(clause, choices, has_letters)
    named = [each for each in every if not is_denied(clause, each.span)]
    for one, other in pairwise(named):
        is_joined = _JOINS.fullmatch(clause, one.span[1], other.span[0])
        if is_joined and choices[one.place] != choices[other.place]:
            return Given([one.place, other.place])
    if named and named[0] == every[0] and not any(map(str.isalnum, clause[: named[0].span[0]])):
        return _opening_choice(clause, named[0], choices)
    stated = [each for each in named if _STATES.search(clause[: each.span[0]][-20:])]
    places = list({choices[each.place]: each.place for each in stated or named}.values())
    return Given(places, gives_all=len(places) == 1)


def _opening_choice(clause: str, first: ChoiceMention, choices: Sequence[str]) -> Given:
    rest = clause[first.span[1] :].strip(" .:-")
    if not first.is_letter:  # "Carbon dioxide" opens with a choice, and is not that choice.
        return Given([first.place], len(rest.split()) > 2 or stands_alone(first.span, clause))
    other = choice_written(rest, choices) if rest else None
    # Its letter and its text may disagree.
    if other is not None and choices[other] != choices[first.place]:
        return Given([first.place, other], gives_all=False)
    return Given([first.place])


def mentions(text: str, choices: Sequence[str], has_letters: bool = True) -> list[ChoiceMention]:
    """Where a text names each choice, by its words or by its letter, in order."""
    found: list[ChoiceMention] = []

    def add(mention: ChoiceMention) -> None:
        start, end = mention.span
        if not any(start < each.span[1] and each.span[0] < end for each in found):
            found.append(mention)

    # The longest come first, so that "new york city" is not also "new york".
    for place, choice in sorted(enumerate(choices), key=lambda each: -len(each[1])):
        for span in _spans(choice, text):
            add(ChoiceMention(span, place))
    for letter in _LETTER.finditer(text) if has_letters else ():
        place = ord(letter[letter.lastindex or 0].lower()) - ord("a")
        if place < len(choices):
            add(ChoiceMention(letter.span(), place, is_letter=True))
    return sorted(found)


def _spans(choice: str, text: str) -> list[Span]:
    word = _unstopped(choice)
    if word in VERDICTS or (is_stop_word(word) and len(word) > 1):  # "No bird sings" is no "no".
        alone = rf"(?i)\b{word}\b(?=\W*\Z|\**(?:[,.;:]| (?:or|and|because|since|as)\b| [(–—-]))"
        return [found.span() for found in re.finditer(alone, text)]
    if len(choice) == 1 and choice.isalpha() and choice.isascii():
        return [found.span() for found in _LETTER.finditer(text) if found[0] == choice]
    spans = spans_of(choice, text)
    # Case tells the genotype tt from TT.
    return [
        s
        for s in spans
        if len(choice) > 4 or compare_phrases(choice, text[slice(*s)]) != "different"
    ]


def _spelled(text: str, spellings: Sequence[Sequence[str]]) -> int | None:
    if (place := choice_copied(text, *spellings)) is not None:
        return place
    for form in (_squeezed, _as_verdict, _by_value):
        if places := _places(form(text), [list(map(form, each)) for each in spellings]):
            # "dog" is neither "a dog" nor "the dog" where both are choices.
            return places[0] if len({folded(spellings[0][n]) for n in places}) == 1 else None
    return None


def _places(text: str, spellings: Sequence[Sequence[str]]) -> list[int]:
    return [n for choices in spellings for n, choice in enumerate(choices) if text == choice != ""]


def _key_and_rest(text: str) -> tuple[str, str]:
    found = _KEY.fullmatch(folded(text))
    return (found[1], found[2] or "") if found else ("", "")


def _place_of_letter(key: str) -> int | None:
    return ord(key) - ord("a") if key.isalpha() else None


def _unstopped(text: str) -> str:
    return folded(text).removesuffix(".")


def _squeezed(text: str) -> str:
    typed = unicodedata.normalize("NFC", text).casefold().translate(AS_TYPED)
    return "".join(typed.split()).rstrip(_PUNCTUATION + ".").lstrip(_PUNCTUATION)


def _as_verdict(text: str) -> str:
    word = _unstopped(text)
    return min(word, VERDICTS[word]) if word in VERDICTS else ""


def _by_value(text: str) -> str:
    if (number := number_of(text)) is not None:
        return f"{number}{'%' if '%' in text else ''}"
    return _squeezed(_ARTICLES.sub("", folded(bare(text))))
