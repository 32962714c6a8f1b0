"""Whether a rationale fits its question, misleads no model, and helps one once it is sealed.

Models judge it that never trained on its question. What counts for a rationale is read from its
sealed text, and the unsealed one can only count against it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whyfor.data.examples import Example
from whyfor.data.splits import draw, halves
from whyfor.rationales.audit.naming import named_choices
from whyfor.rationales.score import arms
from whyfor.rationales.score.arms import Arm
from whyfor.rationales.score.controls import shuffled
from whyfor.rationales.score.fine_tunes import run
from whyfor.rationales.score.outcomes import Outcome
from whyfor.rationales.score.sealer import Sealer
from whyfor.rationales.score.settings import ScorerConfig
from whyfor.rationales.signals.measured import Measured, ScoreParts
from whyfor.rationales.signals.pool import Pool
from whyfor.text.words import RUN_TOGETHER, bases

#: What a row scores that fits, misleads no one and makes no difference.
_NEUTRAL = 0.5
#: One training row in this many has no rationale, so that the model knows how to do without.
_BARE_EVERY = 8
#: Holds the slope finite where own and swapped rationales never overlap.
_PENALTY = 0.1


def usefulness(pool: Pool) -> Measured:
    rows, wanted = pool.training, set(pool.facts)
    taught = {row.position for row in rows.train}
    held_out = [r for r in rows.own if r.position not in taught and rows.facts(r) in wanted]
    judged, cut = _cross_fit(rows.train, held_out, Sealer(rows.corpus), rows.config)
    by_facts = {rows.facts(row): row.position for row in (*rows.train, *held_out)}
    positions = [by_facts.get(row) for row in pool.facts]  # a row with no answer cannot be judged
    parts = [None if position is None else judged[position] for position in positions]
    return Measured(
        np.array([each.score if each else _NEUTRAL for each in parts]),
        parts=parts,
        cut=[number for number, position in enumerate(positions) if position in cut],
        model=rows.config.model.name,
    )


def _cross_fit(
    train: Sequence[Example], held_out: Sequence[Example], seal: Sealer, settings: ScorerConfig
) -> tuple[dict[int, ScoreParts], set[int]]:
    """Return the parts of each row's score by position, and the rows that were read in part.

    Each half of `train` teaches the other's judges, and `held_out` none.
    """
    first, second = halves(train)
    folds = [(first, [*second, *held_out]), (second, first)]
    seed = settings.seeds[0]
    plan: list[Arm] = []
    fit: dict[int, float] = {}
    for number, (half, judged) in enumerate(folds):
        taught = draw(half, settings.train_rows, seed)
        own, asked = (
            [replace(r, rationale=seal.without_mentions(r)) for r in rows]
            for rows in (taught, judged)
        )
        chances = fits(own, shuffled(own, seal.fixed_labels), asked)
        fit.update(zip((row.position for row in judged), chances, strict=True))
        plan.append(_sealed_arm(number, own, asked, seed))
        if taught[0].choices:
            test = {f"{number} whole": arms.infusion(judged)}
            plan.append(Arm("Infusion", seed, arms.infusion(taught), test))
    tests = run(plan, replace(settings, predict="rank")).tests
    parts, cut = {}, set()
    for number, (_, judged) in enumerate(folds):
        found = {name[2:]: each for name, each in tests.items() if name.startswith(str(number))}
        sealed, bare = (
            np.exp(Outcome.of(judged, found[n]).log_prob[0]) for n in ("sealed", "none")
        )
        for index, row in enumerate(judged):
            seen = found["whole" if row.choices else "sealed"][0]["rows"][index]
            parts[row.position] = ScoreParts(
                fit=fit[row.position],
                help=float(sealed[index] - bare[index]),
                misleads=_misleads(row, seen["log_probs"]) if row.choices else 0.0,
            )
            if seen["cut"]:
                cut.add(row.position)
    return parts, cut


def _sealed_arm(fold: int, taught: list[Example], asked: list[Example], seed: int) -> Arm:
    some_bare = [r if n % _BARE_EVERY else replace(r, rationale="") for n, r in enumerate(taught)]
    tests = {
        f"{fold} sealed": arms.infusion(asked),
        f"{fold} none": arms.infusion(replace(row, rationale="") for row in asked),
    }
    return Arm("sealed", seed, arms.infusion(some_bare), tests)


def _misleads(row: Example, log_probs: list[float]) -> float:
    """How far past even odds the rationale leads a model to wrong choices that it names."""
    named, shares = named_choices(row), np.exp(log_probs - np.logaddexp.reduce(log_probs))
    wrong = (s for c, s in zip(row.choices, shares, strict=True) if c != row.answer and c in named)
    return max(0.0, 2 * float(sum(wrong)) - 1)


def fits(
    own: Sequence[Example], swapped: Sequence[Example], judged: Sequence[Example]
) -> list[float]:
    """Return each judged row's chance of being like the `own` rows and not the `swapped`.

    It goes by the rare words that a rationale shares with its question, which told swapped
    rationales apart better than a fine-tuned T5-small did.
    """
    holders = Counter(
        word for row in own for word in {*_words(row.question), *_words(row.rationale)}
    )

    def overlap(row: Example) -> float:
        """The root of their cosine, under idf weights."""
        asked, said = _words(row.question), _words(row.rationale)
        shared, first, second = (
            math.fsum(math.log((len(own) + 2) / (holders[word] + 1)) ** 2 for word in words)
            for words in (asked & said, asked, said)
        )
        return (shared / math.sqrt(first * second)) ** 0.5 if shared else 0.0

    seen = np.array([[1, overlap(row)] for row in (*own, *swapped)])
    line = _logistic(seen, np.arange(len(seen)) < len(own))
    return [1 / (1 + math.exp(-line @ (1, overlap(row)))) for row in judged]


def _words(text: str) -> set[str]:
    """Return the words. In a script without spaces, pairs of characters stand in for them."""
    words = set(bases(text))
    unspaced = filter(RUN_TOGETHER.search, words)
    return words | {word[n : n + 2] for word in unspaced for n in range(len(word) - 1)}


def _logistic(inputs: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """A logistic regression's weights: where the penalised likelihood is level."""
    from scipy.optimize import fsolve
    from scipy.special import expit

    def slope(line: np.ndarray) -> np.ndarray:
        return inputs.T @ (outcomes - expit(inputs @ line)) - _PENALTY * line

    return fsolve(slope, np.zeros(inputs.shape[1]))
