"""Run a plan on a graph, and keep the facts that each step read."""

import math
import operator
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise, product

import numpy as np

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import Index

_MOST_ROWS_A_NODE, _MANY = 1_000, 200
_ORDERS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
_HOLDS = {"contains": str.__contains__, "starts": str.startswith, "ends": str.endswith}


@dataclass(frozen=True)
class Reached:
    """Where a measure leads from some nodes: an entry for each edge of its last link."""

    #: The place, among those nodes, of the one that it set out from.
    places: np.ndarray
    holders: np.ndarray
    ends: np.ndarray


@dataclass
class Stage:
    """What one step left, and how."""

    nodes: np.ndarray
    #: The last link that it read, with the two ends of each edge.
    link: s.Link | None = None
    read: Reached | None = None
    #: How many of the nodes before it lack what it measures.
    lacking: int = 0


@dataclass
class PlanOutcome:
    stages: list[Stage] = field(default_factory=list)
    #: The answer. It has no rows if the graph lacks the facts.
    rows: list[tuple[str, ...]] = field(default_factory=list)
    columns: list[s.Measure] = field(default_factory=list)
    #: The link whose lack makes a no unsafe.
    unstated: s.Link | None = None
    #: Each hop, with the nodes that it set out from.
    trail: list[tuple[s.Link, np.ndarray]] = field(default_factory=list)

    @cached_property
    def cells(self) -> list[str]:
        return list(dict.fromkeys(cell for row in self.rows for cell in row if cell))


def number_text(number: float) -> str:
    """Two decimals, or three significant digits if that says more."""
    if 0 < abs(number) < 0.1:
        return f"{number:.3g}"
    return f"{number:.2f}".rstrip("0").rstrip(".")


def run(index: Index, plan: s.Plan, most_nodes: float = math.inf) -> PlanOutcome:
    """An answer that would list more than `most_nodes` nodes gets no rows, which saves time."""
    return _Run(index).of(plan.steps, most_nodes)


