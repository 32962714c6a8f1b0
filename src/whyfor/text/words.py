"""The one tokeniser: a text's words, or all its tokens; their lemmas; and which say little."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from operator import iadd
from sys import intern
from typing import NamedTuple, TypeVar

from whyfor.text.lists import word_list, word_table

Value = TypeVar("Value")

_CACHED_WORDS = 500_000

STOP_WORDS = word_list("stop_words")
#: Lemmas that fit a question on any subject, and so make poor keywords.
FILLER = word_list("filler")
ARTICLES = frozenset({"a", "an", "the"})
#: Words that never single out a choice.
FUNCTION_WORDS = word_list("function_words")
#: Lemmas with which people announce an answer.
ANNOUNCING = word_list("announcing")
#: Lemmas that say nothing of a rationale's subject.
IDLE_WORDS = STOP_WORDS | ANNOUNCING | {"be"}
_NEGATIONS = word_list("negations")
NEGATION = re.compile(rf"\b(?:{'|'.join(sorted(_NEGATIONS))})\b|n['’]t\b", re.IGNORECASE)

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
#: Where two answers or questions are compared, a sign may be all that differs: 2+3 is not 2*3.
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[^\W\d_{UNSPACED}]+|\S")
_SPACED = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_DIGITS = {word: digits for digits, word in word_table("numbers").items()} | {"hundred": "100"}
_NLI_VERBS = {"entail": "entailment", "contradict": "contradiction"}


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


def typed_words(text: str) -> list[re.Match[str]]:
    """A rationale's words as typed, with their places."""
    return list(PROSE_WORD.finditer(text))


def tokens(text: str) -> list[str]:
    """Its numbers, runs of letters and signs. In a script without spaces, each character is one."""
    return _TOKEN.findall(text)


def spaced_words(text: str) -> list[str]:
    """Its words as a word processor counts them, by which lengths are measured."""
    return text.split() if text.isascii() else _SPACED.findall(text)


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


@lru_cache(maxsize=_CACHED_WORDS)
def base(word: str) -> str:
    """The lemma, without accents. A number has one spelling: `1,000.0` gives `1000`."""
    if _NUMBER.fullmatch(word):
        digits = word.replace(",", "")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    plain = lemma(word if word.isascii() else normalise(word))
    return intern(_DIGITS.get(plain) or _NLI_VERBS.get(plain, plain))


class WordCache(dict[str, Value]):
    """A function of a word as a table. Over millions of words it beats `lru_cache`."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, word: str) -> Value:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        value = self[word] = self.function(word)
        return value


_BASES = WordCache(lambda typed: tuple(map(base, PROSE_WORD.findall(typed.lower()))))


def bases(text: str) -> list[str]:
    return reduce(iadd, map(_BASES.__getitem__, text.split()), [])


def is_negated(text: str, lemmas: set[str] | None = None) -> bool:
    """Whether it holds a negation. Its `lemmas` rule out most texts quicker than the pattern."""
    if " not " in text:
        return True
    is_contracted = "'t" in text or "'T" in text or "’" in text
    may_be = lemmas is None or is_contracted or not _negating().isdisjoint(lemmas)
    return may_be and bool(NEGATION.search(text))


@cache
def _negating() -> frozenset[str]:
    return frozenset(map(base, _NEGATIONS))
