"""Do the intervals cover a rerun? Score one set with several seeds, each as a run of its own.

Any two of those runs stand for two sets of equally good rationales. Their rows are drawn again
for each comparison. Runs go through the cache, so a stopped benchmark goes on where it was.
"""

import argparse
import json
import sys
from itertools import combinations

import numpy as np

from whyfor.core.intervals import estimate
from whyfor.data.corpus import load_corpus
from whyfor.rationales.compare.run import difference
from whyfor.rationales.score.fine_tunes import run
from whyfor.rationales.score.outcomes import Outcome, seed_variance
from whyfor.rationales.score.records import BB, IB, II
from whyfor.rationales.score.run import Scoring
from whyfor.rationales.score.settings import VerdictSettings
from whyfor.rationales.score.treu import treu
from whyfor.rationales.score.verdict import Effects, control_figures, verdict_of

WIDEST_SPREAD, MOST_FALSE_WINNERS = 0.08, 0.05


def outcomes_of(sample, tests, runs=slice(None)):
    return {name: Outcome.of(sample.eval, seeds[runs]) for name, seeds in tests.items()}


def holding(intervals, value):
    return sum(bool(each.low <= value <= each.high) for each in intervals)


def false_winners(scores, train_rows, trials):
    """The share of comparisons that name a winner: as `compare` does, and over rows alone."""
    random, rows = np.random.default_rng(0), scores.shape[1]
    groups, named = list(map(str, range(rows))), []
    for first, second in combinations(range(len(scores)), 2):
        for _ in range(trials):
            drawn = random.integers(rows, size=rows)
            pair = {"first": scores[[first]][:, drawn], "second": scores[[second]][:, drawn]}
            by_rows = estimate(pair["first"] - pair["second"])
            found = difference(pair, "treu", groups, train_rows)
            named.append((found.better is not None, not holding([by_rows], 0)))
    return dict(zip(("compare", "rows_alone"), np.mean(named, axis=0).tolist(), strict=True))


def movement(scores, sample, trials):
    """How one measure's `[seeds, rows]` moved between the runs."""
    intervals = [sample.estimate(seed[None]) for seed in scores]
    return {
        "runs": intervals,
        "spread": float(np.ptp(scores.mean(1))),
        "deviation": float(scores.mean(1).std(ddof=1)),
        "expected_deviation": seed_variance(scores, sample.train_rows) ** 0.5,
        "holding_their_mean": holding(intervals, scores.mean()),
        "false_winners": false_winners(scores, sample.train_rows, trials),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="cose-v1.0")
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=6, help="0 to 5 set the expected spread")
    parser.add_argument("--trials", type=int, default=20, help="for each pair of runs")
    parser.add_argument("--model")
    parser.add_argument("--controls", action="store_true", help="also help, leak and the verdict")
    options = vars(parser.parse_args())
    corpus, trials = load_corpus(options.pop("data")), options.pop("trials")
    first = options.pop("first_seed")
    options["seeds"] = list(range(first, first + options["seeds"]))
    scoring = Scoring(corpus, VerdictSettings(**options))
    sample, tests = scoring.sample, run(scoring.arms, scoring.config).tests
    outcomes = outcomes_of(sample, tests)
    scores = {"treu": treu(*(outcomes[name].right for name in (BB, IB, II)))}
    last = [row.choices[-1] for row in sample.eval]
    found = {
        "accuracy": {name: outcomes[name].right.mean(1).tolist() for name in (BB, IB, II)},
        "last_choice": {
            "right": sum(row.answer == row.choices[-1] for row in sample.eval),
            "picked_in_ib": [sum(map(str.__eq__, s, last)) for s in outcomes[IB].predicted],
        },
    }
    runs = range(len(scoring.config.seeds))
    if options["controls"]:
        labelled = bool(corpus.labels)
        effects = Effects.of(sample, outcomes, labelled)
        scores |= {"sealed": effects.help, "leak": effects.leak}
        found["verdicts"] = [
            verdict_of(*control_figures(sample, each, Effects.of(sample, each, labelled), labelled))
            for each in (outcomes_of(sample, tests, slice(n, n + 1)) for n in runs)
        ]
    found |= {name: movement(each, sample, trials) for name, each in scores.items()}
    holds = {
        "spread": found["treu"]["spread"] <= WIDEST_SPREAD,
        "coverage": all(found[name]["holding_their_mean"] == len(runs) for name in scores),
        "false_winners": all(
            found[name]["false_winners"]["compare"] <= MOST_FALSE_WINNERS for name in scores
        ),
        "one_verdict": len(set(found.get("verdicts", []))) <= 1,
    }
    print(json.dumps(found | {"holds": holds}, indent=2))
    sys.exit(not all(holds.values()))


if __name__ == "__main__":
    main()
