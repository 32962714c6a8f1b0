"""Whether a row's question and rationale are too long: in a model's tokens, or in words."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.options import PathName
from whyfor.data.examples import Example
from whyfor.data.prompts import infusion_prompt
from whyfor.models.sources import locate, window_of
from whyfor.text.words import WordCache, spaced_words


@dataclass(frozen=True)
class LengthLimit:
    longest: int
    #: Whether the user set it. Else it is a model's window.
    is_given: bool
    #: The path of a tokenizer.json, and when it was written. Without one, words are counted.
    tokenizer: tuple[str, int] | None = None

    def __call__(self, row: Example) -> bool:
        if not self.tokenizer:
            texts = row.question, *row.choices, row.rationale
            return sum(len(spaced_words(text)) for text in texts) > self.longest
        tokenizer, tokens_of = _loaded(self.tokenizer)
        text = infusion_prompt(row, "\n")
        # Word by word is far quicker, and only near the limit is it not near enough.
        if len(words := text.split()) > self.longest:
            return True
        about = sum(map(tokens_of.__getitem__, words))
        spaces = text.count("  ") + text.count("\n")
        if about * 0.85 > self.longest or about * 1.15 + 2 * spaces + 8 < self.longest:
            return about > self.longest
        return len(tokenizer.encode(text)) > self.longest


def length_limit(model: PathName | None, longest: int | None) -> LengthLimit | None:
    if not model:
        return LengthLimit(longest, is_given=True) if longest else None
    source = locate(model, families=None)
    if not (file := source.file("tokenizer.json")).is_file():
        raise InputError(f"{source.name} has no tokenizer.json. Add it with save_pretrained.")
    tokenizer = str(file.absolute()), file.stat().st_mtime_ns
    return LengthLimit(longest or window_of(source.config()), bool(longest), tokenizer)


@lru_cache(maxsize=1)
def _loaded(file: tuple[str, int]) -> tuple[Any, WordCache[int]]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(file[0])
    tokenizer.no_truncation()
    tokenizer.no_padding()
    counts = WordCache(lambda word: len(tokenizer.encode(f" {word}", add_special_tokens=False)))
    return tokenizer, counts
