"""Parquet files, through pyarrow."""

import base64
import io
import json
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.data import limits
from whyfor.data.cells import Number, Row, flat
from whyfor.data.grids import Dialect
from whyfor.data.text import too_large, whole_bytes

MAGIC = b"PAR1"
_ROWS_A_BATCH = 1024


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet as pq
    from pyarrow import ArrowException

    with path.open("rb") as raw:
        is_gzipped = not raw.peek(len(MAGIC)).startswith(MAGIC)
        source = io.BytesIO(whole_bytes(path)) if is_gzipped else raw
        try:
            yield pq.ParquetFile(source, pre_buffer=False, buffer_size=2**20)
        except (ArrowException, OSError, OverflowError, UnicodeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{path} is damaged ({reason}). Copy or save it again.") from error


def parquet_columns(path: Path) -> tuple[list[str], Dialect]:
    """The columns' names, and their types and class names for a copy."""
    with _opened(path) as file:
        schema, groups = file.schema_arrow, map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > limits.UNPACKED_BYTES:
            raise too_large(path)
        ordered = [each.name for each in schema if getattr(each.type, "ordered", False)]
        orders = {
            name: list(map(flat, batch[name].dictionary.to_pylist()))
            for batch in islice(file.iter_batches(1, columns=ordered), 1 if ordered else 0)
            for name in ordered
        }
    if len(set(schema.names)) < len(schema.names):
        raise InputError(f"Two columns of {path} have the same name. Rename one.")
    class_names = {}
    with suppress(KeyError, TypeError, ValueError):  # Only the `datasets` library stores these.
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        class_names = {name: kind["names"] for name, kind in features.items() if "names" in kind}
    stored = base64.b64encode(schema.serialize()).decode()
    return schema.names, Dialect(schemas=[stored], class_names=class_names, orders=orders)


def parquet_records(path: Path) -> Iterator[tuple[int, Row]]:
    with _opened(path) as file:
        batches = file.iter_batches(_ROWS_A_BATCH, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)


@contextmanager
def parquet_writer(
    path: Path, header: list[str], dialect: Dialect
) -> Iterator[Callable[[Row], None]]:
    """Take rows one at a time. They wait in a temporary file, since the last may change a type."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = _Types(dialect)
    rows: list[Row] = []
    batches = 0

    def set_aside() -> None:
        nonlocal batches
        columns = {name: [row.get(name) for row in rows] for name in header}
        types.admit(columns)
        pickle.dump(columns, waiting)
        batches += 1
        rows.clear()

    def write(row: Row) -> None:
        rows.append(row)
        if len(rows) == _ROWS_A_BATCH:
            set_aside()

    with tempfile.TemporaryFile() as waiting:  # It has no name, so nothing else can write to it.
        try:
            yield write
            set_aside()
            waiting.seek(0)
            with path.open("wb") as file, pq.ParquetWriter(file, types.schema(header)) as writer:
                for _ in range(batches):
                    columns = pickle.load(waiting)
                    writer.write_table(pa.table(types.arrays(columns), writer.schema))
        except (UnicodeError, pa.ArrowException) as error:
            reason = "half a character" if isinstance(error, UnicodeError) else error
            raise InputError(f"Parquet cannot hold these rows: {reason}. Write .jsonl.") from error


class _Types:
    """Each column's type: the source's own, else that of its values, else text where they mix."""

    def __init__(self, dialect: Dialect) -> None:
        import pyarrow as pa

        schemas = [pa.ipc.read_schema(pa.py_buffer(base64.b64decode(s))) for s in dialect.schemas]
        self.metadata = schemas[0].metadata if schemas else None
        self.orders = dialect.orders
        self.misfits = (pa.ArrowException, OverflowError, TypeError)
        self.fields: dict[str, Any] = {}
        self.mixed: set[str] = set()
        for field in (field for schema in schemas for field in schema):
            self._widen(field)
        self.stated = set(self.fields)

    def admit(self, columns: dict[str, list[Any]]) -> None:
        import pyarrow as pa

        for name in columns.keys() - self.mixed:
            try:
                if name not in self.stated:
                    self._widen(pa.field(name, pa.infer_type([None, *map(_native, columns[name])])))
                if name not in self.mixed:
                    self._array(name, columns[name])
            except self.misfits:
                self.mixed.add(name)

    def _widen(self, field: Any) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        both = [pa.schema([each]) for each in (self.fields.get(field.name, field), field)]
        try:
            wider = pa.unify_schemas(both, promote_options="permissive")
            pq.ParquetWriter(pa.BufferOutputStream(), wider).close()  # It refuses an empty record.
            self.fields[field.name] = wider[0]
        except self.misfits:
            self.mixed.add(field.name)

    def schema(self, header: list[str]) -> Any:
        import pyarrow as pa

        for name in header:
            if name in self.mixed or (name not in self.stated and self.fields[name].type == "null"):
                self.fields[name] = pa.field(name, pa.string())
        return pa.schema([self.fields[name] for name in header], self.metadata)

    def arrays(self, columns: dict[str, list[Any]]) -> list[Any]:
        return [self._array(name, values) for name, values in columns.items()]

    def _array(self, name: str, values: list[Any]) -> Any:
        import pyarrow as pa

        if name in self.mixed:
            values = [None if value is None else flat(value) for value in values]
        elif name not in self.stated:
            values = list(map(_native, values))
        order = self.orders.get(name, [])  # Arrow numbers categories as it meets them.
        return pa.array([*order, *values], self.fields[name].type)[len(order) :]


def _native(value: Any) -> Any:
    """JSON's numbers, which are kept as typed, and NumPy's values become Python's."""
    if isinstance(value, Number):
        return value.value
    if isinstance(value, dict):
        return {key: _native(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_native, value))
    if type(value).__name__ in ("NAType", "NaTType") or (
        isinstance(value, float) and value != value
    ):
        return None
    return _native(value.tolist()) if hasattr(value, "tolist") else value
