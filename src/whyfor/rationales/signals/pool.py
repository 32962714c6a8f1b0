"""The rows that a signal measures: as small models read them, and as their file holds them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.progress import quietly
from whyfor.data.cells import CellError, Fault, Row
from whyfor.data.chats import steps_in
from whyfor.data.columns import ColumnFinder, cell_at
from whyfor.data.examples import Example, abridged, question_keys
from whyfor.data.sources import Source
from whyfor.data.splits import train_and_eval
from whyfor.data.tables import Table
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection
from whyfor.rationales.audit.naming import named_choices
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.settings import SignalOptions
from whyfor.text.checking.closings import calculates
from whyfor.text.sentences import sentences
from whyfor.text.words import IDLE_WORDS, NEGATION, STOP_WORDS, base, bases, typed_words

#: About 250 and 150 tokens. Of a longer text, the two ends are read.
RATIONALE_CHARACTERS, _QUESTION_CHARACTERS, _ANSWER_CHARACTERS = 1000, 600, 200
_SENTENCE_WORDS, _NEW_WORDS = 3, 24
_RESTATED = 0.7
_IDLE = IDLE_WORDS | set("abcde")  # the letters of choices


class Passage(NamedTuple):
    #: With the text that it is about, if it has one.
    question: str
    choices: tuple[str, ...]
    group: str
    image: str
    #: The gold one. Without one, "".
    answer: str
    #: The rationale, less each sentence that only announces an answer.
    reasons: str
    is_cut: bool
    #: The first words of the reasons that the question and its choices lack.
    new_words: str

    @property
    def asked(self) -> str:
        return abridged(self.question, _QUESTION_CHARACTERS)

    @property
    def claim(self) -> str:
        """What the reasons should bear out."""
        return f"{self.asked} {self.answer}".strip()

    @property
    def lead_in(self) -> str:
        """What a language model reads before the reasons."""
        answer = f"Answer: {self.answer}\n" if self.answer else ""
        return f"Question: {self.asked}\n{answer}Why?"

    @property
    def says_more(self) -> bool:
        """Whether it does more than say the question and the answer again."""
        if not self.reasons or not _IDLE.issuperset(bases(self.new_words)):
            return bool(self.reasons)
        asked = set(bases(self.question)) - _IDLE
        repeats_it = len(asked.intersection(bases(self.reasons))) >= _RESTATED * len(asked)
        return not repeats_it or bool(NEGATION.search(self.reasons)) or calculates(self.reasons)

    def choices_in(self, text: str) -> set[str]:
        """Return the choices that a text names, cut as the answer is. They need a gold answer."""
        if not (self.choices and self.answer):
            return set()
        named = named_choices(Example("", self.question, self.choices, self.answer, text, ""))
        return {choice[:_ANSWER_CHARACTERS] for choice in named}


def passage_of(row: Example) -> Passage:
    given = _IDLE.union(bases(" ".join((row.answer, *row.also, *row.choices))))
    said = sentences(abridged(row.rationale, 2 * RATIONALE_CHARACTERS))
    said = [s for s in said if not given.issuperset(bases(s)) or _discusses_answer(s, row)]
    reasons = " ".join(" ".join(said).split())
    return Passage(
        row.asked,
        row.choices,
        row.group,
        row.image,
        row.answer[:_ANSWER_CHARACTERS],
        abridged(reasons, RATIONALE_CHARACTERS),
        len(reasons) > RATIONALE_CHARACTERS,
        _new_words(reasons, row),
    )


def _new_words(reasons: str, row: Example) -> str:
    known = set(bases(" ".join((row.asked, row.answer, *row.choices))))
    said = (word[0].lower() for word in typed_words(abridged(reasons, RATIONALE_CHARACTERS)))
    new = dict.fromkeys(word for word in said if word not in STOP_WORDS and base(word) not in known)
    return " ".join(list(new)[:_NEW_WORDS])


def _discusses_answer(text: str, row: Example) -> bool:
    """Where answers are sentences, a reason needs their words. But it denies, or adds a word."""
    options = [bases(each) for each in row.choices or [row.answer]]
    if sum(map(len, options)) < _SENTENCE_WORDS * len(options):
        return False
    said = bases(text)
    if any(" ".join(option) in " ".join(said) for option in options):
        return False
    own = set(said) - _IDLE
    denies = NEGATION.search(text) and not NEGATION.search(row.answer)
    adds = own.difference(bases(row.asked), *options)
    return bool(own.intersection(bases(row.answer)) and (denies or adds))


def cut_among(passages: list[Passage]) -> list[int]:
    return [number for number, passage in enumerate(passages) if passage.is_cut]


Value = TypeVar("Value")

#: The share of its score that a row keeps with a finding that ranks it down.
DOUBTED = 0.7
_DECIMAL_COMMA = re.compile(r" *[-+]?\d+,\d+(?:e[-+]?\d+)? *", re.I)
#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128


class Texts:
    """Rows as texts alone, which is all that most signals need."""

    def __init__(self, rows: Sequence[Example], options: SignalOptions) -> None:
        self._rows, self.options = rows, options
        self._measured: dict[object, Measured] = {}

    def whole(self) -> Iterator[Example]:
        return iter(self._rows)

    @cached_property
    def passages(self) -> list[Passage]:
        return list(map(passage_of, self.whole()))

    @cached_property
    def has_reasons(self) -> np.ndarray:
        return np.array([row.says_more for row in self.passages], dtype=bool)

    def measured(self, signal: Callable[[Self], Measured]) -> Measured:
        """Measure once, however many other signals build on this one."""
        if signal not in self._measured:
            self._measured[signal] = signal(self)
        return self._measured[signal]


class Pool(Texts):
    """Rows of an inspected file, with their findings and their other columns."""

    def __init__(
        self,
        inspection: Inspection,
        facts: Iterable[RowFacts],
        options: SignalOptions,
        eval: Any = None,
    ) -> None:
        """`facts` are in the file's order. Those of rows that cannot be read are left out."""
        super().__init__((), options)
        self.inspection, self._eval = inspection, eval
        self._shards = inspection.survey.shards
        self.facts = [row for row in facts if not row.problem and self._shards[row.shard].reader]
        self.name = inspection.survey.name
        self.are_chains = inspection.outcomes.kind == "chains"

    def only(self, wanted: np.ndarray) -> "Pool":
        return Pool(self.inspection, compress(self.facts, wanted), self.options, self._eval)

    @cached_property
    def is_faulty(self) -> np.ndarray:
        """Whether the audit gives `select` a reason to drop each row."""
        faults = self.inspection.faults()
        return np.array([row in faults for row in self.facts], dtype=bool)

    @cached_property
    def weights(self) -> np.ndarray:
        """What the audit leaves of each row's score."""
        doubts = self.inspection.doubts()
        return np.array([DOUBTED if row in doubts else 1.0 for row in self.facts]) * ~self.is_faulty

    def whole(self) -> Iterator[Example]:
        """Read one row at a time, so that a file of long chains is never held."""
        keys = question_keys(self.facts)
        for key, (_, row) in zip(keys, self.inspection.examples(self.facts), strict=True):
            yield replace(row, group=row.group or key)

    @cached_property
    def training(self) -> "TrainingRows":
        return TrainingRows(self.inspection, self.options, self._eval)

    def steps(self) -> list[list[str]]:
        """Return each chain's steps: the items of its list, or else its lines or sentences."""
        found = []
        for row, cells in self._read():
            reader = self._shards[row.shard].reader
            column = (reader and reader.layout.rationale) or ""
            found.append(steps_in(cell_at(cells, column), column))
        return found

    def columns(self, flag: str, given: str | Sequence[str]) -> list[str]:
        """Return the columns that a flag names, as the file spells them."""
        table = self._shards[0].table
        finder = ColumnFinder(
            replace(table, columns=self.inspection.columns, on_broken=lambda *_: None)
        )
        return finder.take_flagged(flag, given)

    def cells(self, columns: list[str], parse: Callable[[Any, str], Value]) -> list[list[Value]]:
        """Return, for each row, what `parse` makes of its cell in each column."""
        found = []
        for row, cells in self._read():
            delimiter = self._shards[row.shard].table.delimiter
            try:
                found.append([parse(_plain(cell_at(cells, n), delimiter), n) for n in columns])
            except CellError as error:
                raise InputError(f"{self.inspection.place(row)}: {error}.") from None
        return found

    def _read(self) -> Iterator[tuple[RowFacts, Row]]:
        for row, cells in self.inspection.read_again(self.facts):
            yield row, {} if isinstance(cells, Fault) else cells


