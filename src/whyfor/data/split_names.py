"""What splits are called, in columns and in file names, and what each is for."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from whyfor.core.errors import InputError
from whyfor.data.cells import quoted
from whyfor.text.lists import word_table

SPLITS = ("train", "validation", "test")
UNSPLIT = "all"

_SPELLINGS = {
    word: split for split, words in word_table("splits").items() for word in words.split()
}
_DATA_FILE = re.compile(
    r"\.(csv|tsv|json|jsonl|ndjson|parquet|xls[xm]?|ods)(\.gz)?$", re.IGNORECASE
)
_UNREADABLE = re.compile(
    r"\.(arrow|feather|(csv|tsv|jsonl?)\.(zst|bz2|xz|lz4|zip))$", re.IGNORECASE
)
_NOT_DATA = re.compile(r"(^|/)(\.|~\$|__)|(dataset_(infos?|dict)|(^|/)state)\.json$")


class SplitRoles(NamedTuple):
    train: str
    scored: str
    #: A third split, on which epochs and settings may be chosen.
    choosing: str | None


def roles_of(splits: Collection[str]) -> SplitRoles | None:
    """The split rule: the first trains and the last is scored. `None` if rows must be held out."""
    if len(splits) == 1 or UNSPLIT in splits:
        return None
    train, *between, scored = (split for split in SPLITS if split in splits)
    return SplitRoles(train, scored, between[0] if between else None)


def scored_split(splits: Collection[str]) -> str:
    """The split that counts in data that is given only to be scored."""
    return next((split for split in reversed(SPLITS) if split in splits), UNSPLIT)


def split_named(word: str) -> str | None:
    return _SPELLINGS.get(word.strip().lower())


def split_column(columns: Iterable[str]) -> str:
    """Where a copy notes the file that a row came from. A user's column is never replaced."""
    return "whyfor_split" if "split" in columns else "split"


def is_data_file(name: str) -> bool:
    return bool(_DATA_FILE.search(name)) and not _NOT_DATA.search(name)


def is_unreadable_table(name: str) -> bool:
    """Whether other tools read rows from such a file. A split must not lose them in silence."""
    return bool(_UNREADABLE.search(name))


def split_of_file(name: str) -> str | None:
    for part in reversed(PurePosixPath(name).parts):
        for word in reversed(re.findall("[a-z]+", part.lower())):
            if word in _SPELLINGS:
                return _SPELLINGS[word]
    return None


def files_by_split(names: Iterable[str], place: str) -> dict[str, list[str]]:
    """Sort relative paths into splits. A split has several files only if they are its shards."""
    found: dict[str, list[str]] = {}
    for name in sorted(filter(is_data_file, names)):
        found.setdefault(split_of_file(name) or UNSPLIT, []).append(name)
    if not found:
        raise InputError(f"{place} holds no CSV, TSV, JSON, JSON Lines, Parquet or xlsx file.")
    splits = {split: found[split] for split in SPLITS if split in found} or found
    for split, files in splits.items():
        if len({re.sub(r"-[0-9a-f]{16}|\d+", "", file) for file in files}) > 1:
            what = "the data" if split == UNSPLIT else f"the {split} split"
            raise InputError(
                f"{place} has several files that could be {what}: {quoted(files)}. "
                "Name one file, or keep one each for train, validation and test. To read them "
                "as shards, give a quoted pattern such as 'folder/*.jsonl'."
            )
    return splits
