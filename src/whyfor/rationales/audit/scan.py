"""The facts of every row of a source: on all cores, or shard by shard through an executor."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from sys import intern
from typing import Any

import msgspec

from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.files import check_writable, home, move, real
from whyfor.core.parallel import WorkerPool
from whyfor.core.progress import log, progress
from whyfor.core.work import Work
from whyfor.data.corpus import made_id
from whyfor.data.files import file_table
from whyfor.data.reader import Shard, Survey
from whyfor.data.sampling import Look
from whyfor.data.tables import Table
from whyfor.rationales.audit.facts import RowFacts, unpacked
from whyfor.rationales.audit.row_audit import Batch, RowAudit
from whyfor.rationales.audit.workers import Workers
from whyfor.version import __version__

#: Raise it whenever a row would get other facts.
_VERSION = 12
_FACTS, _LOOK = "facts.jsonl", "look.json"
BATCH_CHARACTERS = 250_000
#: A single file that is smaller is read again in less time than it is worth keeping.
CACHED_FROM_BYTES = 8 * 2**20
#: For the progress bar: about how much of its text a packed file takes up.
_PACKED_SHARE = 0.25

Advance = Callable[[float], None]


@dataclass
class _Pass:
    """The one pass over a shard, which audits its rows and takes a look at them for the survey."""

    audit: RowAudit
    look: Look
    notes_answers: bool

    def batches(self, table: Table, advance: Advance) -> Iterator[Batch]:
        reader = self.audit.reader
        kind_of = reader.kind_of_answer if reader and self.notes_answers else None
        batch: Batch = []
        size = 0
        for entry, its_size in self.look.through(table, table.entries(), kind_of):
            batch.append(entry)
            if (size := size + its_size) >= BATCH_CHARACTERS:
                yield batch
                advance(size)
                batch, size = [], 0
        if batch:
            yield batch

    def build(
        self, table: Table, pool: WorkerPool, advance: Advance, folder: Path, scratch: Path
    ) -> None:
        """Write a line a batch, so that a killed run goes on within a shard too."""
        part, done, size = scratch / _FACTS, 0, 0
        with suppress(FileNotFoundError, msgspec.DecodeError):
            for line in _lines(part):
                if line.endswith(b"\n") and unpacked(line):
                    done, size = done + 1, size + len(line)
        if done:
            log.info("%s: going on where an earlier run stopped.", table.name)
        with part.open("ab") as file:
            file.truncate(size)
            file.writelines(pool.map(self.audit, islice(self.batches(table, advance), done, None)))
        (folder / _LOOK).write_text(json.dumps(vars(self.look), default=str))
        move(part, folder / _FACTS)

    def as_job(self, path: Path, entry: Entry, processes: int) -> None:
        with WorkerPool(processes) as pool:
            entry.make(partial(self.build, file_table(path, streaming=True), pool, lambda _: None))


def scan(
    plan: Survey, audits: list[RowAudit], workers: Workers
) -> tuple[list[RowFacts], list[Look]]:
    """Return every row's facts, in order, and a look at each shard."""
    shards = plan.shards
    passes = [_Pass(audit, Look(len(shards)), plan.heeds_rare_answers) for audit in audits]
    entries = _entries(shards, audits, always=bool(workers.executor.kind))
    if finished := sum(entry.is_whole() for entry in entries if entry):
        log.info("Shards that an earlier run finished: %d of %d.", finished, len(shards))
    if workers.executor.kind:
        _submit(shards, passes, entries, workers)
    rows: list[RowFacts] = []
    counts: Counter[str] = Counter()
    sizes = [characters(shard.table) for shard in shards]
    with progress("Auditing", sum(sizes)) as advance:
        for place, (shard, each, entry) in enumerate(zip(shards, passes, entries, strict=True)):
            step = _Steps(advance, sizes[place])
            if entry:
                folder = entry.make(partial(each.build, shard.table, workers.pool, step))
                each.look = Look(**json.loads((folder / _LOOK).read_bytes()))
                lines = _lines(folder / _FACTS)
            else:
                lines = workers.pool.map(each.audit, each.batches(shard.table, step))
            start = len(rows)
            for count, row in enumerate(_facts_in(lines), counts[shard.split] + 1):
                row.id = row.id or made_id(shard.split, count)
                row.position, row.shard = len(rows), place
                rows.append(row)
            counts[shard.split] += len(rows) - start
            step(sizes[place])
    return rows, [each.look for each in passes]


def _facts_in(lines: Iterator[bytes]) -> Iterator[RowFacts]:
    """Rows hold equal texts once between them, as the chains of one question do."""
    for line in lines:
        shared: Callable[[Any, Any], Any] = dict[Any, Any]().setdefault
        for row in unpacked(line):
            row.question, row.context = intern(row.question), intern(row.context)
            row.split, row.label = intern(row.split), intern(row.label)
            row.check, row.kinds = intern(row.check), shared(row.kinds, row.kinds)
            row.choices = shared(row.choices, tuple(map(intern, row.choices)))
            yield row


def _entries(shards: list[Shard], audits: list[RowAudit], always: bool) -> list[Entry | None]:
    """Say where each shard's facts are kept, if they are. A file is known by its size and times."""
    size = sum(shard.table.path.stat().st_size for shard in shards if shard.table.path)
    is_kept = always or len(shards) > 1 or size >= CACHED_FROM_BYTES
    try:
        check_writable(home() / "runs" / "entry")
    except InputError:
        if always:
            raise
        is_kept = False

    def entry(shard: Shard, audit: RowAudit) -> Entry | None:
        if not (is_kept and shard.table.path):
            return None
        reading = audit.signature() | {"batch": BATCH_CHARACTERS, "whyfor": __version__}
        file = [str(real(shard.table.path)), *shard.stamp]
        return Entry.of("audit", _VERSION, file=file, **reading)

    return list(map(entry, shards, audits))


def _submit(
    shards: list[Shard], passes: list[_Pass], entries: list[Entry | None], workers: Workers
) -> None:
    if not any(entries):
        log.mishap("--executor hands out files, and these rows are in none. They are read here.")
    missing = [
        (shard.table.name, real(shard.table.path), each, entry)
        for shard, each, entry in zip(shards, passes, entries, strict=True)
        if entry and shard.table.path and not entry.is_whole()
    ]
    cores = workers.cores_a_job(len(missing))
    workers.run(
        [
            Work(name, partial(each.as_job, path, entry, cores), entry.is_whole)
            for name, path, each, entry in missing
        ]
    )


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def characters(table: Table) -> float:
    if not table.path:
        return 0
    is_packed = table.path.suffix.lower() in (".gz", ".parquet", ".xlsx")
    return table.path.stat().st_size / (_PACKED_SHARE if is_packed else 1)


class _Steps:
    """Progress through one shard, whose size is only a guess."""

    def __init__(self, advance: Advance, size: float) -> None:
        self.advance, self.left = advance, size

    def __call__(self, amount: float) -> None:
        self.advance(step := min(amount, self.left))
        self.left -= step
