"""An edge's weight, as spreadsheets write numbers in any locale."""

import math
import re
import unicodedata
from collections.abc import Iterable

from whyfor.errors import InputError

#: By decimal mark: a number whose thousands are parted by the other one.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_mark(cells: Iterable[str]) -> str:
    """The one that a column's other numbers show, for its `1,500`; else ""."""
    marks = set(map(_own_mark, filter(re.compile(r"[-+\d.,%]+").fullmatch, cells))) - {""}
    return marks.pop() if len(marks) == 1 else ""


def _own_mark(text: str) -> str:
    if _EITHER.fullmatch(text):
        return ""
    grouped = (mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(text))
    return next(grouped, "," if "," in text else "." if "." in text else "")


def parse_weight(cell: object, mark: str = "") -> float:
    """1 where there is none. A plain ValueError words the cause of a broken line."""
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()
    if not text:
        return 1.0
    if "," in text or mark == "," or text.count(".") > 1:
        if not mark and _EITHER.fullmatch(text):
            raise InputError(
                f"the weight {text} could be {text.replace(',', '')} or {text.replace(',', '.')}. "
                "Write weights without commas"
            )
        mark = _own_mark(text) or mark or "."
        if _GROUPED[mark].fullmatch(text):
            text = text.replace("." if mark == "," else ",", "")
        text = text.replace(mark, ".")
    try:
        weight = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        weight = math.nan
    if not abs(weight) < 1e38:
        raise ValueError(f"the weight {cell!r} is not a number written like 1.5")
    return weight
