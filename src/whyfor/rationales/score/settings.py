"""The options of `score`, and the presets that fill them in."""

from dataclasses import field, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from whyfor.core.errors import InputError
from whyfor.core.extras import installed
from whyfor.core.options import FormField, Option, PathName
from whyfor.data.settings import BreakdownColumn, Data, RationaleColumns
from whyfor.models.settings import Encoder, HardwareOptions
from whyfor.models.sources import DECODER, SCORERS, ModelSource, locate
from whyfor.models.training.settings import (
    ExecutorOptions,
    Recipe,
    RecipeOptions,
    Seeds,
    SizeOptions,
    seeds_of,
    training,
)

if TYPE_CHECKING:
    from whyfor.data.corpus import Corpus

#: On this model, a fixed lower half spares a quarter of training, and costs up to .04 of accuracy.
_SMALL_MODEL = "google-t5/t5-small"
#: It can do many tasks as it is, so a few rows and its top blocks are enough to fit it to one.
_FLAN_MODEL, _FLAN_TRAIN_ROWS, _FLAN_EVAL_ROWS = "flan-t5-base", 256, 500
_FLAN_RATE = 1e-4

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
        training(
            "Train on this many random rows.", least=2, form=FormField("Train on", _FLAN_TRAIN_ROWS)
        ),
    ] = None
    eval_rows: Annotated[
        int | None,
        training("Score this many random rows.", least=2, form=FormField("Score", _FLAN_EVAL_ROWS)),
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
    #: The `paper` puts a rationale after a separator. The Baseline model never learns that token,
    #: and then shuns the choice beside it, so `plain` has a word there. `flan` is Flan-T5's own.
    prompt: Literal["paper", "plain", "flan"] = "paper"
    #: What learns: `all`, all but the encoder's lower half (`upper`), or the decoder's `top`.
    blocks: Literal["all", "upper", "top"] = "all"


class ScorerSettings(ScorerOptions, RecipeOptions):
    """What `score`, `compare` and `select` share."""

    model: Annotated[
        PathName | None, training("A T5, BART or decoder-only model, by name or folder.")
    ] = None
    preset: Preset = "quick"
    seeds: Seeds = None

    def config(self, corpus: "Corpus | None" = None) -> ScorerConfig:
        """The preset, with each option that was given."""
        source = locate(self.model or self._usual_model(corpus), families=SCORERS)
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

    def _usual_model(self, corpus: "Corpus | None") -> str:
        return "t5-small" if self.preset == "quick" else "t5-base"

    def _preset(self, model: ModelSource, corpus: "Corpus | None") -> ScorerConfig:
        scale = 5 if self.lora else 1  # adapters start from nothing, and need longer steps
        if self.preset == "paper":
            epochs = 2 if corpus and corpus.named == "esnli" else 12
            recipe = Recipe(scale * 5e-5, epochs, 1, dropout=True, train_tables=not self.lora)
            return ScorerConfig(model=model, recipe=recipe, predict="generate")
        rows, epochs, seeds = (1000, 1, (0,)) if self.preset == "quick" else (10_000, 2, (0, 1, 2))
        preset = ScorerConfig(
            model=model,
            recipe=Recipe(scale * model.learning_rate, epochs),
            train_rows=rows,
            eval_rows=rows,
            seeds=seeds,
            # A decoder's separator is a line break, which it knows.
            prompt="paper" if model.family == DECODER else "plain",
        )
        if self.preset == "quick" and model.location == _SMALL_MODEL and not self.lora:
            return replace(preset, recipe=replace(preset.recipe, warmup_share=0.1), blocks="upper")
        return preset


class VerdictSettings(ScorerSettings):
    """What `score` and `compare` share. Their model must be able to do the user's task."""

    eval: EvalData = None
    controls: Controls = False
    encoder: Encoder = None

    def _usual_model(self, corpus: "Corpus | None") -> str:
        # Flan-T5 has learnt the named sets, and would answer them from memory.
        is_plain = self.preset == "paper" or (corpus and corpus.named)
        return super()._usual_model(corpus) if is_plain else _FLAN_MODEL

    def _preset(self, model: ModelSource, corpus: "Corpus | None") -> ScorerConfig:
        preset = super()._preset(model, corpus)
        if self.preset == "paper" or not model.is_flan:
            return preset
        preset = replace(preset, prompt="flan")
        if self.lora:
            return preset
        preset = replace(preset, recipe=replace(preset.recipe, learning_rate=_FLAN_RATE))
        if self.preset == "standard":
            return preset
        return replace(preset, blocks="top", train_rows=_FLAN_TRAIN_ROWS, eval_rows=_FLAN_EVAL_ROWS)


class ScoreSettings(VerdictSettings, ExecutorOptions, RationaleColumns, BreakdownColumn):
    data: Data = field(kw_only=False)
    self_rationalization: Annotated[bool, Option("Also train a model to write the rationale.")] = (
        False
    )
