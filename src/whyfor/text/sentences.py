"""Where the sentences of a piece of prose are."""

import re

_BREAK = re.compile(r"""[.!?…]+["'’”)\]*_]*(?=\s)|[。！？]|(?=\n)""")
#: A full stop after one of these ends nothing: a title, an initial, or the number of a list item.
_NO_END = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e)|(?<![\w°])[A-Z]|^\s*\d+)\.\Z")
_LOWER_CASE = re.compile(r"[ \t]+[a-z]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. A line break always ends one."""
    spans, start = [], 0
    for end in [*(found.end() for found in _BREAK.finditer(text)), len(text)]:
        piece = text[start:end]
        goes_on = _NO_END.search(piece) or _LOWER_CASE.match(text, end)
        if goes_on and end < len(text) and text[end] != "\n":
            continue
        if any(map(str.isalnum, piece)):
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def end_of(text: str, most: int) -> str:
    """At most `most` characters, in whole words where there are any."""
    if len(text) <= most:
        return text
    pieces = re.split(r"\s+", text[-most - 1 :], maxsplit=1)
    return pieces[1] if len(pieces) > 1 and pieces[1] else text[-most:]