def _plain(cell: Any, delimiter: str) -> Any:
    """Spreadsheets part cells by semicolons where a comma is the decimal mark."""
    if not isinstance(cell, str):
        return cell
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    return text.replace(",", ".") if delimiter == ";" and _DECIMAL_COMMA.fullmatch(text) else text


class TrainingRows:
    """The rows as `score` reads them, with their texts. Unlike the audit, this holds them all."""

    def __init__(self, inspection: Inspection, settings: SignalOptions, eval: Any) -> None:
        self._readable = [row for row in inspection.rows if not row.problem]
        target_length = settings.target_length or _CHAIN_TOKENS
        with quietly(eval is None):  # the inspection has said how they are read
            self.corpus = load_answered(
                _without_broken_rows(inspection),
                eval=eval,
                columns=settings.columns(),
                data_dir=settings.data_dir,
                abridge=_CHARACTERS_A_TOKEN * max(settings.max_length or 512, target_length),
            )
        self.config = replace(settings, target_length=target_length).config(self.corpus)
        self.train, self.tested = train_and_eval(self.corpus, 0)
        #: Those of the data itself that have an answer to be judged by.
        self.own = [row for row in self.corpus.rows if row.position < len(self._readable)]

    def facts(self, row: Example) -> RowFacts:
        return self._readable[row.position]


def _without_broken_rows(inspection: Inspection) -> Source:
    broken = {(row.shard, row.number) for row in inspection.found["broken"]}

    def readable(place: int, table: Table) -> Table:
        def rows(_: object) -> Iterator[tuple[int, Row]]:
            for number, row in table.entries():
                if not isinstance(row, Fault) and (place, number) not in broken:
                    yield number, row

        return replace(table, read=rows)

    survey = inspection.survey
    tables = [(shard.split, readable(n, shard.table)) for n, shard in enumerate(survey.shards)]
    return Source(survey.name, tables, survey.named)
