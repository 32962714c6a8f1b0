"""Write a planner's decision down: the answer, its steps, their facts, and the plans that lost."""

from collections.abc import Iterator, Sequence
from itertools import groupby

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
from whyfor.answers.plans.declining import decline
from whyfor.answers.plans.planner import Decision, Planner, Reading
from whyfor.answers.plans.question import Span
from whyfor.answers.plans.running import PlanOutcome, Stage
from whyfor.answers.plans.wording import measure_text, plan_text, step_text

#: The first so many answers are spelled out and have their paths given, as have a step's facts.
SHOWN = 10
_RUNNERS_UP, _RUNNER_UP_ANSWERS = 3, 3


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

    def _spans(self, places: Sequence[int]) -> list[Span]:
        runs = (list(run) for _, run in groupby(enumerate(places), lambda each: each[1] - each[0]))
        return [Span(run[0][1], run[-1][1]) for run in runs]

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
            spans = self._spans(sorted(words[number]))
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
