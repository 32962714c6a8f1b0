"""A score's typed fields, and how a stored one is brought to today's shape."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.results import Result

#: The four settings of TREU, named asked|fine-tuned.
BB, IB = "baseline|baseline", "infusion|baseline"
II, BI = "infusion|infusion", "baseline|infusion"
#: What the control model is asked. In these names, it goes by the name of the text that it reads.
SEALED, SHUFFLED = "sealed|sealed", "shuffled|shuffled"
BARE, ALONE = "bare answer|bare answer", "rationale alone"

CANNOT_DO_TASK = "this model cannot do the task"
#: An answer's place counts as a habit once it is this much commoner than guessing would make it.
_HABIT = 0.1
_EASY = 0.85
#: A model cannot read a data set if it lacks characters in this share of the rows.
UNREADABLE = 0.2


class TreuParts(Record):
    """Two gains in accuracy over the Baseline model without rationales. TREU is their sum."""

    fine_tuning: Estimate
    inference: Estimate


class SelfRationalization(Record):
    """A model that writes its own rationale with its answer."""

    accuracy: Estimate
    gain: Estimate


class Controls(Record):
    """What tells help from leaked answers."""

    #: The rest of the gain in the gold answer's probability, once the help is taken off.
    leak: Estimate
    #: A leak counts above this, and either effect is ruled out below it.
    margin: float
    #: Help counts above this.
    help_margin: float
    method_version: int
    enough_rows: bool
    #: Of the `sealed`, `shuffled` and `bare answer` rationales.
    treu: dict[str, Estimate]
    las: Estimate
    #: The rows that are answered rightly from the rationale alone.
    leaking_share: float
    #: The gain in the answer's log-probability, in nats.
    information: Estimate
    #: Of picking the choice that the rationale names.
    naming_accuracy: Estimate
    #: Why `sealed` could not be measured, if so.
    withheld: str | None = None
    #: The control model's, with the `sealed`, `shuffled` and `bare answer` rationales.
    accuracy: dict[str, Estimate] = omitted({})
    #: Whether the model does clearly better when it is told the answer.
    uses_hint: bool = omitted(True)

    #: Only in results of method 2, which sorted the texts by their shape: the rows of each
    #: standing, the gain of the unclear ones, and whether the verdict hung on that gain.
    standings: dict[str, int] = omitted({})
    unclear: Estimate | None = omitted(None)
    cannot_tell: bool = omitted(False)


class NextRun(Record):
    """The run to make where this one gave no finding."""

    #: A stronger model, where the model is what has to change.
    model: str | None = None
    train_rows: int
    eval_rows: int
    seeds: int
    #: Roughly, on two CPU cores, with this run in the cache.
    minutes: int
    #: If not, an effect lies near the margin, and the run may only narrow its interval.
    should_settle: bool
    command: str


class ScoreRowCounts(Record):
    train: int
    eval: int
    #: For having no label.
    dropped: int
    #: Evaluation rows left out, for sharing a question or a group with a training row.
    also_in_training: int = omitted(0)


class CutRationales(Record):
    train: int
    eval: int


class Predictions(Record):
    """One row under one setting. Each list has an item for each seed."""

    predicted: list[str]
    right: list[bool]
    #: Of the gold answer.
    log_prob: list[float]


class ScoredRow(Record):
    id: str
    question: str
    answer: str
    rationale: str
    group: str
    by: str
    choices: list[str]
    #: The spans of the rationale that name the answer.
    marks: list[list[int]]
    #: With `controls`: the rationale as the control model read it.
    sealed: str | None = omitted(None)
    #: With `controls`: this row's part in the score's `sealed`, for each seed.
    help: list[float] = omitted([])
    #: Only in results of method 2: reason, unclear, stand-in or nothing.
    standing: str = omitted("")
    #: helped, hurt, no change, or (with `controls`) leaked.
    effect: str
    #: Some of the controls are asked only the first rows.
    settings: dict[str, Predictions]

    @property
    def log_prob_gain(self) -> float:
        """How much likelier the answer is with the rationale, over the seeds."""
        without, given = (self.settings[name].log_prob for name in (BB, II))
        return (sum(given) - sum(without)) / len(given)

    def flat(self) -> dict[str, Any]:
        """For a frame. Each setting gives its accuracy on this row, over the seeds."""
        right = {name: sum(p.right) / len(p.right) for name, p in self.settings.items()}
        own = {key: value for key, value in self.items() if key not in ("marks", "settings")}
        own |= {"help": fmean(self.help)} if self.help else {}
        return own | {"log_prob_gain": self.log_prob_gain, "accuracy": right}


class TreuFigures(Record):
    """A score's figures that need no controls."""

    treu: Estimate
    #: The gain from rationales that the model was not tuned with.
    simulatability: Estimate
    parts: TreuParts
    #: The most that TREU can be, given the accuracy without rationales.
    ceiling: float
    #: By setting, such as "infusion|baseline".
    accuracy: dict[str, float]
    accuracy_intervals: dict[str, Estimate]
    #: The accuracy that takes no skill, and whether that is `guessing` or the `commonest answer`.
    chance: float
    chance_is: str
    treu_by_seed: list[float]
    #: The choices, where every row has the same ones.
    labels: list[str] | None
    by_class: dict[str, Estimate]
    class_rows: dict[str, int]
    #: With `by`: TREU for each value of that column.
    by: dict[str, Estimate] = ABSENT
    self_rationalization: SelfRationalization = ABSENT


