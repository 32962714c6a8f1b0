"""Hold answers against gold ones, which may be written as labels, names, synonyms or numbers."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from whyfor.answers.plans.running import number_text
from whyfor.graph.store import Graph
from whyfor.graph.values import parse
from whyfor.text.words import normalise

#: A question and its answers.
NodePair = tuple[str, Sequence[str]]

_SEPARATORS = ("|", ";", ",")


def separated(graph: Graph, answers: Sequence[str]) -> list[str]:
    """`Ann|Bo` is two answers, and so is `Ann, Bo` if both are nodes and the whole is none."""
    found = []
    for answer in answers:
        pieces = [answer]
        for mark in (mark for mark in _SEPARATORS if mark in answer and not parse(answer)):
            whole = graph.find(answer)
            if whole is not None and mark in graph.label(whole) + graph.name(whole):
                break
            parts = list(filter(None, map(str.strip, answer.split(mark))))
            if parts and (mark == "|" or all(graph.find(part) is not None for part in parts)):
                pieces = parts
                break
        found += pieces
    return found


def is_reachable(graph: Graph, answer: str) -> bool:
    """Whether a plan could give it: a node, a number, a date, a yes or a no."""
    return graph.find(answer) is not None or bool(parse(answer)) or _key(answer) in ("yes", "no")


def is_hit(graph: Graph, answers: Sequence[str], gold: Sequence[str]) -> bool:
    """Whether the first answer is a gold one."""
    return bool(answers) and _key(answers[0]) in gold_set(graph, gold)


def is_exact(graph: Graph, answers: Sequence[str], gold: Sequence[str]) -> bool:
    return bool(answers) and answer_set(answers) == gold_set(graph, gold)


def set_f1(graph: Graph, answers: Sequence[str], gold: Sequence[str]) -> float:
    given, wanted = answer_set(answers), gold_set(graph, gold)
    return 2 * len(given & wanted) / (len(given) + len(wanted))


def answer_set(answers: Iterable[str]) -> frozenset[str]:
    """Answers as they are compared: `1,200.0` is `1200`, and case and accents do not count."""
    return frozenset(map(_key, answers))


def gold_set(graph: Graph, gold: Sequence[str]) -> frozenset[str]:
    """A node's name or synonym stands for its label. A number is itself, though it be an id."""
    nodes = [None if parse(text) else graph.find(text) for text in gold]
    return answer_set(t if n is None else graph.label(n) for t, n in zip(gold, nodes, strict=True))


@lru_cache(maxsize=200_000)
def _key(label: str) -> str:
    value = parse(label.strip())
    if value and value.type == "number":
        return number_text(value.number)
    return normalise(label) or label
