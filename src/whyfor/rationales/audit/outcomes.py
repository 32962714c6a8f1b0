"""Whether each row is right, wrong or unchecked: by its gold answer, or else by a vote."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from whyfor.data.examples import Example
from whyfor.data.reader import Survey
from whyfor.rationales.audit.answer_check import AnswerCheck, is_chain
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings.finding import AuditedCorpus
from whyfor.rationales.audit.settings import CurationOptions
from whyfor.rationales.audit.votes import vote
from whyfor.rationales.audit.workers import Workers
from whyfor.text.checking.closings import calculates
from whyfor.text.sentences import sentences

#: A file is one of chains if this share of its rows show their work.
_CHAINS = 0.5
#: Under this share of its first rows, it is known for plain rationales before it is read.
_SURELY_PLAIN = 0.1
_OUTCOMES = {"": "right", "wrong_conclusion": "wrong"}
_NO_TEXT = {"empty", "no_assistant_turn"}


@dataclass(frozen=True)
class Outcomes:
    #: chains or rationales.
    kind: str
    #: gold or vote. None if there is nothing to check by.
    basis: str | None
    votes: Mapping[RowFacts, str]

    def outcome(self, row: RowFacts) -> str:
        return _OUTCOMES.get(self._check(row), "unchecked")

    def finding(self, row: RowFacts) -> str | None:
        """Only among chains is it a fault to be unchecked."""
        check = self._check(row)
        if check == "wrong_conclusion":
            return check
        if check in ("", "no_gold") or not _NO_TEXT.isdisjoint(row.kinds):
            return None
        if self.kind != "chains" and "unclosed_think" not in row.kinds:
            return None
        return check if self.basis or check == "no_conclusion" else None

    def _check(self, row: RowFacts) -> str:
        if row.problem or not row.question:
            return "no_gold"
        # A plain rationale often ends on a choice in order to rule it out.
        if self.kind != "chains" and not row.concludes:
            return "no_conclusion"
        return self.votes.get(row, row.check)


def kind_at_sight(survey: Survey, options: CurationOptions) -> str | None:
    """Return chains or rationales, where that is clear without reading every row."""
    if options.kind or options.answer_pattern or not survey.gold:
        return options.kind or "chains"
    chains = sum(map(is_chain, survey.sample))
    return "rationales" if chains < _SURELY_PLAIN * len(survey.sample) else None


def shows_work(row: Example, check: AnswerCheck) -> bool:
    """Tell whether a chain surely is one: it marks an answer, calculates, or steps toward one.

    A sentence that opens on "So", or a fact that holds a year, is no such proof.
    """
    if row.concluded or row.flaw or calculates(row.rationale):
        return True
    # Any words can pass for an open answer, unless they are the gold one or a number.
    is_clear = row.choices or check.outcome == "right" or any(map(str.isdigit, check.answer))
    return bool(check.answer and is_clear) and len(sentences(row.rationale)) > 1


def outcomes_of(
    audited: AuditedCorpus,
    copies: Sequence[Sequence[RowFacts]],
    has_gold: bool,
    kind: str | None,
    min_agreement: float | None,
    workers: Workers,
) -> Outcomes:
    rows = audited.rows
    are_chains = sum(row.shows_work for row in rows) >= _CHAINS * len(rows)
    kind = kind or ("chains" if are_chains else "rationales")
    if has_gold:
        return Outcomes(kind, "gold", {})
    votes = vote(rows, audited.questions, copies, min_agreement, workers)
    checks = {row: verdict.check for row, verdict in (votes or {}).items() if row.stated}
    return Outcomes(kind, None if votes is None else "vote", checks)
