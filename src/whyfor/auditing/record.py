"""The record of an audit: each finding's rows, counted and shown."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from whyfor.auditing.findings import DESCRIPTIVE, FINDINGS
from whyfor.auditing.findings.content import repeated_rationales
from whyfor.auditing.naming import answer_spans
from whyfor.auditing.result import EveryRow
from whyfor.auditing.scan import rows_by_finding
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example, class_of

_EXAMPLES = 3
_ROWS_SHOWN_A_KIND = 300


def audit_corpus(
    corpus: Corpus[Example], is_too_long: Callable[[Example], bool] | None = None
) -> dict[str, Any]:
    found, audited = rows_by_finding(corpus, is_too_long)
    rows = audited.rows
    classes = Counter(class_of(row, bool(corpus.labels)) for row in rows)
    sources = Counter(row.by for row in rows)
    findings = {kind: _finding(kind, found[kind], sources) for kind in FINDINGS if found[kind]}
    if repeats := repeated_rationales(audited):
        findings["boilerplate"]["examples"] = [
            _shown(line[0]) | {"repeats": len(line)} for line in repeats[:_EXAMPLES]
        ]
    negated = Counter(class_of(row, bool(corpus.labels)) for row in found["negation"])
    return {
        "data": corpus.name,
        "rows": len(rows),
        "dropped": corpus.dropped - len(corpus.unanswered),
        "splits": {name: len(members) for name, members in corpus.splits.items()},
        "findings": list(findings.values()),
        "classes": {c: {"rows": n, "negation": negated[c]} for c, n in sorted(classes.items())},
        "by": dict(sorted(sources.items())) if any(sources) else None,
        "per_row": _flagged_rows(found),
        "every_row": _every_row(rows, {kind: found[kind] for kind in findings}),
    }


def _every_row(rows: list[Example], found: dict[str, list[Example]]) -> EveryRow:
    place = {id(row): number for number, row in enumerate(rows)}
    findings = {kind: [place[id(row)] for row in having] for kind, having in found.items()}
    return EveryRow(ids=[row.id for row in rows], findings=findings)


def _finding(kind: str, rows: list[Example], sources: Counter[str]) -> dict[str, Any]:
    finding = {
        "kind": kind,
        "count": len(rows),
        "share": len(rows) / sources.total(),
        "meaning": FINDINGS[kind].meaning,
        "advice": FINDINGS[kind].advice,
        "examples": [_shown(row) for row in rows[:_EXAMPLES]],
        "ids": [row.id for row in rows],
    }
    if any(sources):
        counts = Counter(row.by for row in rows)
        finding["by"] = {source: counts[source] for source in sorted(sources)}
    return finding


def _shown(row: Example) -> dict[str, Any]:
    shown = {key: getattr(row, key) for key in ("id", "question", "answer", "rationale", "by")}
    return shown | {"choices": list(row.choices), "marks": answer_spans(row)}


def _flagged_rows(found: dict[str, list[Example]]) -> list[dict[str, Any]]:
    """Some rows of each kind, with all their findings, for the report's table."""
    kinds = [kind for kind in FINDINGS if kind not in DESCRIPTIVE]
    shown = {id(row): row for kind in kinds for row in found[kind][:_ROWS_SHOWN_A_KIND]}
    findings = defaultdict(list)
    for kind in kinds:
        for row in found[kind]:
            if id(row) in shown:
                findings[id(row)].append(kind)
    return [_shown(row) | {"findings": findings[key]} for key, row in shown.items()]
