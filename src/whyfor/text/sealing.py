"""Rewrite a rationale so that it cannot give the answer away.

Where a row has choices, no step looks at which is right. Where it has none, its accepted answers
and its rationale's own conclusion stand in for them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from whyfor.text.conclusions import as_answer
from whyfor.text.giveaways import (
    JOINED,
    mentions,
    numbers_of,
    pointers,
    without_numbers,
    without_spelled_choices,
)
from whyfor.text.numbers import number_of
from whyfor.text.wording import (
    ANNOUNCING,
    base,
    piece_bases,
    word_pieces,
)
from whyfor.text.words import is_stop_word

PLACEHOLDER = "___"

_COPIED_RUN = 3
_LONGEST_ANSWER = 4
_MARKS = re.compile(r"\\(?:boxed|fbox)|</?answer>|####")
_SENTENCE_END = re.compile(r"[.!?]\S*\s|\n")
_DRESSED = re.compile(
    rf"[(\[\"'“‘*#$]*{PLACEHOLDER}(?:[)\]\"'”’*%:,\s(\[]*{PLACEHOLDER})*[)\]\"'”’*%]*"
    # Passed over whole, or a long run would be searched again from each of its marks.
    r"|(?P<unrelated>[(\[\"'“‘*#$]+)"
)
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
_PLURAL_VERB = re.compile(rf"(?<={PLACEHOLDER} )({'|'.join(_SINGULAR)})\b")

Phrase = tuple[str, ...]


def sealed(
    rationale: str,
    question: str,
    choices: Sequence[str] = (),
    answers: Sequence[str] = (),
    concluded: str = "",
    cues: Container[Phrase] | None = None,
) -> str:
    """`answers` and `concluded` count only without `choices`. Give `cues` for fixed labels."""
    fixed_labels = cues is not None
    text, options = (
        (rationale, choices) if choices else _without_open_answers(rationale, answers, concluded)
    )
    text = without_spelled_choices(text, options)
    if numbers := numbers_of(choices):
        text = without_numbers(text, numbers)
    found = word_pieces(text)
    words = [word[0].lower() for word in found]
    gaps = [text[a.end() : b.start()] for a, b in pairwise(found)]
    gaps += [text[word.end() :] for word in found[-1:]]
    said, asked = list(map(base, words)), piece_bases(question)

    if choices:
        hidden = mentions(words, gaps, choices) | pointers(found, gaps, len(choices))
    else:  # each by itself: they are not to be told apart, but hidden whole
        hidden = set().union(*(mentions(words, gaps, [c] if c else []) for c in ("", *options)))
    if cues:
        hidden.update(n + i for n, cue in _phrases(said) if cue in cues for i in range(len(cue)))
    copied = _restatement(said, asked, 1 / 2)
    if fixed_labels:  # to repeat a premise or a hypothesis is to restate too
        for part in _split_at_ends(question):
            copied |= _restatement(said, piece_bases(part), 2 / 3)
    content = {
        index
        for index, word in enumerate(words)
        if not (index in hidden or is_stop_word(word))
        and (len(word) > 1 or (word.isdigit() and not choices))
        and said[index] not in ANNOUNCING
    }
    new = {index for index in content if said[index] not in asked}
    computes = not choices and any(sign in text for sign in "=+*×")

    kept = []
    for sentence in _sentences(gaps):
        # With fixed labels, picking out words of the question is a way of giving a reason.
        # So is reckoning with its numbers.
        says_something = (content if fixed_labels or computes else new).intersection(sentence)
        length = len(set(sentence) - (hidden - copied)) if fixed_labels else len(sentence)
        restates = 2 * len(copied.intersection(sentence)) >= length
        if says_something and not (restates and len(new.intersection(sentence)) <= 2):
            kept.append(_written(sentence, found, gaps, hidden))
    text = " ".join(" ".join(kept).split())
    text = _DRESSED.sub(lambda found: found["unrelated"] or PLACEHOLDER, text)
    return _PLURAL_VERB.sub(lambda verb: _SINGULAR[verb[0]], text)


def _without_open_answers(
    rationale: str, answers: Sequence[str], concluded: str
) -> tuple[str, Sequence[str]]:
    """The text without the answers that are numbers, and the answers that are not."""
    concluded = as_answer(concluded.rpartition("=")[2].strip())
    # A long conclusion is a sentence, of which only the answer has to go.
    own = [concluded] if len(concluded.split()) <= _LONGEST_ANSWER else []
    values = {text: number_of(text) for text in (*answers, *own) if text}
    text = without_numbers(_MARKS.sub(" ", rationale), set(values.values()))
    return text, tuple(answer for answer, value in values.items() if value is None)


def _split_at_ends(text: str) -> list[str]:
    """No sentence ends after the last space, where a search would take quadratic time."""
    last = text.rsplit(maxsplit=1)[-1] if text[-1:].strip() else ""
    *sentences, rest = _SENTENCE_END.split(text.removesuffix(last))
    return [*sentences, rest + last]


def _sentences(gaps: list[str]) -> Iterator[range]:
    first = 0
    for index, gap in enumerate(gaps):
        if index == len(gaps) - 1 or (gap != " " and len(_split_at_ends(gap)) > 1):
            yield range(first, index + 1)
            first = index + 1


def _written(sentence: range, found: list[re.Match[str]], gaps: list[str], hidden: set[int]) -> str:
    pieces = []
    for index in sentence:
        run_goes_on = {index, index + 1} <= hidden and JOINED.fullmatch(gaps[index])
        gap = " " if run_goes_on else gaps[index]
        if index == sentence[-1]:  # without the opening quote of a sentence that may be dropped
            gap = "".join(gap.split()[:1])
        pieces += [PLACEHOLDER if index in hidden else found[index][0], gap]
    return "".join(pieces)


def label_cues(rows: Sequence[tuple[str, str, str]]) -> set[Phrase]:
    """Phrases that take a label at least halfway from its base rate to certainty, beyond chance.

    Each row is a question, a rationale and a label.
    """
    labels = Counter(label for _, _, label in rows)
    seen: dict[Phrase, Counter[str]] = defaultdict(Counter)
    for question, rationale, label in rows:
        own, asked = ({p for _, p in _phrases(piece_bases(text))} for text in (rationale, question))
        for phrase in own - asked:
            seen[phrase][label] += 1
    cues = set()
    for phrase, counts in seen.items():
        total = counts.total()
        for label, count in counts.items():
            rate = labels[label] / len(rows)
            spread = (total * rate * (1 - rate)) ** 0.5
            if count >= max(5, total * (1 + rate) / 2) and count - total * rate > 3 * spread:
                cues.add(phrase)
    return cues


def _phrases(words: Sequence[str]) -> Iterator[tuple[int, Phrase]]:
    for length in (1, 2, 3):
        for first in range(len(words) - length + 1):
            yield first, tuple(words[first : first + length])


def _restatement(said: list[str], asked: list[str], share: float) -> set[int]:
    """The words copied from the question, if they make up this share of it."""
    if sum(map(set(said).__contains__, asked)) < share * len(asked):
        return set()
    runs = defaultdict(list)
    for first in range(len(asked) - _COPIED_RUN + 1):
        runs[tuple(asked[first : first + _COPIED_RUN])].append(first)
    copied: set[int] = set()
    covered: set[int] = set()
    for first in range(len(said)):
        for origin in runs.get(tuple(said[first : first + _COPIED_RUN]), ()):
            copied.update(range(first, first + _COPIED_RUN))
            covered.update(range(origin, origin + _COPIED_RUN))
    return copied if len(covered) >= share * len(asked) else set()
