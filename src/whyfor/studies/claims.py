"""Whether a paper's claim held, by one rule for all studies."""

from collections.abc import Sequence
from itertools import pairwise
from math import hypot

from whyfor.core.intervals import Estimate
from whyfor.studies.result import Claim

HELD, NOT_HELD, BEYOND, NOT_RUN = "held", "not held", "beyond this size", "not tested"


def claim(text: str, *gaps: Estimate | None, ran: bool = False) -> Claim:
    """The claim is that each gap is above zero. The gap shown is the one that is worst for it.

    `ran` says that its jobs are done, so that a gap can be missing only for want of rows.
    """
    found = [gap for gap in gaps if gap]
    if len(found) < len(gaps):
        return Claim(claim=text, verdict=BEYOND if ran else NOT_RUN, gap=None)
    if against := [gap for gap in found if gap.high < 0]:
        return Claim(claim=text, verdict=NOT_HELD, gap=min(against, key=lambda g: g.value))
    weakest = min(found, key=lambda gap: gap.low)
    return Claim(claim=text, verdict=HELD if weakest.low > 0 else BEYOND, gap=weakest)


def minus(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """Subtract estimates from different rows, whose margins add in quadrature."""
    if not (first and second):
        return None
    value = first.value - second.value
    below = hypot(first.value - first.low, second.high - second.value)
    above = hypot(first.high - first.value, second.value - second.low)
    return Estimate(value=value, low=value - below, high=value + above)


def under(limit: float, found: Estimate | None) -> Estimate | None:
    """The gap by which `found` stays under the limit."""
    return minus(Estimate(value=limit, low=limit, high=limit), found)


def mean_of(estimates: Sequence[Estimate | None]) -> Estimate | None:
    """Average estimates from different rows, whose margins add in quadrature."""
    found = [each for each in estimates if each]
    if len(found) < len(estimates):
        return None
    value = sum(each.value for each in found) / len(found)
    below = hypot(*(each.value - each.low for each in found)) / len(found)
    above = hypot(*(each.high - each.value for each in found)) / len(found)
    return Estimate(value=value, low=value - below, high=value + above)


def orders_claim(
    text: str, rankings: Sequence[dict[str, Estimate | None]], *, alike: bool
) -> Claim:
    """Orders are alike if all have every pair clearly one way, and unlike if two clearly differ."""
    whole = [{name: found for name, found in each.items() if found} for each in rankings]
    if whole != list(rankings):
        return Claim(claim=text, verdict=NOT_RUN, gap=None)

    def clearly_above(scores: dict[str, Estimate]) -> set[tuple[str, str]]:
        gaps = {(a, b): minus(scores[a], scores[b]) for a in scores for b in scores}
        return {pair for pair, gap in gaps.items() if gap and gap.low > 0}

    clear = list(map(clearly_above, whole))
    same = all(set(pairwise(ranked(whole[0]))) <= pairs for pairs in clear)
    differ = any((b, a) in other for pairs in clear for a, b in pairs for other in clear)
    verdict = BEYOND if not (same or differ) else HELD if same == alike else NOT_HELD
    return Claim(claim=text, verdict=verdict, gap=None)


def ranked(scores: dict[str, Estimate]) -> list[str]:
    return sorted(scores, key=lambda name: -scores[name].value)
