"""The facts on an answer's paths, and which of them bear on its question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from whyfor.answers.answer import Answer, PassedFact, PathStep, WalkedPath
from whyfor.answers.meaning import QUESTION_CHARACTERS, Meaning
from whyfor.core.cache import Entry
from whyfor.graph.wording import fact_text
from whyfor.text.sentences import end_of

MOST_FACTS = 4
#: An answer of nodes may rest on a thousand facts.
_MOST_NODE_FACTS = 30
_QUESTIONS_AN_ENTRY = 100


@dataclass(frozen=True)
class Fact:
    step: PathStep
    #: The labels of the step's head and tail.
    ends: tuple[str, str]
    #: The number of its path, and its place on it.
    path: int
    hop: int

    @property
    def labelled(self) -> tuple[str, str, str]:
        return self.ends[0], self.step.relation, self.ends[1]

    @property
    def text(self) -> str:
        return fact_text(*self.labelled)

    def record(self) -> PassedFact:
        return PassedFact(**self.step, text=self.text)


def facts_on(paths: Sequence[WalkedPath]) -> list[Fact]:
    facts = []
    for number, path in enumerate(paths):
        labels = dict(zip(path.nodes, path.labels, strict=True))
        facts += [
            Fact(step, (labels[step.head], labels[step.tail]), number, hop)
            for hop, step in enumerate(path.steps)
        ]
    return facts


def each_once(facts: Sequence[Fact]) -> list[Fact]:
    """Walks meet, and may cross between two nodes by the same edge."""
    once: dict[str, Fact] = {}
    for fact in facts:
        once.setdefault(fact.text, fact)
    return list(once.values())


def node_facts(answer: Answer) -> list[Fact]:
    return each_once(facts_on(answer.paths))[:_MOST_NODE_FACTS]


def facts_naming_answers(answer: Answer, facts: Sequence[Fact]) -> list[Fact]:
    """For each node of the answer, a fact that names it."""
    naming = ([fact for fact in facts if label in fact.ends] for label in answer.answers or ())
    return [own[0] for own in naming if own]


def forced_facts(answer: Answer) -> list[Fact]:
    """A hop that the user asked for is passed on, however little it bears on the question."""
    return [f for f in facts_on(answer.paths) if not f.hop and answer.paths[f.path].forced]


def facts_without_path(
    facts: Sequence[Fact], paths: Sequence[WalkedPath], number: int
) -> list[Fact]:
    """A fact stays if another path holds it too."""
    elsewhere = {fact.text for fact in facts_on(paths) if fact.path != number}
    return [fact for fact in facts if fact.text in elsewhere]


def relevant_facts(answers: Sequence[Answer], meaning: Meaning, least: float) -> list[list[Fact]]:
    """For each answer, the most relevant first."""
    facts = [each_once(facts_on(answer.paths)) for answer in answers]
    rows = [
        (end_of(answer.question, QUESTION_CHARACTERS), [fact.labelled for fact in own])
        for answer, own in zip(answers, facts, strict=True)
    ]
    scores = Entry.in_parts(
        partial(Entry.of, "relevance", 2, model=meaning.revision),
        rows,
        _QUESTIONS_AN_ENTRY,
        lambda part: [meaning.relevance(*row).tolist() if row[1] else [] for row in part],
    )
    ranked = (
        sorted(zip(*both, strict=True), key=lambda scored: -scored[0])
        for both in zip(scores, facts, strict=True)
    )
    return [[fact for score, fact in each[:MOST_FACTS] if score >= least] for each in ranked]
