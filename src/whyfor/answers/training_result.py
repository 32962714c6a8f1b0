"""What `whyfor.train` returns."""

from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.report.tables import counted, table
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


class UnusablePairs(Record):
    count: int
    examples: list[str]


class Training(Result):
    """A trained model. It stands for its folder wherever a path is taken."""

    kind = "train"

    data: str
    #: The folder.
    model: str
    #: `nodes` or `text`.
    answer_kind: str = "text"
    backbone: str
    graph: str | None
    rows: TrainingRowCounts

    # Of a model that answers with nodes.
    relations: int = ABSENT
    #: Under `no_topic`, `no_node` and `no_route`.
    unusable: dict[str, UnusablePairs] = ABSENT
    #: On the held-out pairs; None with none.
    hits_at_1: float | None = ABSENT
    exact: float | None = omitted(None)
    #: Whether `confidence` was fitted to the pairs.
    calibrated: bool = ABSENT
    #: The limits that words were found to mean, as sentences.
    limits: list[str] = omitted([])

    # Of a model that writes its answers.
    epochs: int = ABSENT
    #: The encoder blocks after which the model takes a hop.
    depths: list[int] = ABSENT
    walk_parameters: int = ABSENT
    linking: LinkCounts | None = omitted(None)
    #: Training rows with characters that the model cannot read.
    unknown_tokens: int = ABSENT
    truncated: CutTexts = ABSENT
    #: In nats a token, on the held-out rows.
    validation_loss: float | None = omitted(None)
    precision: str = ABSENT

    def __fspath__(self) -> str:
        return self.model

    def _text(self) -> str:
        return self._of_nodes() if self.answer_kind == "nodes" else self._of_text()

    def _of_nodes(self) -> str:
        rows, left_out = self.rows, sum(each.count for each in self.unusable.values())
        pairs = f"{counted(rows.train - left_out, 'pair')} of {self.data}"
        lines = [
            ["Model", self.model],
            ["Answers", f"with nodes and values, over {counted(self.relations, 'relation')}"],
            ["Graph", str(self.graph)],
            ["Trained on", pairs if rows.train else "no pairs, so it answers as the graph does"],
        ]
        if left_out:
            lines.append(["Left out", counted(left_out, "pair")])
        lines += [["Learnt", limit] for limit in self.limits]
        if self.hits_at_1 is None:
            return table([*lines, ["Hits@1", "not measured: no real question was held out"]])
        held_out = counted(rows.eval, "held-out pair")
        lines.append(["Hits@1", f"{self.hits_at_1:.3f}, on {held_out}"])
        return table(lines if self.exact is None else [*lines, ["Exact set", f"{self.exact:.3f}"]])

    def _of_text(self) -> str:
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
