"""The one reader of rows: it learns how to read each table of a source, and then streams it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.progress import log
from whyfor.data import answers, limits, sampling
from whyfor.data.answers import AnswerReading, announce_open, are_open
from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.columns import ColumnFinder, Columns, cell_at
from whyfor.data.examples import Example, shared_choices
from whyfor.data.layout import ColumnLayout, find_layout, has_answers
from whyfor.data.rows import RowReader
from whyfor.data.sources import Source
from whyfor.data.tables import Entry, Table


@dataclass(frozen=True)
class Shard:
    split: str
    table: Table
    #: None for a test table without answers, which is left as it is.
    reader: RowReader | None
    stamp: tuple[int, ...]

    def typed_rows(self) -> Iterator[tuple[Row, Example]]:
        """Each row's cells, and the row with its answer as typed. A broken one stops the run."""
        assert self.reader
        for number, row in self.table.rows():
            try:
                yield row, self.reader.as_typed(number, row)
            except CellError as error:
                self.table.refuse(number, str(error))

    def changed(self) -> WhyforError:
        return WhyforError(f"{self.table.name} changed while it was read. Run this again.")


def stamp_of(table: Table) -> tuple[int, ...]:
    """Its file's size and times, by which a change is noticed."""
    found = table.path.stat() if table.path else None
    return (found.st_size, found.st_mtime_ns, found.st_ctime_ns) if found else ()


def shards_of(
    tables: Sequence[tuple[str, Table]], find: Callable[[ColumnFinder], ColumnLayout | None]
) -> list[Shard]:
    """Give each table its reader. Tables with the same columns are read alike.

    `find` gives their layout, or None for a table that is left out.
    """
    alike: dict[Hashable, list[Table]] = defaultdict(list)
    for _, table in tables:
        alike[_form_of(table)].append(table)
    layouts, summary = {}, ""
    for form, (first, *others) in alike.items():
        if others and first.sample:
            entries = (entry for table in (first, *others) for entry in table.sample or ())
            first = replace(first, sample=sorted(entries, key=sampling.checksum))
        layouts[form] = find(finder := ColumnFinder(first))
        if layouts[form] and finder.summary() != summary:
            log.info("Columns of %s: %s", first.name, summary := finder.summary())
    shards = []
    for split, table in tables:
        layout = layouts[_form_of(table)]
        reader = RowReader(table, split, layout) if layout else None
        shards.append(Shard(split, table, reader, stamp_of(table)))
    return shards


def _form_of(table: Table) -> Hashable:
    return frozenset(table.columns), repr(table.roles), table.flag_only


def rationale_shards(
    tables: Sequence[tuple[str, Table]], columns: Columns, need_rationale: bool
) -> list[Shard]:
    """The shards of sampled tables of questions, answers and rationales."""
    answers.check_answer_format(columns.answer_format)
    needed = {_form_of(table) for split, table in tables if split != "test"}
    needed.add(_form_of(tables[0][1]))

    def find(finder: ColumnFinder) -> ColumnLayout | None:
        if _form_of(finder.table) not in needed and not has_answers(finder, columns):
            log.warning("%s has no answers, so it is left out.", finder.table.name)
            return None
        layout = find_layout(finder, columns, need_rationale)
        column, rows = layout.rationale, finder.table.some_rows()
        if need_rationale and column and rows and not any(_is_filled(r, column) for r in rows):
            raise InputError(
                f"{finder.table.name}: the rationale column {column!r} is empty in every row.",
                option="rationale",
                advice=f"Name another with --rationale. {finder.listing()}",
            )
        return layout

    return shards_of(tables, find)


def _is_filled(row: Row, column: str) -> bool:
    return bool(cell.strip() if isinstance(cell := cell_at(row, column), str) else cell)


def no_answers(name: str, shard: Shard) -> InputError:
    assert shard.reader
    layout = shard.reader.layout
    return InputError(
        f"{name} has no rows with an answer in "
        f"{layout.answer or layout.reply or layout.rationale!r}.",
        option="answer",
        advice=f"Add some, or name another column with --answer. "
        f"{ColumnFinder(shard.table).listing()}",
    )


