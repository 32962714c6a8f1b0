"""What goes wrong in a chain of thought: its ending, loops, and its length."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from whyfor.auditing.naming import names_answer
from whyfor.core.errors import InputError
from whyfor.data.examples import Example
from whyfor.data.prompts import infusion_prompt
from whyfor.models.sources import ModelSource, window_of
from whyfor.text.choices import choice_meant
from whyfor.text.conclusions import as_answer, is_finished, last_sentence
from whyfor.text.matching import SCALES, canonical, number_of, numbers_in
from whyfor.text.wording import WordCache

_AFTERTHOUGHT = re.compile(r",? (?:since|because)\b|, (?:not|as|which|so)\b")
_FORMULA = re.compile(r"[\\^=+]|\b[a-z] ?[-/] ?\d|[(\[]-?\w+, ?-?\w+[)\]]")
#: A loop is the same words three times in a row, or as often as it takes to fill this many.
_LOOP_WORDS = 24
_GRAM = 6
_PERIODS_TRIED = 3


def ends_rightly(row: Example) -> bool | None:
    """Whether its conclusion is the gold answer. `None` if it has none that can be told."""
    if not row.concluded:
        return None
    if not row.choices:
        return _ends_on_open_answer(row)
    meant = choice_meant(row.concluded, row.choices)
    return None if meant is None else canonical(meant) == canonical(row.answer)


def own_answer(row: Example) -> str:
    """What a model that learns from the chain learns to answer."""
    if ends_rightly(row) is not False:
        return row.answer
    return choice_meant(row.concluded, row.choices) or as_answer(row.concluded)


def _ends_on_open_answer(row: Example) -> bool | None:
    stated = _AFTERTHOUGHT.split(row.concluded)[0]
    result = as_answer(stated.rpartition("=")[2].strip())
    if any(map(row.accepts, dict.fromkeys((row.concluded, stated, result)))):
        return True
    if number_of(row.answer) is None:
        is_prose = not _FORMULA.search(f"{stated} {row.answer}")
        return is_prose and names_answer(replace(row, rationale=stated))
    if _FORMULA.search(re.sub(r"\\[$%]|\^\{?\\circ", "", result)):
        return False
    numbers = []
    for number, (start, end) in numbers_in(result):
        scale = SCALES.get(result[end:].strip().partition(" ")[0], 1)
        numbers += [number, number * scale]  # the question may ask "how many million"
        if not start:  # "40 dollars for the 5 days" says 40
            break
    return any(row.accepts(str(number)) for number in numbers) if numbers else None


def ending_fault(row: Example, concluding: float) -> str | None:
    """`concluding` is the share of the corpus's rationales that state a conclusion.

    Few people's rationales do, so only among chains is a missing one a fault.
    """
    if row.flaw == "no_assistant_turn" or not (row.rationale or row.flaw):
        return None
    if row.flaw or not row.answer:
        return "no_conclusion"
    if (is_right := ends_rightly(row)) is not None:
        return None if is_right else "wrong_conclusion"
    if not is_finished(row.rationale):
        return "no_conclusion" if concluding >= 0.25 else None
    ends_on_answer = concluding < 0.75 or names_answer(
        replace(row, rationale=last_sentence(row.rationale))
    )
    return None if ends_on_answer else "no_conclusion"


def loops(words: Sequence[str], different: int) -> bool:
    """`different` is the number of different words, which rules out most short texts."""
    if len(words) < _LOOP_WORDS or len(words) - different < _LOOP_WORDS * 2 // 3:
        return False
    ids = np.fromiter(map(hash, words), np.int64, len(words))
    grams = ids[: 1 - _GRAM].copy()
    for shift in range(1, _GRAM):
        grams = grams * 1_000_003 + ids[shift : shift + len(grams)]
    order = np.argsort(grams, kind="stable")
    gaps = np.diff(order)[np.diff(grams[order]) == 0]
    if len(gaps) < _LOOP_WORDS // 3:
        return False
    for period in np.argsort(-np.bincount(gaps), kind="stable")[:_PERIODS_TRIED].tolist():
        breaks = np.flatnonzero(np.r_[True, ids[period:] != ids[: len(ids) - period], True])
        longest = int(np.diff(breaks).argmax())
        start, end = breaks[longest], breaks[longest + 1] - 1 + period
        # A row of zeros in a matrix is no loop.
        has_words = any(map(str.isalpha, words[start : start + period]))
        if has_words and end - start >= max(3 * period, _LOOP_WORDS):
            return True
    return False


def length_test(model: ModelSource, longest: int | None) -> Callable[[Example], bool]:
    """Whether a row's question and rationale take more tokens than `longest`, or than fit."""
    from tokenizers import Tokenizer

    longest, file = longest or window_of(model.config()), model.file("tokenizer.json")
    if not file.is_file():
        raise InputError(f"{model.name} has no tokenizer.json. Add it with save_pretrained.")
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_truncation()
    tokenizer.no_padding()

    tokens_of = WordCache(lambda word: len(tokenizer.encode(f" {word}", add_special_tokens=False)))

    def is_too_long(row: Example) -> bool:
        text = infusion_prompt(row, "\n")
        # Word by word is far quicker, and only near the limit is it not near enough.
        if len(words := text.split()) > longest:
            return True
        about = sum(map(tokens_of.__getitem__, words))
        spaces = text.count("  ") + text.count("\n")
        if about * 0.85 > longest or about * 1.15 + 2 * spaces + 8 < longest:
            return about > longest
        return len(tokenizer.encode(text)) > longest

    return is_too_long
