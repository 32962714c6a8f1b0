"""Which facts each sentence of an answer states. The writer's own word is never taken for it."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import dropwhile, takewhile
from typing import NamedTuple

from whyfor.answering.writing.facts import Fact
from whyfor.core.cache import Entry
from whyfor.core.options import PathName
from whyfor.graph.wording import fact_text, wording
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
_PAIRS_AN_ENTRY = 200
_PRONOUN = re.compile(r"\b(?:it|they|he|she)\b", re.IGNORECASE)
#: These relations hold both ways.
_MUTUAL = re.compile(
    r"related|same as|similar|opposite|distinct|near|border|spouse|married|sibling|interact"
)

Span = tuple[int, int]


class WrittenAnswer(NamedTuple):
    question: str
    text: str
    facts: Sequence[Fact]


class SupportChecker:
    """A sentence states a fact when it names both of its ends, and entails it.

    The names are checked first, so the model reads only a few pairs, and may never load.
    """

    def __init__(self, model: PathName | None, device: str) -> None:
        self._source, self._device = locate(model or SUPPORT_MODEL, _FLAG, None), device
        self._entailed, self._revision = (
            entailed_class(self._source, _FLAG),
            self._source.revision(),
        )

    def signature(self) -> str:
        return f"{self._source.short_name}@{self._revision[:7]}"

    def __call__(self, drafts: Sequence[WrittenAnswer]) -> list[dict[Span, list[Fact]]]:
        """For each draft, the span of each sentence, with the facts that it states."""
        found: list[dict[Span, list[Fact]]] = []
        pairs, claims = [], []
        for question, text, facts in drafts:
            found.append({})
            asked = sentence_spans(question)
            before = question[slice(*asked[-1])] if asked else ""
            for start, end in sentence_spans(text):
                stated = found[-1][start, end] = []
                for fact in facts:
                    if premise := _premise(text[start:end], fact, before, not start):
                        pairs += [(premise, fact.text), (premise, _reversed(fact))]
                        claims.append((stated, fact))
                before = text[start:end]
        entry = partial(Entry.of, "entailment", 1, model=self._revision)
        chances = Entry.in_parts(entry, pairs, _PAIRS_AN_ENTRY, lambda part: self._model(part))
        for (stated, fact), chance, of_reverse in zip(
            claims, chances[::2], chances[1::2], strict=True
        ):
            if chance >= _ENTAILED and 1 - chance <= _REVERSED * (1 - of_reverse):
                stated.append(fact)
        return found

    @cached_property
    def _model(self) -> Callable[[Sequence[tuple[str, str]]], list[float]]:
        from whyfor.models.entailment import EntailmentModel

        device = choose(self._device, "fp32").device
        return EntailmentModel(self._source, self._entailed, _FLAG, device)


def _reversed(fact: Fact) -> str:
    """A small model finds "A causes B" in "B causes A", though less surely than the latter."""
    head, relation, tail = fact.labelled
    return fact.text if _MUTUAL.search(wording(relation)) else fact_text(tail, relation, head)


def _premise(sentence: str, fact: Fact, before: str, is_first: bool) -> str | None:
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
    plain = normalise(word).removesuffix("'s")
    return {plain, lemma(plain), plain.removesuffix("s") if len(plain) > 3 else plain}
