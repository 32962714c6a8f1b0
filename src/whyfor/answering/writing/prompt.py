"""What a writer is told."""

from collections.abc import Sequence

from whyfor.answering.writing.facts import Fact
from whyfor.answering.writing.support import places_of
from whyfor.generation.protocol import Message, Prompt

_SYSTEM = "You explain things in three plain sentences."
_MOST_ANSWERS = 10


def prompt_for(question: str, facts: Sequence[Fact], answers: Sequence[str] | None) -> Prompt:
    """`answers` are the graph's own, where a model answers with nodes."""
    if not facts:
        return [Message("system", _SYSTEM), Message("user", question)]
    # Told only to use the facts, a small model mostly answers as it would without them.
    ends = dict.fromkeys(" ".join(label.split()) for fact in facts for label in fact.ends)
    news = ", ".join(label for label in ends if not places_of(label, question))
    task = f"Answer from the facts, and mention {news}." if news else "Answer from the facts."
    if answers:
        more = len(answers) - _MOST_ANSWERS
        listed = "; ".join(answers[:_MOST_ANSWERS]) + f"; and {more} more" * (more > 0)
        task = f"The answer is: {listed}. Say so in a sentence, using only the facts."
    given = " ".join(fact.text for fact in facts)
    return [
        Message("system", _SYSTEM),
        Message("user", f"Facts: {given}\n\nQuestion: {question}\n\n{task}"),
    ]
