"""What `audit` and `select` both say of a file: how its answers fared, and what looks amiss."""

from collections import Counter
from collections.abc import Iterator, Sequence

from whyfor.core.progress import log
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.audit.result import AnswerCounts, ending_of

#: Shares of the rows: so many unchecked ones bring a warning, and so do so few right ones.
_MANY_UNCHECKED, _FEW_RIGHT = 0.05, 0.1
_FEWEST_TO_DOUBT = 5
_EXAMPLES, _ENDING = 3, 60


def answer_counts(inspection: Inspection) -> AnswerCounts:
    outcomes = inspection.outcomes
    counts = Counter(map(outcomes.outcome, inspection.audited_rows))
    return AnswerCounts(
        kind=outcomes.kind,
        checked_by=outcomes.basis,
        right=counts["right"],
        wrong=counts["wrong"],
        unchecked=counts["unchecked"],
    )


def warn(inspection: Inspection) -> list[str]:
    """Log each warning, and give them for the result."""
    checks = _of_broken_rows, _of_the_gold_column, _of_unchecked_rows
    warnings = [text for check in checks for text in check(inspection, inspection.audited_rows)]
    for text in warnings:
        log.warning("%s", text)
    return warnings


def _of_broken_rows(inspection: Inspection, _: Sequence[RowFacts]) -> Iterator[str]:
    if broken := inspection.found["broken"]:
        first = f"{inspection.place(broken[0])}: {broken[0].problem}"
        yield f"Rows that cannot be read, set aside: {len(broken):,}. The first is {first}."


def _of_the_gold_column(inspection: Inspection, rows: Sequence[RowFacts]) -> Iterator[str]:
    outcomes, gold = inspection.outcomes, inspection.survey.gold
    if not gold:
        instead = (
            "so each question's is the one on which its chains agree"
            if outcomes.basis
            else "and most questions have a single chain, so no answer was checked"
        )
        yield f"There is no gold answer, {instead}. If a column holds it, name it with --answer."
        return
    if inspection.options.min_agreement is not None:
        yield f"--min-agreement is for votes, and does nothing here: {gold!r} holds gold answers."
    ending = [row for row in rows if row.label and (row.stated or row.concludes)]
    right = sum(outcomes.outcome(row) == "right" for row in ending)
    is_doubtful = len(ending) >= _FEWEST_TO_DOUBT and right <= _FEW_RIGHT * len(ending)
    if is_doubtful and outcomes.kind == "chains":
        few = f"Only {right:,}" if right else "None"
        yield (
            f"{few} of {len(ending):,} chains end on the answer in {gold!r}, so it may be "
            "the wrong column. Name the right one with --answer, or give --answer none."
        )


def _of_unchecked_rows(inspection: Inspection, rows: Sequence[RowFacts]) -> Iterator[str]:
    outcomes = inspection.outcomes
    if outcomes.kind != "chains":
        chains = sum(row.is_chain for row in rows)
        if not inspection.options.kind and chains >= len(rows) / 4:
            yield (
                f"{chains:,} of {len(rows):,} rows read as chains. The file is taken for plain "
                "rationales, so unchecked rows stay. If they are chains, give --kind chains."
            )
        return
    findings = {row: kind for row in rows if (kind := outcomes.finding(row))}
    unread = [r for r, k in findings.items() if FINDINGS[k].unchecked and k != "no_agreement"]
    if unread and len(unread) >= _MANY_UNCHECKED * len(rows):
        endings = "".join(
            f"\n  {row.id}: {ending_of(row.rationale, _ENDING)!r}"
            for _, row in inspection.examples(unread[:_EXAMPLES])
        )
        fate = "" if inspection.options.keep_unchecked else " --keep-unchecked keeps them."
        yield (
            f"{len(unread):,} of {len(rows):,} chains are unchecked: no answer could be read from "
            f"their ending, or compared. --answer-pattern says where it is.{fate} "
            f"They end:{endings}"
        )
