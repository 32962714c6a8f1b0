"""The one reader of rows: it learns how to read each table of a source, and then streams it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.progress import log, quietly
from whyfor.data import answers, sampling
from whyfor.data.answers import AnswerReading, announce_open, are_open
from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.columns import ColumnFinder, Columns, cell_at
from whyfor.data.examples import Example, shared_choices
from whyfor.data.layout import ColumnLayout, find_layout, has_answers
from whyfor.data.records import parsed_lines
from whyfor.data.rows import RowReader
from whyfor.data.sampling import Look, look_through
from whyfor.data.sources import Source
from whyfor.data.tables import Entry, Table, record_table

#: A smaller source is looked through in less time than a glance would save.
_GLANCED_FROM_BYTES = 2**21
_GLANCED_ROWS = 200


@dataclass(frozen=True)
class Shard:
    split: str
    table: Table
    #: None for a test table without answers, which is left as it is.
    reader: RowReader | None
    stamp: tuple[int, ...]
    #: Which column is taken for what, in words.
    summary: str = ""

    def typed_rows(self) -> Iterator[tuple[Row, Example]]:
        """Each row's cells, and the row with its answer as typed. A broken one stops the run."""
        assert self.reader
        for number, row in self.table.rows():
            try:
                yield row, self.reader.as_typed(number, row)
            except CellError as error:
                self.table.refuse(number, str(error))

    def entries_at(self, numbers: Collection[int]) -> Iterator[Entry]:
        """The rows with these numbers, in file order. Other lines of JSON are not even parsed."""
        table, last = self.table, max(numbers, default=0)
        if table.lines and table.is_as_saved:
            lines = enumerate(islice(table.lines(), last), 1)
            wanted = partial(parsed_lines, (line for line in lines if line[0] in numbers))
            table = record_table(table.name, wanted, table.unit, table.columns)
        return islice((entry for entry in table.entries() if entry[0] in numbers), len(numbers))

    def check_unchanged(self) -> None:
        if stamp_of(self.table) != self.stamp:
            raise WhyforError(f"{self.table.name} changed while it was read. Run this again.")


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
    layouts, summaries, summary = {}, {}, ""
    for form, (first, *others) in alike.items():
        if others and first.sample:
            entries = (entry for table in (first, *others) for entry in table.sample or ())
            first = replace(first, sample=sorted(entries, key=sampling.checksum))
        layouts[form] = find(finder := ColumnFinder(first))
        summaries[form] = finder.summary()
        if layouts[form] and summaries[form] != summary:
            log.info("Columns of %s: %s", first.name, summary := summaries[form])
    shards = []
    for split, table in tables:
        layout = layouts[_form_of(table)]
        reader = RowReader(table, split, layout) if layout else None
        shards.append(Shard(split, table, reader, stamp_of(table), summaries[_form_of(table)]))
    return shards


def _form_of(table: Table) -> Hashable:
    return frozenset(table.columns), repr(table.roles), table.flag_only


def rationale_shards(
    tables: Sequence[tuple[str, Table]], columns: Columns, need_rationale: bool
) -> list[Shard]:
    """The shards of sampled tables of questions, answers and rationales."""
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
    #: Whether one row's answer could change how all are read, as a rare label or index does.
    heeds_rare_answers: bool


def glance(source: Source, columns: Columns) -> Survey | None:
    """Guess from a large source's first rows what `survey` will find, if they are enough."""
    paths = [table.path for _, table in source.tables]
    if sum(path.stat().st_size for path in paths if path) < _GLANCED_FROM_BYTES:
        return None
    count = max(_GLANCED_ROWS // len(paths), 2)
    with quietly(), suppress(InputError):
        looks = [look_through(t, islice(t.entries(), count), len(paths)) for _, t in source.tables]
        return survey(source, columns, [replace(look, is_all_sampled=True) for look in looks])
    return None


def survey(
    source: Source, columns: Columns, looks: Sequence[Look] = (), guess: Survey | None = None
) -> Survey:
    """Look through every row. A broken one is passed over, unless most rows are broken.

    A caller that has read the rows already, as a `guess` said to, gives its `looks` at them.
    """
    stamps = [s.stamp for s in guess.shards] if guess else [stamp_of(t) for _, t in source.tables]
    count = len(source.tables)
    looks = [
        look if look and look.tables == count else look_through(table, table.entries(), count)
        for (_, table), look in zip_longest(source.tables, looks)
    ]
    tables = [(s, look.added_to(t)) for (s, t), look in zip(source.tables, looks, strict=True)]
    shards = rationale_shards(tables, columns, need_rationale=True)
    shards = [replace(shard, stamp=stamp) for shard, stamp in zip(shards, stamps, strict=True)]
    layouts = [shard.reader.layout for shard in shards if shard.reader]
    faults: list[str] = []
    rows = [row for shard in shards for row in _typed(shard, shard.table.sample or [], faults)]
    gold = next((layout.answer for layout in layouts if layout.answer), None)
    not_indexes = sum(bool(r.choices and r.answer and not r.answer[0].isdecimal()) for r in rows)
    if heeds_rare_answers := bool(gold) and 2 * not_indexes <= len(rows):
        is_as_guessed = guess and layouts == [s.reader.layout for s in guess.shards if s.reader]
        rows += _rare_answers(shards, [look.kinds if is_as_guessed else None for look in looks])
    if len(faults) > len(rows):
        raise InputError(faults[0])
    labelled = [row for row in rows if row.answer]
    if not rows or (gold and not labelled):
        raise no_answers(source.name, shards[0])
    if labelled:
        if all(row.choices for row in labelled):
            labelled = answers.without_misfits(labelled, columns.answer_format)
        reading = settle(labelled, columns.answer_format, layouts)
        for reader in (shard.reader for shard in shards if shard.reader):
            reader.reading = reading
    labels = shared_choices(labelled)
    return Survey(source.name, source.named, shards, gold, labelled, labels, heeds_rare_answers)


def _typed(shard: Shard, entries: Iterable[Entry], faults: list[str]) -> list[Example]:
    """The sound rows in file order. What is wrong with each of the others is added to `faults`."""
    if not shard.reader:
        return []
    rows = []
    for number, row in sorted(entries, key=lambda entry: entry[0]):
        try:
            if isinstance(row, Fault):
                raise CellError(row)
            rows.append(shard.reader.as_typed(number, row))
        except CellError as error:
            faults.append(f"{shard.table.place(number)}: {error}.")
    return rows


def _rare_answers(shards: list[Shard], found: list[dict[str, int] | None]) -> list[Example]:
    """A row for each label or index that the sample lacks: one row can show how all are meant.

    `found` has the kinds of each shard's answers, where a pass has noted them.
    """
    if all(shard.table.is_all_sampled for shard in shards):
        return []
    seen = {
        shard.reader.kind_of_answer(row)
        for shard in shards
        if shard.reader
        for row in shard.table.some_rows()
    }
    rows = []
    for shard, kinds in zip(shards, found, strict=True):
        table, reader = shard.table, shard.reader
        if reader and len(seen) < sampling.KINDS and not table.is_all_sampled:
            if kinds is None:
                kinds = look_through(table, table.entries(), 1, reader.kind_of_answer).kinds or {}
            numbers = {number for kind, number in kinds.items() if kind not in seen}
            rows += _typed(shard, shard.entries_at(numbers), [])
            seen.update(kinds)
    return rows
