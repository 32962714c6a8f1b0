"""A question as tokens, with `<rel_tok><node_tok>` before each linked keyword."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from whyfor.answers.answer import Answer
from whyfor.answers.answer_index import Expectation
from whyfor.graph.linking import Link, Linking
from whyfor.models.vocabulary import Vocabulary

MARKERS = ("<rel_tok>", "<node_tok>")
#: No token is this long, so text past this many characters a token would be cut anyway.
_CHARACTERS_A_TOKEN = 64


@dataclass(frozen=True)
class EncodedQuestion:
    """All that a walk may know outside training. It holds no answer."""

    ids: list[int]
    cut: bool
    links: list[Link] = field(default_factory=list)
    #: Where each link's `<rel_tok>` lies; its `<node_tok>` is next.
    marks: list[int] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    #: The nodes that the question itself names.
    named: set[int] = field(default_factory=set)
    expected: Expectation = field(default_factory=Expectation)
    #: For a link's number, the nodes that its first hops must reach.
    forced: dict[int, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: The "I don't know" of a model that has no use for this question.
    declined: Answer | None = None

    def without(self, number: int) -> "EncodedQuestion":
        """The same words, with no walk from this link."""
        mark = self.marks[number]
        return replace(
            self,
            ids=self.ids[:mark] + self.ids[mark + len(MARKERS) :],
            links=self.links[:number] + self.links[number + 1 :],
            marks=self.marks[:number] + [m - len(MARKERS) for m in self.marks[number + 1 :]],
            forced={n - (n > number): nodes for n, nodes in self.forced.items() if n != number},
        )


def tokenize(
    text: str,
    words: Vocabulary,
    room: int,
    link: Callable[[str], Linking] | None,
    markers: list[int],
    with_context: bool,
) -> tuple[EncodedQuestion, str]:
    """The question, and the text that fits in `room` tokens. Only that is linked.

    A long one loses its middle: what is asked usually stands at the end, or else in a title.
    `with_context`, the question comes first, and so the context loses its end.
    """
    reach = room * _CHARACTERS_A_TOKEN
    ((ids, spans),) = words.encode_with_spans([text[:reach]])
    gap = lost = 0
    cut = len(ids) > room or len(text) > reach
    if cut and with_context:
        ids, spans = ids[:room], spans[:room]
        gap = spans[-1][1] if spans else 0
        text = text[:gap]
    elif cut:
        start = min(room // 4, len(ids) // 4)
        gap = spans[start - 1][1] if start else 0
        offset = max(len(text) - reach, gap)
        ((last_ids, last_spans),) = words.encode_with_spans([text[offset:]])
        last_spans = last_spans[start - room :]
        lost = (offset + last_spans[0][0] if last_spans else len(text)) - gap
        ids = ids[:start] + last_ids[start - room :]
        spans = spans[:start] + [(a + offset, b + offset) for a, b in last_spans]
        text = f"{text[:gap]}|{text[gap + lost :]}"  # no keyword runs across the mark
    if link is None:
        return EncodedQuestion(words.enclose(ids), cut), text

    linking = link(text)
    links = [each.moved(lost - 1) if cut and each.start > gap else each for each in linking.links]
    marked: list[int] = []
    marks, copied = [], 0
    for each in links:
        place = next((i for i, (_, end) in enumerate(spans) if end > each.start), len(ids))
        marked += ids[copied:place]
        marks.append(len(words.opening) + len(marked))
        marked += markers
        copied = place
    whole = words.enclose(marked + ids[copied:])
    return EncodedQuestion(whole, cut, links, marks, linking.unmatched), text
