"""An answer of nodes, laid out once for the terminal, the drawing and the page."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from whyfor.answering.writing.sources import written_lines
from whyfor.core.report.text import counted

if TYPE_CHECKING:
    from whyfor.answering.answer_result import Answer, WalkedPath
    from whyfor.answering.plan_fields import OtherRoute, Topic


@dataclass(frozen=True)
class Branch:
    """A path, of whose nodes the first `shared` are those of the path above it."""

    path: WalkedPath
    shared: int
    #: Which of the question's topics it starts from.
    topic: int


def route_line(topics: Sequence[Topic]) -> str:
    """Each arrow points the way that its edges are stored."""
    arrows = {"forward": " ─{}→ ", "backward": " ←{}─ "}
    return "  and  ".join(
        topic["keyword"]
        + "•".join(arrows[hop["direction"]].format(hop["relation"]) for hop in topic["route"])
        + "?"
        for topic in topics
    )


def reached(other: OtherRoute) -> str:
    """What a runner-up would have answered."""
    more = other["count"] - len(other["answers"])
    return ", ".join(other["answers"]) + f" and {more:,} more" * bool(more) or "nothing"


def branches(answer: Answer) -> list[Branch]:
    """The paths as a tree for each topic: those that start alike stand together."""
    starts = [topic["span"] for topic in answer.topics]
    firsts: dict[tuple[Any, ...], int] = {}

    def place(path: WalkedPath) -> list[int]:
        nodes, topic = path.nodes, starts.index(path.span)
        ranks = (
            firsts.setdefault((topic, *nodes[: n + 1]), len(firsts)) for n in range(len(nodes))
        )
        return [topic, *ranks]

    found, above = [], [-1]
    for own, path in sorted(((place(path), path) for path in answer.paths), key=lambda p: p[0]):
        shared = sum(a == b for a, b in zip(own[1:], above[1:], strict=False))
        found.append(Branch(path, shared, own[0]))
        above = own
    return found


def remarks(answer: Answer) -> list[str]:
    drawn = {path.nodes[-1] for path in answer.paths}
    found = []
    if answer.answers and len(answer.answers) > len(drawn):
        total = counted(len(answer.answers), "answer")
        found.append(f"Paths are shown for {len(drawn)} of {total}. The JSON lists them all.")
    if answer.partial:
        found.append("A hop had more edges than are followed, so answers may be missing.")
    return found


def route_text(answer: Answer) -> str:
    parts = [textwrap.fill(answer[key], 88) for key in ("question", "answer")]
    if answer.sentences is not None:
        parts[1] = "\n".join(written_lines(answer)).rstrip()
    if answer.route:
        sure = f"  (confidence {answer.confidence:.2f})" * bool(answer.answers)
        parts.append(f"Route: {route_line(answer.topics)}{sure}")
    cut = ["The question was too long, and lost its end."] * answer.truncated
    parts += ["\n".join(_tree(branches(answer))), "\n".join(remarks(answer) + cut)]
    others = [
        f"  {other['probability']:.2f}  {route_line(other['topics'])}  gives {reached(other)}"
        for other in answer.runners_up
    ]
    parts += ["\n".join(["Runners-up:", *others])] * bool(others)
    return "\n\n".join(filter(None, parts))


def _tree(rows: Sequence[Branch]) -> Iterator[str]:
    for number, branch in enumerate(rows):
        path = branch.path
        if not branch.shared:
            label, name = path.labels[0], path.nodes[0]
            namesakes = {b.path.nodes[0] for b in rows if b.path.labels[0] == label}
            yield f"{label} ({name})" if len(namesakes) > 1 else label
        for depth in range(max(branch.shared, 1), len(path.nodes)):
            step = path.steps[depth - 1]
            relation, forward = step.relation, step.head == path.nodes[depth - 1]
            stems = ("│  " if _goes_on(rows, number, d) else "   " for d in range(1, depth))
            fork = "├" if _goes_on(rows, number, depth) else "└"
            edge = f"─ {relation} →" if forward else f"← {relation} ─"
            yield f"{''.join(stems)}{fork}{edge} {path.labels[depth]}"


def _goes_on(rows: Sequence[Branch], number: int, depth: int) -> bool:
    """Whether a later path forks off just before this depth."""
    return next((b.shared for b in rows[number + 1 :] if b.shared <= depth), 0) == depth
