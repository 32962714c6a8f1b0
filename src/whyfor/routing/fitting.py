"""Train a route scorer on synthetic questions, and on pairs if there are any."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from whyfor.models.hardware import Hardware
from whyfor.models.randomness import own_random_state
from whyfor.routing.examples import RouteExample
from whyfor.routing.lexicon import Lexicon
from whyfor.routing.network import RouteScorer, RouteTask
from whyfor.routing.router import Learnt, Router, logit
from whyfor.routing.schema import Schema
from whyfor.routing.supervision import augmented
from whyfor.routing.synthetic import QuestionMaker
from whyfor.routing.vocabulary import vocabulary_of
from whyfor.training.loop import fine_tune
from whyfor.training.recipe import Recipe

#: Real questions are repeated until they are this share of the synthetic ones, within limits.
_REAL_SHARE, _FEWEST_REPEATS, _MOST_REPEATS = 0.6, 2, 60
_BATCHES_SORTED_TOGETHER = 8
_COMMONEST_ROUTES = 200


def fit(
    schema: Schema,
    lexicon: Lexicon,
    real: Sequence[RouteExample],
    synthetic: int,
    recipe: Recipe,
    seed: int,
    scratch: Path,
) -> Router:
    vocabulary = vocabulary_of(schema, lexicon)
    known = sorted({word for row in real for word in row.words})
    maker = QuestionMaker(schema, vocabulary, seed, real)
    made = maker.examples(synthetic)
    repeats = np.clip(_REAL_SHARE * synthetic / max(len(real), 1), _FEWEST_REPEATS, _MOST_REPEATS)
    rows = made + augmented(schema, real, int(repeats * len(real)), maker.grammar.unrelated, seed)
    lexicon.vectors(sorted({word for row in rows for word in row.words}))
    centre = torch.from_numpy(lexicon.common[1].mean(0))
    with own_random_state(seed=seed):
        scorer = RouteScorer(len(centre), len(schema.relations))
    scorer.centre.copy_(centre)
    fine_tune(
        RouteTask(scorer, lexicon, schema),
        _of_like_length(rows, recipe.batch_size, seed),
        replace(recipe, batch_size=1),
        seed=seed,
        hardware=Hardware("cpu", "fp32"),
        scratch=scratch,
        label="Training",
    )
    used = Counter(word for row in made if row.targets for word in row.words)
    wording = {word for word, count in used.items() if count * 2000 > synthetic}
    votes = Counter(row.targets[0][:2] for row in real or made if row.targets)
    commonest = [
        (steps, bool(returns)) for (steps, returns), _ in votes.most_common(_COMMONEST_ROUTES)
    ]
    learnt = Learnt(schema.relations, sorted(wording.union(known)), commonest)
    return Router(scorer, lexicon, learnt, schema.graph)


def _of_like_length(rows: Sequence[RouteExample], size: int, seed: int) -> list[list[RouteExample]]:
    """Batches that need little padding, which halves the work."""
    mixed = [rows[place] for place in np.random.RandomState(seed).permutation(len(rows))]
    batches, pool = [], size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(mixed), pool):
        near = sorted(mixed[start : start + pool], key=lambda row: len(row.words))
        batches += [near[first : first + size] for first in range(0, len(near), size)]
    return batches


def calibration(answers: Sequence[tuple[float, bool]]) -> tuple[float, float]:
    """Platt's scaling of confidences to whether they were right. Few answers move it little."""
    from scipy.optimize import minimize

    odds = np.array([logit(confidence) for confidence, _ in answers])
    signs = np.array([1 if right else -1 for _, right in answers])

    def loss(line: np.ndarray) -> float:
        misfit = np.logaddexp(0, -signs * (line[0] * odds + line[1])).sum()
        return misfit + 2 * (line[0] - 1) ** 2 + line[1] ** 2 / 2

    slope, intercept = minimize(loss, [1, 0], bounds=[(0.1, 3), (-5, 5)]).x
    return round(float(slope), 4), round(float(intercept), 4)
