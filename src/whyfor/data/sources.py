"""What DATA stands for: a name, a file, a folder, a glob, a hub data set or rows in memory."""

import difflib
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded, is_pattern, short_name
from whyfor.core.progress import log
from whyfor.data import named
from whyfor.data.cells import quoted
from whyfor.data.columns import names_question_and_answer, plain
from whyfor.data.download import hub_files, is_hub_name
from whyfor.data.exports import as_exported
from whyfor.data.files import file_tables, workbook_tables
from whyfor.data.grids import Dialect, OnBroken
from whyfor.data.records import records_in
from whyfor.data.split_names import (
    SPLITS,
    UNSPLIT,
    files_by_split,
    is_data_file,
    is_unreadable_table,
    split_named,
    split_of_file,
)
from whyfor.data.tables import Table, frame_as_rows, read_table, record_table
from whyfor.data.text import encoding_of, lines_of


@dataclass(frozen=True)
class Source:
    name: str
    tables: list[tuple[str, Table]]  # each with its split, or "all"
    named: str | None = None


def open_source(
    data: Any, data_dir: str | os.PathLike[str] | None, kind: str, streaming: bool = False
) -> Source:
    """`kind` is the sort of named set that the caller can use: "rationales" or "lfqa".

    With `streaming`, no large file is read through just to list its columns.
    """
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        return _in_memory(data)
    text, path = os.fspath(data), expanded(data)
    names = [name for name, each in named.SETS.items() if each.kind == kind]
    if (name := text.lower()) in names:
        folder = data_dir or os.environ.get("WHYFOR_DATA_DIR")
        return Source(name, named.open_named(name, Path(folder) if folder else None), name)
    if text and path.is_dir():
        return _folder(path, names, streaming)
    if path.is_file():
        return Source(short_name(text), file_tables({UNSPLIT: [path]}, streaming))
    book, _, sheet = str(path).rpartition(":")
    if book.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")) and Path(book).is_file():
        return Source(text, workbook_tables(Path(book), UNSPLIT, sheet))
    if is_pattern(path):
        return Source(text, file_tables(_matching(path), streaming))
    if is_hub_name(text) and not is_data_file(text):
        return Source(text, file_tables(hub_files(text), streaming))
    if text and path.exists():
        raise InputError(f"{text} is a pipe or a device. Save its rows to a file first.")
    if name in named.SETS:
        raise InputError(f"{name} is data for other commands. Here, use {', '.join(names)}.")
    close = difflib.get_close_matches(name, names, 1)
    raise InputError(
        f"There is no file or folder {text!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Give a path, a hub data set (owner/name) or one of {', '.join(names)}."
    )


def _matching(pattern: Path) -> dict[str, list[Path]]:
    """The files by split, where their names give several."""
    found = sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    if not (files := [path for path in found if path.is_file() and is_data_file(path.name)]):
        raise InputError(f"There is no file or folder {str(pattern)!r}, and no data file fits it.")
    splits = [split_of_file(path.name) for path in files]
    if None in splits and set(splits) > {None, "train"}:
        raise _stray(str(pattern), str(files[splits.index(None)]))
    if None in splits or len(set(splits)) == 1:
        return {UNSPLIT: files}
    return {
        split: [path for path, own in zip(files, splits, strict=True) if own == split]
        for split in SPLITS
        if split in splits
    }


def _folder(folder: Path, names: list[str], streaming: bool) -> Source:
    for name in names:
        is_so_called = folder.resolve().name == named.SETS[name].folder
        if is_so_called and (tables := named.open_publishers_folder(name, folder)):
            return Source(name, tables, name)
    found = [path for depth in ("*", "*/*", "*/*/*") for path in folder.glob(depth)]
    files = [path.relative_to(folder).as_posix() for path in found if path.is_file()]
    packed = list(filter(is_unreadable_table, files))
    files = sorted(filter(is_data_file, files))
    top = [name for name in files if "/" not in name]
    splits = files_by_split(top or [name for name in files if name.count("/") == 1], str(folder))
    if missed := [name for name in packed if split_of_file(name) not in (None, *splits)]:
        raise InputError(
            f"{folder} also holds {missed[0]!r}, which whyfor cannot read. Unpack it, save it as "
            "JSON Lines or Parquet, or move it away."
        )
    paths = {split: [folder / name for name in own] for split, own in splits.items()}
    tables = file_tables(paths, streaming)
    unread = [name for name in files if not any(name in own for own in splits.values())]
    for name in unread:
        if not _is_a_selection(folder / name) and _holds_like_rows(folder / name, tables[0][1]):
            raise _stray(str(folder), name)
    if unread:
        log.info("Not read, since they are no part of the data: %s.", quoted(unread, 5))
    return Source(str(folder), tables)


