"""Word lists and tables of spellings, which are the data files in this folder."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _lines(name: str) -> list[str]:
    return [line for line in _text(name).splitlines() if line and not line.startswith("#")]


def word_list(name: str) -> frozenset[str]:
    """Return the words of the file `NAME.txt`."""
    return frozenset(" ".join(_lines(f"{name}.txt")).split())


def word_table(name: str) -> dict[str, str]:
    """Return the two columns of the file `NAME.tsv`."""
    return dict(line.partition("\t")[::2] for line in _lines(f"{name}.tsv"))


#: Each list of `cues.toml`, as the alternatives of a pattern.
CUES = {name: "|".join(each) for name, each in tomllib.loads(_text("cues.toml")).items()}
SPELLINGS: dict[str, dict[str, str]] = tomllib.loads(_text("spellings.toml"))


def respeller(name: str) -> Callable[[str], str]:
    """Return a function that applies the patterns of one table of `spellings.toml` in turn."""
    rules = [(re.compile(pattern), plain) for pattern, plain in SPELLINGS[name].items()]

    def respell(text: str) -> str:
        for pattern, plain in rules:
            text = pattern.sub(plain, text)
        return text

    return respell
