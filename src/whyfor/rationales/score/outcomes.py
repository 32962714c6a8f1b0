"""The rows of one comparison, and how each setting fared on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate
from whyfor.core.progress import log
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example, abridged, question_keys
from whyfor.data.splits import FEWEST_ROWS, apart_from, draw, train_and_eval
from whyfor.models.sources import window_of
from whyfor.rationales.score.arms import Answered, Prediction
from whyfor.rationales.score.settings import ScorerConfig
from whyfor.text.checking.equality import is_accepted

#: In the first version, an interval of one seed left out how seeds vary.
INTERVAL_VERSION = 2
#: Training again moves a mean about as much as drawing this many rows again would.
_ROWS_LIKE_A_SEED = 500
#: A passage keeps this many characters for each token of the model's window, so about half of it.
_PASSAGE_CHARACTERS = 2


def seed_variance(values: np.ndarray, train_rows: int) -> float:
    """The variance to expect of one seed's mean of `values`, which are `[seeds, rows]`.

    One seed cannot show it, so it is known from reruns: see benchmarks/interval_coverage.py.
    A model that learns from fewer rows varies more.
    """
    return float(values.var(axis=1).mean()) / min(train_rows, _ROWS_LIKE_A_SEED)


@dataclass(frozen=True)
class Sample:
    """Every seed is tested on the same rows, and draws its own rows to train on."""

    train: dict[int, list[Example]]
    eval: list[Example]
    #: Evaluation rows that were left out, for sharing a question or a group with a training row.
    also_in_training: int = 0
    #: How many rows could be drawn to train on.
    trainable: int = 0
    #: The group of each row that could be scored, in the order of the draw.
    scorable: Sequence[str] = ()
    #: Whether the rows are of a named set. Flan-T5 has learnt those, so their reader is a weak one.
    is_named: bool = False

    @classmethod
    def of(cls, corpus: Corpus, settings: ScorerConfig) -> "Sample":
        train, held_out = train_and_eval(corpus, 0)
        unseen = _unseen(train, held_out)
        drawn = {seed: draw(train, settings.train_rows, seed) for seed in settings.seeds}
        # Drawn before any is left out, so that the others keep their places.
        kept = set(map(id, unseen))
        scorable = [row for row in draw(held_out, None, 0) if id(row) in kept]
        scored, groups = scorable[: settings.eval_rows], [row.group for row in scorable]
        longest = _PASSAGE_CHARACTERS * window_of(settings.model.config())
        if any(len(row.context) > longest for rows in (scored, *drawn.values()) for row in rows):
            log.warning(
                f"Passages of over {longest:,} characters lose their middle, to fit the model."
            )
            drawn = {seed: _with_passages_cut(rows, longest) for seed, rows in drawn.items()}
            scored = _with_passages_cut(scored, longest)
        left_out = len(held_out) - len(unseen)
        return cls(drawn, scored, left_out, len(train), groups, bool(corpus.named))

    @property
    def train_rows(self) -> int:
        return min(map(len, self.train.values()))

    @property
    def groups(self) -> list[str]:
        return [row.group for row in self.eval]

    def estimate(
        self,
        values: np.ndarray,
        within: tuple[float, float] | None = None,
        rows: Sequence[int] | None = None,
    ) -> Estimate:
        """The mean of `[seeds, rows]`, or only of some `rows`. It allows for how seeds vary."""
        groups = self.groups[: values.shape[1]]
        if rows is not None:
            values, groups = values[:, rows], [groups[row] for row in rows]
        return estimate(
            values, groups, within, expected_variance=seed_variance(values, self.train_rows)
        )


def _with_passages_cut(rows: list[Example], longest: int) -> list[Example]:
    return [replace(row, context=abridged(row.context, longest)) for row in rows]


def _unseen(train: list[Example], held_out: list[Example]) -> list[Example]:
    """A group that runs through both splits, as an annotator does, may only serve the intervals."""
    if len(unseen := apart_from(train, held_out)) >= FEWEST_ROWS[1]:
        return unseen
    keys = question_keys([*held_out, *train])
    trained = set(keys[len(held_out) :])
    unseen = [row for row, key in zip(held_out, keys, strict=False) if key not in trained]
    if len(unseen) < FEWEST_ROWS[1]:
        raise InputError(
            f"{len(held_out) - len(unseen):,} of the {len(held_out):,} rows to score share a "
            "question with the training rows, so a model could answer them from memory. "
            "Give rows that it is not trained on."
        )
    log.warning("The scored rows share their --group with training rows, which may flatter them.")
    return unseen


@dataclass(frozen=True)
class Outcome:
    """One setting's answers. Each is `[seeds, rows]`."""

    predicted: list[list[str]]
    right: np.ndarray
    #: The gold choice's log-probability among the row's different choices; an open answer's own.
    log_prob: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Example], seeds: Sequence[Answered]) -> "Outcome":
        """A setting that was asked fewer rows was asked the first ones."""
        predicted, right, log_prob = [], [], []
        for seed in seeds:
            pairs = list(zip(rows[: len(seed["rows"])], seed["rows"], strict=True))
            predicted.append([_chosen(r, output) or output.get("text", "") for r, output in pairs])
            right.append([_is_right(row, output) for row, output in pairs])
            log_prob.append([_gold_log_prob(row, output["log_probs"]) for row, output in pairs])
        return cls(predicted, np.array(right, dtype=float), np.array(log_prob))


def _chosen(row: Example, output: Prediction) -> str | None:
    place = output["chosen"]
    return row.choices[place] if row.choices and place is not None else None


def _is_right(row: Example, output: Prediction) -> bool:
    if row.choices:
        return _chosen(row, output) == row.answer
    return is_accepted(output.get("text", ""), row.answers, row.question)


def _gold_log_prob(row: Example, scores: list[float]) -> float:
    if not row.choices:
        return scores[0]
    by_text = dict(zip(row.choices, scores, strict=True))
    return by_text[row.answer] - float(np.logaddexp.reduce(list(by_text.values())))
