"""The facts of every row of a source: on all cores, or shard by shard through an executor."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from whyfor.core.cache import Entry
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.executors import Executor
from whyfor.core.files import check_writable, home, move, real
from whyfor.core.parallel import WorkerPool, cores
from whyfor.core.progress import log, progress
from whyfor.core.work import Work
from whyfor.data.corpus import made_id
from whyfor.data.files import file_table
from whyfor.data.reader import Shard
from whyfor.data.tables import Table
from whyfor.rationales.audit.facts import RowFacts, unpacked
from whyfor.rationales.audit.row_audit import Batch, RowAudit
from whyfor.version import __version__

#: Raise it whenever a row would get other facts.
_VERSION = 10
_FACTS = "facts.jsonl"
BATCH_CHARACTERS = 250_000
#: A single file that is smaller is read again in less time than it is worth keeping.
CACHED_FROM_BYTES = 8 * 2**20
_LONG_WORK_CHARACTERS = 30_000_000
#: For the progress bar: about how much of its text a packed file takes up.
_PACKED_SHARE = 0.25

Advance = Callable[[float], None]


def scan(shards: list[Shard], audits: list[RowAudit], executor: Executor) -> list[RowFacts]:
    """Return every row's facts, in order."""
    entries = _entries(shards, audits, always=bool(executor.kind))
    if finished := sum(entry.is_whole() for entry in entries if entry):
        log.info("Shards that an earlier run finished: %d of %d.", finished, len(shards))
    if executor.kind:
        _submit(shards, audits, entries, executor)
    rows: list[RowFacts] = []
    counts: Counter[str] = Counter()
    sizes = [_characters(shard.table) for shard in shards]
    pool = WorkerPool(is_long=sum(sizes) > _LONG_WORK_CHARACTERS)
    with pool, progress("Auditing", sum(sizes)) as advance:
        for place, (shard, audit, entry) in enumerate(zip(shards, audits, entries, strict=True)):
            step = _Steps(advance, sizes[place])
            if entry:
                folder = entry.make(partial(_build, shard.table, audit, pool, step))
                lines = _lines(folder / _FACTS)
            else:
                lines = pool.map(audit, _batches(shard.table, step))
            for row in chain.from_iterable(map(unpacked, lines)):
                counts[shard.split] += 1
                row.id = row.id or made_id(shard.split, counts[shard.split])
                row.position, row.shard = len(rows), place
                rows.append(row)
            step(sizes[place])
    return rows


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
    shards: list[Shard], audits: list[RowAudit], entries: list[Entry | None], executor: Executor
) -> None:
    if not any(entries):
        log.mishap("--executor hands out files, and these rows are in none. They are read here.")
    missing = [
        (shard.table, audit, entry)
        for shard, audit, entry in zip(shards, audits, entries, strict=True)
        if entry and not entry.is_whole()
    ]
    at_once = min(executor.workers or max(cores() // (executor.cpus or 1), 1), len(missing))
    each = executor.cpus or (max(cores() // max(at_once, 1), 1) if executor.kind == "local" else 1)
    works = [
        Work(table.name, partial(_job, real(table.path), audit, entry, each), entry.is_whole)
        for table, audit, entry in missing
        if table.path
    ]
    if failures := executor.run(works, [{}] * at_once):
        more = f"\n{len(failures) - 1} more failed." if len(failures) > 1 else ""
        raise WhyforError(f"{failures[0]}{more}\nA rerun does only the shards that failed.")


def _job(path: Path, audit: RowAudit, entry: Entry, processes: int) -> None:
    with WorkerPool(processes) as pool:
        entry.make(partial(_build, file_table(path, streaming=True), audit, pool, lambda _: None))


def _build(
    table: Table, audit: RowAudit, pool: WorkerPool, advance: Advance, folder: Path, scratch: Path
) -> None:
    """Write a line a batch, so that a killed run goes on within a shard too."""
    part, done, size = scratch / _FACTS, 0, 0
    with suppress(FileNotFoundError, ValueError):
        for line in _lines(part):
            if line.endswith(b"\n") and unpacked(line):
                done, size = done + 1, size + len(line)
    if done:
        log.info("%s: going on where an earlier run stopped.", table.name)
    with part.open("ab") as file:
        file.truncate(size)
        for line in pool.map(audit, islice(_batches(table, advance), done, None)):
            file.write(line)
    move(part, folder / _FACTS)


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def _batches(table: Table, advance: Advance) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for entry in table.entries():
        batch.append(entry)
        if (size := size + _size(entry[1])) >= BATCH_CHARACTERS:
            yield batch
            advance(size)
            batch, size = [], 0
    if batch:
        yield batch


def _size(cell: Any) -> int:
    """Return about how much room it takes in a file."""
    if isinstance(cell, str):
        return len(cell) + 12
    inner: Iterable[Any] = cell.values() if isinstance(cell, dict) else cell
    return sum(map(_size, inner))


def _characters(table: Table) -> float:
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
