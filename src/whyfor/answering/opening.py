"""Which finder and which writer a command was given."""

import os

from whyfor.answering.finder import Finder, refuse_text_options
from whyfor.answering.folders import answers_with_nodes
from whyfor.answering.graph_finder import GraphFinder
from whyfor.answering.lookup.expectation import known_pairs
from whyfor.answering.meaning import Meaning
from whyfor.answering.plan_finder import PlanFinder
from whyfor.answering.settings import AskingOptions, DecodingOptions
from whyfor.answering.walk_finder import WalkFinder
from whyfor.answering.writing.writer import Writer
from whyfor.core.files import expanded
from whyfor.core.options import PathName
from whyfor.data.corpus import load_pairs
from whyfor.graph.store import Graph


def open_finder(model: object, options: AskingOptions) -> Finder:
    """For a trained model: its folder, or what `load` or `attach` gave."""
    graph = None if options.graph is None else Graph.open(options.graph)
    if isinstance(model, str | os.PathLike):
        folder = expanded(model)
        if not answers_with_nodes(folder):
            return WalkFinder(folder, options)
        model = PlanFinder.load(folder, graph)
    if not isinstance(model, Finder):
        return WalkFinder(model, options)  # type: ignore[arg-type]
    of_the_writer = ["max_tokens"] if options.writer is not None else []
    refuse_text_options(options.given(DecodingOptions, but=of_the_writer))
    return model.on_graph(graph) if graph else model  # type: ignore[attr-defined]


def graph_finder(
    graph: Graph,
    meaning: Meaning,
    pairs: object = None,
    data_dir: PathName | None = None,
    plans: bool = True,
) -> Finder:
    """For a graph with no model. `pairs` are answered questions that guide it."""
    known = () if pairs is None else known_pairs(load_pairs(pairs, data_dir=data_dir))
    return GraphFinder(graph, meaning, known, plans)


def open_writer(options: AskingOptions) -> Writer:
    """With no `writer` named, it gives the facts as plain sentences."""
    if isinstance(options.writer, Writer):
        return options.writer
    return Writer(options.writer, options, options.device, options.precision, options.max_tokens)
