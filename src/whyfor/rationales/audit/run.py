"""`whyfor.audit`: inspect the rows, then count and show each finding's."""

from collections import Counter
from dataclasses import replace

from whyfor.core.records import ABSENT
from whyfor.core.settings import command
from whyfor.data.examples import Example, abridged
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings import DESCRIPTIVE, FINDINGS
from whyfor.rationales.audit.findings.content import repeated_rationales
from whyfor.rationales.audit.inspection import Inspection, inspect
from whyfor.rationales.audit.naming import answer_spans
from whyfor.rationales.audit.result import (
    Audit,
    AuditFinding,
    ClassCounts,
    EveryRow,
    FlaggedRow,
    SelectionPreview,
)
from whyfor.rationales.audit.row_audit import length_limit
from whyfor.rationales.audit.settings import AuditSettings
from whyfor.rationales.audit.summary import answer_counts, warn

_EXAMPLES = 3
_ROWS_SHOWN_A_KIND = 300
_SHOWN_CHARACTERS = 2000


@command(AuditSettings)
@recorded
def audit(settings: AuditSettings) -> Audit:
    """Find what is wrong with the rationales, over all splits, with no training.

    `data` is anything that `score` takes, or a pattern such as `shards/*.jsonl`.
    """
    limit = length_limit(settings.model, settings.max_length)
    return _audit_of(inspect(settings.data, settings, limit))


def _audit_of(inspection: Inspection) -> Audit:
    found = {kind: rows for kind, rows in inspection.found.items() if rows}
    rows = [row for members in inspection.splits.values() for row in members]
    everyone = inspection.audited_rows
    repeats = repeated_rationales(inspection.audited)[:_EXAMPLES] if "boilerplate" in found else []
    flagged = dict.fromkeys(
        row for kind in found if kind not in DESCRIPTIVE for row in found[kind][:_ROWS_SHOWN_A_KIND]
    )
    examples = {kind: members[:_EXAMPLES] for kind, members in found.items()}
    examples |= {"boilerplate": [line[0] for line in repeats]}
    wanted = [*flagged, *(row for members in examples.values() for row in members)]
    shown = {row: _shown(example) for row, example in inspection.examples(wanted)}
    sources = Counter(row.by for row in rows)

    def summary(kind: str) -> AuditFinding:
        counts = Counter(row.by for row in found[kind])
        some = [FlaggedRow.of(shown[row]) for row in examples[kind]]
        for example, row in zip(some, examples[kind], strict=True):
            if match := inspection.matches.get((kind, row)):
                example.match, example.match_at = match
        for example, line in zip(some, repeats if kind == "boilerplate" else (), strict=False):
            example.repeats = len(line)
        matches = [m.id for row in found[kind] if (m := inspection.matches.get((kind, row)))]
        among = everyone if kind in ("broken", "no_answer") else inspection.audited.rows
        return AuditFinding(
            kind=kind,
            count=len(found[kind]),
            share=len(found[kind]) / len(among),
            meaning=FINDINGS[kind].meaning,
            advice=FINDINGS[kind].advice,
            examples=some,
            ids=[row.id for row in found[kind]],
            matches=matches or ABSENT,
            by={source: counts[source] for source in sorted(sources)} if any(sources) else ABSENT,
        )

    kinds = inspection.kinds_by_position()
    return Audit(
        data=inspection.survey.name,
        rows=len(rows),
        dropped=sum(not row.problem for row in everyone) - len(rows),
        splits={name: len(members) for name, members in inspection.splits.items()},
        answers=answer_counts(inspection),
        select=_preview(inspection),
        warnings=warn(inspection),
        findings=list(map(summary, found)),
        classes=_classes(rows, found.get("negation", [])),
        by=dict(sorted(sources.items())) if any(sources) else None,
        per_row=[FlaggedRow.of(shown[r] | {"findings": kinds[r.position]}) for r in flagged],
        every_row=_every_row(everyone, found),
    )


def _every_row(rows: list[RowFacts], found: dict[str, list[RowFacts]]) -> EveryRow:
    place = {row: number for number, row in enumerate(rows)}
    findings = {kind: [place[row] for row in having] for kind, having in found.items()}
    return EveryRow(ids=[row.id for row in rows], findings=findings)


def _preview(inspection: Inspection) -> SelectionPreview:
    faults = inspection.faults()
    reasons = Counter(faults[row] for row in inspection.rows if row in faults)
    return SelectionPreview(
        kept=sum(row not in faults for row in inspection.candidates),
        dropped=reasons.total(),
        reasons=dict(reasons.most_common()),
    )


def _classes(rows: list[RowFacts], negated: list[RowFacts]) -> dict[str, ClassCounts]:
    counts, negations = (Counter(row.label or "open" for row in each) for each in (rows, negated))
    return {c: ClassCounts(rows=n, negation=negations[c]) for c, n in sorted(counts.items())}


def _shown(row: Example) -> FlaggedRow:
    row = replace(row, rationale=abridged(row.rationale, _SHOWN_CHARACTERS))
    return FlaggedRow(
        id=row.id,
        question=row.question,
        answer=row.answer,
        rationale=row.rationale,
        by=row.by,
        choices=list(row.choices),
        marks=answer_spans(row) if row.answer else [],
    )
