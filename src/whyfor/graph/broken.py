"""The tally of a source's lines that hold no usable triple."""

import math
import unicodedata
from dataclasses import dataclass, field

_LINES_KEPT = 20


@dataclass
class BrokenLines:
    count: int = 0
    #: The first few, as line number and cause.
    first: list[tuple[int, str]] = field(default_factory=list)

    def add(self, line: int, cause: str) -> None:
        self.count += 1
        if len(self.first) < _LINES_KEPT:
            self.first.append((line, cause))

    def __str__(self) -> str:
        listed = "; ".join(f"line {line}: {cause}" for line, cause in sorted(self.first)[:5])
        more = "; ..." if self.count > 5 else ""
        return f"{self.count:,} broken line{'s' * (self.count != 1)} ({listed}{more})"


def parse_weight(cell: object) -> float:
    """An edge's weight, 1 where there is none. The ValueError words the cause of a broken line."""
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell)).strip()
    if not text:
        return 1.0
    whole, comma, fraction = text.partition(",")
    if comma and (len(fraction) != 3 or whole == "0"):  # 1,585 could be either of two numbers
        text = f"{whole}.{fraction}"
    try:
        weight = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        weight = math.nan
    if not abs(weight) < 1e38:
        raise ValueError(f"the weight {cell!r} is not a number written like 1.5")
    return weight