def _is_a_selection(path: Path) -> bool:
    """Whether it is one of the two files that `select` writes."""
    stem, _, suffix = path.name.removesuffix(".gz").rpartition(".")
    return stem.endswith(".dropped") or any(
        path.parent.glob(f"{glob.escape(stem)}.dropped.{suffix}*")
    )


def _holds_like_rows(path: Path, table: Table) -> bool:
    """Whether a file has questions, or most of the table's columns. Notes and graphs have not."""
    try:
        columns = read_table(path, header=names_question_and_answer, streaming=True).columns
    except InputError:
        return False
    shared = set(map(plain, columns)) & set(map(plain, table.columns))
    return all(names_question_and_answer(columns)) or 2 * len(shared) > len(table.columns)


def _stray(place: str, name: str) -> InputError:
    return InputError(
        f"{place} also holds {name!r}, and it is not clear which split that belongs to. Move it "
        "away, name it as a shard of one (train-1, train-2), or give the files to read: one by "
        "its path, or several by a quoted pattern such as 'folder/train*'."
    )


def _in_memory(data: Any) -> Source:
    if isinstance(data, Mapping) and data and all(map(_holds_rows, data.values())):
        splits = {key: split for key in data if (split := split_named(str(key)))}
        if len(set(splits.values())) < len(splits):
            raise InputError(f"The data names a split twice: {quoted(splits)}. Pass one of each.")
        if splits and (strays := [str(key) for key in data if key not in splits]):
            raise InputError(
                f"The data has splits that whyfor does not know: {quoted(strays)}. Pass only "
                f"{', '.join(SPLITS)}, or one split by itself."
            )
        if splits:
            tables = [(s, _memory_table(data[k], f"the {k} split")) for k, s in splits.items()]
            return Source("the data", tables)
    return Source("the data", [(UNSPLIT, _memory_table(data, "the data"))])


def _holds_rows(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(row, Mapping) for row in value[:1])
    return hasattr(value, "columns") or hasattr(value, "features")


def _memory_table(data: Any, name: str) -> Table:
    """A `Dataset` is known by its methods, so its library is not imported."""
    class_names, data = {}, frame_as_rows(data, name)
    if isinstance(data, Mapping):
        rows = records_in(data, name)
    elif isinstance(data, Iterable) and not isinstance(data, bytes):
        rows = list(data)
        features = getattr(data, "features", None) or {}
        class_names = {key: kind.names for key, kind in features.items() if hasattr(kind, "names")}
    else:
        raise InputError(
            f"Cannot read rows from a {type(data).__name__}. Give a path, a name, a list of "
            "dicts, a pandas frame or a datasets.Dataset."
        )
    dialect = Dialect(class_names=class_names)
    return as_exported(record_table(name, lambda _: enumerate(rows, 1), dialect=dialect))


_BRACKETED_LINE = re.compile(r"[^\t]*\[[^\t]+\][^\t]*\t[^\t]+")
_BRACKETED_SUFFIXES = (".txt", ".txt.gz", ".tsv", ".tsv.gz")


def bracketed_source(data: Any) -> Source | None:
    """Open a file in MetaQA's layout, or a folder of them. Any other data gives `None`.

    It has no header, and on each line a question with its [topic], a tab, and the answers.
    """
    if not isinstance(data, str | os.PathLike) or not os.fspath(data):
        return None
    path = expanded(data)
    if not path.is_dir():
        return (
            Source(short_name(path), [(UNSPLIT, _bracketed_table(path))])
            if _is_bracketed(path)
            else None
        )
    files = [(split_of_file(file.name), file) for file in sorted(path.glob("qa_*"))]
    tables = [
        (split, _bracketed_table(file)) for split, file in files if split and _is_bracketed(file)
    ]
    return Source(str(path), tables) if tables else None


def _is_bracketed(path: Path) -> bool:
    if not (path.is_file() and path.name.lower().endswith(_BRACKETED_SUFFIXES)):
        return False
    lines = (line.strip() for line in lines_of(path, encoding_of(path)))
    first = next(filter(None, lines), "")
    return bool(_BRACKETED_LINE.fullmatch(first)) and len(first.partition("\t")[0].split()) > 2


def _bracketed_table(path: Path) -> Table:
    return record_table(
        short_name(path), partial(_bracketed_rows, path), "line", ["question", "answers"]
    )


def _bracketed_rows(path: Path, on_broken: OnBroken) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines_of(path, encoding_of(path)), 1):
        question, *answers = line.strip().split("\t")
        if len(answers) > 1:
            on_broken(number, "more than one tab. Join the answers with |")
        elif question:
            yield number, {"question": question, "answers": "".join(answers).split("|")}
