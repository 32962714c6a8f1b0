"""Answers and their paths, as they read."""

import textwrap
from pathlib import Path
from typing import Any

from whyfor.answering.drawing import answer_marks, draw, hops
from whyfor.core.results import Listed, Result


class _Drawn(Result):
    suffixes = (".svg", ".json")

    def _answers(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _text(self) -> str:
        return "\n\n\n".join(map(_with_tree, self._answers()))

    def _repr_html_(self) -> str:
        return draw(self._answers())

    def _export(self, path: Path, suffix: str) -> None:
        path.write_text(draw(self._answers()), encoding="utf-8")


class Answer(_Drawn):
    """What `whyfor.ask` returns for one question."""

    kind = "answer"

    def _answers(self) -> list[dict[str, Any]]:
        return [self._record]


class Answers(Listed, _Drawn):
    """What `whyfor.ask` returns for several questions: a sequence of `Answer`."""

    kind = "answers"
    _listed = "answers"

    def _answers(self) -> list[dict[str, Any]]:
        return self._record["answers"]

    def _item(self, plain: dict[str, Any]) -> Answer:
        return Answer(plain)

    def _document(self) -> Any:
        return self.to_dict()["answers"]


def _with_tree(answer: dict[str, Any]) -> str:
    said = answer["answer"]
    for start, end in reversed(answer_marks(answer)):
        said = f"{said[:start]}[{said[start:end]}]{said[end:]}"
    lines = [textwrap.fill(answer["question"], 88), "", textwrap.fill(said, 88), ""]
    for path in answer["paths"]:
        keyword, root = path["keyword"], path["labels"][0]
        lines.append(keyword if keyword.casefold() == root.casefold() else f"{keyword} ({root})")
        for depth, (step, label, forward) in enumerate(hops(path)):
            edge = f"─ {step['relation']} →" if forward else f"← {step['relation']} ─"
            lines.append(f"{'   ' * depth}└{edge} {label}  {step['probability']:.2f}")
        if "without" in path:
            told = f"Without it: {_changed(path['without']['changes'])}"
            lines += [textwrap.fill(told, 88, initial_indent="   ", subsequent_indent="   "), ""]
    if not answer["paths"]:
        lines.append("No paths: no keyword was linked to a graph.")
    if answer["unmatched"]:
        lines.append(f"Not in the graph: {', '.join(answer['unmatched'])}")
    return "\n".join(lines).rstrip()


def _changed(runs: list[list[str]]) -> str:
    """As `git diff --word-diff` writes it."""
    if all(kind == "kept" for kind, _ in runs):
        return "the same answer."
    forms = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return " ".join(forms[kind].format(words) for kind, words in runs)
