"""Parquet files, through DuckDB."""

import glob
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whyfor.data.text import whole_bytes
from whyfor.errors import InputError

MAGIC = b"PAR1"


def _connect() -> Any:
    import duckdb

    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    database.execute("set enable_progress_bar = false")  # it would draw on standard output
    return database


def _literal_path(path: Path) -> str:
    """A path in SQL. A bound parameter would make DuckDB import pandas, which takes long."""
    return "'" + glob.escape(str(path.resolve())).replace("'", "''") + "'"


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