def settle(
    rows: list[Example], answer_format: str | None, layouts: list[ColumnLayout]
) -> AnswerReading:
    """Find out how the rows' answers are meant, and read them so."""
    if with_choices := [row for row in rows if row.choices]:
        if bare := next((row for row in rows if not row.choices), None):
            raise InputError(
                f"{bare.source[0]} has no choices column, but {with_choices[0].source[0]} has. "
                "Give both the same columns."
            )
        are_texts = all(layout.has_distractors for layout in layouts)
        return answers.settle_answers(rows, "text" if are_texts else answer_format)
    is_nli = all(layout.is_nli for layout in layouts)
    if (answer_format or not is_nli) and are_open(rows, answer_format):
        announce_open(rows, answer_format)
        return AnswerReading()
    return answers.settle_labels(rows, is_nli, answer_format)


@dataclass(frozen=True)
class Survey:
    """How to read a source of any size, one row at a time."""

    name: str
    #: The named set, if it is one.
    named: str | None
    shards: list[Shard]
    #: The column of gold answers, if there is one.
    gold: str | None
    #: Rows with a gold answer, drawn from the whole source.
    sample: list[Example]
    #: The choices, where every row has the same.
    labels: tuple[str, ...] | None


def survey(source: Source, columns: Columns) -> Survey:
    """Look through every row. A broken one is passed over, unless most rows are broken."""
    stamps = [stamp_of(table) for _, table in source.tables]
    tables = [(s, sampling.sampled(t, t.entries(), len(source.tables))) for s, t in source.tables]
    shards = rationale_shards(tables, columns, need_rationale=True)
    shards = [replace(shard, stamp=stamp) for shard, stamp in zip(shards, stamps, strict=True)]
    readers = [(shard.table, shard.reader) for shard in shards if shard.reader]
    rows: list[Example] = []
    faults: list[str] = []
    for table, reader in readers:
        own = _typed(table, reader, table.sample or [], faults)
        rows += own + _typed(table, reader, _rare_answers(table, reader, own), [])
    if len(faults) > len(rows):
        raise InputError(faults[0])
    gold = next((reader.layout.answer for _, reader in readers if reader.layout.answer), None)
    labelled = [row for row in rows if row.answer]
    if not rows or (gold and not labelled):
        raise no_answers(source.name, shards[0])
    if labelled:
        if all(row.choices for row in labelled):
            labelled = answers.without_misfits(labelled, columns.answer_format)
        reading = settle(labelled, columns.answer_format, [reader.layout for _, reader in readers])
        for _, reader in readers:
            reader.reading = reading
    return Survey(source.name, source.named, shards, gold, labelled, shared_choices(labelled))


def _typed(
    table: Table, reader: RowReader, entries: list[Entry], faults: list[str]
) -> list[Example]:
    """The sound rows in file order. What is wrong with each of the others is added to `faults`."""
    rows = []
    for number, row in sorted(entries, key=lambda entry: entry[0]):
        try:
            if isinstance(row, Fault):
                raise CellError(row)
            rows.append(reader.as_typed(number, row))
        except CellError as error:
            faults.append(f"{table.place(number)}: {error}.")
    return rows


def _rare_answers(table: Table, reader: RowReader, sample: list[Example]) -> list[Entry]:
    """A row for each label or index that the sample lacks: one row can show how all are meant."""
    column = reader.layout.answer
    not_indexes = sum(bool(r.choices and r.answer and not r.answer[0].isdecimal()) for r in sample)
    if not column or table.is_all_sampled or 2 * not_indexes > len(sample):
        return []

    def kind_of(row: Row) -> Hashable:
        with suppress(CellError):
            choices = reader.choices.read(row)[0] if reader.layout.choices else ()
            return str(cell_at(row, column)), len(choices)
        return None

    seen = {kind_of(row) for _, row in table.sample or () if not isinstance(row, Fault)}
    # With so many kinds, the answers are open or are the choices' texts.
    if len(seen) >= (most := 4 * limits.LABELS):
        return []
    found = sampling.one_of_each(table, kind_of, most)
    return [entry for kind, entry in found.items() if kind not in seen]
