"""An answer and its paths, as text for the terminal."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from whyfor.answering import notices
from whyfor.answering.drawing import answer_marks, hops
from whyfor.answering.route_view import route_text
from whyfor.answering.writing.sources import printable, written_lines

if TYPE_CHECKING:
    from whyfor.answering.answer_result import Answer


def with_tree(answer: Answer) -> str:
    if answer.answers is not None:
        return route_text(answer)
    lines = [textwrap.fill(answer.question, 88), "", *_said(answer)]
    for path in answer.paths:
        keyword, root = path.keyword, path.labels[0]
        lines.append(keyword if keyword.casefold() == root.casefold() else f"{keyword} ({root})")
        for depth, (step, label, forward) in enumerate(hops(path)):
            edge = f"─ {step.relation} →" if forward else f"← {step.relation} ─"
            lines.append(f"{'   ' * depth}└{edge} {label}  {step.probability:.2f}")
        if path.without:
            told = f"Without it: {_changed(path.without.changes)}"
            lines += [textwrap.fill(told, 88, initial_indent="   ", subsequent_indent="   "), ""]
    lines += notices.remarks(answer) + notices.steering(answer)
    return "\n".join(lines).rstrip()


def _said(answer: Answer) -> list[str]:
    if answer.sentences is not None:
        return written_lines(answer)
    said = answer.answer
    for start, end in reversed(answer_marks(answer)):
        said = f"{said[:start]}[{said[start:end]}]{said[end:]}"
    return [textwrap.fill(said, 88), ""]


def _changed(runs: list[list[str]]) -> str:
    """As `git diff --word-diff` writes it."""
    if all(kind == "kept" for kind, _ in runs):
        return "the same answer."
    forms = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return printable(" ".join(forms[kind].format(words) for kind, words in runs))
