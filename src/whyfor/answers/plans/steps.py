"""A plan and its steps. Each step turns the set of nodes so far into another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

#: A relation in one direction: twice its number, plus one if it is read from tail to head.
Link = int
Links = tuple[Link, ...]
#: A set of the index's types, one bit each.
Types = int
#: A filter keeps what passes it, adds that to what passed the filter before, or drops it.
Join = Literal["and", "or", "not"]
Aggregate = Literal["", "count", "sum", "mean", "max", "min"]


def reverse(links: Links) -> Links:
    return tuple(link ^ 1 for link in reversed(links))


@dataclass(frozen=True)
class Measure:
    """What a node leads to by some links, such as its salary or the count of its staff."""

    links: Links = ()
    aggregate: Aggregate = ""
    #: Whether links that retrace the plan's hops reach only the nodes that the plan had there.
    retraces: bool = False


@dataclass(frozen=True)
class Every:
    """Start from all the nodes of some types."""

    types: Types


@dataclass(frozen=True)
class Named:
    """Start from the nodes that the question names."""

    nodes: tuple[int, ...]
    #: Whether hops may come back to them. Unless that is known, all but a hop's reverse may.
    returns: bool | None = None


@dataclass(frozen=True)
class OfKind:
    """Keep the nodes of a kind. A graph without kinds has only the question's word for it."""

    kind: str
    declared: bool = True


@dataclass(frozen=True)
class Hop:
    link: Link
    #: Whether even a relation that holds both ways is read only as its edges were written.
    as_written: bool = False


@dataclass(frozen=True)
class Alike:
    """Go to the other nodes that lead to the same ones by a link."""

    link: Link


@dataclass(frozen=True)
class Match:
    """Keep the nodes that lead to one of `nodes`."""

    measure: Measure
    nodes: tuple[int, ...]
    join: Join = "and"


@dataclass(frozen=True)
class Compare:
    """Keep the nodes with a number or date that is `=`, `between`, `>`, `<`, `>=` or `<=`."""

    measure: Measure
    operator: str
    #: One value is a range too: the year 2019 is every date from its first day to its last.
    low: float
    high: float
    said: str
    join: Join = "and"


@dataclass(frozen=True)
class Contain:
    """Keep the nodes with a text that `contains`, `starts` with or `ends` with another."""

    measure: Measure
    operator: str
    text: str
    join: Join = "and"


@dataclass(frozen=True)
class Has:
    """Keep the nodes that lead to anything."""

    measure: Measure
    join: Join = "and"


@dataclass(frozen=True)
class Exceed:
    """Go to the nodes whose measure is above or below that of all the nodes so far, or its mean."""

    measure: Measure
    operator: str
    types: Types
    mean: bool = False


@dataclass(frozen=True)
class Others:
    """Go to the nodes of some types that are not in the set."""

    types: Types


@dataclass(frozen=True)
class Top:
    """Sort by a measure. With a `count`, keep the first so many and any that tie with them."""

    measure: Measure
    descending: bool
    count: int | None


@dataclass(frozen=True)
class Show:
    """Add a column to the answer. An aggregate is of the whole set, or else `for_each` node."""

    measure: Measure
    for_each: bool = True


@dataclass(frozen=True)
class Whether:
    """Answer yes if any node is left."""


Filter = Match | Compare | Contain | Has
Measuring = Filter | Exceed | Top | Show
Step = Every | Named | OfKind | Hop | Alike | Filter | Exceed | Others | Top | Show | Whether


def hops_of(step: Step) -> Links:
    if isinstance(step, Alike):
        return step.link, step.link ^ 1
    return (step.link,) if isinstance(step, Hop) else ()


def shown_links(steps: Sequence[Step]) -> Links:
    """An answer of one column is a hop further."""
    shown = [step for step in steps if isinstance(step, Show)]
    return shown[0].measure.links if len(shown) == 1 else ()


def route_of(steps: Sequence[Step]) -> Links:
    return (*(link for step in steps for link in hops_of(step)), *shown_links(steps))


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    #: For each step, the places of the question's words that it came from.
    words: tuple[tuple[int, ...], ...]
