"""The options of `train` and `ask`, and the presets that fill them in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from whyfor.answers.config import Decoding, Lengths, Walk
from whyfor.answers.writing.settings import WriterOptions, writing
from whyfor.core.errors import InputError
from whyfor.core.options import Argument, Option, PathName, flag_of, whole_numbers
from whyfor.core.settings import Settings, declared
from whyfor.data.settings import DataDir, PairColumns
from whyfor.graph.settings import EXTRACTOR_NAMES, GraphOption
from whyfor.models.settings import Device, HardwareOptions, Precision
from whyfor.models.sources import ModelSource, locate
from whyfor.models.training.settings import Recipe, RecipeOptions, SizeOptions, training

if TYPE_CHECKING:
    from whyfor.answers.plans.finder import PlanFinder
    from whyfor.answers.walk.model import Answerer
    from whyfor.answers.writing.writer import Writer
    from whyfor.graph.store import Graph

#: `quick`, the default of `score` and `study`, is another name for `guided`.
PRESETS = ("guided", "quick", "paper")

_walking = partial(Option, panel="Walk")
Extractor = Annotated[
    str | None, _walking("What finds the keywords: rake, yake or keybert.", choices=EXTRACTOR_NAMES)
]


class AnswererOptions(SizeOptions, HardwareOptions):
    """What the model's own code reads. An option here reaches it through `AnswererConfig`."""

    seed: Annotated[
        int | None, training("A number that fixes which rows are drawn, and their order.", least=0)
    ] = None


class AnswererConfig(AnswererOptions):
    """Everything that decides a trained answerer, with the preset filled in. It holds no rows."""

    model: ModelSource
    recipe: Recipe
    #: `None` for the plain backbone.
    walk: Walk | None
    decoding: Decoding
    walk_learning_rate: float = 1e-3
    max_length: int = Lengths.question
    target_length: int = Lengths.answer
    seed: int = 0
    #: Whether a question's body (ELI5's `selftext`) follows its title.
    with_context: bool = False
    keep_best_epoch: bool = False


