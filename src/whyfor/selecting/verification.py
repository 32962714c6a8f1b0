"""Was a selection better than a random draw?"""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

from whyfor.auditing.chains import own_answer
from whyfor.core.errors import InputError
from whyfor.core.intervals import estimate
from whyfor.data.examples import Example
from whyfor.data.splits import apart_from, draw
from whyfor.scoring import arms
from whyfor.scoring.arms import Arm
from whyfor.scoring.controls import FEWEST_ROWS, enough_rows
from whyfor.scoring.fine_tunes import run
from whyfor.scoring.outcomes import Outcome
from whyfor.scoring.settings import ScorerConfig
from whyfor.scoring.treu import GAIN, SHARE


def verify(
    train: Sequence[Example],
    dropped: Container[int],
    tested: Sequence[Example],
    settings: ScorerConfig,
) -> dict[str, Any]:
    """Teach three models to reason and then answer, and ask them the bare questions of `tested`."""
    unseen = apart_from(train, tested)
    if len(unseen) < 2:
        raise InputError("--verify needs test rows whose questions are in no training row.")
    shared, tested = len(tested) - len(unseen), draw(unseen, settings.eval_rows, 0)
    asked = arms.chain_of_thought(replace(row, rationale="") for row in tested)
    plan = []
    for seed in settings.seeds:
        # A wrong chain teaches its own answer, as it would in the user's training.
        pool = [replace(r, answer=own_answer(r)) for r in draw(train, settings.train_rows, seed)]
        if not (kept := [row for row in pool if row.position not in dropped]):
            raise InputError("None of the rows drawn for --verify is kept. Keep more of them.")
        lot = set(draw(range(len(pool)), len(kept), seed + 1))
        sets = {"kept": kept, "random": [r for n, r in enumerate(pool) if n in lot], "all": pool}
        plan += [Arm(n, seed, arms.chain_of_thought(rows), {n: asked}) for n, rows in sets.items()]
    tests = run(plan, settings).tests
    right = {name: Outcome.of(tested, seeds).right for name, seeds in tests.items()}
    groups = [row.group for row in tested]
    gains = {n: estimate(right["kept"] - right[n], groups, GAIN) for n in ("random", "all")}
    rows = {arm.label: len(arm.train) for arm in plan[:3]}
    gain, verdict = gains["random"], "no clear difference"
    if not enough_rows(groups) or rows["all"] < FEWEST_ROWS:
        verdict = "too few rows"
    elif gain["low"] > 0 or gain["high"] < 0:
        verdict = "helped" if gain["low"] > 0 else "hurt"
    return {
        "verdict": verdict,
        "accuracy": {name: estimate(each, groups, SHARE) for name, each in right.items()},
        "kept_minus": gains,
        "rows": rows | {"eval": len(tested), "also_in_training": shared},
        "truncated": tests["all"][0]["train_cut"],
        "seeds": list(settings.seeds),
    }
