"""What a finding declares, and what its test is given to look at."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from whyfor.data.examples import Example, abridged
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.naming import named_choices
from whyfor.text.checking.phrases import spaced
from whyfor.text.words import IDLE_WORDS, bases

#: Lemmas are slow. Of a longer rationale, only the first and last quarter of this get them.
LONG_CHARACTERS = 3000


class AuditedRow:
    """One row with its whole rationale, and what several tests need to know of it."""

    def __init__(self, row: Example, is_too_long: bool = False) -> None:
        self.row, self.is_too_long, self.loops = row, is_too_long, False
        self.is_long = is_long = len(row.rationale) > LONG_CHARACTERS
        asked = row.asked
        is_read = not is_long or len(row.rationale) < 2 * len(asked)
        if is_long:
            row = replace(row, rationale=abridged(row.rationale, LONG_CHARACTERS // 2))
        #: The rationale's lemmas. One that is far longer than its question needs none.
        self.words = words = bases(row.rationale) if is_read else []
        self.different = set(words)
        self.repeats = len(words) - len(self.different)
        #: The lemmas that say something: of the rationale, and of the question.
        self.content = self.different - IDLE_WORDS
        self.asked = set(bases(asked) if is_read else ()) - IDLE_WORDS
        said = spaced(words)
        self.named = named_choices(row, said if is_read else None)
        #: It is equal for rationales with the same words. A long one gets it from its hashes.
        self.wording = b"" if is_long else said.encode()


@dataclass(frozen=True)
class AuditedCorpus:
    """The rows that could be read, in file order, and how they stand to one another."""

    rows: list[RowFacts]
    #: Equal for rows that ask the same question.
    questions: dict[RowFacts, str]


@dataclass(frozen=True, kw_only=True)
class Finding:
    #: Its name in results, in `--fail-above` and among `select`'s reasons.
    kind: str
    meaning: str
    advice: str
    #: Up to 100. A row's worst finding is `select`'s reason, and sets its place in a review.
    #: At 0 it describes the data, and is no fault of a row.
    severity: int
    #: Whether `select` drops a row for it unasked. Only what can be shown does: a test that may
    #: lose one sound row in fifty, on any real set, is a guess.
    drops: bool = False
    #: Whether it is such a guess, which lowers a row's score. `--drop` makes any finding drop.
    ranks_down: bool = False
    #: Whether a validation or test row goes for it too. Those need no rationale and no answer.
    in_tests: bool = True
    #: Whether such a row is among those of which `--keep` is a share.
    counts_in_share: bool = True
    #: Whether it says only that the answer could not be checked, so `--keep-unchecked` keeps it.
    unchecked: bool = False
    #: What the terminal shows of an example. "rationale" is how it opens.
    shows: Literal["rationale", "ending", "ending_and_gold", "question", "choices", "answer"] = (
        "rationale"
    )
    #: Its test is of a row by itself, or picks rows from them all. With neither, `inspection`
    #: marks its rows.
    in_row: Callable[[AuditedRow], bool] | None = None
    in_corpus: Callable[[AuditedCorpus], list[RowFacts]] | None = None
