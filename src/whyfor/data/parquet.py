"""Parquet files, through DuckDB."""

import glob
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import naming_failures, target_of
from whyfor.data import limits
from whyfor.data.text import too_large, whole_bytes

MAGIC = b"PAR1"
_CANNOT_HOLD = (
    "Parquet cannot hold these rows: every column needs a name that differs from the others in "
    "more than case, and text may not hold half a character. Write .jsonl."
)


def _connect() -> Any:
    import duckdb

    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute("set enable_progress_bar = false")  # it would draw on standard output
    return database


def _literal(text: str) -> str:
    """Text in SQL. A bound parameter would make DuckDB import pandas, which takes long."""
    return "'" + text.replace("'", "''") + "'"


def _literal_path(path: Path) -> str:
    return _literal(glob.escape(str(path.resolve())))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, str]]:
    import duckdb

    with tempfile.TemporaryDirectory() as folder, _connect() as database, path.open("rb") as raw:
        plain = path
        if raw.read(len(MAGIC)) != MAGIC:  # gzipped as a whole
            plain = Path(folder, "plain.parquet")
            plain.write_bytes(whole_bytes(path))
        try:
            yield database, _literal_path(plain)
        except (duckdb.Error, OSError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"{path} is damaged ({reason}). Copy or save it again.") from error


def _select_all(database: Any, file: str) -> Any:
    return database.execute(f"select * from read_parquet({file}, hive_partitioning=false)")


def parquet_schema(path: Path) -> tuple[list[str], dict[str, list[str]]]:
    """The columns, and the class names that the `datasets` library stores for numbered labels."""
    with _opened(path) as (database, file):
        notes = dict(
            database.execute(f"select key, value from parquet_kv_metadata({file})").fetchall()
        )
        sizes = f"select sum(total_uncompressed_size) from parquet_metadata({file})"
        if (database.execute(sizes).fetchone()[0] or 0) > limits.UNPACKED_BYTES:
            raise too_large(path)
        columns = [column[0] for column in _select_all(database, file).description]
    try:
        features = json.loads(notes[b"huggingface"])["info"]["features"]
        return columns, {name: kind["names"] for name, kind in features.items() if "names" in kind}
    except (KeyError, TypeError, ValueError):
        return columns, {}


def parquet_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    with _opened(path) as (database, file):
        result = _select_all(database, file)
        columns = [column[0] for column in result.description]
        number = 0
        while batch := result.fetchmany(2048):
            for values in batch:
                number += 1
                yield number, dict(zip(columns, values, strict=True))


@contextmanager
def parquet_writer(path: Path, columns: list[str]) -> Iterator[Callable[[str], object]]:
    """Takes lines of JSON. Their types are JSON's own, so text that looks like a date stays text.

    A column that mixes types becomes text.
    """
    import duckdb

    if len({column.lower() for column in columns}) < len(columns):  # some DuckDBs would rename one
        raise InputError(_CANNOT_HOLD)
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.jsonl")
        with rows.open("w", encoding="utf-8") as file:
            yield lambda line: file.write(f"{line}\n")
        misfits = duckdb.InvalidInputException, duckdb.BinderException, duckdb.ParserException
        try:
            with naming_failures(target_of(path), duckdb.IOException):
                _convert(rows, path, columns)
        except misfits as error:
            raise InputError(_CANNOT_HOLD) from error


def _convert(rows: Path, path: Path, columns: list[str]) -> None:
    with _connect() as database:
        source = f"read_ndjson_objects({_literal_path(rows)}, maximum_object_size={2**26})"
        (found,) = database.execute(f"select json_group_structure(json) from {source}").fetchone()
        shape = found or json.dumps(dict.fromkeys(columns, "VARCHAR"))
        shape = re.sub(r'"(?:NULL|JSON)"(?=[,\]}])', '"VARCHAR"', shape)
        # Mixed signs make a HUGEINT, which Parquet would store as a float.
        shape = re.sub(r'"(?:UBIGINT|HUGEINT)"(?=[,\]}])', '"BIGINT"', shape)
        typed = f"select from_json(json, {_literal(shape)}) as row from {source}"
        database.execute(
            f"copy (select row.* from ({typed})) to {_literal(str(path))} (format parquet)"
        )
