"""The answer on which a chain of thought ends."""

import re

from whyfor.text.matching import numbers_in, undressed

_HASHES = re.compile(r"(?:^|\s)####[ \t]*([^\n#]{1,200})\Z")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_TAGGED = re.compile(r"<answer>\s*([^<]{1,200}?)\s*</answer>", re.IGNORECASE)
_STATED = re.compile(
    r"\banswer\**(?: (?:is|would be|will be)\b[ *]*:?|\s?:|(?<=\*\*)(?=\n))(?:[\s*]|\\\[)*+"
    r"(?!(?:not|that|because|(?:indeed )?(?:correct|right|wrong|incorrect)(?=[.,!]))\b)"
    # Looked ahead at, so that "Answer: the answer is 5" is found twice.
    r"(?=((?:[^\n.!?]|(?<=\b[A-Za-z])\.|(?<=\b(?:St|Mr|Dr|Mt))\.|[.!?](?=[^\s*\"'”’])){1,200}))",
    re.IGNORECASE,
)
_END_TOKENS = re.compile(r"(?:\s*+(?:<\|\w{1,30}\|>|</s>)){1,4}\Z")
_MARKUP = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\[a-z]+|</?\w+>")
_FINISHED = re.compile(r"[.!?。][\"'”’)\]*$\s]*\Z")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_UNIT = re.compile(r"(?:(?:\\[,; ]|[ ~])++(?!thousand|[mb]illion)[a-z]{2,}(?:\^\{?\d\}?)?){1,3}")
#: A conclusion is looked for this near the end; in a finished text, a box from further up will do.
_TAIL, _BOX_TAIL = 600, 4000


def conclusion(chain: str) -> str:
    """What its last `#### 42`, `\\boxed{42}`, `<answer>` or "the answer is 42" says, or "".

    A guess is no conclusion if the chain goes on after it and breaks off.
    """
    if chain.endswith("[/asy]"):  # MATH's drawings
        chain = chain.rpartition("[asy]")[0]
    tail = chain[-_TAIL:].rstrip()
    if tail.endswith(">"):
        tail = _END_TOKENS.sub("", tail)
    if "####" in tail and (hashes := _HASHES.search(tail)):
        return undressed(hashes[1])
    found = _boxes(tail) if "box" in tail else []
    if "answer" in tail.lower():
        stated = list(_TAGGED.finditer(tail)) or list(_STATED.finditer(tail))
        if found:  # only a number after it takes a box back
            stated = [s for s in stated if s.start() >= found[-1][1] and s[1][0].isdigit()]
        found += [(each[1], max(each.end(), each.end(1))) for each in stated]
    if not found:
        far = _boxes(chain[-_BOX_TAIL:]) if len(chain) > _TAIL and is_finished(tail) else []
        return undressed(far[-1][0]) if far else ""
    answer, end = found[-1]
    _, *later = _SENTENCE_END.split(tail[end:])
    goes_on = any(character.isalpha() for character in _MARKUP.sub("", " ".join(later)))
    return "" if goes_on and not is_finished(tail) else undressed(answer)


def _boxes(text: str) -> list[tuple[str, int]]:
    found = []
    for opening in _BOX.finditer(text):
        depth = 1
        for place in range(opening.end(), min(len(text), opening.end() + _TAIL)):
            depth += {"{": 1, "}": -1}.get(text[place], 0)
            if not depth:
                found.append((text[opening.end() : place], place + 1))
                break
    return found


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_FINISHED.search(text[-20:]))


def is_bare(reply: str) -> bool:
    """Whether it is short enough to be an answer and no more."""
    return len(reply) < 200 and len(reply.split()) <= 6


def last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[-_TAIL:].strip())[-1]


def as_answer(stated: str) -> str:
    """A conclusion without the unit after its number: "42 apples" gives "42"."""
    _, (start, end) = next(numbers_in(stated), (None, (1, 1)))
    is_amount = not start and any(map(str.isdigit, stated[:end]))
    return stated[:end] if is_amount and _UNIT.fullmatch(stated[end:]) else stated
