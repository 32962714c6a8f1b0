"""Any questions, answers and rationales as examples in the unified format."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data import answers
from whyfor.data.answers import AnswerReading, Draft
from whyfor.data.cells import quoted
from whyfor.data.columns import Columns, Finder
from whyfor.data.drafts import read_drafts
from whyfor.data.examples import Example, abridged, passage_key, question_keys
from whyfor.data.layout import find_layout, has_answers
from whyfor.data.open_answers import announce_open, are_open, vote
from whyfor.data.sources import Source, open_source
from whyfor.data.split_names import SPLITS, UNSPLIT, scored_split

RowT = TypeVar("RowT")
Folder = str | os.PathLike[str] | None

_FLAWS = {"no_assistant_turn": "no assistant turn", "unclosed_think": "an unclosed <think>"}


@dataclass(frozen=True)
class Corpus(Generic[RowT]):
    name: str
    named: str | None  # the named set, if it is one
    splits: dict[str, list[RowT]]  # among train, validation and test, or the one key "all"
    labels: tuple[str, ...] | None = None  # where every row has the same choices
    dropped: int = 0  # rows with no label
    rows: list[RowT] = field(default_factory=list)  # every split's, in file order
    rationale_column: str | None = None

    @property
    def is_open(self) -> bool:
        return not getattr(self.rows[0], "choices", True)


def by_split(splits: list[str], rows: list[RowT]) -> dict[str, list[RowT]]:
    found: dict[str, list[RowT]] = {split: [] for split in (*SPLITS, UNSPLIT)}
    for split, row in zip(splits, rows, strict=True):
        found[split].append(row)
    return {split: members for split, members in found.items() if members}


def made_id(split: str, position: int) -> str:
    return str(position) if split == UNSPLIT else f"{split}-{position}"


def load_corpus(
    data: Any,
    *,
    eval: Any = None,
    columns: Columns = Columns(),  # noqa: B008 (frozen)
    data_dir: Folder = None,
    need_rationale: bool = True,
    abridge: int | None = None,
) -> Corpus[Example]:
    """Read a file, folder, hub data set, named set, list of dicts, frame or `Dataset`.

    To spare memory, a rationale of over `abridge` characters keeps only its two ends.
    """
    answers.check_answer_format(columns.answer_format)
    source = open_source(data, data_dir, "rationales")
    reading = _Reading(columns, need_rationale, abridge)
    drafts = reading.labelled_rows(source)
    if eval is not None:
        scored = reading.labelled_rows(open_source(eval, data_dir, "rationales"), "eval-")
        drafts = _with_eval_as_test(drafts, scored)
    settle(drafts, columns.answer_format, reading.is_nli)
    keys, splits = question_keys(drafts), [draft.split for draft in drafts]
    _warn_of_faults(drafts, keys, reading)
    _group_by_passage(drafts)
    example = partial(example_of, symbolic=columns.answer_format == "math")
    rows = list(map(example, drafts, keys))
    return Corpus(
        name=source.name,
        named=source.named,
        splits=by_split(splits, rows),
        labels=shared_choices(rows),
        dropped=reading.dropped,
        rows=rows,
        rationale_column=reading.rationale,
    )


def _group_by_passage(drafts: list[Draft]) -> None:
    """Questions about one passage stay together. An instruction or a topic's name is no passage."""
    keys = list(map(passage_key, drafts))
    counts = Counter(keys)
    for draft, key in zip(drafts, keys, strict=True):
        if key and 2 * counts[key] <= len(keys) and (draft.image or len(draft.context) > 25):
            draft.group = draft.group or key


def settle(drafts: list[Draft], answer_format: str | None, is_nli: bool) -> AnswerReading:
    """Find out how their answers are to be read, and read them so."""
    if with_choices := [draft for draft in drafts if draft.choices]:
        if bare := next((draft for draft in drafts if not draft.choices), None):
            raise InputError(
                f"{bare.source[0]} has no choices column, but {with_choices[0].source[0]} has. "
                "Give both the same columns."
            )
        return answers.settle_answers(drafts, answer_format)
    if are_open(drafts, answer_format) and (answer_format or not is_nli):
        announce_open(drafts, answer_format)
        return AnswerReading()
    return answers.settle_labels(drafts, is_nli, answer_format)


def shared_choices(rows: Sequence[Example]) -> tuple[str, ...] | None:
    """The labels, if every row has the same choices."""
    first = set(rows[0].choices) if rows else None
    return rows[0].choices if first and all(set(row.choices) == first for row in rows) else None


