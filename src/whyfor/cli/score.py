"""`whyfor score`, `whyfor compare` and `whyfor audit`."""

from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, Outs, Table, check_report, hand_over
from whyfor.core.errors import InputError, WhyforError
from whyfor.rationales.audit.settings import AuditSettings
from whyfor.rationales.compare.settings import CompareSettings
from whyfor.rationales.score.settings import ScoreSettings


@flags_of(ScoreSettings)
def score(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    from whyfor.rationales.score.result import Score

    check_report(out, table, Score)
    hand_over(whyfor.score(**given), as_json, out, table)


@flags_of(CompareSettings)
def compare(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    from whyfor.rationales.compare.result import Comparison

    data = given.pop("data")
    check_report(out, table, Comparison)
    if given["rationale"] and len(data) > 1:
        raise InputError("With --rationale, give one DATA that holds all the columns.")
    hand_over(whyfor.compare(data if len(data) > 1 else data[0], **given), as_json, out, table)


@flags_of(AuditSettings)
def audit(
    fail_above: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[KIND=]SHARE",
            help="Exit 1 if a fault, or this kind, is in more than this share of the rows.",
        ),
    ] = None,
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.rationales.audit.result import Audit

    check_report(out, table, Audit)
    limits = _limits(fail_above or [])
    result = whyfor.audit(**given)
    hand_over(result, as_json, out, table)
    if over := [f"{f['kind']} ({f['share']:.1%})" for f in result.over(limits)]:
        raise WhyforError(f"Above --fail-above: {', '.join(over)}.")


def _limits(texts: list[str]) -> dict[str, float]:
    from whyfor.rationales.audit.result import check_limits

    limits: dict[str, float] = {}
    for kind, _, text in (text.rpartition("=") for text in texts):
        try:
            share = float(text)
        except ValueError:
            raise InputError(
                f"--fail-above takes 0.05 or boilerplate=0.05, not {text!r}."
            ) from None
        limits |= check_limits({kind: share})
    return limits
