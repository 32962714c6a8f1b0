"""Lists and records that were saved as text, as happens to them in CSV and xlsx."""

import ast
import re
import warnings
from typing import Any

from whyfor.data.cells import CellError, as_cell
from whyfor.data.records import parse_json

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMPY = re.compile(
    rf"(?<!\\)({_QUOTED}|\}}(?=\s*\{{))(?:\s*,)?(\s*:)?"  # an item, and the mark after it
    r"|\barray(?=\()|,\s*dtype=[^()]{1,20}"
)
_TEXTS = re.compile(r"""\[\s*(['"])[^\0]*['"]\s*\]""")


def literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """The list or record that JSON, Python or numpy wrote as this text, else `None`."""
    if not text.startswith(("[", "{", "(")):
        return None
    try:
        return parse_json(text)
    except (ValueError, RecursionError):
        pass
    # numpy prints `array(..., dtype=...)`, and no commas: Python would run its strings together.
    text = _NUMPY.sub(lambda found: found[1] + (found[2] or ",") if found[1] else "", text)
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    if isinstance(value, list | tuple):
        return [str(item) if item is None or isinstance(item, bool) else item for item in value]
    return value if isinstance(value, dict) else None


def nested(cell: Any) -> Any:
    """The list or record in a cell, also where CSV has made text of it."""
    if isinstance(cell, tuple) or getattr(cell, "ndim", 0) > 0:  # as a frame holds a list
        return list(cell)
    try:
        saved = literal(cell.strip()) if isinstance(cell, str) else None
        return cell if saved is None else as_cell(saved)
    except CellError:
        return cell


def listed(cell: Any) -> list[Any]:
    """The items of a list, or of a list of texts saved as text. Any other cell is one item."""
    if isinstance(cell, str) and _TEXTS.fullmatch(cell.strip()):
        return [str(item) for item in literal(cell.strip()) or [cell]]
    return cell if isinstance(cell, list) else [cell]
