"""A written answer's sources, as the terminal, the drawing and the page all show them."""

from __future__ import annotations

import re
import textwrap
from typing import TYPE_CHECKING, NamedTuple

from whyfor.core.report.tables import counted

if TYPE_CHECKING:
    from whyfor.answers.answer import Answer, PathStep

NO_FACTS = "The graph gave no relevant fact."
UNSUPPORTED = "unsupported"
#: What to tell the user of a reply that did not end well.
ENDINGS = {
    "empty": "The writer wrote nothing.",
    "cut_off": "The writer was cut off. Raise --max-tokens for more.",
    "filtered": "The server's content filter stopped the reply.",
    "error": "The server failed on this question. The next run asks again.",
    "prompt_too_long": "The prompt is past the writer's window. Try a lower --max-tokens.",
}
_CONTROL_CODE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class CitedSentence(NamedTuple):
    start: int
    end: int
    #: Of its facts, counted from 1.
    numbers: list[int]

    @property
    def citation(self) -> str:
        return f"[{', '.join(map(str, self.numbers)) or UNSUPPORTED}]"


def cited_sentences(answer: Answer) -> list[CitedSentence]:
    """The sentences with their citations. A model that uses its own words gives none."""
    numbers = {_edge(fact): number for number, fact in enumerate(answer.facts, 1)}
    return [
        CitedSentence(start, end, [numbers[_edge(step)] for step in sentence.steps])
        for sentence in answer.sentences or ()
        for start, end in [sentence.span]
    ]


def citation_of(answer: Answer, step: PathStep) -> str:
    """The number of a step, in an answer that tells its path step by step."""
    edges = [_edge(fact) for fact in answer.facts if answer.rivals is not None]
    return f"[{edges.index(_edge(step)) + 1}]" if _edge(step) in edges else ""


def with_citations(answer: Answer) -> tuple[str, list[list[int]]]:
    """The answer with a citation after each sentence, and where its unsupported sentences are."""
    text, copied, unsupported = "", 0, []
    for sentence in cited_sentences(answer):
        start = len(text) + sentence.start - copied
        text += f"{answer.answer[copied : sentence.end]} {sentence.citation}"
        copied = sentence.end
        if not sentence.numbers:
            unsupported.append([start, len(text)])
    return text + answer.answer[copied:], unsupported


def source_lines(answer: Answer) -> list[str]:
    """Each fact that the writer was given, and what became of the writer's reply."""
    stated = {number for sentence in cited_sentences(answer) for number in sentence.numbers}
    lines = [
        f"[{number}] {fact.text}{'' if number in stated else ' (not stated)'}"
        for number, fact in enumerate(answer.facts, 1)
        # Where the path is told step by step, its own steps carry the numbers.
        if answer.rivals is None or number not in stated
    ]
    if answer.ending in ENDINGS:
        lines.append(ENDINGS[answer.ending])
    if answer.left_out:
        left_out = counted(len(answer.left_out), "sentence")
        lines.append(f"Left out: {left_out} of the writer's that the facts do not support.")
    if plain := sum(sentence.plain for sentence in answer.sentences or ()):
        lines.append(f"In the graph's own words: {counted(plain, 'fact')} that the writer missed.")
    return lines


def written_lines(answer: Answer) -> list[str]:
    """The cited answer and its sources, as lines for the terminal."""
    blocks = (with_citations(answer)[0].splitlines(), source_lines(answer))
    lines = [line for block in blocks if block for line in (*block, "")]
    return [textwrap.fill(printable(line), 88) for line in lines]


def printable(text: str) -> str:
    """A terminal would obey the control codes in a writer's text."""
    return _CONTROL_CODE.sub(" ", text)


def own_words(answer: Answer) -> str:
    """All that a model wrote, whether it was kept or not, and none of the graph's plain wording."""
    if not (answer.left_out or any(sentence.plain for sentence in answer.sentences or ())):
        return prose(answer)
    kept = (answer.answer[slice(*each.span)] for each in answer.sentences or () if not each.plain)
    return " ".join([*kept, *answer.left_out])


def prose(answer: Answer) -> str:
    """The answer without the notice that the graph gave no fact."""
    return answer.answer.removeprefix(NO_FACTS).lstrip()


def _edge(step: PathStep) -> tuple[str, str, str]:
    return step.head, step.relation, step.tail
