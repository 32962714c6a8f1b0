"""A source's rows, all in memory: with rationales, as pairs, or as questions alone."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.columns import ColumnFinder, Columns
from whyfor.data.examples import (
    Example,
    abridged,
    passage_key,
    question_key,
    question_keys,
    shared_choices,
)
from whyfor.data.files import file_table
from whyfor.data.layout import find_pair_layout, find_question_layout
from whyfor.data.reader import Shard, no_answers, rationale_shards, settle, shards_of
from whyfor.data.sampling import sampled
from whyfor.data.sources import Source, bracketed_source, open_source
from whyfor.data.split_names import SPLITS, UNSPLIT, scored_split
from whyfor.data.tables import LooseRow, Table
from whyfor.data.text import encoding_of, format_of, lines_of

RowT = TypeVar("RowT")
Folder = str | os.PathLike[str] | None

_NO_FLAGS = Columns()
_FLAWS = {"no_assistant_turn": "no assistant turn", "unclosed_think": "an unclosed <think>"}
#: A shorter passage is only the name of a topic.
_PASSAGE_CHARACTERS = 25


@dataclass(frozen=True)
class Corpus:
    name: str
    #: The named set, if it is one.
    named: str | None
    #: Every split's rows, in file order.
    rows: list[Example]
    #: The keys are among train, validation and test, or else the one key is "all".
    splits: dict[str, list[Example]]
    #: The choices, where every row has the same.
    labels: tuple[str, ...] | None = None
    #: How many rows had no answer.
    dropped: int = 0
    rationale_column: str | None = None

    @property
    def is_open(self) -> bool:
        return not self.rows[0].choices


def by_split(splits: list[str], rows: list[RowT]) -> dict[str, list[RowT]]:
    found: dict[str, list[RowT]] = {split: [] for split in (*SPLITS, UNSPLIT)}
    for split, row in zip(splits, rows, strict=True):
        found[split].append(row)
    return {split: members for split, members in found.items() if members}


def made_id(split: str, position: int) -> str:
    return str(position) if split == UNSPLIT else f"{split}-{position}"


def _corpus(source: Source, rows: list[Example], **more: Any) -> Corpus:
    splits = by_split([row.split for row in rows], rows)
    return Corpus(source.name, source.named, rows, splits, shared_choices(rows), **more)


def _numbered(shards: Sequence[Shard], start: int = 0, id_prefix: str = "") -> Iterator[Example]:
    """Every row, with its position and an id. The rows of a table that is left out count too."""
    counts: Counter[str] = Counter()
    for shard in shards:
        if not shard.reader:
            start += sum(1 for _ in shard.table.rows())
            continue
        loose = []
        for cells, row in shard.typed_rows():
            counts[shard.split] += 1
            row.id = row.id or id_prefix + made_id(shard.split, counts[shard.split])
            row.position, start = start, start + 1
            if shard.reader.layout.kind == "pairs" and shard.table.delimiter:
                loose.append((isinstance(cells, LooseRow), row))
            yield row
        _warn_of_line_breaks(shard.table, loose)


def load_corpus(
    data: Any,
    *,
    eval: Any = None,
    columns: Columns = _NO_FLAGS,
    data_dir: Folder = None,
    need_rationale: bool = True,
    abridge: int | None = None,
    answered_by: Callable[[list[Example]], None] | None = None,
) -> Corpus:
    """Read a file, folder, hub data set, named set, list of dicts, frame or `Dataset`.

    To spare memory, a rationale of over `abridge` characters keeps only its two ends. If no
    column holds answers, `answered_by` may fill them in.
    """
    source = open_source(data, data_dir, "rationales")
    read = partial(
        _read_explained,
        columns=columns,
        need_rationale=need_rationale,
        abridge=abridge,
        answered_by=answered_by,
    )
    shards, everyone = read(source)
    rows = [row for row in everyone if row.answer]
    if eval is not None:
        start = everyone[-1].position + 1
        more, scored = read(open_source(eval, data_dir, "rationales"), start, "eval-")
        shards, everyone = shards + more, everyone + scored
        rows = _with_eval_as_test(rows, [row for row in scored if row.answer])
    layouts = [shard.reader.layout for shard in shards if shard.reader]
    settle(rows, columns.answer_format, layouts)
    keys = question_keys(rows)
    _add_groups(rows, keys)
    rationale = next((layout.rationale for layout in layouts if layout.rationale), None)
    unanswered = [row for row in everyone if not row.answer]
    _warn_of_faults(rows, keys, unanswered, bool(rationale), any(each.answer for each in layouts))
    return _corpus(source, rows, dropped=len(unanswered), rationale_column=rationale)


def _read_explained(
    source: Source,
    start: int = 0,
    id_prefix: str = "",
    *,
    columns: Columns,
    need_rationale: bool,
    abridge: int | None,
    answered_by: Callable[[list[Example]], None] | None,
) -> tuple[list[Shard], list[Example]]:
    """The rows with their answers as typed."""
    held = [(split, table if abridge else table.held()) for split, table in source.tables]
    tables = [(split, sampled(table, table.rows(), len(held))) for split, table in held]
    shards, rows = rationale_shards(tables, columns, need_rationale), []
    for row in _numbered(shards, start, id_prefix):
        if abridge:
            row.rationale, row.ending = abridged(row.rationale, abridge), row.ending.cut(abridge)
        rows.append(row)
    if answered_by and not any(each.reader and each.reader.layout.answer for each in shards):
        answered_by(rows)
    if not any(row.answer for row in rows):
        raise no_answers(source.name, shards[0])
    return shards, rows


def _with_eval_as_test(rows: list[Example], scored: list[Example]) -> list[Example]:
    wanted = scored_split({row.split for row in scored})
    scored = [row for row in scored if row.split == wanted]
    kept = [row for row in rows if row.split != "test"] or rows
    if not any(row.split == "train" for row in kept):
        for row in kept:
            row.split = "train"
    for row in scored:
        row.split = "test"
    return kept + scored


def _add_groups(rows: list[Example], questions: list[str]) -> None:
    """Questions about one passage stay together. A text that most rows share is an instruction."""
    passages = list(map(passage_key, rows))
    counts = Counter(passages)
    for row, passage, question in zip(rows, passages, questions, strict=True):
        is_a_passage = row.image or len(row.context) > _PASSAGE_CHARACTERS
        ties = is_a_passage and 2 * counts[passage] <= len(rows)
        row.group = row.group or (passage if ties else question)


def _warn_of_faults(
    rows: list[Example],
    questions: list[str],
    unanswered: list[Example],
    has_rationales: bool,
    has_gold: bool,
) -> None:
    if unanswered:
        log.warning("Rows with no label, dropped: %s.", f"{len(unanswered):,}")
    if not has_rationales:
        log.warning("No rationale column was found. Name one with --rationale.")
    asked = list(zip(questions, rows, strict=True))
    trained = {question for question, row in asked if row.split == "train"}
    outvoted = [] if has_gold else unanswered
    faults = {
        "a repeated choice, kept": [r for r in rows if len(set(r.choices)) < len(r.choices)],
        "an empty rationale, kept": [
            row for row in rows if has_rationales and not (row.rationale or row.flaw)
        ],
        "a question that is also in the training rows": [
            row for question, row in asked if row.split != "train" and question in trained
        ],
        **{fault: [r for r in rows + outvoted if r.flaw == flaw] for flaw, fault in _FLAWS.items()},
        "no answer on which their chains agree, dropped": outvoted,
    }
    for fault, found in faults.items():
        if found:
            ids = quoted([row.id for row in found[:3]], 2)
            log.warning("Rows with %s: %s (ids %s).", fault, f"{len(found):,}", ids)


def load_pairs(data: Any, *, columns: Columns = _NO_FLAGS, data_dir: Folder = None) -> Corpus:
    """Read questions with long answers, or with nodes. Rows that lack either are dropped."""
    source = bracketed_source(data) or open_source(data, data_dir, "lfqa")
    everyone = list(_numbered(shards_of(source.tables, partial(find_pair_layout, columns=columns))))
    if not (rows := [row for row in everyone if row.question and row.answer]):
        raise InputError(
            f"{source.name} has no row with both a question and an answer.",
            option="answer",
            advice=f"Check --question and --answer. {ColumnFinder(source.tables[0][1]).listing()}",
        )
    for row in rows:
        row.group = row.group or question_key(row.question)
    if dropped := len(everyone) - len(rows):
        log.warning("Rows with no question or no answer, dropped: %s.", f"{dropped:,}")
    return _corpus(source, rows, dropped=dropped)


def _warn_of_line_breaks(table: Table, rows: list[tuple[bool, Example]]) -> None:
    """A loose line, which is short or has a space after a separator, may be the rest of a cell."""
    whole = [is_loose for is_loose, row in rows if row.question and row.answer]
    # Where most rows are loose, that is how the file is written.
    is_usual = 2 * sum(whole) > len(whole)
    doubted = [
        row.number
        for is_loose, row in rows
        if is_loose and not (row.question and row.answer and (is_usual or "?" in row.question))
    ]
    if doubted:
        more = f" and {len(doubted) - 1:,} more" if len(doubted) > 1 else ""
        log.warning(
            f"{table.place(doubted[0])}{more}: this may be part of a cell with a line break, but "
            "is read as a row. If so, put quotes around the cell."
        )


def load_unanswered(source: Source, columns: Columns) -> list[Example]:
    """Every row's question and choices. The choices are sorted, so their places tell nothing."""
    rows = _numbered(shards_of(source.tables, partial(find_question_layout, columns=columns)))
    return [replace(row, choices=tuple(sorted(filter(None, row.choices)))) for row in rows]


def load_questions(path: str | os.PathLike[str], columns: Columns = _NO_FLAGS) -> list[str]:
    """The questions of a `.txt` file, one a line, or of any table."""
    path = expanded(path)
    is_plain = format_of(path) in (".txt", "")
    source = bracketed_source(path)
    if is_plain and not (source or columns.question):
        questions = [line.strip() for line in lines_of(path, encoding_of(path))]
    else:
        tables = source.tables if source else [(UNSPLIT, file_table(path))]
        find = partial(find_pair_layout, columns=columns, has_answers=False)
        questions = [row.question for row in _numbered(shards_of(tables, find))]
    if not any(questions):
        raise InputError(f"{path} holds no questions. Write one on each line.")
    return list(filter(None, questions))
