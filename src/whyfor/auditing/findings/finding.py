"""What a finding declares, and what its test is given to look at."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from whyfor.auditing.chains import ending_fault
from whyfor.auditing.naming import named_choices
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.text.wording import bases


class AuditedRow:
    """One row with its whole rationale, and what several tests need to know of it."""

    __slots__ = ("different", "ending", "is_too_long", "named", "row", "words")

    def __init__(self, row: Example, concluding: float, is_too_long: bool = False) -> None:
        """`concluding` is the share of the corpus's rationales that state a conclusion."""
        self.row, self.is_too_long = row, is_too_long
        #: The rationale's lemmas.
        self.words = bases(row.rationale)
        self.different = set(self.words)
        self.named: Counter[str] = named_choices(row, self.words)
        self.ending = ending_fault(row, concluding)


@dataclass(frozen=True)
class AuditedCorpus:
    corpus: Corpus[Example]
    #: In file order, with the chains that give no answer.
    rows: list[Example]
    #: For each row, a hash of its question, and one of its rationale's lemmas (0 for none).
    questions: list[int]
    wordings: list[int]


@dataclass(frozen=True, kw_only=True)
class Finding:
    #: Its name in results, in `--fail-above` and among `select`'s reasons.
    kind: str
    meaning: str
    advice: str
    #: Up to 100. A row's worst finding is `select`'s reason, and sets its place in a review.
    #: At 0 it describes the data, and is no fault of a row.
    severity: int
    #: Whether `select` drops a row for it.
    drops: bool = False
    #: What the terminal shows of an example. "rationale" is how it opens.
    shows: Literal["rationale", "ending", "ending_and_gold", "question", "choices", "answer"] = (
        "rationale"
    )
    #: Its test is one of these two: of a row by itself, or one that picks rows from them all.
    in_row: Callable[[AuditedRow], bool] | None = None
    in_corpus: Callable[[AuditedCorpus], list[Example]] | None = None

    def __post_init__(self) -> None:
        if (self.in_row is None) == (self.in_corpus is None):
            raise TypeError(f"The finding {self.kind} needs either in_row or in_corpus.")
