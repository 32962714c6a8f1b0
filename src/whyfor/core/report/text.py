"""Small pieces of terminal output."""

from collections.abc import Mapping, Sequence


def signed(estimate: Mapping[str, float]) -> str:
    return f"{estimate['value']:+.3f} [{estimate['low']:+.3f}, {estimate['high']:+.3f}]"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Left-aligned columns. A short row leaves its last cells empty."""
    widths = [max(len(r[i]) for r in rows if i < len(r)) for i in range(max(map(len, rows)))]
    padded = ("  ".join(cell.ljust(w) for cell, w in zip(r, widths, strict=False)) for r in rows)
    return "\n".join(line.rstrip() for line in padded)
