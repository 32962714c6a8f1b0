"""How often the 95% intervals hold the true TREU, in a seeded simulation."""

import argparse
import json
import sys

import numpy as np
from scipy.stats import norm

from whyfor.core.intervals import estimate

ACCURACIES = np.array([0.45, 0.55, 0.8])  # BB, IB, II
WEIGHTS = np.array([-2, 1, 1])
# Groups, their largest size, seeds, and how much a seed moves each model's skill.
CASES = {
    "300 rows": (300, 1, 1, 0),
    "40 rows": (40, 1, 1, 0),
    "100 groups of 1 to 7 rows": (100, 7, 1, 0),
    "25 groups of 1 to 7 rows": (25, 7, 1, 0),
    "300 rows, 3 seeds": (300, 1, 3, 0.1),
    "100 groups, 3 seeds": (100, 7, 3, 0.1),
    "100 groups, 5 seeds": (100, 7, 5, 0.1),
    "300 rows, 3 seeds that differ much": (300, 1, 3, 0.3),
    "300 rows, 3 seeds that do not differ": (300, 1, 3, 0),
}


def trial(random, groups, largest, seeds, seed_spread):
    """A model is right when a sum of normal terms falls under its accuracy's quantile."""
    members = np.repeat(np.arange(groups), random.integers(1, largest + 1, groups))
    rows = len(members)
    terms = [
        (0.5, random.normal(size=rows)),  # the row's difficulty
        (0.7, random.normal(size=(3, 1, groups))[..., members]),  # the group's, in each setting
        (0.5, random.normal(size=(3, seeds, rows))),  # luck
        (seed_spread, random.normal(size=(3, seeds, 1))),
    ]
    latent = sum(size * term for size, term in terms) / np.hypot.reduce([s for s, _ in terms])
    right = latent < norm.ppf(ACCURACIES)[:, None, None]
    found = estimate(np.tensordot(WEIGHTS, right, 1), members.tolist())
    return found["low"] <= WEIGHTS @ ACCURACIES <= found["high"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials, random = parser.parse_args().trials, np.random.default_rng(0)
    found = {
        name: np.mean([trial(random, *case) for _ in range(trials)]) for name, case in CASES.items()
    }
    print(json.dumps(found, indent=2))
    sys.exit(not all(0.93 <= share <= 0.97 for share in found.values()))


if __name__ == "__main__":
    main()
