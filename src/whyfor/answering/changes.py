"""How one answer differs from another."""

from difflib import SequenceMatcher

from whyfor.answering.answer_result import Answer, AnswerWithoutPath


def answer_without(answer: Answer, other: str) -> AnswerWithoutPath:
    return AnswerWithoutPath(answer=other, changes=changes(answer.answer, other))


def changes(before: str, after: str) -> list[list[str]]:
    """Runs of words in reading order, each `kept`, `removed` or `added`."""
    old, new, runs = before.split(), after.split(), []
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        both = (
            [("kept", old[a:b])]
            if kind == "equal"
            else [("removed", old[a:b]), ("added", new[c:d])]
        )
        runs += [[name, " ".join(run)] for name, run in both if run]
    return runs
