"""What a panel of judges decided, and how far they agree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from whyfor.core.intervals import Estimate, estimate_from, share
from whyfor.core.records import Record

OUTCOMES = ("win", "tie", "loss")


class OutcomeCount(Record):
    count: int
    share: Estimate | None


class PanelFigures(Record):
    judged: int
    votes: int
    #: These questions count as ties.
    no_majority: int
    outcomes: dict[str, OutcomeCount]
    #: Fleiss' measures. They need two judges, and kappa needs votes that differ.
    agreement: Estimate | None
    kappa: Estimate | None


def panel_figures(
    questions: Sequence[Sequence[str]], foregone: Sequence[Sequence[str]] = ()
) -> PanelFigures:
    """Each question has the `OUTCOMES` that its judges voted for; their number may vary.

    The `foregone` questions left the judges no choice, so they say nothing of agreement.
    """
    votes = np.array([[each.count(o) for o in OUTCOMES] for each in questions if each], dtype=int)
    votes = votes.reshape(-1, len(OUTCOMES))
    majorities = Counter(majority(each) for each in (*questions, *foregone) if each)
    judged = majorities.total()
    counts = {o: majorities[o] for o in OUTCOMES} | {"tie": majorities["tie"] + majorities[None]}
    agreement, kappa = _agreement(votes[votes.sum(1) > 1])
    return PanelFigures(
        judged=judged,
        votes=int(votes.sum()) + sum(map(len, foregone)),
        no_majority=majorities[None],
        outcomes={
            outcome: OutcomeCount(count=count, share=share(count, judged) if judged else None)
            for outcome, count in counts.items()
        },
        agreement=agreement,
        kappa=kappa,
    )


def majority(votes: Sequence[str]) -> str | None:
    ((outcome, count),) = Counter(votes).most_common(1)
    return outcome if 2 * count > len(votes) else None


def _agreement(votes: np.ndarray) -> tuple[Estimate | None, Estimate | None]:
    """Fleiss' measures, with each question weighing the same however many judged it."""
    if not len(votes):
        return None, None
    judges = votes.sum(1, keepdims=True)
    agreeing = (votes * (votes - 1) / (judges * (judges - 1))).sum(1)
    columns = np.column_stack([np.ones(len(votes)), agreeing, votes / judges])

    def observed(sums: np.ndarray) -> np.ndarray:
        return sums[:, 1] / sums[:, 0]

    def kappa(sums: np.ndarray) -> np.ndarray:
        by_chance = ((sums[:, 2:] / sums[:, :1]) ** 2).sum(1)
        return (observed(sums) - by_chance) / (1 - by_chance)

    rows = range(len(votes))
    varied = np.count_nonzero(votes.sum(0)) > 1  # or chance would agree always
    return (
        estimate_from(observed, columns, rows, counted=True, within=(0, 1)),
        estimate_from(kappa, columns, rows, True, (-1, 1)) if varied else None,
    )
