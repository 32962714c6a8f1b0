"""An experiment as plain data: what each model is trained on, and what it is then asked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NotRequired, TypedDict

from whyfor.data.examples import Example, baseline_prompt

#: What training on a row costs, in predictions of it. Only the time left depends on this.
TRAINING_COST = 2.2
#: What it costs to write a chain, in characters read.
_CHAIN_COST = 8000


@dataclass(frozen=True, slots=True)
class Prompt:
    """A row as one setting shows it. The parts stay apart so that only a rationale is ever cut."""

    id: str
    stem: str
    #: The answers whose log-probabilities are wanted. Of an open question, the gold one.
    choices: tuple[str, ...]
    answer: str
    #: A rationale that follows the stem, in the Infusion format.
    reads: str | None = None
    #: A rationale that follows the answer, in the Self-rationalization format.
    writes: str | None = None
    #: Whether `writes` comes before the answer instead, as a chain of thought does.
    thinks: bool = False
    #: The stem in the words that Flan-T5 was taught: what comes before a rationale, and after.
    flan_stem: tuple[str, str] = ("", "")
    #: The part of the stem that is a passage. It takes no room from a rationale.
    passage: str = ""


@dataclass(frozen=True)
class Arm:
    """One fine-tune, and its predictions by the name that each has in the results."""

    label: str
    seed: int
    train: list[Prompt]
    tests: dict[str, list[Prompt]]


class Prediction(TypedDict):
    """A model's answer to one prompt, as the cache keeps it."""

    #: Of each choice.
    log_probs: list[float]
    #: The place of the choice that it took, or `None` where what it wrote matches none.
    chosen: int | None
    #: Whether the rationale was cut, and whether the tokenizer lacks some of the characters.
    cut: bool
    unknown: bool
    text: NotRequired[str]


class Answered(TypedDict):
    """One fine-tune's answers to one test."""

    rows: list[Prediction]
    #: How many of its training rationales were cut.
    train_cut: int


def _asked(row: Example) -> Prompt:
    stem, choices = baseline_prompt(row), row.choices or (row.answer,)
    return Prompt(row.id, stem, choices, row.answer, flan_stem=_for_flan(row), passage=row.context)


def _for_flan(row: Example) -> tuple[str, str]:
    options = "".join(f"\n- {choice}" for choice in row.choices)
    options = f"\nOPTIONS:{options}" if options else ""
    # Flan-T5 was taught with a fact before its question. But there it overlooks a stated yes or no.
    if {choice.casefold() for choice in row.choices} in ({"yes", "no"}, {"true", "false"}):
        return row.asked, options
    return "", row.asked + options


def baseline(rows: Iterable[Example]) -> list[Prompt]:
    return [_asked(row) for row in rows]


def infusion(rows: Iterable[Example]) -> list[Prompt]:
    return [replace(_asked(row), reads=row.rationale) for row in rows]


def self_rationalization(rows: Iterable[Example]) -> list[Prompt]:
    return [replace(_asked(row), writes=row.rationale) for row in rows]


def chain_of_thought(rows: Iterable[Example]) -> list[Prompt]:
    return [replace(_asked(row), writes=row.rationale, thinks=True) for row in rows]


def cost(items: Sequence[Prompt]) -> float:
    """About proportional to the time that a pass over them takes."""
    texts = sum(100 + len(i.stem) + len(i.reads or "") + 3 * len(i.writes or "") for i in items)
    return texts + _CHAIN_COST * sum(i.thinks and not i.writes for i in items)
