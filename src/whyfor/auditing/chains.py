"""What goes wrong in a chain of thought: its ending, loops, and its length."""

from collections.abc import Callable, Sequence

import numpy as np

from whyfor.auditing.answer_check import check_answer, is_chain
from whyfor.core.errors import InputError
from whyfor.data.examples import Example
from whyfor.data.prompts import infusion_prompt
from whyfor.models.sources import ModelSource, window_of
from whyfor.text.closings import calculates
from whyfor.text.sealing import PLACEHOLDER
from whyfor.text.wording import ANNOUNCING, WordCache, bases, typed_words
from whyfor.text.words import FILLER, STOP_WORDS

#: A loop is the same words three times in a row, or as often as it takes to fill this many.
_LOOP_WORDS = 24
_GRAM = 6
_PERIODS_TRIED = 3
#: Sealing is slow, and a longer text is never just an answer.
_LONGEST_GIVEAWAY = 600
_IDLE = STOP_WORDS | FILLER | ANNOUNCING | {"be"}


def own_answer(row: Example) -> str:
    """What a model that learns from the chain learns to answer."""
    check = check_answer(row)
    is_usable = check.answer in row.choices if row.choices else check.answer
    return check.answer if check.outcome == "wrong" and is_usable and is_chain(row) else row.answer


def ending_fault(row: Example, concluding: float) -> str | None:
    """`concluding` is the share of the corpus's rationales that state a conclusion.

    Few people's rationales do, so only among chains is a missing one a fault.
    """
    if row.flaw == "no_assistant_turn" or not (row.rationale or row.flaw):
        return None
    must_conclude = row.flaw or concluding >= 0.5
    reason = check_answer(row).reason if must_conclude or row.concluded else ""
    is_fault = reason == "wrong_conclusion" or (reason == "no_conclusion" and must_conclude)
    return reason if is_fault else None


def gives_no_reason(row: Example, seal: Callable[[Example], str]) -> bool:
    """Whether nothing is left once the answer and the question's own words are taken out."""
    if len(row.rationale) > _LONGEST_GIVEAWAY or calculates(row.rationale):
        return False
    left = seal(row).replace(PLACEHOLDER, "")
    if len(typed_words(left)) >= 2 or len(left) >= 12:  # or a script without spaces
        return False
    # Sealing drops a sentence that is mostly the question's, though one new word can be a reason.
    known = set(bases(" ".join((row.question, row.answer, *row.choices, *row.also))))
    said = bases(row.rationale)
    new = {word for word in said if word.isalpha() and len(word) > 2} - known - _IDLE
    return not (new and len(known.intersection(said) - _IDLE) >= 2)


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
