"""Can the model do the task, and do the rationales help it or leak the answer?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whyfor.core.intervals import Estimate, estimate, mean_of_two_strata, rows_by_name
from whyfor.data.examples import Example
from whyfor.rationales.audit.naming import naming_accuracy
from whyfor.rationales.score.controls import METHOD_VERSION
from whyfor.rationales.score.outcomes import Outcome, Sample, seed_variance
from whyfor.rationales.score.records import ALONE, BARE, BB, BI, IB, II, SEALED, SHUFFLED, Controls
from whyfor.rationales.score.treu import GAIN, SHARE, TWO_GAINS, treu
from whyfor.text.checking.closings import calculates

#: A leak counts above this, and either effect is ruled out below it.
MARGIN = 0.05
#: Help counts above this. It is lower, since sealing hides part of every real reason.
_HELP_MARGIN = 0.03
#: A model can do a task once it gets this share of the way from chance to all right.
_SKILL = 0.15
#: With less than this to go on, no verdict is given.
FEWEST_ROWS, FEWEST_GROUPS = 100, 25
_WHY_WITHHELD = (
    "Even sealed, these texts tell their label to any question with the same label. So the control "
    "is no fair baseline, and help can be neither shown nor ruled out."
)
_VARIANTS = {"sealed": SEALED, "shuffled": SHUFFLED, "bare answer": BARE}


@dataclass(frozen=True)
class Effects:
    """What a verdict rests on. Each is `[seeds, rows]`, in the gold answer's probability."""

    #: What a row's own sealed text adds to the better of no text and another row's.
    help: np.ndarray
    #: The rest of what the rationales add as they are written.
    leak: np.ndarray
    #: What another row's sealed text adds. With fixed labels, that is a cue which sealing missed.
    borrowed: np.ndarray
    #: What the bare answer adds, on the first rows.
    hint: np.ndarray

    @classmethod
    def of(cls, sample: Sample, outcomes: Mapping[str, Outcome], fixed_labels: bool) -> "Effects":
        def gold(name: str) -> np.ndarray:
            # An open answer has many right wordings, so there we count whether one was given.
            found = outcomes[name]
            chances = np.exp(found.log_prob) if sample.eval[0].choices else found.right
            return _evened_by_label(chances, sample.eval) if fixed_labels else chances

        borrowed = gold(SHUFFLED) - gold(BB)
        if sample.is_named:  # Its weak reader is hardly distracted, so BB would only add noise.
            floor = gold(SHUFFLED)
        elif fixed_labels and not is_shown(sample.estimate(borrowed)):
            floor = gold(BB)  # Any fact leans a little toward its label, and that is no cue.
        else:  # Another row's text can distract a reader, and to distract it less is no help.
            floor = max(gold(SHUFFLED), gold(BB), key=np.mean)
        helped = gold(SEALED) - floor
        # Where the sealed text misleads the model, that loss is no part of a leak.
        leak = gold(II) - gold(BB) - (helped if helped.mean() > 0 else 0)
        hint = gold(BARE) - gold(BB)[:, : gold(BARE).shape[1]]
        return cls(helped, leak, borrowed, hint)


def _evened_by_label(chances: np.ndarray, rows: Sequence[Example]) -> np.ndarray:
    """The same means, with each label's rows moved to that mean, as in a stratified sample.

    A model that leans toward "no" gains on the rows of that label what it loses on the others.
    That would widen every interval, though it says nothing about a rationale.
    """
    evened = chances + chances.mean(1, keepdims=True)
    for places in rows_by_name([row.answer for row in rows[: chances.shape[1]]]).values():
        evened[:, places] -= chances[:, places].mean(1, keepdims=True)
    return evened


