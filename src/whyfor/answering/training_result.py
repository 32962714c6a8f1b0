"""What `whyfor.train` returns."""

from whyfor.core.records import Record
from whyfor.core.report.text import counted, table
from whyfor.core.results import Result


class TrainingRowCounts(Record):
    train: int
    eval: int
    dropped: int


class LinkCounts(Record):
    """How the training questions were linked to the graph."""

    linked_questions: int
    linked_keywords: int
    unmatched_keywords: int


class CutTexts(Record):
    questions: int
    answers: int


class Training(Result):
    """A trained model. It stands for its folder wherever a path is taken."""

    kind = "train"

    data: str
    #: The folder.
    model: str
    backbone: str
    graph: str | None
    rows: TrainingRowCounts
    epochs: int
    #: The encoder blocks after which the model takes a hop.
    depths: list[int]
    walk_parameters: int
    linking: LinkCounts | None
    #: Training rows with characters that the model cannot read.
    unknown_tokens: int
    truncated: CutTexts
    #: In nats a token, on the held-out rows.
    validation_loss: float | None
    precision: str

    def __fspath__(self) -> str:
        return self.model

    def _text(self) -> str:
        rows, linking, cut = self.rows, self.linking, self.truncated
        trained = f"{counted(rows.train, 'row')}, {counted(self.epochs, 'epoch')}"
        lines = [
            ["Model", self.model],
            ["Trained", f"{self.backbone} on {self.data}: {trained}"],
        ]
        if linking:
            blocks = ", ".join(map(str, self.depths))
            keywords = linking.linked_keywords + linking.unmatched_keywords
            linked = (
                f"{linking.linked_questions / rows.train:.1%} of questions; "
                f"{linking.unmatched_keywords / max(keywords, 1):.1%} of keywords dropped"
            )
            lines += [
                ["Graph", str(self.graph)],
                ["Hops", f"after encoder blocks {blocks}; {self.walk_parameters:,} parameters"],
                ["Linked", linked],
            ]
        if any(cut.values()):
            shortened = f"{counted(cut.questions, 'question')}, {counted(cut.answers, 'answer')}"
            lines.append(["Cut to length", shortened])
        loss = f"{self.validation_loss:.3f} a token, on {counted(rows.eval, 'held-out row')}"
        return table([*lines, ["Loss", loss]])
