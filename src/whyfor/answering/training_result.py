"""A finished training, as it reads."""

from whyfor.core.report.text import counted, table
from whyfor.core.results import Result


class Training(Result):
    """What `whyfor.train` returns. It stands for its model's folder wherever a path is taken."""

    kind = "train"

    def __fspath__(self) -> str:
        return self["model"]

    def _text(self) -> str:
        rows, linking, cut = self["rows"], self["linking"], self["truncated"]
        trained = f"{counted(rows['train'], 'row')}, {counted(self['epochs'], 'epoch')}"
        lines = [
            ["Model", self["model"]],
            ["Trained", f"{self['backbone']} on {self['data']}: {trained}"],
        ]
        if linking:
            blocks = ", ".join(map(str, self["depths"]))
            keywords = linking["linked_keywords"] + linking["unmatched_keywords"]
            linked = (
                f"{linking['linked_questions'] / rows['train']:.1%} of questions; "
                f"{linking['unmatched_keywords'] / max(keywords, 1):.1%} of keywords dropped"
            )
            lines += [
                ["Graph", self["graph"]],
                ["Hops", f"after encoder blocks {blocks}; {self['walk_parameters']:,} parameters"],
                ["Linked", linked],
            ]
        if any(cut.values()):
            shortened = (
                f"{counted(cut['questions'], 'question')}, {counted(cut['answers'], 'answer')}"
            )
            lines.append(["Cut to length", shortened])
        loss = f"{self['validation_loss']:.3f} a token, on {counted(rows['eval'], 'held-out row')}"
        return table([*lines, ["Loss", loss]])