class WalkOptions(Settings):
    """Each takes the place of the preset's value in a `Walk`."""

    layers: Annotated[int | None, _walking("How many walk layers, from 1 to 4.")] = None
    depths: Annotated[
        Sequence[int] | None,
        _walking(
            "The encoder block before each hop: 2,4.", parse=partial(whole_numbers, "--depths")
        ),
    ] = None
    extractor: Extractor = None
    max_keywords: Annotated[
        int | None, _walking("The most keywords of a question to walk from.", least=1)
    ] = None
    max_neighbours: Annotated[
        int | None, _walking("How many of a node's edges a hop weighs.", least=1)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layers is not None and self.depths is not None and self.layers != len(self.depths):
            raise InputError("--depths must name one encoder block for each of the --layers.")


class BackboneSettings(AnswererOptions, RecipeOptions):
    """What `train` and `tune` share."""

    model: Annotated[PathName | None, training("A T5 or BART, by name or folder.")] = None
    preset: Annotated[str | None, training("guided (the default) or paper.", choices=PRESETS)] = (
        None
    )

    def config(self) -> AnswererConfig:
        """The preset, with each option that was given."""
        preset = self._preset()
        assert preset.walk
        return replace(
            preset,
            recipe=replace(preset.recipe, **self.given(RecipeOptions)),
            walk=replace(preset.walk, **self.given(WalkOptions)),
            **self.given(AnswererOptions),
        )

    def _preset(self) -> AnswererConfig:
        source = locate(self.model or ("t5-base" if self.preset == "paper" else "t5-small"))
        if self.preset != "paper":
            recipe = Recipe(learning_rate=source.learning_rate)
            return AnswererConfig(model=source, recipe=recipe, walk=Walk(), decoding=Decoding())
        return AnswererConfig(
            model=source,
            recipe=Recipe(3e-5, 5, 8, dropout=True, train_tables=True, gradient_checkpointing=True),
            walk=Walk(guided=False, exact=True, max_neighbours=256),
            decoding=Decoding(beams=3, min_tokens=50, no_repeat=4),
            walk_learning_rate=1e-6,
            max_length=512,
            target_length=256,
            seed=42,
            with_context=True,
            keep_best_epoch=True,
        )


class AnswererSettings(BackboneSettings, WalkOptions):
    walk: Annotated[bool, Option("--no-walk trains the plain backbone.")] = True
    walk_learning_rate: Annotated[
        float | None, _walking("The walk layers' own rate.", is_positive=True)
    ] = None

    def config(self) -> AnswererConfig:
        found = super().config()
        rate = self.walk_learning_rate or found.walk_learning_rate
        return replace(found, walk=found.walk if self.walk else None, walk_learning_rate=rate)


class TrainSettings(AnswererSettings, PairColumns):
    data: Annotated[
        Any,
        Argument(
            "Questions and answers: a file, folder, hub set, eli5 or aquamuse. With none, "
            "the model answers as the bare graph does.",
            metavar="[QA]",
        ),
    ] = field(default=None, kw_only=False)
    out: Annotated[PathName, Option("The folder for the model.", metavar="PATH")]
    graph: GraphOption = None
    answer_kind: Annotated[
        str | None,
        Option(
            "nodes: the nodes and values that a plan finds. text: written answers. "
            "Else the answers decide.",
            choices=("nodes", "text"),
        ),
    ] = None
    model: Annotated[
        PathName | None, training("A T5 or BART, by name or folder; for nodes, a sentence encoder.")
    ] = None
    eval_rows: Annotated[int, training("Held-out rows to measure on.", least=1)] = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.answer_kind == "text" and self.data is None:
            raise InputError("--answer-kind text needs QA: questions and their answers.")
        if self.wants_nodes() and (name := next(iter(self.text_options()), None)):
            flag = "--no-walk" if name == "walk" else flag_of(name)
            raise InputError(
                f"{flag} is for a model that writes its answers, which needs QA and "
                "--answer-kind text. For one that answers with nodes, leave it out."
            )

    def wants_nodes(self) -> bool:
        return self.answer_kind == "nodes" or self.data is None

    def text_options(self) -> dict[str, Any]:
        """Those given that only a model which writes its answers has a use for."""
        shared = ("model", "seed", "train_rows", "device", "precision", *declared(RecipeOptions))
        return self.given(AnswererSettings, but=shared)


class DecodingOptions(Settings):
    """Each takes the place of the model's own value in its `Decoding`."""

    beams: Annotated[int | None, Option("How many beams to search with. 1 is greedy.", least=1)] = (
        None
    )
    min_tokens: Annotated[int | None, Option("The fewest tokens in an answer.", least=0)] = None
    max_tokens: Annotated[int | None, Option("The most tokens in an answer.", least=1)] = None


class AskingOptions(DecodingOptions, WriterOptions):
    """What `ask` and `evaluate` share."""

    graph: Annotated[
        "Graph | PathName | None", Option("Walk this graph, not the model's.", metavar="PATH")
    ] = None
    device: Device = "auto"
    precision: Precision = "fp32"
    writer: Annotated[
        "Writer | PathName | None",
        writing("A chat model that writes from the facts: a name or folder.", metavar="NAME"),
    ] = None
    pairs: Annotated[
        Any, Option("For a bare graph: answered questions that guide the lookup.", metavar="QA")
    ] = None

    def bare_graph(self, model: Any) -> "Graph | None":
        """The graph, if one stands in the model's place. Options that do not fit are refused."""
        from whyfor.graph.store import Graph, is_graph

        bare, of_writer = is_graph(model), self.given(WriterOptions)
        if self.writer == "":
            raise InputError("--writer is empty. Name a chat model.")
        if self.writer is None:
            lookups = ("min_relevance", "relevance_model") if bare else ()
            _refuse(of_writer.keys() - lookups, "needs --writer")
        elif self.writer_url is None:
            _refuse(
                of_writer.keys() & {"writer_timeout", "writer_concurrency"}, "needs --writer-url"
            )
        if bare or self.writer is not None:
            _refuse(self.given(DecodingOptions, but=["max_tokens"]), "is for a model's own words")
        if bare and self.graph is not None:
            raise InputError("--graph stands in for a model's own. Here, name only one graph.")
        if not bare and self.pairs is not None:
            raise InputError("--pairs guides the lookup in a bare graph. A model has its own.")
        return Graph.open(model) if bare else None


def _refuse(names: Iterable[str], why: str) -> None:
    for name in sorted(names):
        raise InputError(f"{flag_of(name)} {why}.")


def _parse_via(pairs: list[str]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"--via takes KEYWORD=NODE, such as salt=ocean, not {wrong[0]!r}.")
    return {k.strip(): v.strip() for k, v in (pair.split("=", 1) for pair in pairs)}


class AskSettings(AskingOptions):
    model: Annotated[
        "Answerer | PlanFinder | Graph | PathName",
        Argument("A folder from `whyfor train`, or a graph."),
    ] = field(kw_only=False)
    question: Annotated[str | Iterable[str], Argument("What to ask.")] = field(kw_only=False)
    via: Annotated[
        Mapping[str, str] | None,
        Option(
            "Force a keyword's first hop, as in salt=ocean.",
            metavar="KEYWORD=NODE",
            repeated=True,
            parse=_parse_via,
        ),
    ] = None
    ablate: Annotated[bool, Option("Show how the answer changes without each path.")] = False
    data_dir: DataDir = None
