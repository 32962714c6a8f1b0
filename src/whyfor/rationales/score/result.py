"""What `whyfor.score` returns."""

from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.core.report.report import Report, Reported
from whyfor.rationales.score.records import ScoreRecord
from whyfor.rationales.score.report import ScoreReport


class Score(ScoreRecord, Reported):
    """How much the rationales help a model: `treu`, and with controls `sealed` and `verdict`."""

    tables = ("accuracy", "treu", "classes", "by", "controls", "rows")

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [row.flat() for row in self.per_row]

    def _report(self) -> Report[Any]:
        return ScoreReport(self)
