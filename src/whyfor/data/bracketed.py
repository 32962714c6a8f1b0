"""MetaQA's layout: no header, and on each line a question with its [topic], a tab, and answers."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from whyfor.core.files import expanded, short_name
from whyfor.data.grids import OnBroken
from whyfor.data.sources import Source
from whyfor.data.split_names import UNSPLIT, split_of_file
from whyfor.data.tables import Table, record_table
from whyfor.data.text import encoding_of, lines_of

_LINE = re.compile(r"[^\t]*\[[^\t]+\][^\t]*\t[^\t]+")
_SUFFIXES = (".txt", ".txt.gz", ".tsv", ".tsv.gz")


def bracketed_source(data: Any) -> Source | None:
    """The source of one such file, or of a folder of them. Any other data gives `None`."""
    if not isinstance(data, str | os.PathLike) or not os.fspath(data):
        return None
    path = expanded(data)
    if not path.is_dir():
        return Source(short_name(path), [(UNSPLIT, _table(path))]) if _fits(path) else None
    files = [(split_of_file(file.name), file) for file in sorted(path.glob("qa_*"))]
    tables = [(split, _table(file)) for split, file in files if split and _fits(file)]
    return Source(str(path), tables) if tables else None


def _fits(path: Path) -> bool:
    if not (path.is_file() and path.name.lower().endswith(_SUFFIXES)):
        return False
    lines = (line.strip() for line in lines_of(path, encoding_of(path)))
    first = next(filter(None, lines), "")
    return bool(_LINE.fullmatch(first)) and len(first.partition("\t")[0].split()) > 2


def _table(path: Path) -> Table:
    return record_table(short_name(path), partial(_rows, path), "line", ["question", "answers"])


def _rows(path: Path, on_broken: OnBroken) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines_of(path, encoding_of(path)), 1):
        question, *answers = line.strip().split("\t")
        if len(answers) > 1:
            on_broken(number, "more than one tab. Join the answers with |")
        elif question:
            yield number, {"question": question, "answers": "".join(answers).split("|")}
