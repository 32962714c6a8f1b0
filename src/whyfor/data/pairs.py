"""Questions with long answers, and questions alone."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data.bracketed import bracketed_source
from whyfor.data.cells import CellError, Row, as_cell, text_of
from whyfor.data.chats import turns_in
from whyfor.data.columns import (
    ID_NAMES,
    QUESTION_NAMES,
    Columns,
    Finder,
    cell_at,
    plain,
    question_at,
    split_at,
    take_instruction_and_input,
    text_at,
)
from whyfor.data.corpus import Corpus, Folder, by_split, made_id
from whyfor.data.examples import question_key
from whyfor.data.line_breaks import warn_of_line_breaks
from whyfor.data.literals import literal
from whyfor.data.named import file_table
from whyfor.data.sources import open_source
from whyfor.data.split_names import UNSPLIT
from whyfor.data.tables import LooseRow
from whyfor.data.text import encoding_of, lines_of

_OTHER_QUESTION_NAMES = ("title|instruction", "input|text|q")
_ANSWER_NAMES = "answers?|answerstext|longanswer|target|response|output|completion"


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    question: str
    answer: str
    context: str  # what the asker added below the question (ELI5's `selftext`), or ""
    group: str
    by: str = ""
    #: All of them, where the row has several. `answer` is the first.
    answers: tuple[str, ...] = ()


def load_pairs(
    data: Any,
    *,
    columns: Columns = Columns(),  # noqa: B008 (frozen)
    data_dir: Folder = None,
) -> Corpus[Pair]:
    """Read pairs from anything that `load_corpus` reads. Rows that lack either half are dropped."""
    source = bracketed_source(data) or open_source(data, data_dir, "lfqa")
    pairs, splits, summary = [], [], ""
    positions: Counter[str] = Counter()
    for split, table in source.tables:
        finder = Finder(table)
        for role in ("answer", "id"):
            finder.take_one(role, getattr(columns, role))
        question = _question_columns(finder, columns.question)
        # Beside `b`, `a` is a choice.
        answer = finder.need(
            "answer", _ANSWER_NAMES, "reply" if finder.matching("b") else "a|reply"
        )
        context, id_column = finder.find("context", "selftext"), finder.find("id", *ID_NAMES)
        split_column = finder.find("split", "whyforsplit", "split") if split == UNSPLIT else None
        for role in ("group", "by"):
            finder.take_one(role, getattr(columns, role))
        group, by = finder.find("group"), finder.find("by")
        if finder.summary() != summary:
            log.info("Columns of %s: %s", table.name, summary := finder.summary())
        questions: dict[int, str] = {}
        loose = set()
        for number, row in table.rows():
            positions[split] += 1
            if table.delimiter and isinstance(row, LooseRow):
                loose.add(number)
            try:
                asked = question_at(row, question)
                answers = _texts(_answers_at(row, answer), answer)
                pair = Pair(
                    id=text_at(row, id_column) or made_id(split, positions[split]),
                    question=asked,
                    answer=answers[0] if answers else "",
                    context=text_at(row, context),
                    group=text_at(row, group) or question_key(asked),
                    by=text_at(row, by),
                    answers=tuple(answers) if len(answers) > 1 else (),
                )
                questions[number] = pair.answer and pair.question
                if questions[number]:
                    pairs.append(pair)
                    splits.append(
                        split_at(table, number, row, split_column) if split_column else split
                    )
            except CellError as error:
                table.refuse(number, str(error))
        warn_of_line_breaks(table, questions, loose)
    if not pairs:
        raise InputError(
            f"{source.name} has no row with both a question and an answer. "
            f"Check --question and --answer. {finder.listing()}"
        )
    if dropped := positions.total() - len(pairs):
        log.warning("Rows with no question or no answer, dropped: %s.", f"{dropped:,}")
    return Corpus(source.name, source.named, by_split(splits, pairs), None, dropped, pairs)


def _question_columns(finder: Finder, flag: str | Sequence[str] | None) -> list[str]:
    finder.take_flagged("question", flag)
    if not (finder.find("question", QUESTION_NAMES) or take_instruction_and_input(finder)):
        finder.need("question", *_OTHER_QUESTION_NAMES)
    return finder.taken["question"]


def _texts(cell: Any, column: str) -> list[str]:
    """A list holds rival answers, the best first, or all the nodes that answer."""
    if turns_in(cell):
        raise CellError(f"{column!r} holds a conversation. Put the reply alone in a column")
    if isinstance(cell, list):
        return [text for each in cell for text in _texts(each, column)]
    if isinstance(cell, dict) and (field := cell.get("answer", cell.get("text"))) is not None:
        return _texts(field, column)
    return [text] if (text := text_of(cell, column)) else []


def _answers_at(row: Row, column: str) -> Any:
    """Only a column named in the plural has lists saved as text: one `output` may be code."""
    cell = cell_at(row, column)
    if isinstance(cell, str) and plain(column).startswith("answers"):
        saved = literal(cell.strip())
        return cell if saved is None else as_cell(saved)
    return cell


def load_questions(
    path: str | os.PathLike[str],
    columns: Columns = Columns(),  # noqa: B008 (frozen)
) -> list[str]:
    """The questions of a `.txt` file, one a line, or of any table."""
    path = expanded(path)
    if source := bracketed_source(path):
        questions = [row["question"] for _, table in source.tables for _, row in table.rows()]
    elif (
        Path(path.name.lower().removesuffix(".gz")).suffix in (".txt", "") and not columns.question
    ):
        questions = [line.strip() for line in lines_of(path, encoding_of(path))]
    else:
        questions = _questions_in_table(path, columns)
    if not any(questions):
        raise InputError(f"{path} holds no questions. Write one on each line.")
    return list(filter(None, questions))


def _questions_in_table(path: Path, columns: Columns) -> list[str]:
    table = file_table(path)
    question, questions = _question_columns(Finder(table), columns.question), []
    for number, row in table.rows():
        try:
            questions.append(question_at(row, question))
        except CellError as error:
            table.refuse(number, str(error))
    return questions
