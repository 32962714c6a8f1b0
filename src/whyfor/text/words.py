"""English words: where they are in a text, their lemmas, and which of them say little."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


def _lines(name: str) -> list[str]:
    text = (Path(__file__).parent / "lists" / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def word_list(name: str) -> frozenset[str]:
    """The words of the file `lists/NAME.txt`."""
    return frozenset(" ".join(_lines(f"{name}.txt")).split())


def word_table(name: str) -> dict[str, str]:
    """The two columns of the file `lists/NAME.tsv`."""
    return dict(line.partition("\t")[::2] for line in _lines(f"{name}.tsv"))


STOP_WORDS = word_list("stop_words")
#: Lemmas that fit a question on any subject, and so make poor keywords.
FILLER = word_list("filler")

#: Stop words in any other case.
ACRONYMS = frozenset({"US", "IT", "WHO"})

#: For a character class: Thai, Lao, Burmese, Khmer, kana and Han, which put no space between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
#: In those, and in Korean with its particles, a word may be only a part of what spaces set off.
RUN_TOGETHER = re.compile(f"[{UNSPACED}\u1100-\u11ff\uac00-\ud7af]")

_ADVERB = re.compile(r"...(?:ally|ously|tly|ely|ingly|edly)$")
_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"


def _word_pattern(joining_stop: str) -> str:
    """The one definition of a word. S&P, don't, 3.5, 1,000 and C++ stay whole."""
    joint = rf"['’&]|{joining_stop}|(?<=\d),(?=\d)"
    return rf"{_LETTERS}(?:(?:{joint}){_LETTERS})*(?:(?:\+\+|#)(?!\w))?"


# In a label, a full stop joins letters, as in "U.S.". A stored graph's keys were made so.
_PART = _word_pattern(r"\.")
_PARTS = re.compile(_PART)
_WORDS = re.compile(rf"{_PART}(?:[-‐‑]{_PART})*")
#: In a rationale it joins only digits, since a missing space in "owl.It" must hide no answer.
PROSE_WORD = re.compile(_word_pattern(r"(?<=\d)\.(?=\d)"))
_ACCENTS = re.compile(r"[\u0300-\u036f]")


class Word(NamedTuple):
    text: str
    start: int
    end: int


def words(text: str, *, split_hyphens: bool = False) -> list[Word]:
    """The words of `text` as typed, each with `text[word.start:word.end] == word.text`."""
    pattern = _PARTS if split_hyphens else _WORDS
    return [Word(found[0], *found.span()) for found in pattern.finditer(text)]


def caseless(text: str) -> str:
    """The text without case and accents: `Crêpe` gives `crepe`."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    return text.casefold()


def normalise(text: str) -> str:
    """The form in which labels are compared: `Crêpe_Suzette!` gives `crepe suzette`."""
    return " ".join(_PARTS.findall(caseless(text)))


@lru_cache(maxsize=200_000)
def lemma(word: str) -> str:
    """The dictionary form of a word, in lower case: `Mice` gives `mouse`."""
    import simplemma

    word = word.lower().replace("’", "'").removesuffix("'s")
    return simplemma.lemmatize(word, "en").lower() if word else word


@lru_cache(maxsize=200_000)
def is_coined(label: str) -> bool:
    """Whether a label has words, and the dictionary has none of them: a brand, or a code."""
    import simplemma

    parts = _PARTS.findall(label)
    return bool(parts) and not any(simplemma.is_known(part, "en") for part in parts)


def is_common_word(word: str) -> bool:
    """Whether the dictionary has it in lower case: "River", but neither "Texas" nor "Hilton"."""
    import simplemma

    word = word.lower()
    return simplemma.is_known(word, "en") and simplemma.lemmatize(word, "en").islower()


def is_stop_word(word: str) -> bool:
    return word not in ACRONYMS and word.lower().replace("’", "'") in STOP_WORDS


def is_filler(word: str) -> bool:
    """Whether a word says nothing of a question's subject."""
    if len(word) == 1 or word.isdigit() or is_stop_word(word) or _ADVERB.search(word):
        return True
    return word.lower() in FILLER or lemma(word) in FILLER


def folded(text: str) -> str:
    """Text without its letter case and spacing, for comparing."""
    return " ".join(text.casefold().split())
