"""An answer and its paths, as text for the terminal."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from whyfor.answers.views import notices
from whyfor.answers.views.citations import citation_of, printable, written_lines
from whyfor.answers.views.drawing import answer_marks, hops, is_long, route
from whyfor.answers.views.plans import route_text

if TYPE_CHECKING:
    from whyfor.answers.answer import Answer


def with_tree(answer: Answer) -> str:
    if answer.answers is not None:
        return route_text(answer)
    opening = [textwrap.fill(text, 88) for text in (answer.question, *answer.notes)]
    lines = [*opening, "", *_said(answer)]
    for path in answer.paths:
        keyword, root = path.keyword, path.labels[0]
        lines.append(keyword if keyword.casefold() == root.casefold() else f"{keyword} ({root})")
        for depth, (step, label, forward) in enumerate(hops(path)):
            edge = f"─ {step.relation} →" if forward else f"← {step.relation} ─"
            # A long path would run off the screen if each step stood further in.
            indent = "" if is_long(answer) else "   " * depth
            line = f"{indent}└{edge} {label}  {step.probability:.2f} {citation_of(answer, step)}"
            lines.append(line.rstrip())
        if path.without:
            told = f"Without it: {_changed(path.without.changes)}"
            lines += [textwrap.fill(told, 88, initial_indent="   ", subsequent_indent="   "), ""]
    for rival in answer.rivals or ():
        lines += ["", textwrap.fill(f"Or: {route(rival)}", 88, subsequent_indent="    ")]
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
    """The changes, marked as `git diff --word-diff` marks them."""
    if all(kind == "kept" for kind, _ in runs):
        return "the same answer."
    forms = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return printable(" ".join(forms[kind].format(words) for kind, words in runs))
