"""A score's findings as sentences, for its own report and for a comparison's."""

import math

from whyfor.core.report.tables import counted
from whyfor.rationales.score.next_run import POWER
from whyfor.rationales.score.records import BB, II, NextRun, ScoreSummary
from whyfor.rationales.score.verdict import FEWEST_GROUPS, FEWEST_ROWS, may_also_help

_VERDICTS = {
    "helps": "These rationales help, and no leak is shown.",
    "leaks": "These rationales {leak}, and no help beyond that is shown.",
    "helps and leaks": "These rationales help, and they also {leak}.",
    "no effect": "These rationales neither help nor {leak}.",
    "inconclusive": "Inconclusive: these rows show neither help nor a leak, nor rule them out.",
}
_ADVICE = {
    "helps": "Keep them. `whyfor select` drops the weak rows.",
    "leaks": "Ask for reasons that still work with the answer blanked out. `whyfor convert "
    "--sealed` shows what is left of these.",
    "helps and leaks": "Keep them, and judge them by the help, since TREU counts the leak too.",
    "no effect": "Check that each rationale belongs to its row. If so, this model has no use for "
    "them.",
}
#: A model that cannot do the task is this far above chance only where it copies a worked sum.
_COPYING = 0.15


def heading(score: ScoreSummary) -> str:
    rows = score.rows
    dropped = f"; {counted(rows.dropped, 'row')} with no label dropped" if rows.dropped else ""
    if shared := rows.also_in_training:
        dropped += f"; {counted(shared, 'row')} with a training row's question left out"
    return (
        f"{score.data} with {score.model}: {counted(rows.train, 'training row')}, "
        f"{counted(rows.eval, 'evaluation row')}, "
        f"{counted(len(score.seeds), 'seed')}{dropped}"
    )


def about_intervals(seeds: int, interval_version: int) -> str:
    if seeds > 1:
        return "Intervals are 95%, over rows and seeds."
    if interval_version == 1:
        return "Intervals are 95% over rows, and leave out how seeds vary."
    return "Intervals are 95%, over rows and the usual spread of seeds. --seeds 3 narrows them."


def verdict_in_words(score: ScoreSummary) -> str:
    if score.is_unreadable:
        return (
            f"The model cannot read some characters in {score.unknown_tokens:,} of "
            f"{score.rows.eval:,} scored rows, so this run says nothing about the rationales."
        )
    if score.is_beyond_model:
        copies = score.accuracy[II] > score.chance + _COPYING
        ending = "With worked sums it only copies the answer, so" if copies else "So"
        return (
            f"This model cannot do the task: it gets {score.accuracy[BB]:.0%} right, and chance is "
            f"{score.chance:.0%}. {ending} this run says nothing about the rationales."
        )
    return _help_or_leak(score) if score.has_controls else _by_treu(score)


def _by_treu(score: ScoreSummary) -> str:
    figure = f"TREU {score.treu.value:+.2f} of a possible {score.ceiling:.2f}"
    if score.treu.low > 0:
        return f"The model does better with these rationales ({figure})."
    if score.treu.high < 0:
        return f"On balance the model does worse with these rationales ({figure})."
    return f"On balance these rationales make no clear difference to the model ({figure})."


def _help_or_leak(score: ScoreSummary) -> str:
    # With fixed labels, a fair reason may reveal its label as surely as naming it does.
    leak = "reveal the label by themselves" if score.labels else "give the answer away"
    controls = score.controls
    if not controls.enough_rows:
        return (
            f"Inconclusive: a verdict needs {FEWEST_ROWS} rows to train on, "
            f"and as many to score in {FEWEST_GROUPS} or more groups."
        )
    seems_to_help = (
        _may_also_help(score) and score.sealed and score.sealed.value > controls.help_margin
    )
    if controls.withheld or controls.cannot_tell or seems_to_help:
        if score.verdict == "leaks":
            return f"These rationales {leak}, and we cannot tell whether they also help."
        return "Inconclusive: no leak is shown, and we cannot tell whether these rationales help."
    if score.verdict == "inconclusive" and score.is_too_easy:
        return "Inconclusive: this model hardly needs help with these questions."
    if score.verdict == "inconclusive" and not controls.uses_hint:
        return "Inconclusive: this model gains little even from being told the answer."
    effects = (score.sealed, controls.leak)
    if score.verdict == "no effect" and any(each and each.low > 0 for each in effects):
        return f"These rationales add too little to count: at most {controls.margin}."
    if _helps_a_little(score):
        return f"These rationales {leak}. They also help this model, but too little to count."
    return _VERDICTS[score.verdict].format(leak=leak)


def _may_also_help(score: ScoreSummary) -> bool:
    return score.verdict == "leaks" and may_also_help(score.sealed, score.controls)


def _helps_a_little(score: ScoreSummary) -> bool:
    return score.verdict == "leaks" and score.sealed is not None and score.sealed.low > 0


def next_step(score: ScoreSummary) -> str:
    """What to do about the verdict. `score.next_run` has the command, if it takes one."""
    if score.next_run:
        return _about_run(score.next_run, score)
    if score.is_beyond_model:
        return "Try a stronger --model, or --preset standard."
    if not score.has_controls:
        return "Add --controls, to tell reasons from leaked answers."
    controls = score.controls
    if not controls.enough_rows:
        return (
            f"Add rows: about {5 * FEWEST_ROWS} different questions would do, "
            f"if they fall in {5 * FEWEST_GROUPS} or more groups."
        )
    if not score.sealed or controls.cannot_tell:
        return "Read some of them in the report, since more rows would not tell."
    if _may_also_help(score):
        return (
            f"Help of up to {score.sealed.high:.2f} is not ruled out. Before you reject them, "
            "score more rows, or give a stronger --model."
        )
    if _helps_a_little(score):
        return "A weak model gains little from any reason. Try a stronger --model."
    if score.verdict in _ADVICE:
        return _ADVICE[score.verdict]
    if score.is_too_easy:
        return "Score harder questions, or give a weaker --model, such as flan-t5-small."
    widest = max(each.high - each.low for each in (score.sealed, controls.leak)) / 2
    if widest > controls.margin:
        times = math.ceil((POWER * widest / controls.margin) ** 2)
        return (
            f"Add rows: ruling both out would take about {times * score.rows.eval:,} evaluation "
            f"rows and {times * len(score.seeds)} seeds."
        )
    return (
        "An effect lies so near its margin that more seeds are "
        "unlikely to settle it. Add rows, try --preset standard, or take it as small."
    )


def _about_run(run: NextRun, score: ScoreSummary) -> str:
    time = f"about {counted(run.minutes, 'minute')} on two CPU cores"
    if run.model:
        return f"Try a stronger model. {run.model} takes {time}."
    aim = "should settle it" if run.should_settle else "may settle it"
    if not score.controls.enough_rows:
        aim = "would allow a verdict"
    sizes = f"{counted(run.eval_rows, 'evaluation row')} and {counted(run.seeds, 'seed')}"
    if run.train_rows != score.rows.train:
        return f"A run with {run.train_rows:,} training rows, {sizes} {aim}, in {time}."
    return f"A run with {sizes} {aim}, in {time}. It goes on from what is cached."
