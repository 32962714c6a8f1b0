"""The one sentence splitter: sentencex, and what chains of thought need beyond it."""

import re
from collections.abc import Iterator
from itertools import accumulate

_LINE = re.compile(r"\S[^\n]*")
_INNER_STOP = re.compile(r"[.!?…](?:[^\d\n]|\Z)(?!\Z)|[。！？।]")
#: sentencex takes any lone letter for an initial, but a choice's letter or a unit ends a sentence.
_LONE_LETTER = re.compile(
    r"(?:\b(?:is|be|[Oo]ption|[Cc]hoice) |[:=] ?|\d ?°?)[A-Za-z]\.(?= [A-Z](?!\.|\w+\.?\Z))"
)
#: A list item's number is no sentence, and no sentence starts with a word in lower case.
_ITEM_NUMBER = re.compile(r"\d+\.")
_GOES_ON = re.compile(r"[!-~]| +[a-z]{2}|(?:(?<=\bRs\.)|(?<=pprox\.)) ")
_DISPLAY = re.compile(
    r"\s*+(?:\\\[(?:(?!\\\[).)*?\\\]|\$\$.+?\$\$|\\begin\{((?:align|equation)\*?)\}.*?\\end\{\1\})",
    re.DOTALL,
)
_AFTER_DISPLAY = re.compile(r"(?<=\\\]) (?=[A-Z])")
_AFTER_COLON = re.compile(r"(?<=[:：])(\**)\s*\n\s*")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. A line break always ends one."""
    spans = []
    for found in _LINE.finditer(text):
        line, start = found[0].rstrip(), 0
        for end in (*_inner_ends(line), len(line)):
            if _LETTER_OR_DIGIT.search(line, start, end):
                start = end - len(line[start:end].lstrip())
                spans.append((found.start() + start, found.start() + end))
            start = end
    return spans


def _inner_ends(line: str) -> Iterator[int]:
    if not _INNER_STOP.search(line):
        return
    import sentencex

    # It refuses half of a surrogate pair, which JSON may hold.
    pieces = sentencex.segment("en", line.encode(errors="replace").decode())
    stops = zip(accumulate(map(len, pieces)), pieces[:-1], strict=False)
    ends = {stop - len(piece) + len(piece.rstrip()) for stop, piece in stops}
    for end in sorted(ends.union(letter.end() for letter in _LONE_LETTER.finditer(line))):
        # Bold type and math may close after the full stop.
        closed = end + len(marks := line[end : end + 3]) - len(marks.lstrip("*_$"))
        if not line[end - 1].isascii():
            yield end
        elif not (_GOES_ON.match(line, closed) or _ITEM_NUMBER.fullmatch(line, 0, end)):
            yield closed


def sentences(text: str) -> list[str]:
    """A chain's sentences. Displayed math, or a line after a colon, belongs to its lead-in."""
    if "\\" in text or "$$" in text:
        text = _DISPLAY.sub(lambda found: " " + " ".join(found[0].split()), text)
        text = _AFTER_DISPLAY.sub("\n", text)
    if "\n" in text:
        text = _AFTER_COLON.sub(r"\1 ", text)
    return [text[start:end] for start, end in sentence_spans(text)]


def end_of(text: str, most: int) -> str:
    """At most `most` characters, in whole words where there are any."""
    if len(text) <= most:
        return text
    pieces = re.split(r"\s+", text[-most - 1 :], maxsplit=1)
    return pieces[1] if len(pieces) > 1 and pieces[1] else text[-most:]
