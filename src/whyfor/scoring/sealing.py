"""Rewrite a rationale so that it cannot give the answer away. No step looks at a row's answer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.splits import draw, train_and_eval
from whyfor.graph.words import is_stop_word
from whyfor.scoring.wording import (
    ANNOUNCING,
    ARTICLES,
    FUNCTION_WORDS,
    NUMBERS,
    ORDINALS,
    akin,
    base,
    bases,
    typed_words,
)

PLACEHOLDER = "___"

_STAND_IN = "hiddenchoice"
_CUE_ROWS = 20_000
_COPIED_RUN = 3
_BEFORE_A_POINTER = {"option", "choice", "answer", "number", "no", "item", "letter", "alternative"}
_AFTER_A_POINTER = {"option", "choice", "answer", "item", "alternative", "1"}
_PLACE = {*ORDINALS, "last", "middle", "former", "latter", "final", "penultimate"}
_NUMBERED = re.compile(r"(?:choice|option|answer)?(\d\d?)(?:st|nd|rd|th)?")
_ROMAN = {"ii", "iii", "iv", "v", "vi", "vii", "viii"}
_SENTENCE_END = re.compile(r"[.!?]\S*\s|\n")
_JOINED = re.compile(r"[\s\-_/&'’]*|\.")
_DRESSED = re.compile(
    rf"[(\[\"'“‘*#$]*{PLACEHOLDER}(?:[)\]\"'”’*%:\s(\[]*{PLACEHOLDER})*[)\]\"'”’*%]*"
)
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
_PLURAL_VERB = re.compile(rf"(?<={PLACEHOLDER} )({'|'.join(_SINGULAR)})\b")

Phrase = tuple[str, ...]


class Sealer:
    """Call it on a row for the sealed text. With fixed labels, it first learns their cues."""

    def __init__(self, corpus: Corpus[Example]) -> None:
        self.fixed_labels = corpus.labels is not None
        self.cues: set[Phrase] = set()
        if self.fixed_labels:
            train, _ = train_and_eval(corpus, 0, fewest=(1, 0))
            self.cues = label_cues(draw(train, _CUE_ROWS, 0))

    def __call__(self, row: Example) -> str:
        text = row.rationale
        for choice in row.choices:  # symbols, and scripts without spaces, have no word boundaries
            if not re.search(r"[A-Za-z0-9]", choice):
                text = text.replace(choice, f" {_STAND_IN} ")
        found = typed_words(text)
        words = [word[0].lower() for word in found]
        gaps = [text[a.end() : b.start()] for a, b in pairwise(found)]
        gaps += [text[word.end() :] for word in found[-1:]]
        said, asked = list(map(base, words)), bases(row.question)

        hidden = _mentions(words, gaps, row.choices) | _pointers(found, gaps, len(row.choices))
        hidden.update(index for index, word in enumerate(words) if word == _STAND_IN)
        for first, phrase in _phrases(said):
            if phrase in self.cues:
                hidden.update(range(first, first + len(phrase)))
        copied = _restatement(said, asked)
        content = {
            index
            for index, word in enumerate(words)
            if not (index in hidden or len(word) == 1 or is_stop_word(word))
            and said[index] not in ANNOUNCING
        }
        new = {index for index in content if said[index] not in asked}

        kept = []
        for sentence in _sentences(gaps):
            # With fixed labels, picking out words of the question is a way of giving a reason.
            says_something = (content if self.fixed_labels else new).intersection(sentence)
            restates = 2 * len(copied.intersection(sentence)) >= len(sentence)
            if says_something and not (restates and len(new.intersection(sentence)) <= 2):
                kept.append(_written(sentence, found, gaps, hidden))
        text = _DRESSED.sub(PLACEHOLDER, " ".join(" ".join(kept).split()))
        return _PLURAL_VERB.sub(lambda verb: _SINGULAR[verb[0]], text)


def _sentences(gaps: list[str]) -> Iterator[range]:
    first = 0
    for index, gap in enumerate(gaps):
        if index == len(gaps) - 1 or _SENTENCE_END.search(gap):
            yield range(first, index + 1)
            first = index + 1


def _written(sentence: range, found: list[re.Match[str]], gaps: list[str], hidden: set[int]) -> str:
    pieces = []
    for index in sentence:
        run_goes_on = {index, index + 1} <= hidden and _JOINED.fullmatch(gaps[index])
        gap = " " if run_goes_on else gaps[index]
        if index == sentence[-1]:  # without the opening quote of a sentence that may be dropped
            gap = "".join(gap.split()[:1])
        pieces += [PLACEHOLDER if index in hidden else found[index][0], gap]
    return "".join(pieces)


def label_cues(rows: Sequence[Example]) -> set[Phrase]:
    """Phrases that take a label at least halfway from its base rate to certainty, beyond chance."""
    labels = Counter(row.answer for row in rows)
    seen: dict[Phrase, Counter[str]] = defaultdict(Counter)
    for row in rows:
        own, asked = (
            {p for _, p in _phrases(bases(text))} for text in (row.rationale, row.question)
        )
        for phrase in own - asked:
            seen[phrase][row.answer] += 1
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


def _mentions(words: list[str], gaps: list[str], choices: Sequence[str]) -> set[int]:
    """The words that belong to a mention of any choice, whole or in part."""
    spelled = [[word[0].lower() for word in typed_words(choice)] for choice in set(choices)]
    shared = set.intersection(*map(set, spelled)) if len(spelled) > 1 else set()
    telling: set[str] = set()
    for choice in spelled:
        own = set(choice) - shared
        telling |= own - FUNCTION_WORDS or own
    telling |= {
        word.replace(".", "") for c in choices for word in c.lower().split() if "." in word[:-1]
    }
    hidden = {
        index
        for index, word in enumerate(words)
        if word in telling or (word not in FUNCTION_WORDS and any(akin(word, t) for t in telling))
    }
    said = list(map(base, words))
    for choice in spelled:
        whole = list(map(base, choice))
        for first in range(len(words)):
            if said[first : first + len(whole)] == whole:
                hidden.update(range(first, first + len(whole)))
    # A mention takes in its small words, which would tell "an owl" from "a dog" or "at home".
    small = {base(word) for choice in spelled for word in choice}
    for index in range(1, len(words)):
        if index - 1 in hidden and said[index] in small and _JOINED.fullmatch(gaps[index - 1]):
            hidden.add(index)
    for index in reversed(range(len(words) - 1)):
        leads = said[index] in small or words[index] in ARTICLES
        if index + 1 in hidden and leads and _JOINED.fullmatch(gaps[index].replace('"', "")):
            hidden.add(index)
    return hidden


def _pointers(found: list[re.Match[str]], gaps: list[str], choices: int) -> set[int]:
    """The words that point at a choice by its letter, number or place."""
    words = ["", *(word[0].lower() for word in found), ""]
    hidden = set()
    for index, (before, word, after) in enumerate(zip(words, words[1:], words[2:], strict=False)):
        cued = base(before) in _BEFORE_A_POINTER
        alone = not gaps[index].isspace()
        if word in ("a", "i") or word in NUMBERS[1 : choices + 1]:  # ordinary words too
            points = cued or (word == "a" and (alone or after in FUNCTION_WORDS))
        elif len(word) == 1 and word.isalpha():
            points = "a" <= word < chr(ord("a") + choices) or (cued and word in _ROMAN)
        elif numbered := _NUMBERED.fullmatch(word):
            points = int(numbered[1]) <= choices
        else:
            points = word in _ROMAN or (
                word in _PLACE and (alone or base(after) in _AFTER_A_POINTER)
            )
        if points:
            hidden.add(index)
    return hidden


def _restatement(said: list[str], asked: list[str]) -> set[int]:
    """The words copied from the question, if they make up half of it."""
    runs = defaultdict(list)
    for first in range(len(asked) - _COPIED_RUN + 1):
        runs[tuple(asked[first : first + _COPIED_RUN])].append(first)
    copied: set[int] = set()
    covered: set[int] = set()
    for first in range(len(said)):
        for origin in runs.get(tuple(said[first : first + _COPIED_RUN]), ()):
            copied.update(range(first, first + _COPIED_RUN))
            covered.update(range(origin, origin + _COPIED_RUN))
    return copied if 2 * len(covered) >= len(asked) else set()
