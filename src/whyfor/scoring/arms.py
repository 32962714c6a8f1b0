"""An experiment as plain data: what each model is trained on, and what it is then asked."""

from collections.abc import Iterable
from dataclasses import dataclass

from whyfor.data.examples import Example
from whyfor.data.prompts import baseline_prompt


@dataclass(frozen=True, slots=True)
class Item:
    """A row as one setting shows it. The parts stay apart so that only a rationale is ever cut."""

    id: str
    stem: str
    choices: tuple[str, ...]
    answer: str
    #: A rationale that follows the stem, in the Infusion format.
    reads: str | None = None
    #: A rationale that follows the answer, in the Self-rationalization format.
    writes: str | None = None


@dataclass(frozen=True)
class Arm:
    """One fine-tune, and its predictions by the name that each has in the results."""

    label: str
    seed: int
    train: list[Item]
    tests: dict[str, list[Item]]


def baseline(rows: Iterable[Example]) -> list[Item]:
    return [Item(r.id, baseline_prompt(r), r.choices, r.answer) for r in rows]


def infusion(rows: Iterable[Example]) -> list[Item]:
    return [Item(r.id, baseline_prompt(r), r.choices, r.answer, reads=r.rationale) for r in rows]


def self_rationalization(rows: Iterable[Example]) -> list[Item]:
    return [Item(r.id, baseline_prompt(r), r.choices, r.answer, writes=r.rationale) for r in rows]
