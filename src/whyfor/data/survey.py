"""How to read a source of any size, one row at a time, as learnt from its first rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.progress import log
from whyfor.data import answers
from whyfor.data.answers import AnswerReading, Draft
from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.columns import Columns, Finder, question_at, text_at
from whyfor.data.corpus import Corpus, by_split, example_of, settle, shared_choices
from whyfor.data.drafts import DraftReader
from whyfor.data.examples import Example, asked_key
from whyfor.data.layout import ColumnLayout, find_layout, has_answers
from whyfor.data.sources import Source
from whyfor.data.split_names import SPLITS, UNSPLIT, split_named
from whyfor.data.tables import Table

#: The sample is the first rows of this many tables, up to so many rows or characters in all.
_TABLES, _ROWS, _CHARACTERS = 16, 20_000, 8_000_000


@dataclass(frozen=True)
class ExampleReader:
    """Reads the rows of one table, and can be sent to another process."""

    drafts: DraftReader
    #: The table's own. If it has none, a column may give each row's.
    split: str
    reading: AnswerReading
    symbolic: bool

    @property
    def layout(self) -> ColumnLayout:
        return self.drafts.layout

    def __call__(self, number: int, row: Row) -> tuple[str, Example]:
        """Its split, and the row, whose answer is "" unless a gold column gives one."""
        draft = self.draft(number, row)
        if draft.answer:
            self.reading.settle(draft)
        else:
            draft.choices = tuple(filter(None, draft.choices))
        return draft.split, example_of(draft, "", self.symbolic)

    def draft(self, number: int, row: Row) -> Draft:
        draft, column = self.drafts(number, row), self.layout.split
        is_unlabelled = self.layout.answer and not draft.answer
        if not self.layout.answer:
            draft.answer = ""
        elif is_unlabelled:
            with suppress(CellError):
                draft.question = question_at(row, self.layout.question)
        draft.split = self.split
        if self.split == UNSPLIT and column:
            draft.split = split_named(value := text_at(row, column)) or UNSPLIT
            if draft.split == UNSPLIT and not is_unlabelled:
                raise CellError(
                    f"{column!r} is {value!r}, not a split. Write one of {', '.join(SPLITS)}, or "
                    "rename the column"
                )
        return draft


@dataclass(frozen=True)
class Shard:
    split: str
    table: Table
    #: None for a test table without answers, which is left as it is.
    reader: ExampleReader | None
    stamp: tuple[int, ...]

    def changed(self) -> WhyforError:
        return WhyforError(f"{self.table.name} changed while it was read. Run this again.")


def stamp_of(table: Table) -> tuple[int, ...]:
    """Its file's size and times, by which a change is noticed."""
    found = table.path.stat() if table.path else None
    return (found.st_size, found.st_mtime_ns, found.st_ctime_ns) if found else ()


@dataclass(frozen=True)
class Survey:
    name: str
    shards: list[Shard]
    #: The column of gold answers, if there is one.
    gold: str | None
    #: The first rows that have a gold answer.
    sample: Corpus[Example]


def survey(source: Source, columns: Columns) -> Survey:
    """A broken row is passed over. A file that is mostly such rows is refused."""
    answers.check_answer_format(columns.answer_format)
    shards = list(_shards(source, columns))
    readable = [(shard.table, shard.reader) for shard in shards if shard.reader]
    sampled = readable[:: -(-len(readable) // _TABLES)]
    faults: list[str] = []
    drafts = [d for table, read in sampled for d in _first_rows(table, read, len(sampled), faults)]
    if len(faults) > len(drafts):
        raise InputError(faults[0])
    table, first = readable[0]
    gold = next((read.layout.answer for _, read in readable if read.layout.answer), None)
    labelled, reading = [draft for draft in drafts if draft.answer], AnswerReading()
    if not drafts or (gold and not labelled):
        raise InputError(
            f"{source.name} has no rows with an answer in {gold or first.layout.rationale!r}. "
            f"Add some, or name another column with --answer. {_finder(table).listing()}"
        )
    if not any(draft.rationale for draft in drafts):
        raise InputError(
            f"{table.name}: the rationale column {first.layout.rationale!r} is empty in every "
            f"row. Name another with --rationale. {_finder(table).listing()}"
        )
    if labelled:
        if all(draft.choices for draft in labelled):
            labelled = answers.without_misfits(labelled, columns.answer_format)
        reading = settle(labelled, columns.answer_format, first.layout.is_nli)
    rows = [example_of(d, asked_key(d), first.symbolic) for d in labelled]
    splits = by_split([draft.split for draft in labelled], rows)
    return Survey(
        source.name,
        [replace(s, reader=replace(s.reader, reading=reading)) if s.reader else s for s in shards],
        gold,
        Corpus(source.name, source.named, splits, shared_choices(rows), rows=rows),
    )


def _finder(table: Table) -> Finder:
    finder = Finder(replace(table, on_broken=lambda *_: None))
    if not finder.top:
        next(table.rows(), None)  # if no row can be read, the first one's fault says why
    return finder


def _shards(source: Source, columns: Columns) -> Iterator[Shard]:
    """Tables with the same columns are read alike, whatever their first rows hold."""
    layouts: dict[frozenset[str], ColumnLayout] = {}
    for split, table in source.tables:
        names = frozenset(table.columns)
        if split == "test" and layouts and not has_answers(_finder(table), columns):
            log.warning("%s has no answers, so it is left out.", table.name)
            yield Shard(split, table, None, stamp_of(table))
            continue
        if names not in layouts:
            layouts[names] = find_layout(finder := _finder(table), columns, need_rationale=True)
            log.info("Columns of %s: %s", table.name, finder.summary())
        drafts = DraftReader(table, layouts[names])
        symbolic = columns.answer_format == "math"
        reader = ExampleReader(drafts, split, AnswerReading(), symbolic)
        yield Shard(split, table, reader, stamp_of(table))


def _first_rows(table: Table, read: ExampleReader, tables: int, faults: list[str]) -> list[Draft]:
    """Its share of the sample. What is wrong with each broken row is added to `faults`."""
    drafts: list[Draft] = []
    size, entries = 0, table.entries()
    for number, row in islice(entries, _ROWS // tables):
        try:
            if isinstance(row, Fault):
                raise CellError(row)
            drafts.append(draft := read.draft(number, row))
        except CellError as error:
            faults.append(f"{table.place(number)}: {error}.")
            continue
        if (size := size + len(draft.rationale) + len(draft.question)) > _CHARACTERS // tables:
            break
    # In a file that is sorted by label, the first rows show only one.
    if read.layout.answer and len(seen := {d.answer for d in drafts if d.answer}) < 2:
        for number, row in entries:
            with suppress(CellError):
                if not isinstance(row, Fault) and (draft := read.draft(number, row)).answer:
                    drafts += [draft] * (draft.answer not in seen)
                    seen.add(draft.answer)
            if len(seen) > _TABLES:
                break
    return drafts
