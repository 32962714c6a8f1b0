"""`whyfor.explain`."""

import pathlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from whyfor.answers.answer_index import question_hash
from whyfor.answers.explain.result import Explained, ExplainedExample
from whyfor.answers.explain.settings import ExplainSettings
from whyfor.answers.finder import Finder
from whyfor.answers.folders import folder_of
from whyfor.answers.joining.joiner import Joiner
from whyfor.answers.opening import open_finder
from whyfor.answers.settings import AskingOptions
from whyfor.core.errors import InputError
from whyfor.core.jobs import announced
from whyfor.core.progress import log, tracked
from whyfor.core.settings import command
from whyfor.data.columns import plain
from whyfor.data.copies import dialect_of, originals, suffix_of, write_rows
from whyfor.data.corpus import load_unanswered
from whyfor.data.examples import Example
from whyfor.data.outputs import check_output
from whyfor.data.sources import Source, open_source
from whyfor.data.split_names import UNSPLIT
from whyfor.graph.linking import Linker
from whyfor.graph.store import Graph
from whyfor.graph.wording import sentences

Edge = tuple[str, str, str]
_ROOTS = 8


@command(ExplainSettings)
def explain(settings: ExplainSettings) -> Explained:
    """Put paths through `graph` into words, as a rationale for each row of `data`.

    With `model` they are its walks; without, the best path from the question to each choice.
    `out` gets a copy of the rows with the rationales in one more column.
    """
    data, out, column = settings.data, settings.out, settings.column
    graph, model, device = settings.graph, settings.model, settings.device
    if out is not None:
        suffix_of(pathlib.Path(out))
        check_output(pathlib.Path(out))
    if not plain(column):
        raise InputError(f"--column needs a name with a letter or digit, not {column!r}.")
    options = AskingOptions(graph=graph, device=device)
    finder = None if model is None else open_finder(folder_of(model), options)
    if finder and not finder.graph:
        raise InputError(f"{model} was trained with --no-walk, so it has no paths to tell.")
    opened = finder.graph if finder else Graph.open(graph or "")
    assert opened
    with announced("explain", data):
        source = open_source(data, settings.data_dir, "rationales")
        _refuse_a_taken_name(source, column)
        asked = load_unanswered(source, settings.columns())

        if finder:
            paths = _walked(finder, [row.question for row in asked])
        else:
            paths = _found(opened, asked)
        rationales = [sentences(opened, edges) for edges in paths]
        if out is not None:
            rows = zip(originals(source), rationales, strict=True)
            copy = [{**row, column: text} for row, text in rows]
            write_rows(pathlib.Path(out), copy, (), dialect_of(table for _, table in source.tables))
    return Explained(
        data=source.name,
        out=str(out) if out else None,
        column=column,
        method="walks" if finder else "choices",
        rows=len(asked),
        no_paths=rationales.count(""),
        examples=[
            ExplainedExample(question=row.question, rationale=text)
            for row, text in zip(asked, rationales, strict=True)
            if text
        ][:3],
        rationales=rationales,
    )


def _refuse_a_taken_name(source: Source, column: str) -> None:
    names = [name for _, table in source.tables for name in table.columns]
    names += ["split" for split, _ in source.tables if split != UNSPLIT]  # the copy gains it
    if plain(column) in map(plain, names):
        raise InputError(
            f"{source.name} has a column {column!r} already. Give --column another name."
        )


def _found(graph: Graph, rows: Sequence[Example]) -> Iterator[Iterable[Edge]]:
    """A question of two things and no choices gets the path that `ask` would tell."""
    # Each choice needs a path too, and a search of two hops is a hundred times as quick.
    bridges, joiner = Bridges(graph), Joiner(graph)
    for row in tracked(rows, "Finding paths"):
        joined = None if row.choices else joiner.best_edges(row.question)
        yield joined or bridges(row.question, row.choices)


def _walked(finder: Finder, questions: Sequence[str]) -> Iterable[Iterable[Edge]]:
    """A walk from a training question may lead to the answer that the model learnt."""
    is_new = [question_hash(question) not in finder.trained_on for question in questions]
    if not any(is_new):
        raise InputError(
            "The model was trained on all of these questions, so its paths may give their answers "
            "away. Use a model that has not seen them, or no --model."
        )
    if seen := is_new.count(False):
        log.warning(
            f"The model was trained on {seen:,} of these questions. Their rationales are left "
            "empty, since its paths from them may give the answers away."
        )
    answers = iter(finder.find(list(compress(questions, is_new))))
    for new in is_new:
        paths = next(answers).paths if new else []
        yield [(step.head, step.relation, step.tail) for path in paths for step in path.steps]


class Bridges:
    """Finds paths of one or two edges. One edge beats two, and a path through a hub loses."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._questions, self._choices = (Linker(graph, max_keywords=n) for n in (_ROOTS, 2))

    def __call__(self, question: str, choices: Sequence[str]) -> Iterator[Edge]:
        """With no choices, the paths join the question's own keywords."""
        roots = [link.node for link in self._questions.link(question).links]
        if choices:
            for choice in choices:
                ends = [link.node for link in self._choices.link(choice).links]
                yield from self._best([root for root in roots if root not in ends], ends)
        else:
            for number, end in enumerate(roots):
                yield from self._best(roots[:number], [end])

    def _best(self, roots: Sequence[int], ends: Sequence[int]) -> list[Edge]:
        paths = [path for root in roots for end in ends if (path := self._join(root, end))]
        return [self._graph.edge(*step) for step in min(paths)[1]] if paths else []

    def _join(self, root: int, end: int) -> tuple[tuple[int, float], list[tuple[int, int]]] | None:
        """The path's cost, and each of its edges as a node and a place among that node's edges."""
        graph = self._graph
        (near, outward), (far, inward) = (
            (graph.offsets[n], graph.neighbours[graph.offsets[n] : graph.offsets[n + 1]])
            for n in (root, end)
        )
        rarity = float(np.log(len(outward)))
        if len(direct := np.flatnonzero(outward == end)):
            return (1, rarity), [(root, near + direct[0])]
        middles, first, second = np.intersect1d(outward, inward, return_indices=True)
        if not len(middles):
            return None
        best = graph.degrees[middles].argmin()
        cost = rarity + float(np.log(graph.degrees[middles[best]]))
        return (2, cost), [(root, near + first[best]), (end, far + second[best])]
