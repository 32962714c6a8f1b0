"""The sums that a text writes out, such as `12 * 4 = 48`, and whether they are right.

It errs toward silence: what holds a variable, a unit or a remainder is not checked.
"""

import ast
import math
import operator
import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from whyfor.text.checking.notation import plain_math
from whyfor.text.lists import respeller

_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_MIXED = re.compile(r"(?<![\d./])(\d+)(?: ?\\frac\{(\d+)\}\{(\d+)\}| (?:and )?(\d+)/(\d+)\b)")
_as_arithmetic = respeller("sums")
_RUN = re.compile(r"(?:[-+*/÷^()=% ]|\d+(?:\.\d+)?|\.\d+)+")
#: Beside these, a run is part of something larger: algebra, a time, a ratio or a word.
_JOINED_BEFORE = re.compile(
    r"(?:[\w}_!|'\\]|\d[:,.]|(?:\b[b-zB-HJ-Z]|\\[a-z]+"
    r"|\b(?:of|plus|minus|times|by|log|sin|cos|tan)) )\Z"
)
_JOINED_AFTER = re.compile(
    r"[\w{!\\]|[:,]\d|\.\.| (?:\\(?!text)|[b-z]\b|[Rr] ?\d|(?:of|plus|minus|times|million|billion"
    r"|thousand|dozen|cents?)\b)|.{0,30}(?:remainder|mod\b|left over)"
)
_OPERATIONS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}
_LONGEST_SIDE = 200


class WrittenSum(NamedTuple):
    text: str
    is_right: bool


def written_sums(text: str) -> list[WrittenSum]:
    found = []
    for line in text.splitlines():
        if "=" in line:
            plain = _plain(line)
            for run in _RUN.finditer(plain):
                found += _sums_in(run, plain) if "=" in run[0] else []
    return found


def _plain(line: str) -> str:
    line = _MIXED.sub(lambda m: f"({m[1]}+{m[2] or m[4]}/{m[3] or m[5]})", plain_math(line))
    for _ in range(3):  # fractions within fractions
        line = _FRACTION.sub(r"((\1)/(\2))", line)
    return _as_arithmetic(line)


def _sums_in(run: re.Match[str], line: str) -> list[WrittenSum]:
    start = run.end() - len(run[0].lstrip())
    end = run.start() + len(run[0].rstrip())
    sides = [side.strip() for side in run[0].split("=")]
    if _JOINED_BEFORE.search(line, max(start - 12, 0), start) or sides[0][:1] in "+-":
        sides[0] = ""
    if _JOINED_AFTER.match(line, end):
        sides[-1] = ""
    sums = []
    for left, right in pairwise(sides):
        value, stated = _value(left), _value(right)
        # Only a result is checked, since `2 + 3 = 5 * 2 = 10` is how people chain steps.
        is_result = re.fullmatch(r"-?[\d.]+%?", right)
        if value is not None and stated is not None and is_result and re.search(r".[-+*/÷^]", left):
            sums.append(WrittenSum(f"{left} = {right}", _agrees(value, right, "%" in left)))
    return sums


def _agrees(value: float, result: str, has_percent: bool) -> bool:
    """A result may be rounded either way at its last digit, or be a percentage."""
    digits = result.removesuffix("%")
    last_digit = 10.0 ** -len(digits.partition(".")[2])
    scales = (1, 100) if has_percent or result != digits else (1,)
    return any(
        abs(value * scale - float(digits)) < max(0.999 * last_digit, 1e-9 * abs(value))
        for scale in scales
    )


def _value(side: str) -> float | None:
    if not side or len(side) > _LONGEST_SIDE:
        return None
    # In `3 / 1/2`, the fraction is one number.
    side = re.sub(r"(?<=[/÷] )(\d+/\d+)", r"(\1)", side)
    side = re.sub(r"([\d.]+)%", r"(\1/100)", side).replace("^", "**").replace("÷", "/")
    try:
        return _evaluated(ast.parse(re.sub(r"(?<=[\d)]) ?\(", "*(", side), mode="eval").body)
    except (SyntaxError, KeyError, ValueError, ArithmeticError):
        return None


def _evaluated(node: ast.expr) -> float:
    if isinstance(node, ast.BinOp):
        return _OPERATIONS[type(node.op)](_evaluated(node.left), _evaluated(node.right))
    if isinstance(node, ast.UnaryOp):
        return _OPERATIONS[type(node.op)](_evaluated(node.operand))
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return float(node.value)
    raise ValueError("no number")
