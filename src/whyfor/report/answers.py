"""Answers and their paths, as they read."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from whyfor.report.drawing import draw, hops
from whyfor.results import Result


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


class Answers(_Drawn):
    """What `whyfor.ask` returns for several questions: a sequence of `Answer`."""

    kind = "answers"

    def _answers(self) -> list[dict[str, Any]]:
        return self._record["answers"]

    def __len__(self) -> int:
        return len(self._answers())

    def __iter__(self) -> Iterator[Answer]:
        return map(Answer, self._answers())

    def __getitem__(self, key: str | int) -> Any:
        return self._record[key] if isinstance(key, str) else Answer(self._answers()[key])

    def _document(self) -> Any:
        return self.to_dict()["answers"]


def _with_tree(answer: dict[str, Any]) -> str:
    lines = [textwrap.fill(answer["question"], 88), "", textwrap.fill(answer["answer"], 88), ""]
    for path in answer["paths"]:
        keyword, root = path["keyword"], path["labels"][0]
        lines.append(keyword if keyword.casefold() == root.casefold() else f"{keyword} ({root})")
        for depth, (step, label, forward) in enumerate(hops(path)):
            edge = f"─ {step['relation']} →" if forward else f"← {step['relation']} ─"
            lines.append(f"{'   ' * depth}└{edge} {label}  {step['probability']:.2f}")
    if not answer["paths"]:
        lines.append("No paths: no keyword was linked to a graph.")
    if answer["unmatched"]:
        lines.append(f"Not in the graph: {', '.join(answer['unmatched'])}")
    return "\n".join(lines)
