"""All that can be told of a row by itself. It runs in workers, a batch at a time."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.options import PathName
from whyfor.data.cells import CellError, Fault, Row, whole_characters
from whyfor.data.examples import Example, class_of, infusion_prompt
from whyfor.data.rows import RowReader
from whyfor.models.sources import locate, window_of
from whyfor.rationales.audit.answer_check import AnswerCheck, check_answer, is_chain
from whyfor.rationales.audit.copies import SHORT_CHARACTERS, add_sketches
from whyfor.rationales.audit.facts import RowFacts, digest, packed
from whyfor.rationales.audit.findings import FINDINGS
from whyfor.rationales.audit.findings.chains import FEWEST_REPEATS, looping
from whyfor.rationales.audit.findings.finding import AuditedRow
from whyfor.rationales.audit.outcomes import shows_work
from whyfor.text.hashed_words import HashedWords
from whyfor.text.words import WordCache, spaced_words

Batch = list[tuple[int, Row | Fault]]

_ROW_TESTS = [(kind, finding.in_row) for kind, finding in FINDINGS.items() if finding.in_row]
_NOT_CHECKED = AnswerCheck("no_conclusion")


@dataclass(frozen=True)
class LengthLimit:
    longest: int
    #: Whether the user set it. Else it is a model's window.
    is_given: bool
    #: The path of a tokenizer.json, and when it was written. Without one, words are counted.
    tokenizer: tuple[str, int] | None = None

    def __call__(self, row: Example) -> bool:
        if not self.tokenizer:
            texts = row.question, *row.choices, row.rationale
            return sum(len(spaced_words(text)) for text in texts) > self.longest
        tokenizer, tokens_of = _loaded(self.tokenizer)
        text = infusion_prompt(row, "\n")
        # Word by word is far quicker, and only near the limit is it not near enough.
        if len(words := text.split()) > self.longest:
            return True
        about = sum(map(tokens_of.__getitem__, words))
        spaces = text.count("  ") + text.count("\n")
        if about * 0.85 > self.longest or about * 1.15 + 2 * spaces + 8 < self.longest:
            return about > self.longest
        return len(tokenizer.encode(text)) > self.longest


def length_limit(model: PathName | None, longest: int | None) -> LengthLimit | None:
    if not model:
        return LengthLimit(longest, is_given=True) if longest else None
    source = locate(model, families=None)
    if not (file := source.file("tokenizer.json")).is_file():
        raise InputError(f"{source.name} has no tokenizer.json. Add it with save_pretrained.")
    tokenizer = str(file.absolute()), file.stat().st_mtime_ns
    return LengthLimit(longest or window_of(source.config()), bool(longest), tokenizer)


@lru_cache(maxsize=1)
def _loaded(file: tuple[str, int]) -> tuple[Any, WordCache[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(file[0])
    tokenizer.no_truncation()
    tokenizer.no_padding()
    counts = WordCache(lambda word: len(tokenizer.encode(f" {word}", add_special_tokens=False)))
    return tokenizer, counts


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
        for number, cells in batch:
            try:
                if isinstance(cells, Fault):
                    raise CellError(cells)
                if self.reader:
                    read.append(self._read(self.reader(number, cells)))
                everyone.append(read[-1][0] if self.reader else RowFacts(number, self.split))
            except (CellError, RecursionError, ArithmeticError) as error:
                everyone.append(RowFacts(number, self.split, whole_characters(str(error))))
        if read:
            _add_findings(*zip(*read, strict=True))
        return packed(everyone)

    def _read(self, row: Example) -> tuple[RowFacts, AuditedRow]:
        """Check the row's answer. Where it has no gold one, the chain's own stands in."""
        concludes = bool(row.concluded or row.flaw)
        check = check_answer(row) if concludes or not self.is_plain else _NOT_CHECKED
        reads_as_chain = concludes or (not self.is_plain and is_chain(row))
        facts = RowFacts(
            row.number,
            row.split,
            id=row.id,
            by=row.by,
            question=row.question,
            context=row.context,
            image=row.image,
            choices=row.choices,
            answer=row.answer,
            label=row.answer and class_of(row, self.has_fixed_labels),
            is_chain=reads_as_chain,
            concludes=concludes,
            shows_work=reads_as_chain and shows_work(row, check),
            check=check.reason,
            stated=whole_characters(check.answer),
        )
        is_too_long = bool(self.limit and self.limit(row))
        if not row.answer:
            choices = row.choices if check.answer in row.choices else ()
            row = replace(row, answer=check.answer, choices=choices)
        return facts, AuditedRow(row, is_too_long)

    def signature(self) -> dict[str, Any]:
        """Return all that the facts depend on, beside the rows."""
        return {
            "reader": self.reader and self.reader.signature(),
            "split": self.split,
            "plain": self.is_plain,
            "fixed_labels": self.has_fixed_labels,
            "limit": self.limit and asdict(self.limit),
        }


def _add_findings(rows: Sequence[RowFacts], audited: Sequence[AuditedRow]) -> None:
    """Words are hashed for a whole batch at once, and only where that may show something."""
    long_ones = [each for each in audited if len(each.row.rationale) > SHORT_CHARACTERS]
    _mark_loops([e for e in audited if e.repeats >= FEWEST_REPEATS and e not in long_ones])
    words = _mark_loops(long_ones)
    for each, span in zip(long_ones, words.spans, strict=True):
        each.wording = each.wording or words.checksum(span)
    for facts, each in zip(rows, audited, strict=True):
        facts.kinds = tuple([kind for kind, test in _ROW_TESTS if test(each)])
        facts.wording = digest(each.wording)
    add_sketches(rows, [each.row.rationale for each in audited], words)


def _mark_loops(rows: list[AuditedRow]) -> HashedWords:
    words = HashedWords([each.row.rationale for each in rows])
    for place in looping(words) if rows else ():
        rows[place].loops = True
    return words
