"""`whyfor validate`."""

from typing import Any

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, Outs, Table, check_report, hand_over
from whyfor.rationales.validate.settings import ValidateSettings


@flags_of(ValidateSettings, required=["rating"])
def validate(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    from whyfor.rationales.validate.result import Validation

    check_report(out, table, Validation)
    hand_over(whyfor.validate(**given), as_json, out, table)
