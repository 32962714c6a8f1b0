"""What English words mean and do, from a sentence encoder and the examples in `words.toml`."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import numpy as np

from whyfor.text.words import lemma

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
#: Texts to unit vectors. This is all that a plan needs of a model.
Encode = Callable[[Sequence[str]], np.ndarray]

#: The roles whose examples are single words, and which may be left out of a plan.
LIGHT = ("frame", "link", "thing")
#: A word takes the role of an example whose cosine to it is at least this.
_NEAR = 0.62
#: Below this cosine, one word is as likely to narrow another as to mean the same.
SYNONYM = 0.75
_MOST_REMEMBERED = 100_000


@dataclass(frozen=True)
class Scale:
    """What an adjective measures, and whether it points to more of that."""

    of: tuple[str, ...]
    more: bool


@dataclass(frozen=True)
class Examples:
    #: The roles of each word or phrase.
    roles: dict[tuple[str, ...], list[str]]
    scales: dict[str, list[Scale]]
    asks: dict[str, list[str]]
    cells: dict[str, list[str]]
    #: The units that measure one thing have one number.
    units: dict[str, int]
    numbers: dict[str, float]
    powers: dict[str, float]
    #: The verbs that are also the noun for their subject.
    subjects: list[str]


@cache
def examples() -> Examples:
    data = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
    numbers = {word: float(n) for n, word in enumerate(data["numbers"]["words"].split())}
    asks = {word: asked.split() for word, asked in data["asks"].items()}
    cells = {word: spelled.split() for word, spelled in data["cells"].items()}
    numbers |= data["numbers"]["multiples"]
    found = Examples(
        {},
        {},
        asks,
        cells,
        {word: n for n, own in enumerate(data["units"]["groups"]) for word in own.split()},
        numbers,
        data["numbers"]["powers"],
        data["verbs"]["subjects"].split(),
    )
    for role, listed in data["roles"].items():
        for phrase in listed.split(None if role in LIGHT else "|"):
            found.roles.setdefault(tuple(phrase.split()), []).append(role)
    for scale in data["scales"]:
        for way in ("more", "less"):
            for word in scale[way].split():
                own = Scale(tuple(scale["of"].split()), way == "more")
                found.scales.setdefault(word, []).append(own)
                if "date" not in own.of:  # `how old` asks for no date
                    asks.setdefault(word, []).extend(own.of)
    return found


class Lexicon:
    """It reads each word by itself, so that a word is encoded only once."""

    def __init__(self, encode: Encode, encode_names: Encode | None = None) -> None:
        """`encode_names` is for the words that every question needs, and may keep them on disk."""
        self._encode, self._encode_names = encode, encode_names or encode
        self._vectors: dict[str, np.ndarray] = {}
        self.nearest_example = lru_cache(_MOST_REMEMBERED)(self._nearest_example)
        self._words = [phrase[0] for phrase in examples().roles if len(phrase) == 1]
        self._words = [word for word in self._words if word.isalpha()] + list(examples().scales)

    def vectors(self, words: Iterable[str]) -> np.ndarray:
        """Unit vectors, less what all single words have in common."""
        centred = self._raw(list(words)) - self._centre
        return centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)

    def read(self, words: Iterable[str]) -> None:
        """Encode any new words in one pass."""
        if new := [word for word in words if word not in self._vectors]:
            self._raw(new)

    def read_names(self, words: Iterable[str]) -> None:
        """Encode the examples' words, or those of a graph's names."""
        if names := sorted(set(words)):
            self._vectors.update(zip(names, self._encode_names(names), strict=True))

    def _nearest_example(self, word: str) -> str | None:
        """The example that means nearly the same as a word, if there is one."""
        if (word,) in examples().roles or word in examples().scales:
            return word
        cosines = self._examples @ self.vectors([word])[0]
        return self._words[cosines.argmax()] if cosines.max() >= _NEAR else None

    def scales(self, word: str) -> list[Scale]:
        return examples().scales.get(self.nearest_example(lemma(word)) or "", [])

    @cached_property
    def _centre(self) -> np.ndarray:
        self.read_names(self._words)
        return self._raw(self._words).mean(0)

    @cached_property
    def _examples(self) -> np.ndarray:
        return self.vectors(self._words)

    def _raw(self, words: list[str]) -> np.ndarray:
        if not words:
            return np.empty((0, len(self._centre)), np.float32)
        known = self._vectors
        if new := sorted(set(words) - known.keys()):
            known.update(zip(new, self._encode(new), strict=True))
        if len(known) > _MOST_REMEMBERED:
            self._vectors = {}
        return np.stack([known[word] for word in words])
