"""Each rationale's worth, judged by models that never trained on its question.

What counts for a rationale is read from its sealed text. The unsealed one can only count against.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from whyfor.data.examples import Example
from whyfor.data.prompts import baseline_prompt
from whyfor.data.splits import draw, halves
from whyfor.scoring import arms
from whyfor.scoring.arms import Arm, Item
from whyfor.scoring.controls import shuffled
from whyfor.scoring.naming import named_choices
from whyfor.scoring.outcomes import Outcome
from whyfor.scoring.runner import run
from whyfor.scoring.sealing import PLACEHOLDER, Sealer
from whyfor.scoring.settings import Settings

_YES_OR_NO = ("yes", "no")
#: One training row in this many has no rationale, so that the model knows how to do without.
_BARE_EVERY = 8


@dataclass(frozen=True, slots=True)
class Worth:
    #: The chance that the rationale was written for this question.
    fit: float
    #: The answer's probability with the sealed rationale, less that with none.
    help: float
    #: How far past even odds the rationale leads a model to a wrong choice that it names.
    misleads: float
    #: Whether the model saw only part of it.
    cut: bool

    @property
    def score(self) -> float:
        return self.fit * (1 - self.misleads) * (1 + self.help) / 2


def cross_fit(
    train: Sequence[Example], held_out: Sequence[Example], seal: Sealer, settings: Settings
) -> dict[int, Worth]:
    """By position. Each half of `train` teaches the other's judges, and `held_out` none."""
    first, second = halves(train)
    folds = [(first, [*second, *held_out]), (second, first)]
    seed = settings.seeds[0]
    plan = [
        arm
        for number, (taught, judged) in enumerate(folds)
        for arm in _arms(number, draw(taught, settings.train_rows, seed), judged, seal, seed)
    ]
    tests = run(plan, replace(settings, predict="rank")).tests
    worth = {}
    for number, (_, judged) in enumerate(folds):
        found = {name[2:]: each for name, each in tests.items() if name.startswith(str(number))}
        sealed, bare = (
            np.exp(Outcome.of(judged, found[n]).log_prob[0]) for n in ("sealed", "none")
        )
        for index, row in enumerate(judged):
            fits = found["fit"][0]["rows"][index]
            whole = found["whole"][0]["rows"][index] if row.choices else None
            worth[row.position] = Worth(
                fit=float(_shares(fits["log_probs"])[0]),
                help=float(sealed[index] - bare[index]),
                misleads=_misleads(row, whole) if whole else 0.0,
                cut=(whole or fits)["cut"],
            )
    return worth


def _arms(
    fold: int, taught: list[Example], judged: list[Example], seal: Sealer, seed: int
) -> Iterator[Arm]:
    sealed, asked = ([replace(r, rationale=seal(r)) for r in rows] for rows in (taught, judged))
    others = shuffled(sealed, seal.fixed_labels)
    fitting = [
        _fit_item(other if n % 2 and other.rationale != own.rationale else own, own)
        for n, (own, other) in enumerate(zip(sealed, others, strict=True))
    ]
    yield Arm("fit", seed, fitting, {f"{fold} fit": [_fit_item(row, row) for row in asked]})
    some_bare = [r if n % _BARE_EVERY else replace(r, rationale="") for n, r in enumerate(sealed)]
    tests = {
        f"{fold} sealed": arms.infusion(asked),
        f"{fold} none": arms.infusion(replace(row, rationale="") for row in asked),
    }
    yield Arm("sealed", seed, arms.infusion(some_bare), tests)
    if taught[0].choices:
        yield Arm("Infusion", seed, arms.infusion(taught), {f"{fold} whole": arms.infusion(judged)})


def _fit_item(shown: Example, own: Example) -> Item:
    # Even the gaps go: they would show that the rationale names a choice.
    text = re.sub(rf"\s*{PLACEHOLDER}", "", shown.rationale).strip()
    stem = f"does the reason fit? {baseline_prompt(own)}"
    return Item(own.id, stem, _YES_OR_NO, _YES_OR_NO[shown is not own], reads=text)


def _misleads(row: Example, output: dict[str, Any]) -> float:
    named, shares = named_choices(row), _shares(output["log_probs"])
    wrong = (s for c, s in zip(row.choices, shares, strict=True) if c != row.answer and c in named)
    return max(0.0, 2 * float(sum(wrong)) - 1)


def _shares(log_probs: list[float]) -> np.ndarray:
    return np.exp(log_probs - np.logaddexp.reduce(log_probs))
