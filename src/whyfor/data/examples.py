"""The one type of row, its prompts, and when two rows ask the same question."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from whyfor.data.cells import digest
from whyfor.text.checking.conclusions import NO_ENDING, ChainEnding
from whyfor.text.words import folded

_CHOICE_SETS_OF_A_STOCK_QUESTION = 10


@dataclass(slots=True, unsafe_hash=True)
class Example:
    """A row, for every command. Only the reader changes one; others use `replace`."""

    id: str
    question: str
    choices: tuple[str, ...]  # none: the answer is open
    answer: str  # the gold choice's text, or the open answer to train on
    rationale: str
    group: str  # rows that share one stay together in splits and in resampling
    by: str = ""
    #: Among all the rows of its source, those with no label too.
    position: int = field(default=0, compare=False)
    split: str = field(default="all", compare=False)
    #: The name of its table and what `number` counts there, such as lines.
    source: tuple[str, str] = field(default=("", ""), compare=False)
    number: int = field(default=0, compare=False)
    #: The file's own names for its choices, if it gives any.
    keys: tuple[str, ...] = field(default=(), compare=False)
    #: The cell that `--gold-path` names, as lists and records of text.
    gold_path: Any = field(default=None, compare=False)
    #: Other accepted answers.
    also: tuple[str, ...] = ()
    #: How its chain is broken, as the audit names it.
    flaw: str = ""
    ending: ChainEnding = field(default=NO_ENDING, compare=False, repr=False)
    #: The passage that the question is about. A model reads it.
    context: str = ""
    #: A digest of the picture that the question is about. No model sees it.
    image: str = ""
    #: Whether a chain's "B" is the second choice. It is not where we chose the choices' order.
    has_letters: bool = True
    #: Whether its file writes 2,5 for 2.5.
    decimal_comma: bool = False

    @property
    def place(self) -> str:
        return f"{self.source[0]}, {self.source[1]} {self.number}"

    @property
    def answers(self) -> tuple[str, ...]:
        """Every accepted answer, or all the nodes that answer."""
        return self.answer, *self.also

    @property
    def concluded(self) -> str:
        return self.ending.concluded

    @property
    def closing(self) -> str:
        return self.ending.closing

    @property
    def asked(self) -> str:
        """The question as a model reads it: after its passage, if it has one."""
        return f"{self.context}\n{self.question}" if self.context else self.question


def class_of(row: Example, fixed_labels: bool) -> str:
    """Where choices differ from row to row, the gold one's place is its class."""
    if not row.choices:
        return "open"
    return row.answer if fixed_labels else f"choice{row.choices.index(row.answer) + 1}"


def shared_choices(rows: Sequence[Example]) -> tuple[str, ...] | None:
    """The labels, if every row has the same choices."""
    first = set(rows[0].choices) if rows else None
    return rows[0].choices if first and all(set(row.choices) == first for row in rows) else None


def abridged(text: str, characters: int) -> str:
    """A longer text keeps only its two ends."""
    end = characters // 2
    return f"{text[:end]} ... {text[-end:]}" if len(text) > characters else text


def question_key(question: str) -> str:
    return folded(question).rstrip("?.! ") or question


def passage_key(row: Any) -> str:
    """A short key that is equal where rows have the same passage and picture, or else ""."""
    context, image = getattr(row, "context", ""), getattr(row, "image", "")
    return digest(f"{folded(context)}\0{image}".encode()) if context or image else ""


def asked_key(row: Any) -> str:
    """A key that is equal where rows ask the same question about the same passage."""
    key, passage = question_key(row.question), passage_key(row)
    return f"{key} {passage}" if passage else key


def question_keys(rows: Sequence[Any]) -> list[str]:
    """A key for each row, equal where rows ask the same question about the same passage.

    A stock question, such as "which sentence is against commonsense?", is told apart by its
    choices: otherwise a whole data set would be one question.
    """
    keys = list(map(asked_key, rows))
    counts = Counter(keys)
    repeats = defaultdict(list)
    for index, key in enumerate(keys):
        if counts[key] >= min(_CHOICE_SETS_OF_A_STOCK_QUESTION, len(keys)):
            repeats[key].append(index)
    for key, indexes in repeats.items():
        sets = [" | ".join(sorted(getattr(rows[i], "choices", ()))).casefold() for i in indexes]
        if len(counts) == 1 or len(set(sets)) >= _CHOICE_SETS_OF_A_STOCK_QUESTION:
            for index, choices in zip(indexes, sets, strict=True):
                keys[index] = f"{key} {choices}".rstrip()
    return keys


SEPARATOR = "<sep>"


def baseline_prompt(example: Example) -> str:
    """The prompts follow the unified format of the TREU paper's Figure 1."""
    choices = "".join(f" choice{n}: {choice}" for n, choice in enumerate(example.choices, 1))
    return f"explain: {example.asked}{choices}"


def infusion_prompt(example: Example, separator: str = SEPARATOR) -> str:
    return f"{baseline_prompt(example)} {separator} because {example.rationale}"
