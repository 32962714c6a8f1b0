"""All that can be told of a row by itself. It runs in workers, a batch at a time."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.examples import Example, class_of
from whyfor.data.rows import RowReader
from whyfor.rationales.audit.answer_check import AnswerCheck, check_answer, is_chain
from whyfor.rationales.audit.copies import sketches
from whyfor.rationales.audit.facts import RowFacts, digest, packed
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.findings.finding import AuditedRow
from whyfor.rationales.audit.length import LengthLimit
from whyfor.rationales.audit.outcomes import shows_work
from whyfor.text.hashed_words import HashedWords

Batch = list[tuple[int, Row | Fault]]

_ROW_TESTS = [(kind, finding.in_row) for kind, finding in FINDINGS.items() if finding.in_row]
_NOT_CHECKED = AnswerCheck("no_conclusion")


@dataclass(frozen=True)
class RowAudit:
    #: None for a table whose rows are only counted.
    reader: RowReader | None
    split: str
    has_fixed_labels: bool
    limit: LengthLimit | None
    #: Among plain rationales, only one that states an answer outright is checked.
    is_plain: bool

    def __call__(self, batch: Batch) -> bytes:
        """Return the facts of each row, packed."""
        everyone, read = [], []
        for number, row in batch:
            facts = RowFacts(number, self.split)
            if isinstance(row, Fault):
                facts.problem = str(row)
            elif self.reader:
                try:
                    example = self.reader(number, row)
                    facts, words = self._facts(number, example)
                    read.append((facts, example.rationale, words))
                except (CellError, RecursionError, ArithmeticError) as error:
                    facts.problem = str(error)
            everyone.append(facts)
        if read:
            rows, texts, wordings = zip(*read, strict=True)
            made = sketches([each.question for each in rows], texts, wordings)
            for facts, sketch in zip(rows, made, strict=True):
                facts.sketch = sketch
        return packed(everyone)

    def _facts(self, number: int, row: Example) -> tuple[RowFacts, HashedWords]:
        concludes = bool(row.concluded or row.flaw)
        check = check_answer(row) if concludes or not self.is_plain else _NOT_CHECKED
        answered = row if row.answer else _with_its_own_answer(row, check.answer)
        parsed = AuditedRow(answered, bool(self.limit and self.limit(row)))
        facts = RowFacts(
            number,
            row.split,
            id=row.id,
            by=row.by,
            question=row.question,
            context=row.context,
            image=row.image,
            choices=row.choices,
            answer=row.answer,
            label=row.answer and class_of(row, self.has_fixed_labels),
            kinds=tuple(kind for kind, test in _ROW_TESTS if test(parsed)),
            is_chain=is_chain(row),
            concludes=concludes,
            shows_work=shows_work(row, check),
            check=check.reason,
            stated=check.answer,
            wording=digest(parsed.wording()),
        )
        return facts, parsed.hashed

    def signature(self) -> dict[str, Any]:
        """Return all that the facts depend on, beside the rows."""
        reader = self.reader
        return {
            "reader": reader
            and [asdict(reader.layout), reader.reading.form, reader.reading.may_mix],
            "labels": reader and list(reader.reading.labels.items()),
            "split": self.split,
            "plain": self.is_plain,
            "fixed_labels": self.has_fixed_labels,
            "limit": self.limit and asdict(self.limit),
        }


def _with_its_own_answer(row: Example, answer: str) -> Example:
    """Let the chain's own answer stand in for a gold one."""
    return replace(row, answer=answer, choices=row.choices if answer in row.choices else ())
