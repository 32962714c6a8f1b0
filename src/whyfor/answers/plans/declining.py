"""Why a question gets no answer."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import MOST_EDGES_A_HOP, Index
from whyfor.answers.plans.planner import Decision, Planner
from whyfor.answers.plans.question import MOST_WORDS, Question, Span, covered
from whyfor.answers.plans.running import PlanOutcome
from whyfor.answers.plans.wording import labels_text, measure_text, step_text

#: A plan that finds nothing says what is missing if it has this share of the probability.
_CREDIBLE = 0.4


@dataclass(frozen=True)
class Decline:
    cause: Literal["no_topic", "no_route", "missing_fact"]
    #: It follows "I don't know".
    reason: str
    #: The words that it could not account for, and the names that the graph lacks.
    unexplained: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)


def decline(planner: Planner, decision: Decision) -> Decline | None:
    """`None` if the best plan may answer."""
    question = decision.question
    if question.truncated:
        return Decline("no_route", f": the question has more than {MOST_WORDS} words.")
    if decision.unexplained:
        return _unexplained(planner, question, decision)
    if not decision.readings or names_only(decision):
        return Decline("no_route", " what the question asks of this graph.")
    best = decision.readings[0]
    for move in best.candidate.moves:
        mention = move.name.mention if move.name else None
        if mention and mention.how in ("part", "slip") and len(mention.labels(planner.graph)) > 1:
            return Decline("no_topic", f" which is meant: {mention.note(planner.graph)}")
    if best.outcome is None:
        return Decline("no_route", f": a step would read more than {MOST_EDGES_A_HOP:,} edges.")
    columns = [own.measure for own in best.outcome.columns if own.measure.links]
    is_number = len(best.outcome.columns) == len(columns) == 1
    if question.lower(0) == "who" and is_number and planner.index.is_numeric(columns[0].links[-1]):
        given = measure_text(planner.index, columns[0])
        return Decline("no_route", f" who: '{given}' holds only numbers or dates.", ["who"])
    empty = sum(own.probability for own in decision.readings if not own.has_answer)
    if not best.has_answer and empty > _CREDIBLE:
        missing = _missing(planner.index, best.candidate.plan, best.outcome)
        return Decline("missing_fact", f": {missing}.")
    if not best.has_answer or not decision.is_sure:
        return Decline("no_route", ": I am not sure enough how to read the question.")
    return None


def names_only(decision: Decision) -> bool:
    """Whether the best plan would only give back what the question names."""
    steps = decision.readings[0].candidate.plan.steps
    is_bare = all(
        isinstance(step, s.OfKind | s.Has)
        or (isinstance(step, s.Show) and step.measure == s.Measure())
        for step in steps[1:]
    )
    return is_bare and isinstance(steps[0], s.Named)


def _unexplained(planner: Planner, question: Question, decision: Decision) -> Decline:
    runs = groupby(enumerate(decision.unexplained), key=lambda each: each[1] - each[0])
    spans = [Span(own[0][1], own[-1][1]) for own in (list(run) for _, run in runs)]
    left, words = sum(span.mask for span in spans), [question.said(span) for span in spans]
    absent = [
        name.mention.text
        for name in question.names
        if name.mask & left and not name.mention.nodes and not _is_known(planner, question, name)
    ]
    if absent:
        return Decline(
            "no_topic", f": the graph has no node called {' or '.join(absent)}.", words, absent
        )
    unknown = [span for span in spans if not _is_known(planner, question, span)]
    quoted = " or ".join(f"'{question.said(span)}'" for span in unknown or spans)
    reason = (
        f" what {quoted} means in this graph."
        if unknown
        else f" how {quoted} fits the rest of the question."
    )
    return Decline("no_route", reason, words)


def _is_known(planner: Planner, question: Question, span: Span) -> bool:
    """Whether each word is a name, a number, an operator or a term, though no plan used it."""
    names = [name for name in question.names if name.mention.nodes]
    known = covered([*question.operators, *question.numbers, *names])
    return not span.mask & ~known & ~planner.vocabulary.known(question)


def _missing(index: Index, plan: s.Plan, outcome: PlanOutcome) -> str:
    """The first step that came to nothing."""
    if outcome.unstated is not None and isinstance(last := plan.steps[-2], s.Match):
        name = index.relations[outcome.unstated >> 1].name
        return f"the graph has no {name} edge from {labels_text(index, last.nodes)}"
    for step, before, stage in zip(
        plan.steps[1:], outcome.stages, outcome.stages[1:], strict=False
    ):
        is_unread = stage.link is not None and not (stage.read and len(stage.read.ends))
        if len(before.nodes) and is_unread and stage.link is not None:
            edge = f"{index.relations[stage.link >> 1].name} edge"
            nodes = labels_text(index, before.nodes.tolist())
            measure = getattr(step, "measure", s.Measure())
            if len(measure.links) > 1 or isinstance(step, s.Alike):
                return (
                    f"the graph has no {edge} for {nodes}"
                    if measure.links
                    else f"no other node shares a {edge} with {nodes}"
                )
            own = (
                ", other than the topic's own"
                if len(index.follow(stage.link, before.nodes)[0])
                else ""
            )
            return f"the graph has no {edge} {'to' if stage.link & 1 else 'from'} {nodes}{own}"
    empty = [n for n, stage in enumerate(outcome.stages) if not len(stage.nodes)]
    step = plan.steps[max((n for n in empty if n - 1 not in empty), default=-1)]
    return f"nothing in the graph is left when I {step_text(index, step)}"
