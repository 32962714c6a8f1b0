"""Sealing for the rows of a corpus. `whyfor.text.sealing` does the rewriting."""

from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.splits import draw, train_and_eval
from whyfor.text.sealing import Phrase, label_cues, sealed
from whyfor.text.stand_ins import Standing, padding_words, without_stand_ins

_CUE_ROWS, _PADDING_ROWS = 20_000, 1000


class Sealer:
    """Call it on a row for the sealed text. With fixed labels, it first learns their cues."""

    def __init__(self, corpus: Corpus) -> None:
        self.fixed_labels = corpus.labels is not None
        self.cues: set[Phrase] | None = None
        rows = [] if self.fixed_labels else draw(corpus.rows, _PADDING_ROWS, 0)
        self.padding = padding_words((row.question, row.rationale, row.answer) for row in rows)
        if self.fixed_labels:
            train, _ = train_and_eval(corpus, 0, fewest=(1, 0))
            rows = draw(train, _CUE_ROWS, 0)
            self.cues = label_cues([(row.question, row.rationale, row.answer) for row in rows])

    def __call__(self, row: Example) -> str:
        answers = () if row.choices else (row.answer, *row.also)
        return sealed(row.rationale, row.question, row.choices, answers, row.concluded, self.cues)

    def without_stand_ins(self, row: Example) -> tuple[str, Standing]:
        """The sealed text that the controls use. A fixed label's stand-ins are its cues."""
        text = self(row)
        if self.fixed_labels:
            return text, "reason" if text else "nothing"
        return without_stand_ins(text, row.question, self.padding)
