"""Which rows train a model and which score it. Nothing here looks at a rationale."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

from whyfor.core.errors import InputError
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example, question_keys
from whyfor.data.split_names import roles_of

RowT = TypeVar("RowT")

HELD_OUT_SHARE = 0.2
FEWEST_ROWS = (8, 2)  # to train on, and to score


def draw(rows: Sequence[RowT], count: int | None, seed: int) -> list[RowT]:
    """`count` rows (or all) in random order. A smaller draw is the start of a larger one."""
    # Python promises the same stream from random() in every version, but not from shuffle().
    stream = random.Random(seed)
    ranks = [stream.random() for _ in rows]
    return [rows[index] for index in sorted(range(len(rows)), key=ranks.__getitem__)[:count]]


def train_and_eval(
    corpus: Corpus, seed: int, fewest: tuple[int, int] = FEWEST_ROWS
) -> tuple[list[Example], list[Example]]:
    """The test split is scored, else validation, else a fifth of the rows, held out by seed."""
    splits = corpus.splits
    if roles := roles_of(splits):
        train, scored = splits[roles.train], splits[roles.scored]
    else:
        train, scored = hold_out([row for rows in splits.values() for row in rows], seed)
    if len(train) < fewest[0] or len(scored) < fewest[1]:
        raise InputError(
            f"{corpus.name} has too few rows: {len(train)} to train on and {len(scored)} to "
            f"score, where at least {fewest[0]} and {fewest[1]} are needed. Add rows.",
            advice="Those that share a question, a passage or a --group stay on one side.",
        )
    return train, scored


def apart_from(train: Sequence[RowT], rows: Sequence[RowT]) -> list[RowT]:
    """The rows that are tied to no training row by a question or a group."""
    clusters = _clusters([*train, *rows])
    free = sorted(index for cluster in clusters if cluster[0] >= len(train) for index in cluster)
    return [rows[index - len(train)] for index in free]


def halves(rows: Sequence[RowT]) -> tuple[list[RowT], list[RowT]]:
    """Two parts of like size that share no question and no group."""
    parts: tuple[list[RowT], list[RowT]] = [], []
    for cluster in draw(_clusters(rows), None, 0):
        min(parts, key=len).extend(rows[index] for index in cluster)
    if not all(parts):
        raise InputError("All the training rows share one question or --group. Two are needed.")
    return parts


def hold_out(
    rows: list[RowT], seed: int, share: float = HELD_OUT_SHARE
) -> tuple[list[RowT], list[RowT]]:
    wanted = max(1, round(share * len(rows)))
    held: set[int] = set()
    for cluster in draw(_clusters(rows), None, seed):
        if len(held) < wanted and len(held) + len(cluster) <= len(rows) / 2:
            held.update(cluster)
    train = [row for index, row in enumerate(rows) if index not in held]
    return train, [rows[index] for index in sorted(held)]


def cluster_numbers(rows: Sequence[Any]) -> list[int]:
    """Each row's number, drawn at random. Rows of one question or group share theirs."""
    drawn = draw(_clusters(rows), None, 0)
    numbers = {index: number for number, cluster in enumerate(drawn) for index in cluster}
    return [numbers[index] for index in range(len(rows))]


def _clusters(rows: Sequence[Any]) -> list[list[int]]:
    """Indexes of rows that are tied by a group or by a question, directly or through others."""
    parents = list(range(len(rows)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for ties in ([row.group for row in rows], question_keys(rows)):
        first_with: dict[str, int] = {}
        for index, tie in enumerate(ties):
            parents[root(index)] = root(first_with.setdefault(tie, index))
    clusters = defaultdict(list)
    for index in range(len(rows)):
        clusters[root(index)].append(index)
    return list(clusters.values())
