"""What `whyfor.score` returns."""

from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record
from whyfor.core.report.report import Report
from whyfor.core.report.reported import Reported

#: The four settings of TREU, named asked|fine-tuned.
BB, IB = "baseline|baseline", "infusion|baseline"
II, BI = "infusion|infusion", "baseline|infusion"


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

    #: What sealing takes away of the gold answer's chance.
    leak: Estimate
    #: Within this of zero, a score counts as none.
    margin: float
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
    #: From method 2: the sealed TREU of rows that may be reasons or stand-ins. `sealed` has none.
    unclear: Estimate = ABSENT
    #: Whether help is shown only if those rows are reasons.
    cannot_tell: bool = ABSENT
    #: Why `sealed` could not be measured, if so. It is then 0, in the widest interval.
    withheld: str | None = ABSENT
    #: The evaluation rows of each standing.
    standings: dict[str, int] = ABSENT


class NextRun(Record):
    """The run to make after an inconclusive verdict."""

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
    also_in_training: int = ABSENT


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
    #: With `controls`: the rationale with every choice hidden.
    sealed: str = ABSENT
    #: With `controls`: reason, unclear, stand-in or nothing.
    standing: str = ABSENT
    #: helped, hurt, no change, or (with `controls`) leaked.
    effect: str
    #: Most of the controls are asked only the first rows.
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
        return own | {"log_prob_gain": self.log_prob_gain, "accuracy": right}


class _TreuFields(Record):
    treu: Estimate
    #: The gain from rationales that the model was not tuned with.
    simulatability: Estimate
    parts: TreuParts
    #: The most that TREU can be, given the accuracy without rationales.
    ceiling: float
    #: By setting, such as "infusion|baseline".
    accuracy: dict[str, float]
    accuracy_intervals: dict[str, Estimate]
    treu_by_seed: list[float]
    #: The choices, where every row has the same ones.
    labels: list[str] | None
    by_class: dict[str, Estimate]
    class_rows: dict[str, int]
    #: With `by`: TREU for each value of that column.
    by: dict[str, Estimate] = ABSENT
    self_rationalization: SelfRationalization = ABSENT


class TreuFigures(_TreuFields):
    """A score's figures that need no controls."""


class ControlFigures(Record):
    """What `controls` adds to a score."""

    sealed: Estimate
    verdict: str
    controls: Controls


class ScoreFields(_TreuFields):
    data: str
    model: str
    seeds: list[int]
    #: With `controls`: the TREU that remains when every choice is hidden.
    sealed: Estimate = ABSENT
    #: With `controls`: helps, leaks, helps and leaks, no effect, or inconclusive.
    verdict: str = ABSENT
    controls: Controls = ABSENT
    #: With an inconclusive verdict, where a larger run is of use.
    next_run: NextRun = ABSENT
    rows: ScoreRowCounts
    truncated: CutRationales
    #: Evaluation rows with characters that the model cannot read.
    unknown_tokens: int
    #: With `predict="generate"`: by setting, the outputs that match no choice.
    unmatched: dict[str, int] = ABSENT
    #: From 2, an interval of one seed allows for the luck of training.
    interval_version: int = ABSENT
    #: Equal for two scores that can be compared.
    signature: str


def sealed_of(score: ScoreFields) -> Estimate | None:
    """`None` without controls, and where the figure is withheld."""
    controls = getattr(score, "controls", None)
    return score.sealed if controls and not controls.get("withheld") else None


class Score(ScoreFields, Reported):
    """How much the rationales help a model: `treu`, and with controls `sealed` and `verdict`."""

    kind = "score"
    bulky = ("per_row",)
    tables = ("accuracy", "treu", "classes", "by", "controls", "rows")

    #: The evaluation rows.
    per_row: list[ScoredRow]

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [row.flat() for row in self.per_row]

    def _report(self) -> Report[Any]:
        from whyfor.scoring.report import ScoreReport

        return ScoreReport(self)
