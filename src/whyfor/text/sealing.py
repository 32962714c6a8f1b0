"""Rewrite a rationale so that it cannot give the answer away.

Where a row has choices, no step looks at which is right. Where it has none, its accepted answers
and its rationale's own conclusion take their place.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from whyfor.text.checking.conclusions import as_answer
from whyfor.text.checking.numbers import number_of
from whyfor.text.giveaways import (
    JOINED,
    mentions,
    numbers_of,
    pointers,
    without_numbers,
    without_spelled_choices,
)
from whyfor.text.sentences import sentence_spans
from whyfor.text.words import ANNOUNCING, IDLE_WORDS, base, bases, is_stop_word, typed_words

PLACEHOLDER = "___"

_LONGEST_ANSWER = 4
_MARKS = re.compile(r"\\(?:boxed|fbox)|</?answer>|####")
_DRESSED = re.compile(
    rf"[(\[\"'“‘*#$]*{PLACEHOLDER}(?:[)\]\"'”’*%:,\s(\[]*{PLACEHOLDER})*[)\]\"'”’*%]*"
    # Passed over whole, or a long run would be searched again from each of its marks.
    r"|(?P<unrelated>[(\[\"'“‘*#$]+)"
)
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does"}
_PLURAL_VERB = re.compile(rf"(?<={PLACEHOLDER} )({'|'.join(_SINGULAR)})\b")

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class MarkedText:
    """A rationale word by word, with every mention of a choice marked. Sets hold words' places."""

    words: list[str]
    #: The text that follows each word.
    gaps: list[str]
    sentences: list[range]
    #: The choices, or those of an open question's answers that are no numbers.
    choices: Sequence[str]
    mentions: set[int]
    #: The words of substance that are left, and those of them that the question lacks.
    content: set[int]
    own: set[int]

    def own_words(self) -> list[str]:
        """The words that may be another name for a choice. No number names another."""
        words = (self.words[place].lower() for place in self.own)
        return sorted({word for word in words if not word[0].isdigit()})

    def gist(self) -> str:
        """Its words beside the mentions, less any sentence that only repeats the question."""
        saying = (sentence for sentence in self.sentences if not self.own.isdisjoint(sentence))
        return " ".join(self.words[n] for each in saying for n in each if n not in self.mentions)

    def sealed(self, stand_ins: Container[str] = ()) -> str:
        """The text with a blank for each mention and stand-in. A sentence left empty goes."""
        hidden = self.mentions | {n for n in self.own if self.words[n].lower() in stand_ins}
        left = self.content - hidden
        kept = (self._written(each, hidden) for each in self.sentences if not left.isdisjoint(each))
        text = " ".join(" ".join(kept).split())
        text = _DRESSED.sub(lambda found: found["unrelated"] or PLACEHOLDER, text)
        return _PLURAL_VERB.sub(lambda verb: _SINGULAR[verb[0]], text)

    def _written(self, sentence: range, hidden: set[int]) -> str:
        pieces = []
        for place in sentence:
            run_goes_on = {place, place + 1} <= hidden and JOINED.fullmatch(self.gaps[place])
            gap = " " if run_goes_on else self.gaps[place]
            if place == sentence[-1]:  # The next sentence may be dropped, with its opening quote.
                gap = "".join(gap.split()[:1])
            pieces += [PLACEHOLDER if place in hidden else self.words[place], gap]
        return "".join(pieces)


def mark_mentions(
    rationale: str,
    question: str,
    choices: Sequence[str] = (),
    answers: Sequence[str] = (),
    concluded: str = "",
    cues: Container[Phrase] | None = None,
) -> MarkedText:
    """`answers` and `concluded` count only without `choices`. Give `cues` for fixed labels."""
    text, options = (
        (rationale, choices) if choices else _without_open_answers(rationale, answers, concluded)
    )
    text = without_spelled_choices(text, options)
    if numbers := numbers_of(choices):
        text = without_numbers(text, numbers)
    found = typed_words(text)
    words = [word[0].lower() for word in found]
    gaps = [text[a.end() : b.start()] for a, b in pairwise(found)]
    gaps += [text[word.end() :] for word in found[-1:]]
    said, asked = list(map(base, words)), set(bases(question))

    if not choices:  # Each answer goes by itself, since they need not be told apart.
        each_alone = [[option] for option in options if option] or [[]]
        hidden = set[int]().union(*(mentions(words, gaps, each, asked) for each in each_alone))
    elif cues is None:
        hidden = mentions(words, gaps, choices, asked)
        hidden |= pointers(found, gaps, len(choices)) - _quoted(said, bases(question), hidden)
    else:
        hidden = {n for n in mentions(words, gaps, choices, asked) if not _denies(words, gaps, n)}
        hidden.update(n + i for n, cue in _phrases(said) if cue in cues for i in range(len(cue)))
    content = {
        place
        for place, word in enumerate(words)
        if not (place in hidden or is_stop_word(word)) and (len(word) > 1 or word.isdigit())
        if said[place] in asked or said[place] not in ANNOUNCING
    }
    starts = [word.start() for word in found]
    breaks = {0, len(found), *(bisect_left(starts, start) for start, _ in sentence_spans(text))}
    return MarkedText(
        words=[word[0] for word in found],
        gaps=gaps,
        sentences=[range(first, end) for first, end in pairwise(sorted(breaks))],
        choices=options,
        mentions=hidden,
        content=content,
        own={place for place in content if said[place] not in asked},
    )


def _quoted(said: list[str], asking: list[str], hidden: set[int]) -> set[int]:
    """The words that stand beside the same word of substance in the question: "vitamin C"."""
    pairs, quoted = set(pairwise(asking)), set()
    for first, pair in enumerate(pairwise(said)):
        for place, neighbour in ((first, first + 1), (first + 1, first)):
            if pair in pairs and neighbour not in hidden and said[neighbour] not in IDLE_WORDS:
                quoted.add(place)
    return quoted


def _denies(words: list[str], gaps: list[str], place: int) -> bool:
    """Whether this is the "no" of "seals have no ears", which states a fact and not a label."""
    following = words[place + 1 : place + 2]
    return words[place] == "no" and gaps[place] == " " and not all(map(is_stop_word, following))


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


def label_cues(rows: Sequence[tuple[str, str, str]]) -> set[Phrase]:
    """Phrases that take a label at least halfway from its base rate to certainty, beyond chance.

    Each row is a question, a rationale and a label.
    """
    labels = Counter(label for _, _, label in rows)
    seen: dict[Phrase, Counter[str]] = defaultdict(Counter)
    for question, rationale, label in rows:
        own, asked = ({p for _, p in _phrases(bases(text))} for text in (rationale, question))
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
