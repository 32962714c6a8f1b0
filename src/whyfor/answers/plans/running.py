"""Run a plan on a graph, and keep the facts that each step read."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise, product
from operator import ge, gt, itemgetter, le, lt
from typing import Literal

import numpy as np

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import Index, distinct

_MOST_ROWS_A_NODE, _MANY, _DEEPEST_NESTING = 1_000, 200, 8
_ORDERS = {">": gt, "<": lt, ">=": ge, "<=": le}
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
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


@dataclass(frozen=True)
class AnswerColumn:
    """The cells of a column, as nodes or as numbers, each with the place of its node in the set."""

    measure: s.Measure
    places: np.ndarray
    values: np.ndarray


@dataclass
class PlanOutcome:
    """Its answer is spelled out only on demand, since most plans that are run lose."""

    index: Index
    stages: list[Stage] = field(default_factory=list)
    #: The answer is `yes`, `no` or some columns. It has no cells if the graph lacks the facts.
    verdict: str = ""
    columns: list[AnswerColumn] = field(default_factory=list)
    #: The link whose lack makes a no unsafe.
    unstated: s.Link | None = None
    #: Whether a no is unsafe because one thing lies within the other through a third.
    is_nested: bool = False
    #: Each hop, with the nodes that it set out from.
    trail: list[tuple[s.Link, np.ndarray]] = field(default_factory=list)

    @cached_property
    def places(self) -> np.ndarray:
        """Those of the nodes that have a row. A bare name beside empty cells is no row."""
        asked = [column for column in self.columns if column.measure.links] or self.columns
        return distinct(np.concatenate([np.empty(0, int), *(column.places for column in asked)]))

    @cached_property
    def values(self) -> np.ndarray:
        return distinct(np.concatenate([np.empty(0), *(own.values for own in self.columns)]))

    @property
    def size(self) -> int:
        return 1 if self.verdict else len(self.places)

    @cached_property
    def rows(self) -> list[tuple[str, ...]]:
        columns = list(map(self._cells_by_row, self.columns))
        if all(len(cells) == 1 for column in columns for cells in column):
            return list(zip(*(map(itemgetter(0), column) for column in columns), strict=True))
        each = (product(*cells) for cells in zip(*columns, strict=True))
        return [row for rows in each for row in islice(rows, _MOST_ROWS_A_NODE)]

    @cached_property
    def cells(self) -> list[str]:
        if len(self.columns) == 1:
            values = self.columns[0].values
            cells = self._texts(values[np.sort(np.unique(values, return_index=True)[1])])
        else:
            cells = [self.verdict, *chain.from_iterable(self.rows)]
        return list(filter(None, dict.fromkeys(cells)))

    def preview(self, count: int) -> tuple[int, list[str]]:
        """The number of cells, and the first few. In a long answer, namesakes count apart."""
        if len(self.values) > _MANY:
            return len(self.values), self._texts(self.columns[0].values[:count])
        return len(self.cells), self.cells[:count]

    def is_like(self, other: "PlanOutcome") -> bool:
        if len(self.values) > _MANY or len(other.values) > _MANY:
            return np.array_equal(self.values, other.values)
        return set(self.cells) == set(other.cells)

    def _cells_by_row(self, column: AnswerColumn) -> list[tuple[str, ...]]:
        texts = tuple(self._texts(column.values))
        starts, ends = (column.places.searchsorted(self.places, side) for side in _SIDES)
        return [texts[a:b] or ("",) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def _texts(self, values: np.ndarray) -> list[str]:
        if values.dtype.kind == "f":
            return list(map(number_text, values.tolist()))
        return self.index.labels(values)


def number_text(number: float) -> str:
    """Two decimals, or three significant digits if that says more."""
    if 0 < abs(number) < 0.1:
        return f"{number:.3g}"
    return f"{number:.2f}".rstrip("0").rstrip(".")


def run(index: Index, plan: s.Plan) -> PlanOutcome:
    return _Run(index).of(plan.steps)


class _Run:
    def __init__(self, index: Index) -> None:
        self.index, self.numbers = index, index.schema.numbers
        self.outcome = PlanOutcome(index)
        self.start = s.Named(())

    def of(self, steps: tuple[s.Step, ...]) -> PlanOutcome:
        nodes = unfiltered = np.empty(0, int)
        denies = False
        for place, step in enumerate(steps):
            if isinstance(step, s.Filter) and step.join == "or":
                # After `not`, an alternative drops more: neither this nor that.
                stage = self._filtered(step, unfiltered)
                stage.nodes = (_without if denies else np.union1d)(nodes, stage.nodes)
            else:
                stage, unfiltered = self._stage(step, nodes, steps[place - 1]), nodes
                if denies := isinstance(step, s.Filter) and step.join == "not":
                    stage.nodes = self._known(_without(nodes, stage.nodes), step)
            self.outcome.stages.append(stage)
            nodes = stage.nodes
        if isinstance(steps[-1], s.Whether):
            self.outcome.verdict = self._verdict(steps, nodes)
        else:
            self.outcome.columns = self._columns(steps, nodes)
        return self.outcome

    def _stage(self, step: s.Step, nodes: np.ndarray, before: s.Step) -> Stage:
        match step:
            case s.Every(types):
                return Stage(self.index.nodes(types))
            case s.Named(named):
                self.start = step
                return Stage(np.array(named))
            case s.OfKind(kind, True):
                return Stage(nodes[np.isin(nodes, self.index.schema.kinds[kind])])
            case s.Hop(link, as_written):
                return self._hop(link, nodes, as_written)
            case s.Alike(link):
                stage = self._hop(link ^ 1, self._hop(link, nodes).nodes)
                stage.nodes = _without(stage.nodes, nodes)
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

    def _hop(self, link: s.Link, nodes: np.ndarray, as_written: bool = False) -> Stage:
        trail = self.outcome.trail
        places, ends = self.index.follow(link, nodes, as_written)
        topics, returns = self.start.nodes, self.start.returns
        # The films by a film's director are its other films.
        is_reverse = len(trail) == 1 and trail[0][0] == link ^ 1
        if is_reverse if returns is None else trail and not returns:
            other = ~np.isin(ends, topics)
            places, ends = places[other], ends[other]
        trail.append((link, nodes))
        reached, paths = np.unique(ends, return_counts=True)
        # The topic comes last, since the asker knows it already.
        keys = -self.index.graph.degrees[reached], -paths, np.isin(reached, topics)
        ranked = reached[np.lexsort(keys)]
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
        return np.divmod(distinct(first.astype(np.int64) * size + second), size)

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
        lacking = 0 if measure.aggregate == "count" else len(before) - len(distinct(reached.places))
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
                labels = self.index.labels(reached.ends)
                passing = np.array([holds(label.casefold(), text) for label in labels], bool)
            kept = distinct(reached.places[passing])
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
        others = _without(self.index.nodes(types), nodes)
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
            texts = [label.casefold() for label in self.index.labels(reached.ends)]
            keys = np.full(len(nodes), np.nan)
            keys[reached.places] = np.unique(texts, return_inverse=True)[1]
        keys = -keys if step.descending else keys
        order = np.argsort(keys, kind="stable")
        if step.count is not None:
            order = order[~np.isnan(keys[order])]
            if len(order) > step.count:
                order = order[keys[order] <= keys[order[step.count - 1]]]
        return self._measured(step.measure, nodes, nodes[order], _by(reached, keys))

    def _verdict(self, steps: tuple[s.Step, ...], nodes: np.ndarray) -> str:
        if len(nodes):
            return "yes"
        self.outcome.unstated = self._unstated(steps[-2])
        is_unknown = any(_is_unknown(*both) for both in pairwise(self.outcome.stages))
        self.outcome.is_nested = self._is_nested(steps[-2])
        is_unsafe = is_unknown or self.outcome.is_nested or self.outcome.unstated is not None
        return "" if is_unsafe else "no"

    def _is_nested(self, step: s.Step) -> bool:
        """Who lives in a town also lives in its land, though no one edge says so."""
        stages = [stage for stage in self.outcome.stages if stage.link is not None]
        if not (stages and isinstance(step, s.Match) and step.join == "and"):
            return False
        link, read, index = stages[-1].link, stages[-1].read, self.index
        if link is None or read is None or link & ~1 not in index.containing:
            return False
        inner, outer = read.ends, np.array(step.nodes)
        if link & 1:
            inner, outer = index.follow(link ^ 1, outer)[1], read.holders
        for _ in range(_DEEPEST_NESTING):
            inner = distinct(
                np.concatenate([index.follow(own, inner)[1] for own in index.containing])
            )
            if np.isin(inner, outer).any():
                return True
        return False

    def _columns(self, steps: tuple[s.Step, ...], nodes: np.ndarray) -> list[AnswerColumn]:
        stages, own = self.outcome.stages, Reached(np.arange(len(nodes)), nodes, nodes)
        shown = [(step, stages[n]) for n, step in enumerate(steps) if isinstance(step, s.Show)]
        if not shown:
            return [self._column(s.Measure(), own, len(nodes))]
        if shown[0][0].for_each:
            return [self._column(step.measure, at.read or own, len(nodes)) for step, at in shown]
        if not len(nodes) and self._broke_off(steps):
            return []
        columns = []
        for step, stage in shown:
            holders, ends = self._distinct((stage.read or own).holders, (stage.read or own).ends)
            whole = Reached(np.zeros(len(ends), int), holders, ends)
            columns.append(self._column(step.measure, whole, 1))
        return columns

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

    def _column(self, measure: s.Measure, reached: Reached, size: int) -> AnswerColumn:
        if not measure.aggregate:
            return AnswerColumn(measure, reached.places, reached.ends)
        numbers = self._numbers(measure.aggregate, reached, size)
        if measure.aggregate not in ("max", "min"):
            known = np.flatnonzero(~np.isnan(numbers))
            return AnswerColumn(measure, known, numbers[known])
        # The value's own spelling is shown, so that a date stays a date.
        extreme = self.numbers[reached.ends] == numbers[reached.places]
        return AnswerColumn(
            measure, *self._distinct(reached.places[extreme], reached.ends[extreme])
        )


def _passes(step: s.Compare, numbers: np.ndarray) -> np.ndarray:
    if step.operator in _ORDERS:
        bound = step.high if step.operator in (">", "<=") else step.low
        return _ORDERS[step.operator](numbers, bound)
    return (step.low <= numbers) & (numbers <= step.high)


def _without(nodes: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    return nodes[~np.isin(nodes, dropped)]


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
