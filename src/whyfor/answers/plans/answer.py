"""Write a planner's decision down: the answer with its steps and facts, or why there is none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

import numpy as np

from whyfor.answers.answer import (
    Answer,
    AnswerTable,
    LabelledEdge,
    NodeMark,
    OtherRoute,
    PathStep,
    PlanStep,
    RouteHop,
    Topic,
    WalkedPath,
)
from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import MOST_EDGES_A_HOP, Index
from whyfor.answers.plans.planner import Decision, Planner, Reading
from whyfor.answers.plans.question import MOST_WORDS, Question, Span, covered
from whyfor.answers.plans.running import PlanOutcome, Stage
from whyfor.answers.plans.wording import labels_text, measure_text, plan_text, step_text

#: The first so many answers are spelled out and have their paths given, as have a step's facts.
SHOWN = 10
_RUNNERS_UP, _RUNNER_UP_ANSWERS = 3, 3
#: A plan that finds nothing says what is missing if it has this share of the probability.
_CREDIBLE = 0.4


def written(planner: Planner, decision: Decision) -> Answer:
    return _Writing(planner, decision).answer()


class _Writing:
    def __init__(self, planner: Planner, decision: Decision) -> None:
        self.planner, self.index, self.graph = planner, planner.index, planner.graph
        self.decision, self.question = decision, decision.question

    def answer(self) -> Answer:
        readings, declined = self.decision.readings, decline(self.planner, self.decision)
        answer = Answer(
            question=self.question.text,
            answer=f"I don't know{declined.reason}" if declined else "",
            answers=[],
            route=[],
            confidence=0.0,
            abstained=declined.cause if declined else None,
            topics=[],
            runners_up=[],
            partial=bool(readings) and readings[0].outcome is None,
            truncated=self.question.truncated,
        )
        if declined and declined.cause != "missing_fact":
            answer.unexplained, answer.unmatched = declined.unexplained, declined.unmatched
            answer.runners_up = [] if declined.unexplained else self._runners_up(readings)
            if readings and declined.cause == "no_route":
                answer.topics = [own.replace(route=[]) for own in self._topics(readings[0])]
            return answer
        best, outcome = readings[0], readings[0].outcome
        assert outcome is not None
        answer.plan = list(self._steps(best.candidate.plan, outcome))
        answer.notes = list(dict.fromkeys(self._notes(best, outcome)))
        answer.topics = self._topics(best)
        answer.runners_up = self._runners_up([o for o in readings if not o.agrees_with(best)])
        if not declined:
            answer.answers, answer.confidence = best.cells, round(self.decision.confidence, 4)
            answer.answer = _spelled(outcome)
            if len(outcome.columns) > 1:
                columns = [measure_text(self.index, own.measure) for own in outcome.columns]
                answer.table = AnswerTable(columns=columns, rows=list(map(list, outcome.rows)))
        answer.paths = sorted(self._paths(best, outcome, answer), key=lambda path: path.span)
        answer.topics = sorted(answer.topics, key=lambda topic: topic.span)
        answer.route = answer.topics[0].route if answer.topics else []
        return answer

    def _characters(self, span: Span) -> list[int]:
        return [self.question.words[span.first].start, self.question.words[span.last].end]

    def _steps(self, plan: s.Plan, outcome: PlanOutcome) -> Iterator[PlanStep]:
        steps, words = plan.steps, [list(own) for own in plan.words]
        for number, (step, stage) in enumerate(zip(steps, outcome.stages, strict=True)):
            after = steps[number + 1 :][:1]
            if isinstance(step, s.OfKind) and len(stage.nodes) == len(
                outcome.stages[number - 1].nodes
            ):
                continue  # It removed nothing, so its words went to the step before.
            if after and isinstance(after[0], s.OfKind):
                is_idle = len(outcome.stages[number + 1].nodes) == len(stage.nodes)
                words[number] += words[number + 1] if is_idle else []
            spans = _spans(sorted(words[number]))
            yield PlanStep(
                text=step_text(self.index, step, steps[number - 1] if number else None),
                words=list(map(self.question.said, spans)),
                spans=list(map(self._characters, spans)),
                count=len(stage.nodes),
                facts=self._facts(stage),
                facts_read=len(stage.read.ends) if stage.read else 0,
            )

    def _facts(self, stage: Stage) -> list[LabelledEdge]:
        if stage.read is None or stage.link is None:
            return []
        ends = zip(
            stage.read.holders[:SHOWN].tolist(), stage.read.ends[:SHOWN].tolist(), strict=True
        )
        edges = (self.index.stored(near, stage.link, far) for near, far in ends)
        label = self.graph.label
        return [
            LabelledEdge(head=label(head), relation=name, tail=label(tail))
            for head, name, tail in edges
        ]

    def _notes(self, best: Reading, outcome: PlanOutcome) -> Iterator[str]:
        for move in best.candidate.moves:
            if move.name and (note := move.name.mention.note(self.graph)):
                yield note
        for word in map(self.question.words.__getitem__, best.candidate.skipped):
            if word.text.isalpha() and not word.light:
                yield f"Passed over '{word.text}'."
        first = best.candidate.plan.steps[0]
        if isinstance(first, s.Named) and len({*map(self.graph.label, first.nodes)}) < len(
            first.nodes
        ):
            yield f"{len(first.nodes)} nodes have that name, and the plan starts from them all."
        for step, stage in zip(best.candidate.plan.steps, outcome.stages, strict=True):
            if (
                stage.lacking
                and outcome.size
                and stage.link is not None
                and not isinstance(step, s.Has | s.Match)
            ):
                relation = self.index.relations[stage.link >> 1].words
                yield f"The graph has no '{relation}' for {stage.lacking:,} of the nodes."

    def _topics(self, reading: Reading) -> list[Topic]:
        """The named node with the hops from it, and each name that narrows the last set."""
        plan, found = reading.candidate.plan, []
        for number, step in enumerate(plan.steps):
            if isinstance(step, s.Named):
                links = s.route_of(plan.steps)
            elif isinstance(step, s.Match) and not any(map(s.hops_of, plan.steps[number:])):
                links = s.reverse(step.measure.links) + s.shown_links(plan.steps)
            else:
                continue
            own = set(plan.words[number])
            names = (n for n in self.question.names if {n.first, n.last} <= own and n.mention.nodes)
            if name := next(names, None):
                route = [
                    RouteHop(
                        relation=self.index.relations[link >> 1].name,
                        direction="backward" if link & 1 else "forward",
                    )
                    for link in links
                ]
                found.append(
                    Topic(
                        keyword=self.question.said(name), span=self._characters(name), route=route
                    )
                )
        return found

    def _runners_up(self, readings: Sequence[Reading]) -> list[OtherRoute]:
        distinct: list[Reading] = []
        for reading in readings:
            if len(distinct) < _RUNNERS_UP and not any(map(reading.agrees_with, distinct)):
                distinct.append(reading)
        return list(map(self._runner_up, distinct))

    def _runner_up(self, reading: Reading) -> OtherRoute:
        count, answers = reading.outcome.preview(_RUNNER_UP_ANSWERS) if reading.outcome else (0, [])
        return OtherRoute(
            topics=self._topics(reading),
            probability=round(reading.probability, 4),
            count=count,
            answers=answers,
            plan=plan_text(self.index, reading.candidate.plan),
        )

    def _paths(self, best: Reading, outcome: PlanOutcome, answer: Answer) -> Iterator[WalkedPath]:
        """From each topic to each of the first answers, or as far as the plan got."""
        steps, nodes = best.candidate.plan.steps, outcome.stages[-1].nodes
        starts = [
            step
            for n, step in enumerate(steps)
            if isinstance(step, s.Named)
            or (isinstance(step, s.Match) and not any(map(s.hops_of, steps[n:])))
        ]
        if len(starts) != len(answer.topics) or any(
            isinstance(own, s.Others | s.Exceed) for own in steps
        ):
            return
        for start, topic in zip(starts, answer.topics, strict=True):
            if isinstance(start, s.Named):
                links, levels = (
                    [link for link, _ in outcome.trail],
                    [own for _, own in outcome.trail],
                )
            else:
                links = list(s.reverse(start.measure.links))
                levels = self._levels(np.array(start.nodes), links)[:-1]
            links += s.shown_links(steps)
            levels += self._levels(nodes, s.shown_links(steps))
            reached = max((depth for depth, level in enumerate(levels) if len(level)), default=0)
            for end in (
                levels[reached][: SHOWN if answer.answers else 1].tolist() if reached else ()
            ):
                if trace := self._trace(end, links[:reached], levels[:reached]):
                    yield self._path(topic, trace, links, answer, best.probability)

    def _levels(self, nodes: np.ndarray, links: Sequence[s.Link]) -> list[np.ndarray]:
        levels = [nodes]
        for link in links:
            ends = self.index.follow(link, levels[-1])[1]
            levels.append(ends[np.sort(np.unique(ends, return_index=True)[1])])
        return levels

    def _trace(self, end: int, links: Sequence[s.Link], levels: Sequence[np.ndarray]) -> list[int]:
        trace = [end]
        for link, level in zip(reversed(links), reversed(levels), strict=True):
            before = self.index.follow(link ^ 1, np.array(trace[:1]))[1]
            if not len(before := before[np.isin(before, level)]):
                return []
            trace.insert(0, int(before[0]))
        return trace

    def _path(
        self, topic: Topic, trace: list[int], links: Sequence[s.Link], answer: Answer, chance: float
    ) -> WalkedPath:
        name, labels = self.graph.name, list(map(self.graph.label, trace))
        edges = map(self.index.stored, trace, links, trace[1:])
        path = WalkedPath(
            keyword=topic.keyword,
            span=topic.span,
            nodes=list(map(name, trace)),
            labels=labels,
            steps=[
                PathStep(
                    head=name(head),
                    relation=relation,
                    tail=name(tail),
                    probability=round(chance, 4),
                )
                for head, relation, tail in edges
            ],
        )
        spelled = [] if answer.table else (answer.answers or [])[:SHOWN]
        if labels[-1] in spelled:
            start = sum(len(label) + 2 for label in spelled[: spelled.index(labels[-1])])
            path.marks = [NodeMark(node=name(trace[-1]), span=[start, start + len(labels[-1])])]
        return path


def _spelled(outcome: PlanOutcome) -> str:
    if len(outcome.columns) > 1:
        size, rows = len(outcome.rows), outcome.rows[:SHOWN]
        text = "; ".join(", ".join(filter(None, row)) for row in rows)
    else:
        size, text = len(outcome.cells), ", ".join(outcome.cells[:SHOWN])
    return f"{text} and {size - SHOWN:,} more" if size > SHOWN else text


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
        return _decline_words(planner, question, decision)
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
    if not isinstance(steps[0], s.Named):
        return False
    return all(
        isinstance(step, s.OfKind | s.Has)
        or (isinstance(step, s.Filter) and len(steps[0].nodes) == 1)
        or (isinstance(step, s.Show) and step.measure == s.Measure())
        for step in steps[1:]
    )


def _spans(places: Sequence[int]) -> list[Span]:
    runs = (list(run) for _, run in groupby(enumerate(places), lambda each: each[1] - each[0]))
    return [Span(run[0][1], run[-1][1]) for run in runs]


def _decline_words(planner: Planner, question: Question, decision: Decision) -> Decline:
    unknown = [n for n in decision.unexplained if not _is_known(planner, question, Span(n, n))]
    left = sum(1 << place for place in decision.unexplained)
    words = list(dict.fromkeys(map(question.said, _spans(unknown or decision.unexplained))))
    absent = [
        name.mention.text
        for name in question.names
        if name.mask & left and not name.mention.nodes and not _is_known(planner, question, name)
    ]
    if absent:
        return Decline(
            "no_topic", f": the graph has no node called {' or '.join(absent)}.", words, absent
        )
    quoted = " or ".join(f"'{word}'" for word in words)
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
    if outcome.is_nested:
        return "no edge says so, though the one lies within the other by way of further nodes"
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