def is_beyond_model(
    sample: Sample, outcomes: Mapping[str, Outcome], chance: float, helps: bool
) -> bool:
    """Whether no arm is clearly above chance. Too few rows cannot show that."""
    if not _is_large_enough(sample):
        return False
    # A worked sum ends on its answer, and to copy that is not to do the sum.
    names = (BB, BI) if works_out_sums(sample) else (BB, BI, IB, II, SEALED)
    # Any clear lead will do once help is shown, or on a named set, which has no better reader.
    enough = chance if helps or sample.is_named else chance + _SKILL * (1 - chance)
    accuracies = (estimate(outcomes[n].right, sample.groups) for n in names if n in outcomes)
    return not any(each.low > chance and each.value > enough for each in accuracies)


def works_out_sums(sample: Sample) -> bool:
    sums = sum(calculates(row.rationale) or calculates(row.question) for row in sample.eval)
    return sums > len(sample.eval) / 2


def control_figures(
    sample: Sample, outcomes: Mapping[str, Outcome], effects: Effects, fixed_labels: bool
) -> tuple[Estimate | None, Controls]:
    """The help, or `None` where it is withheld, and the figures beside it."""
    right = {name: outcome.right for name, outcome in outcomes.items()}

    def treu_of(variant: str) -> Estimate:
        shown, tuned = right[f"{variant}|baseline"], right[_VARIANTS[variant]]
        few = shown.shape[1]
        return sample.estimate(treu(right[BB][:, :few], shown, tuned[:, :few]), TWO_GAINS)

    sealed = sample.estimate(effects.help, GAIN)
    is_unfair = fixed_labels and is_shown(sample.estimate(effects.borrowed))
    withheld = is_unfair and not is_shown(sealed, _HELP_MARGIN)
    few = right[ALONE].shape[1]
    gain, groups = (right[II] - right[BB])[:, :few], sample.groups[:few]
    variance = seed_variance(gain, sample.train_rows)
    return None if withheld else sealed, Controls(
        leak=sample.estimate(effects.leak, GAIN),
        margin=MARGIN,
        help_margin=_HELP_MARGIN,
        method_version=METHOD_VERSION,
        enough_rows=_is_large_enough(sample),
        withheld=_WHY_WITHHELD if withheld else None,
        uses_hint=is_shown(sample.estimate(effects.hint)),
        accuracy={name: sample.estimate(right[key], SHARE) for name, key in _VARIANTS.items()},
        treu={name: treu_of(name) for name in _VARIANTS},
        las=mean_of_two_strata(gain, right[ALONE], groups, variance),
        leaking_share=float(right[ALONE].mean()),
        information=sample.estimate(outcomes[II].log_prob - outcomes[BB].log_prob),
        naming_accuracy=estimate(list(map(naming_accuracy, sample.eval)), sample.groups, SHARE),
    )


def verdict_of(sealed: Estimate | None, controls: Controls) -> str:
    if not controls.enough_rows:
        return "inconclusive"
    helps = sealed is not None and is_shown(sealed, controls.help_margin)
    leaks = is_shown(controls.leak)
    if helps and leaks:
        return "helps and leaks"
    if helps or leaks:
        return "helps" if helps else "leaks"
    # A model that ignores even the bare answer would ignore a reason too.
    if sealed and controls.uses_hint and max(sealed.high, controls.leak.high) <= MARGIN:
        return "no effect"
    return "inconclusive"


def may_also_help(sealed: Estimate | None, controls: Controls) -> bool:
    """Whether the verdict is `leaks`, though help is not ruled out."""
    is_open = sealed is not None and sealed.high > controls.margin
    return is_open and verdict_of(sealed, controls) == "leaks"


def is_settled(sealed: Estimate | None, controls: Controls) -> bool:
    return verdict_of(sealed, controls) != "inconclusive" and not may_also_help(sealed, controls)


def is_shown(effect: Estimate, margin: float = MARGIN) -> bool:
    return effect.value > margin and effect.low > 0


def enough_rows(groups: Sequence[str]) -> bool:
    return len(groups) >= FEWEST_ROWS and len(set(groups)) >= FEWEST_GROUPS


def _is_large_enough(sample: Sample) -> bool:
    return enough_rows(sample.groups) and sample.train_rows >= FEWEST_ROWS
