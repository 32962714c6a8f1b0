"""`whyfor evaluate` and `whyfor explain`."""

from typing import Any

import whyfor
from whyfor.answers.evaluate.settings import EvaluateSettings
from whyfor.answers.explain.settings import ExplainSettings
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, Outs, Table, check_report, hand_over, show


@flags_of(EvaluateSettings)
def evaluate(
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.answers.evaluate.result import Evaluation

    check_report(out, table, Evaluation)
    hand_over(whyfor.evaluate(**given), as_json, out, table)


@flags_of(ExplainSettings, required=["out"])
def explain(as_json: AsJson = False, **given: Any) -> None:
    show(whyfor.explain(**given), as_json)