class _Run:
    def __init__(self, index: Index) -> None:
        self.index, self.numbers, self.label = index, index.schema.numbers, index.graph.label
        self.outcome = PlanOutcome()
        self.topics: tuple[int, ...] = ()

    def of(self, steps: tuple[s.Step, ...], most_nodes: float) -> PlanOutcome:
        nodes = unfiltered = np.empty(0, int)
        denies = False
        for place, step in enumerate(steps):
            if isinstance(step, s.Filter) and step.join == "or":
                # After `not`, an alternative drops more: neither this nor that.
                stage = self._filtered(step, unfiltered)
                stage.nodes = (np.setdiff1d if denies else np.union1d)(nodes, stage.nodes)
            else:
                stage, unfiltered = self._stage(step, nodes, steps[place - 1]), nodes
                if denies := isinstance(step, s.Filter) and step.join == "not":
                    stage.nodes = self._known(np.setdiff1d(nodes, stage.nodes), step)
            self.outcome.stages.append(stage)
            nodes = stage.nodes
        shown = [step for step in steps if isinstance(step, s.Show) and step.for_each]
        is_one_column = len(shown) == 1 and bool(s.shown_links(steps))
        is_a_row_each = not is_one_column and (
            shown or not isinstance(steps[-1], s.Show | s.Whether)
        )
        if len(nodes) <= most_nodes or not is_a_row_each:
            self.outcome.rows = self._rows(steps, nodes)
        return self.outcome

    def _stage(self, step: s.Step, nodes: np.ndarray, before: s.Step) -> Stage:
        match step:
            case s.Every(types):
                return Stage(self.index.nodes(types))
            case s.Named(named):
                self.topics = named
                return Stage(np.array(named))
            case s.OfKind(kind, True):
                return Stage(nodes[np.isin(nodes, self.index.schema.kinds[kind])])
            case s.Hop(link):
                return self._hop(link, nodes)
            case s.Alike(link):
                stage = self._hop(link ^ 1, self._hop(link, nodes).nodes)
                stage.nodes = stage.nodes[~np.isin(stage.nodes, nodes)]
                return stage
            case s.Match() | s.Compare() | s.Contain() | s.Has():
                return self._filtered(step, nodes)
            case s.Exceed():
                return self._exceeding(step, nodes)
            case s.Others(types):
                return self._others(types, nodes, before)
            case s.Top():
                return self._top(step, nodes)
            case s.Show(measure):
                return self._measured(measure, nodes, nodes, self._reach(measure, nodes))
        return Stage(nodes)

    def _hop(self, link: s.Link, nodes: np.ndarray) -> Stage:
        trail = self.outcome.trail
        places, ends = self.index.follow(link, nodes)
        if len(trail) == 1 and trail[0][0] == link ^ 1:
            # The films by a film's director are its other films.
            other = ~np.isin(ends, self.topics)
            places, ends = places[other], ends[other]
        trail.append((link, nodes))
        reached, paths = np.unique(ends, return_counts=True)
        ranked = reached[np.lexsort((-self.index.graph.degrees[reached], -paths))]
        return Stage(ranked, link, Reached(places, nodes[places], ends))

    def _reach(self, measure: s.Measure, nodes: np.ndarray) -> Reached:
        places, holders, ends = np.arange(len(nodes)), nodes, nodes
        trail = list(self.outcome.trail) if measure.retraces else []
        for depth, link in enumerate(measure.links):
            if depth:
                places, ends = self._distinct(places, ends)
            among, reached = self.index.follow(link, ends)
            places, holders, ends = places[among], ends[among], reached
            if trail and trail[-1][0] == link ^ 1:
                kept = np.isin(ends, trail.pop()[1])
                places, holders, ends = places[kept], holders[kept], ends[kept]
            else:
                trail = []
        return Reached(places, holders, ends)

    def _distinct(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = self.index.graph.nodes
        return np.divmod(np.unique(first.astype(np.int64) * size + second), size)

    def _numbers(self, aggregate: str, reached: Reached, size: int) -> np.ndarray:
        """One number for each node that was measured, or NaN."""
        if aggregate == "count":
            places = self._distinct(reached.places, reached.ends)[0]
            return np.bincount(places, minlength=size).astype(float)
        numbers = self.numbers[reached.ends]
        places, numbers = reached.places[~np.isnan(numbers)], numbers[~np.isnan(numbers)]
        found = np.full(size, np.nan)
        if aggregate in ("max", "min"):
            (np.fmax if aggregate == "max" else np.fmin).at(found, places, numbers)
            return found
        counts, sums = np.bincount(places, None, size), np.bincount(places, numbers, size)
        return np.divide(sums, counts if aggregate == "mean" else 1, found, where=counts > 0)

    def _measured(
        self, measure: s.Measure, before: np.ndarray, kept: np.ndarray, reached: Reached
    ) -> Stage:
        if not measure.links:
            return Stage(kept)
        lacking = (
            0 if measure.aggregate == "count" else len(before) - len(np.unique(reached.places))
        )
        return Stage(kept, measure.links[-1], reached, lacking)

    def _filtered(self, step: s.Filter, nodes: np.ndarray) -> Stage:
        reached = self._reach(step.measure, nodes)
        if isinstance(step, s.Compare) and step.measure.aggregate:
            numbers = self._numbers(step.measure.aggregate, reached, len(nodes))
            passing = _passes(step, numbers)[reached.places]
            kept = np.flatnonzero(_passes(step, numbers))
        else:
            if isinstance(step, s.Match):
                passing = np.isin(reached.ends, step.nodes)
            elif isinstance(step, s.Compare):
                passing = _passes(step, self.numbers[reached.ends])
            elif isinstance(step, s.Has):
                passing = np.ones(len(reached.ends), bool)
            else:
                holds, text = _HOLDS[step.operator], step.text.casefold()
                ends = np.unique(reached.ends).tolist()
                fitting = [end for end in ends if holds(self.label(end).casefold(), text)]
                passing = np.isin(reached.ends, fitting)
            kept = np.unique(reached.places[passing])
        return self._measured(step.measure, nodes, nodes[kept], _first(reached, passing))

    def _exceeding(self, step: s.Exceed, nodes: np.ndarray) -> Stage:
        own = self.numbers[self._reach(step.measure, nodes).ends]
        own = own[~np.isnan(own)]
        if not len(own):
            return Stage(nodes[:0], step.measure.links[-1], lacking=len(nodes))
        bound = own.mean() if step.mean else own.max() if ">" in step.operator else own.min()
        self.outcome.trail = []
        comparison = s.Compare(step.measure, step.operator, bound, bound, "")
        return self._filtered(comparison, self.index.nodes(step.types))

    def _others(self, types: s.Types, nodes: np.ndarray, before: s.Step) -> Stage:
        others = np.setdiff1d(self.index.nodes(types), nodes)
        self.outcome.trail = []
        return Stage(self._known(others, before))

    def _known(self, nodes: np.ndarray, denied: s.Step) -> np.ndarray:
        """Someone whose age is unknown is not known to be "not 20"."""
        if isinstance(denied, s.Match | s.Compare | s.Contain) and len(denied.measure.links) == 1:
            link = denied.measure.links[0]
            if self.index.holds_values(link):
                return nodes[np.isin(nodes, self.index.edges(link)[0])]
        return nodes

    def _top(self, step: s.Top, nodes: np.ndarray) -> Stage:
        links, reached = step.measure.links, self._reach(step.measure, nodes)
        if step.measure.aggregate or (links and self.index.is_numeric(links[-1])):
            aggregate = step.measure.aggregate or ("max" if step.descending else "min")
            keys = self._numbers(aggregate, reached, len(nodes))
        else:
            texts = [self.label(end).casefold() for end in reached.ends.tolist()]
            keys = np.full(len(nodes), np.nan)
            keys[reached.places] = np.unique(texts, return_inverse=True)[1]
        keys = -keys if step.descending else keys
        order = np.argsort(keys, kind="stable")
        if step.count is not None:
            order = order[~np.isnan(keys[order])]
            if len(order) > step.count:
                order = order[keys[order] <= keys[order[step.count - 1]]]
        return self._measured(step.measure, nodes, nodes[order], _by(reached, keys))

    def _rows(self, steps: tuple[s.Step, ...], nodes: np.ndarray) -> list[tuple[str, ...]]:
        stages = self.outcome.stages
        if isinstance(steps[-1], s.Whether):
            unknown = not len(nodes) and any(_is_unknown(*both) for both in pairwise(stages))
            if not len(nodes) and (link := self._unstated(steps[-2])) is not None:
                self.outcome.unstated, unknown = link, True
            return [] if unknown else [("yes" if len(nodes) else "no",)]
        shown = [(step, stages[n]) for n, step in enumerate(steps) if isinstance(step, s.Show)]
        if not shown:
            return list(zip(self.index.labels(nodes), strict=True))
        self.outcome.columns = [step.measure for step, _ in shown]
        whole = not shown[0][0].for_each
        if whole and not len(nodes) and self._broke_off(steps):
            return []
        if len(nodes) > _MANY and len(shown) == 1 and not shown[0][0].measure.aggregate:
            ends = shown[0][1].read.ends if shown[0][1].read else nodes
            return [(self.label(end),) for end in dict.fromkeys(ends.tolist())]  # each value once
        columns = []
        for step, stage in shown:
            reached = stage.read or Reached(np.arange(len(nodes)), nodes, nodes)
            if whole:
                holders, ends = self._distinct(reached.holders, reached.ends)
                reached = Reached(np.zeros(len(ends), int), holders, ends)
            columns.append(self._column(step.measure, reached, 1 if whole else len(nodes)))
        asked = [own for own, (step, _) in zip(columns, shown, strict=True) if step.measure.links]
        return [
            row
            for place in sorted(set().union(*(asked or columns)))
            for row in islice(
                product(*(own.get(place, [""]) for own in columns)), _MOST_ROWS_A_NODE
            )
        ]

    def _unstated(self, step: s.Step) -> s.Link | None:
        """The link that a question's subject lacks, where the plan comes to it from the far end."""
        if not isinstance(step, s.Match):
            return None
        links = step.measure.links or [link for link, _ in self.outcome.trail]
        if not links or not links[-1] & 1:
            return None
        return (
            None
            if len(self.index.follow(links[-1] ^ 1, np.array(step.nodes))[0])
            else links[-1] ^ 1
        )

    def _broke_off(self, steps: tuple[s.Step, ...]) -> bool:
        """Whether a fact was missing before the last hop, so that a count of 0 would be a guess."""
        hops = [n for n, step in enumerate(steps) if isinstance(step, s.Hop | s.Alike | s.Exceed)]
        if not hops:
            return False
        last, before = steps[hops[-1]], self.outcome.stages[hops[-1] - 1].nodes
        if isinstance(last, s.Hop) and len(before):
            return not self.index.types_of(int(before[0])) & self.index.sources[last.link]
        return not len(before) or self.outcome.stages[hops[-1]].read is None

    def _column(self, measure: s.Measure, reached: Reached, size: int) -> dict[int, list[str]]:
        cells: dict[int, list[str]] = defaultdict(list)
        places, ends = reached.places, reached.ends
        if measure.aggregate:
            numbers = self._numbers(measure.aggregate, reached, size)
            if measure.aggregate not in ("max", "min"):
                known = np.flatnonzero(~np.isnan(numbers)).tolist()
                return {place: [number_text(numbers[place])] for place in known}
            # The value's own spelling is shown, so that a date stays a date.
            extreme = self.numbers[ends] == numbers[places]
            places, ends = self._distinct(places[extreme], ends[extreme])
        for place, end in zip(places.tolist(), ends.tolist(), strict=True):
            cells[place].append(self.label(end))
        return cells


def _passes(step: s.Compare, numbers: np.ndarray) -> np.ndarray:
    if step.operator in _ORDERS:
        bound = step.high if step.operator in (">", "<=") else step.low
        return _ORDERS[step.operator](numbers, bound)
    return (step.low <= numbers) & (numbers <= step.high)


def _is_unknown(before: Stage, stage: Stage) -> bool:
    """Whether a step came to nothing because no node had the relation at all."""
    if stage.link is None or not len(before.nodes) or len(stage.nodes):
        return False
    return stage.read is None or not len(stage.read.ends)


def _first(reached: Reached, passing: np.ndarray) -> Reached:
    """The edges that passed come first, since only the first few are shown."""
    order = np.argsort(~passing, kind="stable")
    return Reached(reached.places[order], reached.holders[order], reached.ends[order])


def _by(reached: Reached, keys: np.ndarray) -> Reached:
    order = np.argsort(keys[reached.places], kind="stable")
    return Reached(reached.places[order], reached.holders[order], reached.ends[order])
