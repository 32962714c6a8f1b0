"""Notice a question that no route can express. A route would answer another question instead."""

import re
from itertools import pairwise

from whyfor.routing.topics import LinkedQuestion, Reading, TopicMention

_NEGATIONS = {"not", "no", "never", "without", "except", "cannot"}
_COMPARISONS = {"after", "before", "since", "until", "than", "over", "above", "below", "between"}
_AUXILIARIES = {"is", "are", "was", "were", "do", "does", "did", "has", "have", "can"}
#: With one of these, a question that opens like a yes-or-no one asks for more.
_OPEN_ENDED = {"you", "i", "or", "what", "which", "who", "where", "when", "how"}
_JOINT = re.compile(r",|\band\b", re.IGNORECASE)
#: The log odds above which a mention that the reading leaves out was surely meant.
_MEANT = 1.0


def beyond_routes(question: LinkedQuestion, reading: Reading) -> str | None:
    """What the question needs that routes lack. A word of the known wording is no sign of it."""
    plain, inside = question.plain, {p for m in reading for p in range(m.first, m.end)}
    rest = ["not" if w.endswith("n't") else w for p, w in enumerate(plain) if p not in inside]
    if _NEGATIONS.intersection(rest).difference(question.wording):
        return "a negation"
    numbers = (m for m in reading if m.first and not any(map(str.isalpha, question.keyword(m))))
    if _COMPARISONS.intersection(plain[m.first - 1] for m in numbers).difference(question.wording):
        return "a comparison"
    if "or" in plain[reading[0].end : reading[-1].first]:
        return "a choice between two topics"
    others = [
        m
        for m in question.mentions
        if m.nodes and m.log_odds > _MEANT and inside.isdisjoint(range(m.first, m.end))
    ]
    if len(reading) == 2 and any(_are_listed(question, [*reading, third]) for third in others):
        return "more than two topics"
    is_closed = 0 not in inside and plain[0] in _AUXILIARIES and _OPEN_ENDED.isdisjoint(rest)
    return "a yes or no" if is_closed and len(reading) + len(others) > 1 else None


def _are_listed(question: LinkedQuestion, mentions: list[TopicMention]) -> bool:
    spans = pairwise(sorted(map(question.span, mentions)))
    return all(_JOINT.search(question.text, end, start) for (_, end), (start, _) in spans)
