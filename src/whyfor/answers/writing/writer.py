"""Word each answer from its facts, so that it states all of them and nothing else."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

from whyfor.answers.answer import (
    Answer,
    answer_without,
)
from whyfor.answers.finder import refuse_text_options
from whyfor.answers.meaning import Meaning
from whyfor.answers.views.citations import ENDINGS
from whyfor.answers.writing.facts import (
    Fact,
    each_once,
    facts_naming_answers,
    facts_on,
    facts_without_path,
    forced_facts,
    node_facts,
    relevant_facts,
)
from whyfor.answers.writing.settings import WriterOptions
from whyfor.answers.writing.support import (
    CheckedSentence,
    SupportChecker,
    WrittenAnswer,
    places_of,
)
from whyfor.answers.writing.telling import Telling, as_written, with_text
from whyfor.core.options import PathName
from whyfor.core.progress import log
from whyfor.models.chat.protocol import Message, Prompt, Reply, Request
from whyfor.models.chat.run import generate, open_generator
from whyfor.text.sentences import end_of, sentence_spans

MAX_TOKENS = 200
#: More nodes than this read better as the graph's own list.
_MOST_ANSWERS = 10
#: A question is cut to the first. While its prompt is past the window it is halved, to the second.
_LONGEST_QUESTION, _SHORTEST_QUESTION = 8000, 125
#: After these endings a second try would fare no better.
_HOPELESS = ("filtered", "prompt_too_long", "error")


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
        kept = "all" if self._options.keep_unsupported else "supported"
        writer = f"writer:{self.generator.signature()},{self._max_tokens},{kept}"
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
            self._ablate(to_word, written, facts)
        worded = dict(zip(places, written, strict=True))
        unworded: dict[str, list[object]] = {"facts": [], "sentences": []} if self.generator else {}
        return [worded.get(n) or answer.replace(**unworded) for n, answer in enumerate(answers)]

    def _is_to_word(self, answer: Answer) -> bool:
        if answer.get("abstained"):
            return False
        if answer.answers is None:  # a finder that has chosen its facts has worded them plainly too
            return self.generator is not None or not answer.facts
        # A count or a long list stays as the graph gave it, since no sentence could be checked.
        is_short = self.generator is not None and 0 < len(answer.answers) <= _MOST_ANSWERS
        return is_short and len(facts_naming_answers(answer, node_facts(answer))) == len(
            answer.answers
        )

    def facts(self, answers: Sequence[Answer]) -> list[list[Fact]]:
        """The steps that the finder told, or that the nodes rest on, or else the relevant steps."""
        walks = [answer for answer in answers if answer.answers is None and not answer.facts]
        least = self._options.min_relevance
        relevant = iter(relevant_facts(walks, self.meaning, least) if walks else ())

        def of(answer: Answer) -> list[Fact]:
            if answer.facts:
                return each_once(facts_on(answer.paths))
            if answer.answers is not None:
                return node_facts(answer)
            return each_once(forced_facts(answer) + next(relevant))

        return list(map(of, answers))

    def write(self, answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]) -> list[Answer]:
        """Each answer with a new text, and its `facts` and `sentences`."""
        tellings = [
            Telling(
                answer,
                own,
                own if answer.answers is None else each_once(facts_naming_answers(answer, own)),
            )
            for answer, own in zip(answers, facts, strict=True)
        ]
        if not self.generator:
            return [with_text(each, *each.finished(by_writer=False)) for each in tellings]
        replies, cut = self.replies(answers, facts)
        drafts = self._checked(tellings, replies)
        is_mended = [bool(own) and not self._options.keep_unsupported for own in facts]
        mended = list(compress(range(len(answers)), is_mended))
        for n in mended:
            tellings[n].take(drafts[n])
        self._try_again([tellings[n] for n in mended if replies[n].ending not in _HOPELESS])

        written = []
        for n, telling in enumerate(tellings):
            told = telling.finished() if is_mended[n] else (replies[n].text, as_written(drafts[n]))
            written.append(
                with_text(telling, *told).replace(
                    writer=self.name,
                    ending=replies[n].ending,
                    truncated=answers[n].truncated or cut[n],
                    left_out=telling.left_out,
                )
            )
        for ending, count in Counter(reply.ending for reply in replies).items():
            if ending in ENDINGS and len(written) > 1:
                log.warning(f"For {count:,} of the questions: {ENDINGS[ending]}")
        return written

    def _checked(
        self, tellings: Sequence[Telling], replies: Sequence[Reply]
    ) -> list[list[CheckedSentence]]:
        rows = zip(tellings, replies, strict=True)
        return self._support([WrittenAnswer(t.answer.question, r.text, t.facts) for t, r in rows])

    def _try_again(self, tellings: Sequence[Telling]) -> None:
        """Ask once more, for only the facts that are missing."""
        assert self.generator
        lacking = [telling for telling in tellings if telling.missing()]
        prompts = [_second_prompt(telling.missing()) for telling in lacking]
        found = generate(self.generator, prompts, Request(self._max_tokens), label="Rewriting")
        drafts = self._checked(lacking, list(map(_in_whole_sentences, found)))
        for telling, draft in zip(lacking, drafts, strict=True):
            telling.take(draft)

    def _ablate(
        self, found: Sequence[Answer], answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]
    ) -> None:
        """Give each path the answer that is written `without` its facts."""
        rows = [
            (n, number) for n, answer in enumerate(answers) for number in range(len(answer.paths))
        ]
        others = self.write(
            [found[n] for n, _ in rows],
            [facts_without_path(facts[n], found[n].paths, number) for n, number in rows],
        )
        for (n, number), other in zip(rows, others, strict=True):
            answers[n].paths[number].without = answer_without(answers[n], other.answer)

    def replies(
        self, answers: Sequence[Answer], facts: Sequence[Sequence[Fact]]
    ) -> tuple[list[Reply], list[bool]]:
        """Each first draft, and whether its question had to lose its start."""
        assert self.generator
        replies: dict[int, Reply] = {}
        asked = [end_of(answer.question, _LONGEST_QUESTION) for answer in answers]
        waiting = list(range(len(answers)))
        while waiting:
            prompts = [_first_prompt(asked[n], facts[n], answers[n]) for n in waiting]
            found = generate(self.generator, prompts, Request(self._max_tokens))
            replies.update(zip(waiting, map(_in_whole_sentences, found), strict=True))
            too_long = (n for n in waiting if replies[n].ending == "prompt_too_long")
            waiting = [n for n in too_long if len(asked[n]) > _SHORTEST_QUESTION]
            for number in waiting:
                asked[number] = end_of(asked[number], len(asked[number]) // 2)
        cut = [kept != answer.question for kept, answer in zip(asked, answers, strict=True)]
        return [replies[number] for number in range(len(answers))], cut


def _first_prompt(question: str, facts: Sequence[Fact], answer: Answer) -> Prompt:
    system = "You explain things in three plain sentences."
    if not facts:
        return [Message("system", system), Message("user", question)]
    if answer.answers:
        task = f"The answer is: {'; '.join(answer.answers)}. Say so, using only the facts."
    elif answer.facts:
        system = "You explain things step by step, in plain sentences."
        task = "Tell all the facts in their order, as a paragraph. Keep each name. Add nothing."
    else:
        # Told only to use the facts, a small model mostly answers as it would without them.
        ends = dict.fromkeys(" ".join(label.split()) for fact in facts for label in fact.ends)
        news = ", ".join(label for label in ends if not places_of(label, question))
        task = f"Answer from the facts, and mention {news}." if news else "Answer from the facts."
    given = " ".join(fact.text for fact in facts)
    return [
        Message("system", system),
        Message("user", f"Facts: {given}\n\nQuestion: {question}\n\n{task}"),
    ]


def _second_prompt(facts: Sequence[Fact]) -> Prompt:
    given = " ".join(fact.text for fact in facts)
    task = "Write each fact as one sentence of good English. Keep each name. Add nothing."
    return [
        Message("system", "You are a copy editor."),
        Message("user", f"Facts: {given}\n\n{task}"),
    ]


def _in_whole_sentences(reply: Reply) -> Reply:
    """Half a sentence may say the opposite of the whole."""
    if reply.ending != "cut_off":
        return reply
    ends = [end for _, end in sentence_spans(reply.text) if reply.text[end - 1] in ".!?"]
    return Reply(reply.text[: ends[-1]], reply.ending) if ends else reply
