"""Which facts each sentence of an answer states. The writer's own word is never taken for it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import dropwhile, takewhile
from typing import NamedTuple

from whyfor.answers.writing.facts import Fact
from whyfor.core.cache import Entry
from whyfor.core.options import PathName
from whyfor.graph.wording import fact_text, is_symmetric
from whyfor.models.hardware import choose
from whyfor.models.sources import entailed_class, locate
from whyfor.text.sentences import sentence_spans
from whyfor.text.words import is_filler, is_stop_word, lemma, normalise, words

SUPPORT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_FLAG = "--support-model"
#: Chosen on the tuning split of benchmarks/support_sentences.tsv.
_ENTAILED = 0.98
#: A sentence has a fact backwards if the model doubts it this many times as much as its reverse.
_REVERSED = 2
#: The facts must entail a sentence with this probability, where it has words of its own.
_NOTHING_ADDED = 0.9
_PAIRS_AN_ENTRY = 200
_PRONOUN = re.compile(r"\b(?:it|they|he|she)\b", re.IGNORECASE)

Span = tuple[int, int]


class WrittenAnswer(NamedTuple):
    question: str
    text: str
    facts: Sequence[Fact]


@dataclass
class CheckedSentence:
    text: str
    span: Span
    #: Those that it states.
    facts: list[Fact] = field(default_factory=list)
    #: Whether it also says something that the facts do not.
    adds: bool = False
    #: Whether it needs the sentence before it, or the question, to name an end of a fact.
    leans_back: bool = False

    @property
    def is_supported(self) -> bool:
        return bool(self.facts) and not self.adds


class SupportChecker:
    """A sentence is supported when it states a fact, and the facts entail all that it says.

    It states a fact when it names both of its ends, and entails it. The words are compared first,
    so the model reads only a few pairs, and may never load.
    """

    def __init__(self, model: PathName | None, device: str) -> None:
        self._source, self._device = locate(model or SUPPORT_MODEL, _FLAG, None), device
        self._entailed, self._revision = (
            entailed_class(self._source, _FLAG),
            self._source.revision(),
        )

    def signature(self) -> str:
        return f"{self._source.short_name}@{self._revision[:7]}"

    def __call__(self, drafts: Sequence[WrittenAnswer]) -> list[list[CheckedSentence]]:
        found: list[list[CheckedSentence]] = []
        claims: list[_PossibleStatement] = []
        for question, text, facts in drafts:
            spans, asked = sentence_spans(text), sentence_spans(question)
            found.append([CheckedSentence(text[slice(*span)], span) for span in spans])
            before = question[slice(*asked[-1])] if asked else ""
            for place, sentence in enumerate(found[-1]):
                for fact in facts:
                    if sentence.text == fact.text:
                        sentence.facts.append(fact)
                    elif alone := _read_alone(sentence.text, fact, before, not place):
                        claims.append(_PossibleStatement(sentence, alone, fact, facts))
                before = sentence.text
        stated = self._stated(claims)
        for claim in stated:
            claim.sentence.facts.append(claim.fact)
            claim.sentence.leans_back |= claim.alone != claim.sentence.text
        self._mark_additions({id(claim.sentence): claim for claim in stated}.values())
        return found

    def _stated(self, claims: Sequence["_PossibleStatement"]) -> list["_PossibleStatement"]:
        chances = self._entailment(
            [(c.alone, text) for c in claims for text in (c.fact.text, _reversed(c.fact))]
        )
        return [
            claim
            for claim, chance, of_reverse in zip(claims, chances[::2], chances[1::2], strict=True)
            if chance >= _ENTAILED and 1 - chance <= _REVERSED * (1 - of_reverse)
        ]

    def _mark_additions(self, claims: Iterable["_PossibleStatement"]) -> None:
        """A model misses a changed digit, so numbers are compared as they are written."""
        doubted, pairs = [], []
        for sentence, alone, _, given in claims:
            named = (fact for fact in given if any(places_of(end, alone) for end in fact.ends))
            known = " ".join(fact.text for fact in named)
            if _numbers(sentence.text) - _numbers(known):
                sentence.adds = True
            elif not _adds_nothing(sentence.text, " ".join(f.text for f in sentence.facts)):
                doubted.append(sentence)
                pairs.append((known, alone))
        for sentence, chance in zip(doubted, self._entailment(pairs), strict=True):
            sentence.adds = chance < _NOTHING_ADDED

    def _entailment(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        entry = partial(Entry.of, "entailment", 1, model=self._revision)
        return Entry.in_parts(entry, pairs, _PAIRS_AN_ENTRY, lambda part: self._model(part))

    @cached_property
    def _model(self) -> Callable[[Sequence[tuple[str, str]]], list[float]]:
        from whyfor.models.entailment import EntailmentModel

        device = choose(self._device, "fp32").device
        return EntailmentModel(self._source, self._entailed, _FLAG, device)


class _PossibleStatement(NamedTuple):
    """A sentence that may state `fact`, which is one of those `given` to the writer."""

    sentence: CheckedSentence
    alone: str
    fact: Fact
    given: Sequence[Fact]


def _numbers(text: str) -> set[str]:
    found = re.findall(r"\d+(?:[.,]\d+)*", text)
    return {re.sub(r",(?=\d{3}\b)|\.0+$", "", number) for number in found}


def _reversed(fact: Fact) -> str:
    """A small model finds "A causes B" in "B causes A", though less surely than the latter."""
    head, relation, tail = fact.labelled
    return fact.text if is_symmetric(relation) else fact_text(tail, relation, head)


def _read_alone(sentence: str, fact: Fact, before: str, is_first: bool) -> str | None:
    """The sentence as it would read alone, if it names both ends of the fact.

    What comes `before` may name one of them: as what a pronoun stands for, or in the question
    that a first sentence answers.
    """
    if sentence.rstrip("\"'’”)").endswith("?"):
        return None
    missing = [label for label in fact.ends if not places_of(label, sentence)]
    if not missing:
        return sentence
    if [label for label in fact.ends if places_of(label, before)] != missing or len(missing) > 1:
        return None
    if pronoun := _PRONOUN.search(sentence):
        if not (is_first or _is_subject(missing[0], before)):
            return None
        return f"{sentence[: pronoun.start()]}{missing[0]}{sentence[pronoun.end() :]}"
    # A sentence that brings in something else may be about that: "A jug is made of zinth."
    is_bare = is_first and _adds_nothing(sentence, f"{before} {fact.text} answer")
    return f"{before} {sentence}" if is_bare else None


def _is_subject(label: str, sentence: str) -> bool:
    """Whether the label starts in the sentence's first run of content words."""
    rest = dropwhile(lambda word: is_stop_word(word.text), words(sentence, split_hyphens=True))
    run = takewhile(lambda word: not is_stop_word(word.text), rest)
    return places_of(label, sentence)[0] in {(word.start, word.end) for word in run}


def _adds_nothing(sentence: str, known: str) -> bool:
    said = (word.text for word in words(sentence, split_hyphens=True))
    return all(is_filler(word) or places_of(word, known) for word in said)


def places_of(label: str, text: str) -> list[Span]:
    """Where the text has the label's content words, in any form and order: all of them, or none."""
    parts = [word.text for word in words(label, split_hyphens=True)]
    wanted = [_forms(part) for part in parts if not is_stop_word(part)] or list(map(_forms, parts))
    said = [(_forms(word.text), word) for word in words(text, split_hyphens=True)]
    found = [[(word.start, word.end) for forms, word in said if forms & each] for each in wanted]
    return sorted({span for spans in found for span in spans}) if all(found) else []


def _forms(word: str) -> set[str]:
    """No dictionary has the plural of a made-up or a technical name."""
    plain = normalise(word).removesuffix("'s").replace(",", "")
    return {plain, lemma(plain), plain.removesuffix("s") if len(plain) > 3 else plain}