def example_of(d: Draft, key: str, symbolic: bool) -> Example:
    asked = d.id, d.question, d.choices, d.answer, d.rationale, d.group or key, d.by, d.position
    return Example(*asked, d.also, symbolic, d.concluded, d.flaw, d.closing, d.context, d.image)


class _Reading:
    """What is learnt while the tables of one corpus are read."""

    def __init__(self, columns: Columns, need_rationale: bool, abridge: int | None) -> None:
        self.columns, self.need_rationale, self.abridge = columns, need_rationale, abridge
        self.passed = 0
        self.unanswered: list[Draft] = []
        self.dropped, self.is_nli, self.summary = 0, False, ""
        self.rationale: str | None = None

    def labelled_rows(self, source: Source, id_prefix: str = "") -> list[Draft]:
        drafts: list[Draft] = []
        positions: Counter[str] = Counter()
        has_gold = False
        for split, table in source.tables:
            finder = Finder(table)
            if split == "test" and drafts and not has_answers(finder, self.columns):
                log.warning("%s has no answers, so it is left out.", table.name)
                self.passed += sum(1 for _ in table.rows())
                continue
            layout = find_layout(finder, self.columns, self.need_rationale)
            if (summary := finder.summary()) != self.summary:
                log.info("Columns of %s: %s", table.name, summary)
            self.summary, self.is_nli = summary, layout.is_nli
            self.rationale = self.rationale or layout.rationale
            start = len(drafts)
            split_by_column = split == UNSPLIT and layout.split
            has_gold = has_gold or bool(layout.answer)
            for draft in read_drafts(table, layout, None if split_by_column else split):
                positions[split] += 1
                draft.position, self.passed = self.passed, self.passed + 1
                draft.id = draft.id or id_prefix + made_id(split, positions[split])
                if self.abridge:
                    draft.rationale = abridged(draft.rationale, self.abridge)
                if draft.answer or not layout.answer:
                    drafts.append(draft)
                else:
                    self.dropped += 1
            added = drafts[start:]
            if self.need_rationale and added and not any(draft.rationale for draft in added):
                raise InputError(
                    f"{table.name}: the rationale column {layout.rationale!r} is empty in every "
                    f"row. Name another with --rationale. {finder.listing()}"
                )
        if not has_gold:
            vote(drafts)
        unanswered = [draft for draft in drafts if not draft.answer]
        self.unanswered += unanswered
        self.dropped += len(unanswered)
        if not (drafts := [draft for draft in drafts if draft.answer]):
            raise InputError(
                f"{source.name} has no rows with an answer in "
                f"{layout.answer or layout.reply or layout.rationale!r}. "
                f"Add some, or name another column with --answer. {finder.listing()}"
            )
        return drafts


def _with_eval_as_test(drafts: list[Draft], scored: list[Draft]) -> list[Draft]:
    wanted = scored_split({draft.split for draft in scored})
    scored = [draft for draft in scored if draft.split == wanted]
    kept = [draft for draft in drafts if draft.split != "test"] or drafts
    has_train = any(draft.split == "train" for draft in kept)
    for draft in () if has_train else kept:
        draft.split = "train"
    for draft in scored:
        draft.split = "test"
    return kept + scored


def _warn_of_faults(drafts: list[Draft], keys: list[str], reading: _Reading) -> None:
    if reading.dropped:
        log.warning("Rows with no label, dropped: %s.", f"{reading.dropped:,}")
    if not reading.rationale:
        log.warning("No rationale column was found. Name one with --rationale.")
    trained = {key for key, d in zip(keys, drafts, strict=True) if d.split == "train"}
    faults = {
        "a repeated choice": [d for d in drafts if len(set(d.choices)) < len(d.choices)],
        "an empty rationale": [
            d for d in drafts if reading.rationale and not (d.rationale or d.flaw)
        ],
    }
    counted = {f"{fault}, kept": rows for fault, rows in faults.items()}
    counted["a question that is also in the training rows"] = [
        d for key, d in zip(keys, drafts, strict=True) if d.split != "train" and key in trained
    ]
    for flaw, fault in _FLAWS.items():
        counted[fault] = [d for d in (*drafts, *reading.unanswered) if d.flaw == flaw]
    counted["a chain that ends on no answer, dropped"] = reading.unanswered
    for fault, rows in counted.items():
        if rows:
            ids = quoted([row.id for row in rows[:3]], 2)
            log.warning("Rows with %s: %s (ids %s).", fault, f"{len(rows):,}", ids)
