"""Hold answers against gold ones, which may be written as labels, names or synonyms."""

from collections.abc import Sequence

from whyfor.graph.store import Graph
from whyfor.text.words import normalise

#: A question and its answers.
NodePair = tuple[str, Sequence[str]]

_SEPARATORS = ("|", ";", ",")


def separated(graph: Graph, answers: Sequence[str]) -> list[str]:
    """`Ann|Bo` is two answers, and so is `Ann, Bo` if both are nodes and the whole is none."""
    found = []
    for answer in answers:
        pieces = [answer]
        for mark in (mark for mark in _SEPARATORS if mark in answer):
            whole = graph.find(answer)
            if whole is not None and mark in graph.label(whole) + graph.name(whole):
                break
            parts = list(filter(None, map(str.strip, answer.split(mark))))
            if parts and (mark == "|" or all(graph.find(part) is not None for part in parts)):
                pieces = parts
                break
        found += pieces
    return found


def is_hit(graph: Graph, answers: Sequence[str], gold: Sequence[str]) -> bool:
    """Whether the first answer is a gold one."""
    return bool(answers) and _key(answers[0]) in _gold_keys(graph, gold)


def set_f1(graph: Graph, answers: Sequence[str], gold: Sequence[str]) -> float:
    given, wanted = set(map(_key, answers)), _gold_keys(graph, gold)
    return 2 * len(given & wanted) / (len(given) + len(wanted))


def _gold_keys(graph: Graph, gold: Sequence[str]) -> set[str]:
    nodes = map(graph.find, gold)
    return {_key(t if n is None else graph.label(n)) for t, n in zip(gold, nodes, strict=True)}


def _key(label: str) -> str:
    """Punctuation is no difference, but a number's sign is."""
    return "-" * label.startswith("-") + normalise(label) or label
