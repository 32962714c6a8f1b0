"""The answer on which a chain of thought ends."""

import re

from whyfor.data.matching import numbers_in, undressed

_HASHES = re.compile(r"(?:^|\s)####[ \t]*([^\n#]{1,200})\Z")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_TAGGED = re.compile(r"<answer>\s*([^<]{1,200}?)\s*</answer>", re.IGNORECASE)
_STATED = re.compile(
    r"\banswer\**(?: (?:is|would be|will be)\b[ *]*:?|\s?:)[\s*]*+(?!(?:not|that|because)\b)"
    r"((?:[^\n.!?]|(?<=\b[A-Za-z])\.|[.!?](?=[^\s*\"'”’])){1,200})",
    re.IGNORECASE,
)
_FINISHED = re.compile(r"[.!?。][\"'”’)\]*$\s]*\Z")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
#: A conclusion is looked for this near the end.
_TAIL = 600


def conclusion(chain: str) -> str:
    """What its last `#### 42`, `\\boxed{42}`, `<answer>` or "the answer is 42" says, or "".

    A guess is no conclusion if the chain goes on after it and breaks off.
    """
    tail = chain[-_TAIL:].rstrip()
    if "####" in tail and (hashes := _HASHES.search(tail)):
        return undressed(hashes[1])
    found = _boxes(tail) if "box" in tail else []
    if not found and "answer" in tail.lower():
        stated = list(_TAGGED.finditer(tail)) or list(_STATED.finditer(tail))
        found = [(each[1], each.end()) for each in stated]
    if not found:
        return ""
    answer, end = found[-1]
    _, *later = _SENTENCE_END.split(tail[end:])
    goes_on = any(character.isalpha() for character in "".join(later))
    return "" if goes_on and not is_finished(tail) else undressed(answer)


def _boxes(text: str) -> list[tuple[str, int]]:
    found = []
    for opening in _BOX.finditer(text):
        depth = 1
        for place in range(opening.end(), len(text)):
            depth += {"{": 1, "}": -1}.get(text[place], 0)
            if not depth:
                found.append((text[opening.end() : place], place + 1))
                break
    return found


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_FINISHED.search(text[-20:]))


def last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[-_TAIL:].strip())[-1]


def as_answer(stated: str) -> str:
    """A conclusion without the unit after its number: "42 apples" gives "42"."""
    _, (start, end) = next(numbers_in(stated), (None, (1, 1)))
    is_amount = not start and any(map(str.isdigit, stated[:end]))
    return (
        stated[:end] if is_amount and re.fullmatch(r"(?: [a-z]{2,}){1,3}", stated[end:]) else stated
    )
