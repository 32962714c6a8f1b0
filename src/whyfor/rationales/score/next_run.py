"""What to run where a score gives no finding: a larger run, or another model."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice, product

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate
from whyfor.core.options import as_typed
from whyfor.core.settings import declared
from whyfor.data.examples import Example
from whyfor.models.sources import DECODER, ModelSource
from whyfor.models.training.settings import MOST_SEEDS, JobOptions
from whyfor.rationales.score.arms import TRAINING_COST, Arm, cost
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import UNREADABLE, Controls, NextRun
from whyfor.rationales.score.settings import ScorerConfig, VerdictSettings
from whyfor.rationales.score.verdict import (
    FEWEST_ROWS,
    Effects,
    enough_rows,
    is_settled,
    works_out_sums,
)

_MORE_ROWS, _MORE_SEEDS = (1, 2, 3, 5, 10), (0, 1, 2, 4, 9)
_USUAL_SEEDS, _USUAL_ROWS = 3, 1000
#: A 95% interval misses zero four times in five, if the true gap is this many margins.
POWER = 1.43
#: Of `cost`, for T5-small on two CPU cores. Another model's follows the size of its weights.
_COST_A_SECOND, _BYTES_OF_T5_SMALL = 14_000, 242e6
#: Models that learn only in their top blocks share most of their work.
_COST_WITH_TOP_BLOCKS = 0.25

#: Ever stronger models, with the bytes of their weights.
_FLAN = {"flan-t5-base": 1e9, "flan-t5-large": 3.1e9, "flan-t5-xl": 11e9, "flan-t5-xxl": 45e9}
_PLAIN = {"t5-base": 0.9e9, "t5-large": 3e9, "t5-3b": 11e9, "t5-11b": 45e9}
#: These read any script and any symbol, and can calculate, as no T5 can.
_QWEN = {f"Qwen/Qwen2.5-{size}B-Instruct": size * 2e9 for size in (1.5, 7, 32)}


def refuse_unreadable(rows: Sequence[Example], model: ModelSource) -> None:
    """Stop if a T5 lacks too many of the characters, before its weights are downloaded."""
    from tokenizers import Tokenizer

    # Other families read any text, and a model of the user's own is judged after its run.
    file = model.family == "t5" and model.commit and model.optional_file("tokenizer.json")
    if not file:
        return
    tokenizer = Tokenizer.from_file(str(file))
    unknown = tokenizer.token_to_id("<unk>")
    texts = [" ".join((row.asked, *row.choices, row.answer, row.rationale)) for row in rows]
    lacking = [
        text[slice(*tokens.offsets[tokens.ids.index(unknown)])].strip()[:4]
        for text, tokens in zip(texts, tokenizer.encode_batch(texts), strict=True)
        if unknown in tokens.ids
    ]
    if len(lacking) >= UNREADABLE * len(rows):
        examples = ", ".join(map(repr, islice(dict.fromkeys(lacking), 3)))
        raise InputError(
            f"{model.short_name} cannot read {len(lacking):,} of the {len(rows):,} rows to score: "
            f"it has no tokens for text such as {examples}.",
            option="model",
            advice=f"Give a model that reads any text, such as --model {next(iter(_QWEN))} --lora.",
        )


@dataclass(frozen=True)
class Spread:
    """A figure, and how far the choice of rows and the choice of seeds each may move it."""

    value: float
    rows: float
    seeds: float

    @classmethod
    def of(cls, whole: Estimate, values: np.ndarray, groups: Sequence[str]) -> "Spread":
        by_rows = estimate(values.mean(0), groups[: values.shape[1]])
        margin, rows = ((each.high - each.low) / 2 for each in (whole, by_rows))
        return cls(whole.value, rows, math.sqrt(max(margin**2 - rows**2, 0)))

    def to_tell(self) -> tuple[float, float] | None:
        """How many times the rows and the seeds would tell it from zero, four times in five."""
        if not self.value:
            return None
        allowed = (self.value / POWER) ** 2
        # Each takes half of what is allowed, or what the other has no need of.
        by_rows = max(allowed / 2, allowed - self.seeds**2)
        by_seeds = max(allowed / 2, allowed - self.rows**2)
        return max(self.rows**2 / by_rows, 1), max(self.seeds**2 / by_seeds, 1)

    def with_more(self, rows: float, seeds: float) -> Estimate:
        """With so many times the rows and seeds, and room for the figure to move."""
        value = max(self.value, 0)  # one below zero is likely to rise
        margin = POWER * math.sqrt(self.rows**2 / rows + self.seeds**2 / seeds)
        return Estimate(value=value, low=value - margin, high=value + margin)


def sizes_to_try(rows: int, most_rows: int, seeds: int) -> list[tuple[int, int]]:
    """Evaluation rows and seeds, each at least what there was."""
    more_rows = sorted({min(rows * times, most_rows) for times in _MORE_ROWS})
    more_seeds = sorted({min(seeds + more, MOST_SEEDS) for more in _MORE_SEEDS})
    return list(product(more_rows, more_seeds))[1:]


@dataclass(frozen=True)
class RunPlanner:
    """Plans from a run that has ended. `asked` is the call that made it."""

    sample: Sample
    arms: Sequence[Arm]
    config: ScorerConfig
    asked: VerdictSettings

    def with_stronger_model(self, is_unreadable: bool = False) -> NextRun | None:
        """The same call with the next larger model, if there is one."""
        ladder = _PLAIN if self.sample.is_named else _FLAN
        if is_unreadable or self.config.model.family == DECODER or works_out_sums(self.sample):
            ladder = _QWEN
        size = self.config.model.weight_bytes()
        # A plain T5 or a BART of Flan-T5's own size is still the weaker.
        least = size * (1 if ladder is _FLAN and not self.config.model.is_flan else 1.2)
        model = next((name for name, weights in ladder.items() if weights > least), None)
        if model is None:
            return None
        rows, seeds = len(self.sample.eval), len(self.config.seeds)
        seconds = self._seconds(rows, seeds, self.sample.train_rows) * ladder[model] / size
        if ladder is _QWEN and self.config.blocks == "top":
            seconds /= _COST_WITH_TOP_BLOCKS
        # The sizes are stated, since each model has defaults of its own.
        changes = {"model": model, "train_rows": self.sample.train_rows, "eval_rows": rows}
        return NextRun(
            model=model,
            train_rows=self.sample.train_rows,
            eval_rows=rows,
            seeds=seeds,
            minutes=math.ceil(seconds / 60),
            should_settle=False,
            command=self._command(changes | ({"lora": True} if ladder is _QWEN else {})),
        )

    def to_settle(self, effects: Effects, controls: Controls) -> NextRun | None:
        """`None` where no larger run on these rows would be of use."""
        sample, seeds = self.sample, len(self.config.seeds)
        rows, most_rows = len(sample.eval), len(sample.scorable)
        if not controls.enough_rows:
            return self._large_enough()
        if not controls.uses_hint:
            return self.with_stronger_model()
        spreads = [
            Spread.of(sample.estimate(values), values, sample.groups)
            for values in (effects.help, effects.leak)
        ]

        def settles(more_rows: int, more_seeds: int) -> bool:
            sealed, leak = (s.with_more(more_rows / rows, more_seeds / seeds) for s in spreads)
            return is_settled(None if controls.withheld else sealed, controls.replace(leak=leak))

        sizes = [size for size in sizes_to_try(rows, most_rows, seeds) if settles(*size)]
        if sizes:
            return self._run_of(*min(sizes, key=lambda size: self._seconds(*size)))
        if controls.withheld:
            return None  # More rows would not make the control fair.
        larger = min(rows * _MORE_ROWS[-1], most_rows), max(seeds, _USUAL_SEEDS)
        return None if larger == (rows, seeds) else self._run_of(*larger, should_settle=False)

    def _large_enough(self) -> NextRun | None:
        """Training rows that suffice stay, since others would need new fine-tunes."""
        sample = self.sample
        scored = max(len(sample.eval), min(len(sample.scorable), _USUAL_ROWS))
        if sample.trainable < FEWEST_ROWS or not enough_rows(sample.scorable[:scored]):
            return None
        train = min(sample.trainable, _USUAL_ROWS) if sample.train_rows < FEWEST_ROWS else None
        return self._run_of(scored, len(self.config.seeds), train)

    def _run_of(
        self, eval_rows: int, seeds: int, train_rows: int | None = None, should_settle: bool = True
    ) -> NextRun:
        """The seeds that were run stay, and so their fine-tunes come from the cache."""
        had = self.config.seeds
        chosen = [*had, *islice((s for s in count() if s not in had), seeds - len(had))]
        changes: dict[str, object] = {"train_rows": train_rows} if train_rows else {}
        if eval_rows != len(self.sample.eval):
            changes["eval_rows"] = eval_rows
        if seeds != len(had):
            changes["seeds"] = seeds if chosen == list(range(seeds)) else chosen
        return NextRun(
            train_rows=train_rows or self.sample.train_rows,
            eval_rows=eval_rows,
            seeds=seeds,
            minutes=math.ceil(self._seconds(eval_rows, seeds, train_rows) / 60),
            should_settle=should_settle,
            command=self._command(changes),
        )

    def _seconds(self, eval_rows: int, seeds: int, train_rows: int | None = None) -> float:
        had = self.config.seeds
        first = [arm for arm in self.arms if arm.seed == had[0]]
        taught = {arm.label: cost(arm.train) for arm in first}
        training = sum(taught.values()) * TRAINING_COST * self.config.recipe.epochs
        training *= (train_rows or self.sample.train_rows) / self.sample.train_rows
        predicting = sum(cost(items) for arm in first for items in arm.tests.values())
        predicting *= eval_rows / len(self.sample.eval)
        untrained = seeds if train_rows else seeds - len(had)
        unasked = untrained if eval_rows == len(self.sample.eval) else seeds
        size = self.config.model.weight_bytes() / _BYTES_OF_T5_SMALL
        if self.config.blocks == "top":
            size *= _COST_WITH_TOP_BLOCKS
        return (untrained * training + unasked * predicting) * size / _COST_A_SECOND

    def _command(self, changes: dict[str, object]) -> str:
        """Where the jobs run is left out: a result is the same on every executor."""
        given = self.asked.given(but=(*declared(JobOptions), "gpus"))
        for name in {"data", "eval"} & set(given):
            if not isinstance(given[name], str | os.PathLike):  # rows that were given in Python
                given[name] = name.upper()
        if isinstance(seeds := given.get("seeds"), Sequence) and len(seeds) == 1:
            given["seeds"] = f"{seeds[0]},"
        words = ["whyfor", "score", str(given.pop("data", "DATA"))]
        return as_typed(given | changes, *words)
