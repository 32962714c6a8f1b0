"""A search for settings, as it reads."""

from typing import Any

from whyfor.core.records import Record
from whyfor.core.report.tables import counted, table
from whyfor.core.results import Result


class TrialSettings(Record):
    learning_rate: float
    walk_learning_rate: float
    depths: list[int]
    max_keywords: int


class TuningTrial(Record):
    number: int
    #: complete, pruned or diverged.
    state: str
    loss: float | None
    settings: TrialSettings


class TuningRowCounts(Record):
    train: int
    eval: int


class Tuning(Result):
    """The settings with the lowest validation loss, and each trial of the search."""

    kind = "tune"
    _listed = "trials"
    data: str
    rows: TuningRowCounts
    #: Keywords for `train`, and the same as flags.
    best: dict[str, Any]
    flags: str
    loss: float
    trials: list[TuningTrial]
    #: The search's name, and its database.
    search: str
    storage: str

    def _text(self) -> str:
        lines = [["trial", "state", "loss", "rate", "walk rate", "depths", "keywords"]]
        for trial in self.trials:
            rate, walk_rate, depths, keywords = trial.settings.values()
            loss = "" if trial.loss is None else f"{trial.loss:.4f}"
            shown = [f"{rate:g}", f"{walk_rate:g}", ",".join(map(str, depths)), str(keywords)]
            lines.append([str(trial.number), trial.state, loss, *shown])
        rows = self.rows
        return (
            f"{self.data}: {counted(rows.train, 'training row')}, "
            f"{counted(rows.eval, 'validation row')}. The first trial is the preset.\n\n"
            f"{table(lines)}\n\nThe lowest loss is {self.loss:.4f}. For it, give `whyfor train`:"
            f"\n  {self.flags}"
        )
