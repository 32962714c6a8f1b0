"""A plan in the making: which moves may come next, by which silent hops, and its steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.index import Index, members
from whyfor.answers.plans.moves import VAGUE, Move
from whyfor.answers.plans.question import Span

COLUMNS = ("show", "each", "total", "whether")
_ARRIVALS = ("named", "hop", "group", "again", "alike", "kind")
_ONWARD = ("kind", "hop", "alike", "exceed", "group", "sort", *COLUMNS)
_NARROWING = ("filter", "or", "not", "top", *_ONWARD)
#: Moves on one set of nodes come in a fixed order, so that a plan is found only once.
_FOLLOWERS = {
    "start": ("named", "kind", "filter", "top", "hop", "exceed", "group", "show", "total"),
    **dict.fromkeys(
        ("named", "again", "alike", "kind", "filter", "or", "not", "exceed"), _NARROWING
    ),
    "hop": ("again", *_NARROWING),
    "top": _ONWARD,
    "group": ("filter", "top", "sort", "each", "total"),
    **dict.fromkeys(("sort", "show", "each"), ("show", "each")),
    "total": ("total",),
    "whether": (),
}
_POINTLESS = {"all": ("not", "whether"), "name": ("top", "sort", "whether"), "some": ()}


Extent = Literal["all", "name", "some"]


class Position(NamedTuple):
    """All that decides which moves can apply."""

    types: s.Types = 0
    #: The sort of the last move, and the hops by which the plan came to these nodes.
    last: str = "start"
    came: s.Links = ()
    #: Whether the nodes are `all` of a kind, only a `name`, or `some`.
    extent: Extent = "all"


class Way(NamedTuple):
    """How a move applies: by which silent hops, and what types it leaves."""

    path: s.Links
    types: s.Types
    #: What is unusual about it, such as `back` or `lacking`.
    note: str = ""


class Draft(NamedTuple):
    before: "Draft | None" = None
    move: Move | None = None
    way: Way = Way((), 0)
    #: Those of its last move's way and place.
    features: tuple[Sequence[str], ...] = ()
    #: The score so far, less that of leaving the same words out.
    gain: float = 0.0
    #: The words that it accounts for, and those that would only say the same again.
    mask: int = 0
    echo: int = 0
    position: Position = Position()
    #: The words that named the present nodes, and the nodes before them.
    head: Span | None = None
    origin: Span | None = None
    from_name: bool = False
    #: Equal for drafts with the same steps.
    key: int = 0

    def history(self) -> list[tuple["Draft", Move, "Draft"]]:
        """Each move, between the drafts before and after it."""
        if self.before is None or self.move is None:
            return []
        return [*self.before.history(), (self.before, self.move, self)]

    def after(
        self, move: Move, way: Way, features: tuple[Sequence[str], ...], gain: float, echo: int
    ) -> "Draft":
        is_role_of_name = move.sort == "kind" and move.naming and self.position.last == "named"
        arrives = move.sort in _ARRIVALS and not is_role_of_name
        head = move.span if arrives or self.head is None else self.head
        origin, came, step = self.origin, self.position.came, move.steps[0]
        if isinstance(step, s.Hop):
            origin, came = self.head, came if move.sort == "again" else (*way.path, step.link)
        elif move.sort == "kind" and way.path:
            origin, came = self.head, way.path
        elif move.sort in ("alike", "exceed", "not"):
            came = ()
        stays = move.sort == "kind" and not way.path and way.note != "tested"
        extent: Extent = (
            "name" if move.sort == "named" else self.position.extent if stays else "some"
        )
        own = hash((move.steps, way.path))
        key = self.key + own if move.sort in ("filter", "show") else hash((self.key, own))
        mask, echo = self.mask | move.mask, self.echo | move.echo | echo
        at = Position(way.types, move.sort, came, extent)
        from_name = self.from_name or move.sort == "named"
        return Draft(self, move, way, features, gain, mask, echo, at, head, origin, from_name, key)


def ways(index: Index, move: Move, at: Position, asks_whether: bool) -> Iterator[Way]:
    """The ways in which a move can apply. There are none if it is ill typed."""
    sort, step = move.sort, move.steps[0]
    if sort not in _FOLLOWERS[at.last] or sort in _POINTLESS[at.extent]:
        return
    if isinstance(step, s.Exceed) and at.extent == "all" and not step.mean:
        return
    if isinstance(step, s.Has) and at.extent == "name" and not asks_whether:
        return
    is_name = isinstance(step, s.Match) and not step.measure.links
    here = at.types & move.hosts
    if sort == "or" and at.last == "named" and asks_whether:
        return
    if (
        sort == "or"
        and at.last not in ("filter", "or")
        and not (at.last == "named" and here and is_name)
    ):
        return
    if sort == "kind" and move.naming:
        yield from [Way((), here)] * bool(here and at.last in ("named", "hop", "alike"))
        return
    if at.last == "start":
        if move.hosts > 0 and not move.is_second:
            yield Way((), _arrival(index, step, move.hosts, move.hosts), "start")
    elif sort == "again":
        if len(at.came) == 1 and (end := index.after(at.came[0], at.types)):
            yield Way((), end)
    elif move.counts:
        if at.came:
            yield Way(
                s.reverse(at.came), at.types, "values" if at.types & index.values else "nodes"
            )
    elif is_name and here and isinstance(step, s.Match) and step.join == "and":
        yield from [Way((), at.types, "among")] * asks_whether
        within = [link for link in index.containing if index.after(link, at.types) & move.hosts]
        yield from (Way((link,), at.types, "within") for link in within)  # as in `Brask, Varnia`
    else:
        yield from _silent_ways(index, move, at)
    is_a_kind = isinstance(step, s.OfKind) and "match same" in move.features
    if at.last == "named" and asks_whether and is_a_kind:
        yield Way((), move.hosts, "tested")  # `Is she an engineer?`
    if at.last == "named" and not here and sort != "group" and move.naming and move.naming.is_whole:
        # The graph may simply lack the fact. Another reading must not win for that.
        yield Way((), _arrival(index, step, move.hosts, at.types), "lacking")


def _arrival(index: Index, step: s.Step, hosts: s.Types, otherwise: s.Types) -> s.Types:
    return index.after(step.link, hosts) if isinstance(step, s.Hop) else otherwise


def _silent_ways(index: Index, move: Move, at: Position) -> Iterator[Way]:
    sort, step, back = move.sort, move.steps[0], s.reverse(at.came)[:1]
    for path, end in _paths_to_hosts(index, move, at):
        note = "back" if path and path[:1] == back else ""
        if isinstance(step, s.Hop):
            returns = (*at.came, *path)[-1:] == (step.link ^ 1,) and index.is_tables
            yield from [Way(path, index.after(step.link, end), "returns" * returns)] * (not note)
        elif sort == "kind":
            has_arrived = at.last in (*_ARRIVALS, "exceed") and at.last != "kind"
            if note and at.last == "hop" and not index.is_tables:
                yield Way(path, end, note)  # `the books of the editor of Dune`
            elif (not note or at.last == "top") if path else has_arrived:
                yield Way(path, end)
        elif sort in ("alike", "exceed"):
            # Those who earn more than an engineer need not be engineers.
            is_open = sort == "exceed" and at.extent == "name"
            yield from [Way(path, move.hosts if is_open else end)] * (not path)
        elif isinstance(step, s.Top) and step.measure.aggregate and not path:
            continue  # The mean of one node's one value ranks nothing.
        elif sort == "filter" and at.types & index.values:
            yield Way(path, at.types, "rows")  # `the towns that have both a port and a mine`
        else:
            yield Way(path, at.types, "itself" if sort == "each" and not path else note)


def _paths_to_hosts(index: Index, move: Move, at: Position) -> list[tuple[s.Links, s.Types]]:
    here, back, step = at.types & move.hosts, s.reverse(at.came)[:1], move.steps[0]
    rows = index.after(back[0], at.types) if back else 0
    if here:
        return [(back if move.sort == "each" and rows & move.hosts else (), here)]
    if VAGUE in move.features:
        return []
    if not at.types & index.values:
        return index.ways(at.types, move.hosts)
    # After a grouping, only the groups' own rows are left to measure.
    if move.sort not in ("each", "kind", "filter") and not (
        isinstance(step, s.Top) and step.measure.aggregate
    ):
        return []
    onward = [((), rows)] if rows & move.hosts else index.ways(rows, move.hosts)
    return [((*back, *path), end) for path, end in onward]


def plan_of(draft: Draft) -> s.Plan:
    sorts = {move.sort for _, move, _ in draft.history()}
    labelled = "each" in sorts and "show" not in sorts  # The nodes are then the first column.
    steps: list[tuple[s.Step, int]] = []
    for before, move, after in draft.history():
        last, own = steps[-1][0] if steps else None, move.steps[0]
        if labelled and move.sort in COLUMNS:
            steps.append((s.Show(s.Measure()), 0))
            labelled = False
        if move.sort == "or" and isinstance(last, s.Named) and isinstance(own, s.Match):
            steps[-1] = s.Named(last.nodes + own.nodes), steps[-1][1] | move.mask
        elif move.sort == "whether" and isinstance(last, s.Match) and last.join == "or":
            steps.append((s.Show(last.measure), move.mask))  # `Is it red or green?` asks which.
        else:
            steps += _steps(before.position, move, after.way)
    return s.Plan(tuple(step for step, _ in steps), tuple(tuple(members(m)) for _, m in steps))


def _steps(at: Position, move: Move, way: Way) -> Iterator[tuple[s.Step, int]]:
    """A move's steps, each with its words."""
    path = way.path
    if at.last == "start" and move.sort != "named":
        yield s.Every(move.hosts), 0
    if move.sort in _ARRIVALS:
        yield from ((s.Hop(link), 0) for link in path)
    for step in move.steps:
        if move.sort == "again":
            step = s.Hop(at.came[0])
        elif isinstance(step, s.Others | s.Exceed):
            step = replace(step, types=way.types)
        elif isinstance(step, s.Filter | s.Top | s.Show):
            retraces = bool(path) and (move.counts or not isinstance(step, s.Filter))
            measure = s.Measure((*path, *step.measure.links), step.measure.aggregate, retraces)
            step = replace(step, measure=measure)
        yield step, move.mask
