"""Answers and their paths as one SVG picture."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, tostring

from whyfor.answers.views import notices
from whyfor.answers.views.citations import citation_of, source_lines, with_citations
from whyfor.answers.views.plans import branches, plan_heading, plan_lines, reached, way_of

if TYPE_CHECKING:
    from whyfor.answers.answer import Answer, PathStep, WalkedPath

_MARGIN, _LINE, _ROW = 24, 21, 58
_NODE, _EDGE, _NODE_HEIGHT, _FORK = 150, 150, 42, 18
_BAR, _DROP = 420, 36
_FONT, _SMALL_FONT = 14, 12
#: In ems, and no less than in DejaVu Sans, the widest of the usual system fonts.
_WIDTHS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789?", 0.64),
    **dict.fromkeys("ijl.,:;'|I ", 0.34),
    **dict.fromkeys("frt()[]-!/", 0.42),
    **dict.fromkeys("mMW@%", 1.0),
}
_BOLD = 1.15
_STYLE = """
.whyfor-walk{font:14px system-ui,sans-serif;--ink:#1c2330;--soft:#5d6778;--paper:#fff;
--root:#fde9c4;--node:#e3edfb;--named:#1d55b0;--warn:#8f5400}
@media(prefers-color-scheme:dark){.whyfor-walk{--ink:#e6e9ef;--soft:#a0a9b8;--paper:#14181f;
--root:#5a4318;--node:#24395a;--named:#8fbaff;--warn:#f3bd62}}
.whyfor-walk text{fill:var(--ink)}.whyfor-walk .question{font-weight:600}
.whyfor-walk .small{font-size:12px;fill:var(--soft)}.whyfor-walk .paper{fill:var(--paper)}
.whyfor-walk .root{fill:var(--root)}.whyfor-walk .node{fill:var(--node)}
.whyfor-walk .named{fill:var(--named);font-weight:600}
.whyfor-walk .warning{fill:var(--warn)}
.whyfor-walk path{stroke:var(--soft);fill:none;stroke-linecap:round;stroke-linejoin:round}
.whyfor-walk .unsupported{fill:var(--soft);font-style:italic}
"""


def hops(path: WalkedPath) -> Iterator[tuple[PathStep, str, bool]]:
    """Each step, the label that it reaches, and whether it runs in the edge's stored direction."""
    for step, start, label in zip(path.steps, path.nodes, path.labels[1:], strict=False):
        yield step, label, step.head == start


def route(path: WalkedPath) -> str:
    """A path on one line."""
    edges = (
        f" ─{step.relation}→ {label}" if forward else f" ←{step.relation}─ {label}"
        for step, label, forward in hops(path)
    )
    return path.labels[0] + "".join(edges)


def is_long(answer: Answer) -> bool:
    """Whether its paths are shown from top to bottom, and not from left to right."""
    most_across = 4 if answer.rivals is None else 0 if len(answer.paths) == 1 else 1
    return any(len(path.steps) > most_across for path in answer.paths)


def answer_marks(answer: Answer) -> list[list[int]]:
    """The spans of the answer that its paths account for, in order and apart."""
    spans: list[list[int]] = []
    for start, end in sorted(mark.span for path in answer.paths for mark in path.marks):
        if spans and start < spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return spans


def draw(answers: Sequence[Answer], warnings: Sequence[str] = ()) -> str:
    """The SVG of the answers, under the `warnings` that hold for them all."""
    across = [path for answer in answers if not is_long(answer) for path in answer.paths]
    longest = max([2, *(len(path.steps) for path in across)])
    width = 2 * _MARGIN + _NODE + longest * (_NODE + _EDGE)
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "whyfor-walk"})
    SubElement(svg, "style").text = _STYLE
    _add(svg, "rect", "paper", width="100%", height="100%")
    y = _MARGIN
    for text in notices.logged(warnings):
        y = _paragraph(svg, f"Warning: {text}", "warning", y, width)
    for answer in answers:
        y = _paragraph(svg, answer.question, "question", y, width)
        cautions = [f"Warning: {text}" for text in notices.warnings(answer)]
        for line in cautions + answer.notes + notices.steering(answer):
            y = _paragraph(svg, line, "warning", y, width)
        y = (_planned if answer.answers is not None else _walks)(svg, answer, y, width)
        for line in notices.unsteered(answer) + notices.remarks(answer) + notices.credit(answer):
            y = _paragraph(svg, line, "small", y, width) - 6
        y += _MARGIN
    svg.attrib |= {"viewBox": f"0 0 {width} {y}", "width": str(width), "height": str(y)}
    return tostring(svg, encoding="unicode")


def _walks(svg: Element, answer: Answer, y: int, width: int) -> int:
    if is_long(answer):
        y = _said(svg, answer, y, width)
        for path in answer.paths:
            y = _column(svg, answer, path, y)
        for rival in answer.rivals or ():
            y = _paragraph(svg, f"Or: {route(rival)}", "small", y, width)
        return y
    for path in answer.paths:
        _path(svg, path, y + _ROW // 2)
        y += _ROW
    return _said(svg, answer, y + 8, width)


def _said(svg: Element, answer: Answer, y: int, width: int) -> int:
    if silence := notices.silence(answer):
        return _paragraph(svg, silence[0], "small", y, width)
    if answer.sentences is None:
        return _paragraph(svg, answer.answer, "answer", y, width, answer_marks(answer))
    text, unsupported = with_citations(answer)
    y = _paragraph(svg, text, "answer", y, width, unsupported, "unsupported")
    for line in source_lines(answer):
        y = _paragraph(svg, line, "small", y, width) - 8
    return y + 8


def _planned(svg: Element, answer: Answer, y: int, width: int) -> int:
    """Draw an answer of nodes: its plan, its paths as a tree, and the plans that lost."""
    y = _said(svg, answer, y, width)
    if heading := plan_heading(answer):
        y = _paragraph(svg, heading, "small", y, width) - 6
    for step, facts in plan_lines(answer):
        y = _paragraph(svg, step, "answer", y, width) - 6
        for fact in facts:
            y = _paragraph(svg, f"· {fact}", "small", y, width) - 8
    y += 6
    heights: dict[int, int] = {}  # of the last node drawn at each depth
    for branch in branches(answer):
        middle, shared = y + _ROW // 2, branch.shared
        if shared:
            x = _MARGIN + shared * (_NODE + _EDGE) - _EDGE + _FORK
            _add(svg, "path", "edge", d=f"M{x} {heights[shared]}V{middle}")
        _path(svg, branch.path, middle, shared, weighed=False)
        heights |= dict.fromkeys(range(shared, len(branch.path.nodes)), middle)
        y += _ROW
    others = [
        f"Runner-up, {other.probability:.2f}: {way_of(other)} gives {reached(other)}"
        for other in answer.runners_up
    ]
    for line in others:
        y = _paragraph(svg, line, "small", y, width) - 6
    return y


def _path(svg: Element, path: WalkedPath, y: int, shared: int = 0, weighed: bool = True) -> None:
    """The first `shared` nodes were drawn for the path above."""
    if not shared:
        _node(svg, path.labels[0], "root", _MARGIN, y)
    for depth, (step, label, forward) in enumerate(hops(path), 1):
        if depth < shared:
            continue
        x = _MARGIN + (depth - 1) * (_NODE + _EDGE)
        left, right = x + _NODE + (_FORK if depth == shared else 4), x + _NODE + _EDGE - 4
        tip, back = (right, -7) if forward else (left, 7)
        arrow = f"M{left} {y}H{right}M{tip + back} {y - 5}L{tip} {y}L{tip + back} {y + 5}"
        weight = step.probability if weighed else 0.0
        _add(svg, "path", "edge", d=arrow, stroke_width=round(1 + 2 * weight, 2))
        _centred(svg, _short(step.relation, 22), "small", (left + right) // 2, y - 8)
        if weighed:
            steered = ", steered" if depth == 1 and path.forced else ""
            _centred(svg, f"{weight:.2f}{steered}", "small", (left + right) // 2, y + 17)
        _node(svg, label, "node", x + _NODE + _EDGE, y)


def _column(svg: Element, answer: Answer, path: WalkedPath, y: int) -> int:
    """A path from top to bottom, with room for long names."""
    x = _MARGIN + _FORK
    y = _bar(svg, path.labels[0], "root", y)
    for depth, (step, label, forward) in enumerate(hops(path)):
        top, bottom = y + 4, y + _DROP - 4
        tip, back = (bottom, -7) if forward else (top, 7)
        arrow = f"M{x} {top}V{bottom}M{x - 5} {tip + back}L{x} {tip}L{x + 5} {tip + back}"
        _add(svg, "path", "edge", d=arrow, stroke_width=round(1 + 2 * step.probability, 2))
        steered = ", steered" if path.forced and not depth else ""
        about = f"{citation_of(answer, step)} {step.relation} ({step.probability:.2f}{steered})"
        _add(svg, "text", "small", _short(about.lstrip(), 90), x=x + 14, y=y + _DROP // 2 + 4)
        y = _bar(svg, label, "node", y + _DROP)
    return y + _LINE


def _bar(svg: Element, label: str, kind: str, y: int) -> int:
    lines = [label[a:b] for a, b in _line_spans(label, (_BAR - 24) / _FONT)][:3]
    height = 12 + 18 * max(len(lines), 1)
    _add(svg, "rect", kind, x=_MARGIN, y=y, width=_BAR, height=height, rx=9)
    for number, line in enumerate(lines):
        _add(svg, "text", "label", line, x=_MARGIN + 12, y=y + 20 + 18 * number)
    return y + height


def _node(svg: Element, label: str, kind: str, x: int, y: int) -> None:
    group = SubElement(svg, "g")
    _add(group, "title", "label", label)
    _add(group, "rect", kind, x=x, y=y - _NODE_HEIGHT // 2, width=_NODE, height=_NODE_HEIGHT, rx=9)
    lines = [label[a:b] for a, b in _line_spans(label, (_NODE - 4) / _FONT)]
    if len(lines) > 2:
        lines[1:] = [lines[1][:-1] + "…"]
    for number, line in enumerate(lines):
        _centred(group, line, "label", x + _NODE // 2, y + 5 + 16 * number - 8 * (len(lines) - 1))


def _paragraph(
    svg: Element,
    text: str,
    kind: str,
    y: int,
    width: int,
    marks: Sequence[list[int]] = (),
    marked: str = "named",
) -> int:
    ems = (width - 2 * _MARGIN) / (_SMALL_FONT if kind == "small" else _FONT)
    named = {place for start, end in marks for place in range(start, end)}
    text = "".join(" " if c.isspace() else c for c in text)
    is_bold = kind == "question" or (bool(marks) and marked == "named")
    for start, end in _line_spans(text, ems, is_bold):
        if named.isdisjoint(range(start, end)):
            _add(svg, "text", kind, text[start:end], x=_MARGIN, y=y + 14)
        else:
            element = _add(svg, "text", kind, x=_MARGIN, y=y + 14)
            for is_named, places in groupby(range(start, end), named.__contains__):
                _add(element, "tspan", marked if is_named else "", "".join(text[n] for n in places))
        y += _LINE
    return y + 6


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else "…" + text[1 - most :]  # an IRI ends in its name


def _centred(parent: Element, text: str, kind: str, x: int, y: int) -> None:
    _add(parent, "text", kind, text, x=x, y=y, text_anchor="middle")


def _add(parent: Element, tag: str, kind: str, text: str = "", **attributes: object) -> Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, {"class": kind, **named})
    element.text = "".join(c if c.isprintable() else " " for c in text)  # XML has no control codes
    return element


def _line_spans(text: str, ems: float, bold: bool = False) -> Iterator[tuple[int, int]]:
    """An SVG wraps nothing itself. A line ends at a space, or else where it is full."""
    room = ems / _BOLD if bold else ems
    start = len(text) - len(text.lstrip(" "))
    while start < len(text):
        end, used = start + 1, _width(text[start])
        while end < len(text) and (used := used + _width(text[end])) <= room:
            end += 1
        if end < len(text) and (space := text.rfind(" ", start, end + 1)) > start:
            end = space
        yield start, start + len(text[start:end].rstrip(" "))
        start = len(text) - len(text[end:].lstrip(" "))


def _width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05 if character.isalpha() else 1.3  # Chinese, or an emoji
    return 0.84 if character.isascii() or character.islower() else 1.0
