"""A path as prose: its steps in order, two to a sentence where one leads into the next."""

from whyfor.answers.answer import Answer, NodeMark, Sentence
from whyfor.answers.writing.facts import Fact, each_once, facts_on
from whyfor.graph.wording import predicate


def told(answer: Answer) -> Answer:
    """The answer with its text. Every sentence cites its steps."""
    facts = each_once(facts_on(answer.paths))
    text, sentences, marks = "", [], []
    for group in _grouped(facts):
        text += " " if text else ""
        start = len(text)
        for fact in group:
            opening = len(text)
            if fact is group[0]:
                text += fact.text.removesuffix(".")
            else:
                text += f", which {predicate(*fact.labelled)}"
            marks += [(fact.path, mark) for mark in _marks(fact, answer, text, opening)]
        text = text.removesuffix(".") + "."
        sentences.append(Sentence(span=[start, len(text)], steps=[fact.step for fact in group]))
    return answer.replace(
        answer=text,
        paths=[
            path.replace(marks=[mark for owner, mark in marks if owner == number])
            for number, path in enumerate(answer.paths)
        ],
        facts=[fact.record() for fact in facts],
        sentences=sentences,
    )


def _grouped(facts: list[Fact]) -> list[list[Fact]]:
    groups: list[list[Fact]] = []
    for fact in facts:
        last = groups[-1] if groups else []
        # "Ada Voss" may be a person, whom "which" would not suit.
        may_be_person = fact.ends[0].istitle() and " " in fact.ends[0]
        if len(last) == 1 and last[0].step.tail == fact.step.head and not may_be_person:
            last.append(fact)
        else:
            groups.append([fact])
    return groups


def _marks(fact: Fact, answer: Answer, text: str, start: int) -> list[NodeMark]:
    """Where the text, from `start` on, names the node that this step reaches."""
    path = answer.paths[fact.path]
    label = " ".join(path.labels[fact.hop + 1].split()).removesuffix(".")
    place = text.lower().rfind(label.lower(), start)
    span = [place, place + len(label)]
    return [NodeMark(node=path.nodes[fact.hop + 1], span=span)] if place >= 0 else []
