"""Where to break text in an SVG, which wraps nothing itself and does not know its reader's font."""

import unicodedata
from collections.abc import Iterator

#: In ems, and no less than in DejaVu Sans, the widest of the usual system fonts.
_WIDTHS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789?", 0.64),
    **dict.fromkeys("ijl.,:;'|I ", 0.34),
    **dict.fromkeys("frt()[]-!/", 0.42),
    **dict.fromkeys("mMW@%", 1.0),
}
_BOLD = 1.15


def lines(text: str, ems: float, bold: bool = False) -> Iterator[tuple[int, int]]:
    """The span of each line. A line ends at a space, or else where it is full."""
    room = ems / _BOLD if bold else ems
    start = len(text) - len(text.lstrip(" "))
    while start < len(text):
        end, used = start + 1, _width(text[start])
        while end < len(text) and (used := used + _width(text[end])) <= room:
            end += 1
        if end < len(text) and (space := text.rfind(" ", start, end + 1)) > start:
            end = space
        yield start, start + len(text[start:end].rstrip(" "))
        start = len(text) - len(text[end:].lstrip(" "))


def _width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05 if character.isalpha() else 1.3  # Chinese, or an emoji
    return 0.84 if character.isascii() or character.islower() else 1.0
