"""All that is said beside an answer, worded once for the terminal, drawing, page and JSON."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyfor.answers.views import plans as route_view
from whyfor.answers.views.citations import ENDINGS

if TYPE_CHECKING:
    from whyfor.answers.answer import Answer


#: A warning that counts questions says less than each answer's own keys do.
_COUNTS_QUESTIONS = re.compile(r"(For )?[\d,]+ of the questions\b")
_BY_KEY = {
    "unknown_tokens": "The model cannot read some characters of this question, so the answer may "
    "have nothing to do with it.",
    "truncated": "The question was too long, and was read only in part.",
}


def warnings(answer: Answer) -> list[str]:
    """The reasons to distrust the answer."""
    return [text for key, text in _BY_KEY.items() if answer[key]] + logged(answer.warnings)


def logged(warnings: Sequence[str]) -> list[str]:
    return [text for text in warnings if not _COUNTS_QUESTIONS.match(text)]


def steering(answer: Answer) -> list[str]:
    """A line that says how `via` steered the answer, if it did."""
    labels = {path.nodes[1]: path.labels[1] for path in answer.paths if len(path.nodes) > 1}
    via = answer.via
    hops = [f"from {keyword} through {labels.get(node, node)}" for keyword, node in via.items()]
    return [f"Steered {' and '.join(hops)}, and not left to choose."] if hops else []


def unsteered(answer: Answer) -> list[str]:
    """What the model says when it is left to choose, where that was asked too."""
    if answer.changes is None:
        return []
    if all(kind == "kept" for kind, _ in answer.changes):
        return ["The answer did not change."]
    own = " ".join(words for kind, words in answer.changes if kind != "added")
    return [f"Left to choose, it answers: {own}" if own else "Left to choose, it writes nothing."]


def remarks(answer: Answer) -> list[str]:
    """Lines that say what the answer's paths lack."""
    if answer.answers is not None:
        return route_view.remarks(answer)
    if answer.abstained:
        return []
    found = []
    if not answer.walks:
        found.append("No paths: this model does not walk a graph.")
    elif not answer.paths:
        found.append("No paths: no keyword was linked to a graph.")
    if answer.unmatched:
        found.append(f"Not in the graph: {', '.join(answer.unmatched)}")
    return found


def silence(answer: Answer) -> list[str]:
    return ["The model wrote nothing."] if not answer.answer and answer.sentences is None else []


def credit(answer: Answer) -> list[str]:
    makers = {"answered": answer.model, "written": answer.sentences and answer.writer}
    line = ", ".join(f"{verb} by {name}" for verb, name in makers.items() if name)
    return [line[0].upper() + line[1:]] if line else []


def every_notice(answer: Answer) -> list[str]:
    ending = [ENDINGS[answer.ending]] if answer.ending in ENDINGS else []
    said = silence(answer) + ending + warnings(answer)
    said += answer.notes
    return said + steering(answer) + unsteered(answer) + remarks(answer)
