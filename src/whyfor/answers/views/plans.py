"""An answer of nodes, laid out once for the terminal, the drawing and the page."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from whyfor.answers.views.citations import printable, written_lines
from whyfor.core.report.tables import counted, table

if TYPE_CHECKING:
    from whyfor.answers.answer import Answer, OtherRoute, Topic, WalkedPath

_FACTS_SHOWN, _ROWS_SHOWN = 5, 20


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


def way_of(other: OtherRoute) -> str:
    """A stored answer may have a route, and no plan."""
    return other.plan or route_line(other.topics)


def plan_lines(answer: Answer) -> list[tuple[str, list[str]]]:
    """Each step with the words that it came from, and the facts that it read, if any is new.

    They are shown all or none, since the rest of a filter's facts would be just those that fail it.
    """
    labels = {n: label for p in answer.paths for n, label in zip(p.nodes, p.labels, strict=True)}
    drawn = {(labels[s.head], s.relation, labels[s.tail]) for p in answer.paths for s in p.steps}
    lines = []
    for number, step in enumerate(answer.plan, 1):
        words = ", ".join(f'"{text}"' for text in step.words)
        facts = [(fact.head, fact.relation, fact.tail) for fact in step.facts]
        new = [] if drawn.issuperset(facts) else facts[:_FACTS_SHOWN]
        shown = [f"{head} ─{relation}→ {tail}" for head, relation, tail in new]
        drawn.update(facts)
        if shown and (more := step.facts_read - len(shown)) > 0:
            shown.append(f"and {more:,} more")
        lines.append(
            (f"{number}. {step.text}  ({words})" if words else f"{number}. {step.text}", shown)
        )
    return lines


def plan_heading(answer: Answer) -> str:
    """Empty for a question that was declined with no plan."""
    sure = f" (confidence {answer.confidence:.2f})" if answer.answers else ""
    if answer.plan:
        return f"Plan{sure}:"
    return f"Route: {route_line(answer.topics)}{sure}" if answer.route else ""


def reached(other: OtherRoute) -> str:
    """What a runner-up would have answered."""
    named, more = ", ".join(other.answers) or "nothing", other.count - len(other.answers)
    return f"{named} and {more:,} more" if more else named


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
    if answer.answers and drawn and not answer.table and len(answer.answers) > len(drawn):
        total = counted(len(answer.answers), "answer")
        found.append(f"Paths are shown for {len(drawn)} of {total}. The JSON lists them all.")
    if answer.partial:
        found.append("A hop had more edges than are followed, so answers may be missing.")
    return found


def route_text(answer: Answer) -> str:
    asked = "\n".join(textwrap.fill(text, 88) for text in (answer.question, *answer.notes))
    plan = [plan_heading(answer)]
    for step, facts in plan_lines(answer):
        plan += [f"  {step}", *(f"       {fact}" for fact in facts)]
    cut = ["The question was too long, and lost its end."] if answer.truncated else []
    others = [
        f"  {other.probability:.2f}  {way_of(other)}  gives {reached(other)}"
        for other in answer.runners_up
    ]
    blocks = [plan, _tree(branches(answer)), remarks(answer) + cut]
    blocks += [["Runners-up:", *others]] if others else []
    parts = [asked, _said(answer), *("\n".join(map(printable, block)) for block in blocks)]
    return "\n\n".join(filter(None, parts))


def _said(answer: Answer) -> str:
    if answer.sentences:
        return "\n".join(written_lines(answer)).rstrip()
    if not answer.table:
        return textwrap.fill(printable(answer.answer), 88)
    columns, rows = answer.table.columns, answer.table.rows
    shown = table([list(map(printable, row)) for row in (columns, *rows[:_ROWS_SHOWN])])
    more = len(rows) - _ROWS_SHOWN
    return f"{shown}\nand {counted(more, 'more row')}" if more > 0 else shown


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