class ScoreSummary(TreuFigures):
    """A score without its rows."""

    data: str
    model: str
    seeds: list[int]
    #: With `controls`: the help that remains once every choice is hidden. `None` if withheld.
    sealed: Estimate | None = ABSENT
    #: `CANNOT_DO_TASK`; or with `controls`: helps, leaks, helps and leaks, no effect, inconclusive.
    verdict: str = ABSENT
    controls: Controls = ABSENT
    next_run: NextRun | None = omitted(None)
    rows: ScoreRowCounts
    truncated: CutRationales
    #: Evaluation rows with characters that the model cannot read.
    unknown_tokens: int
    #: With `predict="generate"`: by setting, the outputs that match no choice.
    unmatched: dict[str, int] = omitted({})
    #: From 2, an interval of one seed allows for how seeds vary.
    interval_version: int = 1
    #: Equal for two scores that can be compared.
    signature: str

    @property
    def has_controls(self) -> bool:
        return "controls" in self

    @property
    def is_beyond_model(self) -> bool:
        """Whether the model cannot do the task, so that no figure here is a finding."""
        return self.get("verdict") == CANNOT_DO_TASK

    @property
    def is_unreadable(self) -> bool:
        return self.unknown_tokens >= UNREADABLE * self.rows.eval

    @property
    def is_too_easy(self) -> bool:
        """Whether the model is so often right that not even the bare answer adds much."""
        return self.has_controls and not self.controls.uses_hint and self.accuracy[BB] > _EASY

    def upgrade_with(self, rows: Sequence[ScoredRow]) -> None:
        """Bring a stored score and its rows to today's shape. No figure changes."""
        if "chance" not in self:
            self.chance, self.chance_is = chance_level(rows, bool(self.labels))
        if self.has_controls and self.controls.method_version < 3:
            self.controls.help_margin = self.controls.margin
            if self.controls.withheld:  # It was stored as 0, in the widest interval.
                self.sealed = None
            for row in rows:
                if SHUFFLED in row.settings:
                    row.help = _earlier_help(row, self.controls)


class ScoreRecord(ScoreSummary, Result):
    kind = "score"
    bulky = ("per_row",)

    #: The evaluation rows.
    per_row: list[ScoredRow]

    def upgrade(self) -> None:
        self.upgrade_with(self.per_row)


def chance_level(rows: Sequence[Any], fixed_labels: bool) -> tuple[float, str]:
    """The accuracy that takes no skill, and its kind. Each row has `choices` and an `answer`."""
    by_place = bool(rows[0].choices) and not fixed_labels
    answers = Counter(row.choices.index(row.answer) if by_place else row.answer for row in rows)
    commonest = max(answers.values()) / len(rows)
    if by_place:
        guessing = fmean(row.choices.count(row.answer) / len(row.choices) for row in rows)
        if commonest < guessing + _HABIT:
            return guessing, "guessing"
    return commonest, "commonest answer"


def _earlier_help(row: ScoredRow, controls: Controls) -> list[float]:
    """A row's part in `sealed` under the first two methods, by which two old scores compare."""

    def chances(name: str) -> Sequence[float]:
        found = row.settings[name]
        by_probability = controls.method_version == 2 and row.choices
        return list(map(math.exp, found.log_prob)) if by_probability else found.right

    names = (SEALED, "sealed|baseline", SHUFFLED, "shuffled|baseline")
    gains = [a + b - c - d for a, b, c, d in zip(*map(chances, names), strict=True)]
    if controls.method_version == 1:
        return gains
    # The second counted only reasons, and those only if they were a quarter of the texts.
    texts = sum(controls.standings.values()) - controls.standings.get("nothing", 0)
    counts = row.standing == "reason" and 4 * controls.standings["reason"] >= texts
    return gains if counts else [0.0] * len(gains)
