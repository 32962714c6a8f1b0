"""Was a selection better than a random draw? Where that cannot be known, the verdict says why."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from whyfor.core.intervals import Estimate, estimate
from whyfor.data.examples import Example
from whyfor.data.splits import apart_from, draw
from whyfor.rationales.audit.answer_check import own_answer
from whyfor.rationales.audit.leaks import repeats
from whyfor.rationales.score import arms
from whyfor.rationales.score.arms import Arm
from whyfor.rationales.score.fine_tunes import run
from whyfor.rationales.score.outcomes import INTERVAL_VERSION, Outcome, seed_variance
from whyfor.rationales.score.settings import ScorerConfig
from whyfor.rationales.score.treu import GAIN, SHARE
from whyfor.rationales.score.verdict import FEWEST_ROWS, enough_rows
from whyfor.rationales.select.result import Verification, VerificationRowCounts

#: An interval that reaches this far from zero leaves room for a difference that matters.
NEGLIGIBLE = 0.05

#: The rows of the `kept`, `random` and `all` models.
Sets = dict[str, list[Example]]


def verify(
    train: Sequence[Example],
    dropped: Container[int],
    tested: Sequence[Example],
    settings: ScorerConfig,
) -> Verification:
    """Teach three models to reason and then answer, and ask them the bare questions of `tested`."""
    unseen = apart_from(train, tested)
    leaked = {place for repeat in repeats(unseen, train) for place in repeat.same}
    unseen = [row for place, row in enumerate(unseen) if place not in leaked]
    shared, tested = len(tested) - len(unseen), draw(unseen, settings.eval_rows, 0)
    draws = {seed: _sets(train, dropped, settings.train_rows, seed) for seed in settings.seeds}
    sizes = {name: len(rows) for name, rows in draws[settings.seeds[0]].items()}
    result = Verification(
        verdict=_reason_not_to_train(list(draws.values()), tested),
        accuracy={},
        kept_minus={},
        rows=VerificationRowCounts(**sizes, eval=len(tested), also_in_training=shared),
        truncated=0,
        seeds=list(settings.seeds),
        interval_version=INTERVAL_VERSION,
    )
    if result.verdict:
        return result
    asked = arms.chain_of_thought(replace(row, rationale="") for row in tested)
    plan = [
        Arm(name, seed, arms.chain_of_thought(rows), {name: asked})
        for seed, sets in draws.items()
        for name, rows in sets.items()
    ]
    tests = run(plan, settings).tests
    right = {name: Outcome.of(tested, seeds).right for name, seeds in tests.items()}
    groups = [row.group for row in tested]
    variance = {name: seed_variance(each, sizes[name]) for name, each in right.items()}
    result.accuracy = {
        n: estimate(each, groups, SHARE, expected_variance=variance[n]) for n, each in right.items()
    }
    result.kept_minus = {
        name: estimate(
            right["kept"] - right[name],
            groups,
            GAIN,
            expected_variance=variance["kept"] + variance[name],
        )
        for name in ("random", "all")
    }
    result.guessing = _guessing(tested)
    result.truncated = tests["all"][0]["train_cut"]
    result.verdict = verdict(result.accuracy, result.kept_minus["random"], result.guessing)
    return result


def _sets(train: Sequence[Example], dropped: Container[int], count: int | None, seed: int) -> Sets:
    # A wrong chain teaches its own answer, as it would in the user's training.
    pool = [replace(row, answer=own_answer(row)) for row in draw(train, count, seed)]
    kept = [row for row in pool if row.position not in dropped]
    lot = set(draw(range(len(pool)), len(kept), seed + 1))
    return {"kept": kept, "random": [r for n, r in enumerate(pool) if n in lot], "all": pool}


def _reason_not_to_train(draws: list[Sets], tested: Sequence[Example]) -> str:
    if all(len(sets["kept"]) == len(sets["all"]) for sets in draws):
        return "nothing to compare"
    if any(not sets["kept"] or len(sets["all"]) < FEWEST_ROWS for sets in draws):
        return "too few rows"
    return "" if enough_rows([row.group for row in tested]) else "too few rows"


def _guessing(tested: Sequence[Example]) -> float:
    """The accuracy of always giving the commonest answer, or of picking a choice at random."""
    ((_, commonest),) = Counter(row.answer for row in tested).most_common(1)
    return max(commonest, sum(1 / len(row.choices) for row in tested if row.choices)) / len(tested)


def verdict(accuracy: Mapping[str, Estimate], gain: Estimate, guessing: float) -> str:
    if all(each["low"] <= guessing for each in accuracy.values()):
        return "this model cannot do the task"
    if gain["low"] > 0 or gain["high"] < 0:
        return "helped" if gain["low"] > 0 else "hurt"
    return "cannot tell" if max(-gain["low"], gain["high"]) > NEGLIGIBLE else "no clear difference"
