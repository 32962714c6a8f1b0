"""An answer's text, put together from the writer's supported sentences and plain ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from whyfor.answers.answer import Answer, NodeMark, Sentence, WalkedPath
from whyfor.answers.views.citations import NO_FACTS
from whyfor.answers.writing.facts import Fact
from whyfor.answers.writing.support import CheckedSentence, places_of


@dataclass
class Telling:
    """One answer, while its sentences are gathered."""

    answer: Answer
    #: The facts that the writer is given, and those of them that the text must state.
    facts: Sequence[Fact]
    needed: Sequence[Fact]
    sentences: list[CheckedSentence] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    @property
    def is_ordered(self) -> bool:
        return bool(self.answer.facts)

    def missing(self) -> list[Fact]:
        stated = [fact for sentence in self.sentences for fact in sentence.facts]
        return [fact for fact in self.needed if fact not in stated]

    def take(self, draft: Sequence[CheckedSentence]) -> None:
        """Keep the supported sentences that state something new, and will read rightly."""
        for sentence, before in zip(draft, [None, *draft], strict=False):
            stated = [fact for kept in self.sentences for fact in kept.facts]
            if not sentence.is_supported:
                self.left_out.append(sentence.text)
            elif any(fact not in stated for fact in sentence.facts) and self._fits(
                sentence, before
            ):
                self.sentences.append(sentence)

    def _fits(self, sentence: CheckedSentence, before: CheckedSentence | None) -> bool:
        """In order, a sentence's steps must be neighbours. A pronoun must keep its place."""
        places = self._places(sentence)
        if self.is_ordered and places[-1] - places[0] >= len(places):
            return False
        if not sentence.leans_back:
            return True
        last = self.sentences[-1] if self.sentences else None
        following = self._places(last)[-1] + 1 if last else 0
        return last is before and (not self.is_ordered or places[0] == following)

    def _places(self, sentence: CheckedSentence) -> list[int]:
        return sorted(map(self.facts.index, sentence.facts))

    def finished(self, by_writer: bool = True) -> tuple[str, list[Sentence]]:
        """The text, with the plain wording of each fact that the writer did not state."""
        plain = [CheckedSentence(fact.text, (0, 0), [fact]) for fact in self.missing()]
        told = self.sentences + plain
        if self.is_ordered:
            told.sort(key=self._places)
        sentences, start = [], 0
        for each in told:
            steps = [fact.step for fact in each.facts]
            sentences.append(Sentence(span=[start, start + len(each.text)], steps=steps))
            if by_writer and each in plain:
                sentences[-1].plain = True
            start += len(each.text) + 1
        return " ".join(each.text for each in told), sentences


def as_written(draft: Sequence[CheckedSentence]) -> list[Sentence]:
    return [
        Sentence(span=list(each.span), steps=[f.step for f in each.facts if each.is_supported])
        for each in draft
    ]


def with_text(telling: Telling, said: str, sentences: Sequence[Sentence]) -> Answer:
    graph_was_silent = telling.answer.walks and not telling.facts
    text = f"{NO_FACTS} {said}".rstrip() if graph_was_silent else said
    shift = len(text) - len(said)
    sentences = [each.replace(span=[at + shift for at in each.span]) for each in sentences]
    return telling.answer.replace(
        answer=text,
        paths=[path.replace(marks=_marks(path, text, sentences)) for path in telling.answer.paths],
        facts=[fact.record() for fact in telling.facts],
        sentences=sentences,
        ending="complete",
    )


def _marks(path: WalkedPath, text: str, sentences: Sequence[Sentence]) -> list[NodeMark]:
    """Where a sentence that states one of the path's steps names the node that it reaches."""
    reached = list(zip(path.steps, path.nodes[1:], path.labels[1:], strict=True))
    return [
        NodeMark(node=node, span=[start + first, start + last])
        for sentence in sentences
        for start, end in [sentence.span]
        for step, node, label in reached
        if step in sentence.steps
        for first, last in places_of(label, text[start:end])
    ]
