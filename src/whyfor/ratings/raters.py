"""How far the raters agree with each other, which bounds what any score can reach."""

import numpy as np

from whyfor.core.intervals import estimate_from
from whyfor.ratings.result import RaterAgreement


def rater_agreement(votes: list[list[float]], questions: np.ndarray) -> RaterAgreement | None:
    """Over the rows that several people rated. None if there are hardly any, or all are alike."""
    rows = [n for n, row in enumerate(votes) if len(row) > 1]
    groups = questions[rows].tolist()
    if len(set(groups)) < 2 or len({vote for n in rows for vote in votes[n]}) < 2:
        return None
    columns = np.array([_sums(np.array(votes[n])) for n in rows])
    return RaterAgreement(
        rows=len(rows),
        most_raters=max(map(len, votes)),
        same_rating=estimate_from(lambda s: s[:, 5] / s[:, 4], columns, groups, True, (0, 1)),
        alpha=estimate_from(_alpha, columns, groups, within=(-1, 1)),
    )


def _sums(votes: np.ndarray) -> list[float]:
    count = len(votes)
    alike = ((votes[:, None] == votes).sum() - count) / (count * (count - 1))
    return [count, votes.sum(), (votes**2).sum(), count * votes.var(ddof=1), 1, alike]


def _alpha(sums: np.ndarray) -> np.ndarray:
    """Krippendorff's, on an interval scale: 1 - the variance within a row over that in all."""
    count, total, squares, within = sums.T[:4]
    return 1 - (within / count) / ((squares - total**2 / count) / (count - 1))
