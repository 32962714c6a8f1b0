"""The options of `score`, and the presets that fill them in."""

from dataclasses import field, replace
from typing import TYPE_CHECKING, Annotated, Any

from whyfor.core.errors import InputError
from whyfor.core.extras import installed
from whyfor.core.options import FormField, Option, PathName
from whyfor.data.settings import BreakdownColumn, Data, RationaleColumns
from whyfor.models.settings import HardwareOptions
from whyfor.models.sources import DECODER, SCORERS, ModelSource, locate
from whyfor.training.recipe import Recipe
from whyfor.training.settings import (
    ExecutorOptions,
    RecipeOptions,
    Seeds,
    SizeOptions,
    seeds_of,
    training,
)

if TYPE_CHECKING:
    from whyfor.data.corpus import Corpus

#: On this model, the recipe spares a quarter of training, and costs up to .04 of accuracy.
_QUICK_MODEL = "google-t5/t5-small"
_QUICK_RECIPE = Recipe(3e-4, warmup_share=0.1, upper_blocks_only=True)

Preset = Annotated[
    str, training("quick, standard or paper.", choices=("quick", "standard", "paper"))
]
EvalData = Annotated[Any, Option("Score on these rows instead.", metavar="FILE")]
Controls = Annotated[
    bool,
    Option(
        "Also tell help from leaks: one more fine-tune.",
        form=FormField("Tell help from leaks", True),
    ),
]


class ScorerOptions(SizeOptions, HardwareOptions):
    """What the model's own code reads. An option here reaches it through `ScorerConfig`."""

    train_rows: Annotated[
        int | None,
        training("Train on this many random rows.", least=2, form=FormField("Train on", 1000)),
    ] = None
    eval_rows: Annotated[
        int | None, training("Score this many random rows.", least=2, form=FormField("Score", 1000))
    ] = None
    lora: Annotated[bool, training("Train adapters alone.")] = False
    predict: Annotated[str | None, training("rank or generate.", choices=("rank", "generate"))] = (
        None
    )
    truncate: Annotated[
        str | None, training("Cut a long rationale's middle or end.", choices=("middle", "end"))
    ] = None


class ScorerConfig(ScorerOptions):
    """Everything that decides a score, with the preset filled in. It holds no rows."""

    model: ModelSource
    recipe: Recipe
    seeds: tuple[int, ...] = (0,)
    predict: str = "rank"
    max_length: int = 512
    target_length: int = 64
    truncate: str = "middle"
    #: Whether a rationale follows the paper's separator. The Baseline model never learns that
    #: token, and then shuns the choice beside it. A decoder's is a line break, which it knows.
    separator: bool = True


class ScorerSettings(ScorerOptions, RecipeOptions):
    """What `score`, `compare` and `select` share."""

    model: Annotated[
        PathName | None, training("A T5, BART or decoder-only model, by name or folder.")
    ] = None
    preset: Preset = "quick"
    seeds: Seeds = None

    def config(self, corpus: "Corpus | None" = None) -> ScorerConfig:
        """The preset, with each option that was given."""
        usual = "t5-small" if self.preset == "quick" else "t5-base"
        source = locate(self.model or usual, families=SCORERS)
        if self.lora:
            installed("peft", "lora")
        given = self.given(ScorerOptions)
        if self.seeds is not None:
            given["seeds"] = seeds_of(self.seeds)
        if corpus and corpus.is_open:
            if self.predict == "rank":
                raise InputError(
                    f"--predict rank picks among choices, and {corpus.name} has open answers: "
                    "there is nothing to rank. Leave it out, or name the choices with --choices."
                )
            given["predict"] = "generate"
        preset = self._preset(source, corpus)
        return replace(preset, recipe=replace(preset.recipe, **self.given(RecipeOptions)), **given)

    def _preset(self, model: ModelSource, corpus: "Corpus | None") -> ScorerConfig:
        scale = 5 if self.lora else 1  # adapters start from nothing, and need longer steps
        if self.preset == "paper":
            epochs = 2 if corpus and corpus.named == "esnli" else 12
            recipe = Recipe(scale * 5e-5, epochs, 1, dropout=True, train_tables=not self.lora)
            return ScorerConfig(model=model, recipe=recipe, predict="generate")
        rows, epochs, seeds = (1000, 1, (0,)) if self.preset == "quick" else (10_000, 2, (0, 1, 2))
        recipe = Recipe(scale * model.learning_rate, epochs)
        if self.preset == "quick" and model.location == _QUICK_MODEL and not self.lora:
            recipe = _QUICK_RECIPE
        return ScorerConfig(
            model=model,
            recipe=recipe,
            train_rows=rows,
            eval_rows=rows,
            seeds=seeds,
            separator=model.family == DECODER,
        )


class ScoreSettings(ScorerSettings, ExecutorOptions, RationaleColumns, BreakdownColumn):
    data: Data = field(kw_only=False)
    eval: EvalData = None
    controls: Controls = False
    self_rationalization: Annotated[bool, Option("Also train a model to write the rationale.")] = (
        False
    )
