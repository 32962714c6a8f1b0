"""The names of relations and kinds in plain words."""

import re
import tomllib
from importlib.resources import files

from whyfor.text.words import normalise


def word_lists(name: str) -> dict[str, frozenset[str]]:
    """The lists in one file of `words/`."""
    text = (files("whyfor.graph") / "words" / f"{name}.toml").read_text("utf-8")
    return {key: frozenset(words) for key, words in tomllib.loads(text).items()}


RELATION_NAMES = word_lists("relations")
_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def name_words(name: str) -> list[str]:
    """`ex:hasSideEffect`, `/drug/side_effect` and `drug.SIDE-EFFECT` end in `side`, `effect`."""
    last = re.split(r"[/#:.](?=\S)", name.rstrip("/"))[-1]
    return normalise(_CAMEL.sub(" ", last)).split() or [name.casefold()]


def is_symmetric(relation: str) -> bool:
    """Whether its name says that it holds both ways, as `married_to` does."""
    words = " ".join(name_words(relation))
    return re.sub(r"^(is|has) (a )?", "", words) in RELATION_NAMES["symmetric"]
