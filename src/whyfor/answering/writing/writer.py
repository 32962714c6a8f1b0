"""Word each answer from its facts, and find the sentences that state them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from whyfor.answering.answer_result import (
    Answer,
    NodeMark,
    Sentence,
    WalkedPath,
)
from whyfor.answering.changes import answer_without
from whyfor.answering.finder import refuse_text_options
from whyfor.answering.meaning import Meaning
from whyfor.answering.writing.facts import Fact, each_once, facts_on, relevant_facts
from whyfor.answering.writing.prompt import prompt_for
from whyfor.answering.writing.settings import WriterOptions
from whyfor.answering.writing.sources import ENDINGS, NO_FACTS
from whyfor.answering.writing.support import Span, SupportChecker, WrittenAnswer, places_of
from whyfor.core.options import PathName
from whyfor.core.progress import log
from whyfor.generation.protocol import Reply, Request
from whyfor.generation.run import generate, open_generator
from whyfor.text.sentences import end_of, sentence_spans

MAX_TOKENS = 200
#: An answer of nodes may rest on a thousand facts.
_MOST_NODE_FACTS = 30
#: A question is cut to the first. While its prompt is past the window it is halved, to the second.
_LONGEST_QUESTION, _SHORTEST_QUESTION = 8000, 125


class Writer:
    """With no `model`, the answer is its facts, as plain sentences."""

    def __init__(
        self,
        model: PathName | None,
        options: WriterOptions,
        device: str,
        precision: str = "fp32",
        max_tokens: int | None = None,
    ) -> None:
        self._options, self._device, self._max_tokens = options, device, max_tokens or MAX_TOKENS
        self.generator, self.name = None, None
        if model is not None:
            self.generator = open_generator(
                model,
                options.writer_url,
                flag="--writer",
                device=device,
                precision=precision,
                timeout=options.writer_timeout,
                concurrency=options.writer_concurrency,
            )
            self.name = self.generator.name
            self._support = SupportChecker(options.support_model, device)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self._options.relevance_model, self._device)

    def signature(self) -> str:
        relevance = f"relevance:{self.meaning.signature()},{self._options.min_relevance:g}"
        if not self.generator:
            return f"writer:none|{relevance}"
        writer = f"writer:{self.generator.signature()},{self._max_tokens}"
        return f"{writer}|{relevance}|support:{self._support.signature()}"

    def word(self, answers: Sequence[Answer], ablate: bool = False) -> list[Answer]:
        """Word a finder's answers. Nodes stay the graph's: where it has none, none is guessed."""
        places = [n for n, answer in enumerate(answers) if self._is_to_word(answer)]
        to_word = [answers[n] for n in places]
        facts = self.facts(to_word)
        written = self.write(to_word, facts)
        if ablate:
            if any(answer.answers is not None for answer in answers):
                refuse_text_options({"ablate": True})
            self._ablate(written, facts)
        worded = dict(zip(places, written, strict=True))
        unworded = {"facts": [], "sentences": []} if self.generator else {}
        return [worded.get(n) or answer.replace(**unworded) for n, answer in enumerate(answers)]

    def _is_to_word(self, answer: Answer) -> bool:
        return answer.answers is None or bool(answer.answers and self.generator)

    def facts(self, answers: Sequence[Answer]) -> list[list[Fact]]:
        """All that an answer of nodes rests on. Of a walk, the steps that bear on the question."""
        walks = [answer for answer in answers if answer.answers is None]
        least = self._options.min_relevance
        relevant = iter(relevant_facts(walks, self.meaning, least) if walks else ())
        return [
            each_once(_forced(answer) + next(relevant))
            if answer.answers is None
            else each_once(facts_on(answer.paths))[:_MOST_NODE_FACTS]
            for answer in answers
        ]

    def write(self, answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]) -> list[Answer]:
        """Each answer with a new text, and its `facts` and `sentences`."""
        replies, cut = self.replies(answers, facts)
        if self.generator:
            rows = zip(answers, replies, facts, strict=True)
            stated = self._support([WrittenAnswer(a.question, r.text, own) for a, r, own in rows])
        else:
            stated = list(map(_one_each, facts))
        written = [
            _written(answer, facts[n], replies[n], stated[n]).replace(
                writer=self.name, truncated=answer.truncated or cut[n]
            )
            for n, answer in enumerate(answers)
        ]
        for ending, count in Counter(answer.ending for answer in written).items():
            if ending in ENDINGS and len(written) > 1:
                log.warning(f"For {count:,} of the questions: {ENDINGS[ending]}")
        return written

    def _ablate(self, answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]) -> None:
        """Give each path the answer that is written `without` its facts."""
        rows = [
            (answer, path, _without_path(own, answer.paths, number))
            for answer, own in zip(answers, facts, strict=True)
            for number, path in enumerate(answer.paths)
        ]
        replies, _ = self.replies([row[0] for row in rows], [row[2] for row in rows])
        for (answer, path, rest), reply in zip(rows, replies, strict=True):
            path.without = answer_without(answer, _with_notice(reply.text, rest))

    def replies(
        self, answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]
    ) -> tuple[list[Reply], list[bool]]:
        """What is written for each, and whether its question had to lose its start."""
        if not self.generator:
            plain = [Reply(" ".join(fact.text for fact in own)) for own in facts]
            return plain, [False] * len(plain)
        replies: dict[int, Reply] = {}
        asked = [end_of(answer.question, _LONGEST_QUESTION) for answer in answers]
        waiting = list(range(len(answers)))
        while waiting:
            prompts = [prompt_for(asked[n], facts[n], answers[n].answers) for n in waiting]
            found = generate(self.generator, prompts, Request(self._max_tokens))
            replies.update(zip(waiting, map(_in_whole_sentences, found), strict=True))
            too_long = (n for n in waiting if replies[n].ending == "prompt_too_long")
            waiting = [n for n in too_long if len(asked[n]) > _SHORTEST_QUESTION]
            for number in waiting:
                asked[number] = end_of(asked[number], len(asked[number]) // 2)
        cut = [kept != answer.question for kept, answer in zip(asked, answers, strict=True)]
        return [replies[number] for number in range(len(answers))], cut


def _forced(answer: Answer) -> list[Fact]:
    """A hop that the user asked for is passed on, however little it bears on the question."""
    return [f for f in facts_on(answer.paths) if not f.hop and answer.paths[f.path].forced]


def _without_path(facts: Sequence[Fact], paths: Sequence[WalkedPath], number: int) -> list[Fact]:
    """A fact stays if another path holds it too."""
    elsewhere = {fact.text for fact in facts_on(paths) if fact.path != number}
    return [fact for fact in facts if fact.text in elsewhere]


def _in_whole_sentences(reply: Reply) -> Reply:
    """Half a sentence may say the opposite of the whole."""
    if reply.ending != "cut_off":
        return reply
    ends = [end for _, end in sentence_spans(reply.text) if reply.text[end - 1] in ".!?"]
    return Reply(reply.text[: ends[-1]], reply.ending) if ends else reply


def _one_each(facts: Sequence[Fact]) -> dict[Span, list[Fact]]:
    stated, start = {}, 0
    for fact in facts:
        stated[start, start + len(fact.text)] = [fact]
        start += len(fact.text) + 1
    return stated


def _with_notice(text: str, facts: Sequence[Fact]) -> str:
    return text if facts else f"{NO_FACTS} {text}".rstrip()


def _written(
    answer: Answer, facts: Sequence[Fact], reply: Reply, stated: dict[Span, list[Fact]]
) -> Answer:
    text = _with_notice(reply.text, facts)
    shift = len(text) - len(reply.text)
    return answer.replace(
        answer=text,
        paths=[path.replace(marks=_marks(path, text, stated)) for path in answer.paths],
        facts=[fact.record() for fact in facts],
        sentences=[
            Sentence(span=[start + shift, end + shift], steps=[fact.step for fact in own])
            for (start, end), own in stated.items()
        ],
        ending=reply.ending,
    )


def _marks(path: WalkedPath, text: str, stated: dict[Span, list[Fact]]) -> list[NodeMark]:
    """Where a sentence that states one of the path's steps names the node that it reaches."""
    reached = list(zip(path.steps, path.nodes[1:], path.labels[1:], strict=True))
    return [
        NodeMark(node=node, span=[start + first, start + last])
        for (start, end), facts in stated.items()
        for step, node, label in reached
        if any(fact.step == step for fact in facts)
        for first, last in places_of(label, text[start:end])
    ]
