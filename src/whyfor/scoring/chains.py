"""What goes wrong in a chain of thought: its ending, loops, and its length."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from whyfor.data.conclusions import as_answer, is_finished, last_sentence
from whyfor.data.examples import Example
from whyfor.data.matching import canonical, number_of, numbers_in
from whyfor.data.prompts import infusion_prompt
from whyfor.errors import InputError
from whyfor.scoring.naming import named_choices, names_answer
from whyfor.scoring.wording import Remembered
from whyfor.training.models import ModelSource, window_of

_KEYED = re.compile(r"(?:(?:option|choice) )?(?:\(([a-z])\)|([a-z])(?:[.):]|$))\s*")
#: A loop is the same words three times in a row, or as often as it takes to fill this many.
_LOOP_WORDS = 24
_GRAM = 6
_PERIODS_TRIED = 3


def ends_rightly(row: Example) -> bool | None:
    """Whether its conclusion is the gold answer. `None` if it has none that can be told."""
    if not row.concluded:
        return None
    return _ends_on_gold_choice(row) if row.choices else _ends_on_open_answer(row)


def _ends_on_gold_choice(row: Example) -> bool | None:
    stated, spelled = canonical(row.concluded), [canonical(choice) for choice in row.choices]
    if stated in spelled:
        return stated == canonical(row.answer)
    keyed = _KEYED.match(row.concluded.lower())
    rest = row.concluded[keyed.end() :] if keyed else row.concluded
    opening = canonical(rest) + " "
    leading = [each for each in spelled if re.match(rf"{re.escape(each)}\W", opening)]
    if leading:
        # "salt or sand" names two, and is neither.
        several = len(named_choices(replace(row, rationale=rest))) > 1 and " or " in opening
        return None if several else max(leading, key=len) == canonical(row.answer)
    index = ord(keyed[1] or keyed[2]) - ord("a") if keyed else len(row.choices)
    return row.choices[index] == row.answer if index < len(row.choices) else None


def _ends_on_open_answer(row: Example) -> bool | None:
    stated = row.concluded
    result = stated.rpartition("=")[2].strip()
    if any(map(row.accepts, dict.fromkeys((stated, as_answer(result))))):
        return True
    if number_of(row.answer) is None:
        is_prose = not any(sign in stated for sign in "\\^=+/")
        return is_prose and names_answer(replace(row, rationale=stated))
    numbers = [number for number, _ in numbers_in(result)]
    if re.search(r"[\\^]", re.sub(r"\\[$%]|\^\{?\\circ", "", result)) or not numbers:
        return False if numbers else None
    return any(row.accepts(str(number)) for number in numbers)


def ending_fault(row: Example, concluding: float) -> str | None:
    """`concluding` is the share of the corpus's rationales that state a conclusion.

    Few people's rationales do, so only among chains is a missing one a fault.
    """
    if row.flaw == "no_assistant_turn" or not (row.rationale or row.flaw):
        return None
    if row.flaw or not row.answer:
        return "no_conclusion"
    if row.concluded:
        return "wrong_conclusion" if ends_rightly(row) is False else None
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

    tokens_of = Remembered(lambda word: len(tokenizer.encode(f" {word}", add_special_tokens=False)))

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
