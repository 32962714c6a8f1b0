"""`whyfor.explain`."""

import pathlib
from collections.abc import Iterable, Sequence

from whyfor.answering.answer_index import question_hash
from whyfor.answering.finder import Finder
from whyfor.answering.folders import folder_of
from whyfor.answering.opening import open_finder
from whyfor.answering.settings import AskingOptions
from whyfor.core.errors import InputError
from whyfor.core.jobs import announced
from whyfor.core.progress import log, tracked
from whyfor.core.settings import command
from whyfor.data.columns import plain
from whyfor.data.copies import dialect_of, originals, suffix_of, write_rows
from whyfor.data.corpus import load_unanswered
from whyfor.data.outputs import check_output
from whyfor.data.sources import Source, open_source
from whyfor.data.split_names import UNSPLIT
from whyfor.explaining.result import Explained, ExplainedExample
from whyfor.explaining.settings import ExplainSettings
from whyfor.graph.bridges import Bridges, Edge
from whyfor.graph.sentences import sentences
from whyfor.graph.store import Graph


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
            bridges = Bridges(opened)
            paths = (bridges(row.question, row.choices) for row in tracked(asked, "Finding paths"))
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


def _walked(finder: Finder, questions: Sequence[str]) -> Iterable[Iterable[Edge]]:
    if seen := sum(question_hash(question) in finder.trained_on for question in questions):
        log.warning(
            f"The model was trained on {seen:,} of these questions, so its walks from them may "
            "lead to the answers that it learnt. Use a model that has not seen them, or no --model."
        )
    return (
        [(step.head, step.relation, step.tail) for path in answer.paths for step in path.steps]
        for answer in finder.find(questions)
    )
