"""An edge's weight, as spreadsheets write numbers in any locale."""

import math
import re
import unicodedata
from collections.abc import Iterable

from whyfor.core.errors import InputError

#: By decimal mark: a number whose thousands are parted by the other one.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+| ?%)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def decimal_mark(cells: Iterable[str]) -> str:
    """A comma if that is the only mark that a column's numbers show; else a point."""
    return "," if set(map(_own_mark, cells)) - {""} == {","} else "."


def _own_mark(text: str) -> str:
    if _EITHER.fullmatch(text):
        return ""
    grouped = (mark for mark, pattern in _GROUPED.items() if pattern.fullmatch(text))
    return next(grouped, plain[1] if (plain := _DECIMAL.fullmatch(text)) else "")


def parse_weight(cell: object, mark: str = ".") -> float:
    """1 where there is none. A plain ValueError words the cause of a broken line."""
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()
    if not text:
        return 1.0
    if "," in text or mark == "," or text.count(".") > 1:
        # Never read as thousands: one stray cell would multiply a whole column.
        if _EITHER.fullmatch(text) and mark not in text:
            raise InputError(
                f"the weight {text} could be {text[:-4]}{text[-3:]} or {text.replace(',', '.')}. "
                "Write all weights with a decimal point, and no mark between thousands"
            )
        mark = _own_mark(text) or mark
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
