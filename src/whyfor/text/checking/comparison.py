"""What comparing two answers can show."""

from collections.abc import Iterable
from typing import Literal

#: Only `equal` makes an answer right, and only `different` makes it wrong.
Comparison = Literal["equal", "different", "unclear", "timeout"]


def all_of(parts: Iterable[Comparison]) -> Comparison:
    """Two wholes are equal if all their parts are, and different if any part is."""
    return min(parts, key=("different", "timeout", "unclear", "equal").index, default="equal")


def any_of(tries: Iterable[Comparison]) -> Comparison:
    """The best of several tries. It stops at the first that is equal."""
    best: Comparison = "different"
    for each in tries:
        if each == "equal":
            return each
        best = each if best == "different" else best
    return best
