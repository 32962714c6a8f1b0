"""Compare two formulas by Math-Verify, behind guards. `formulas.py` runs this file as a process.

By itself, Math-Verify rounds to six decimals, folds case, and may read only an equation's right
side. So we call its LaTeX parser with decimals kept exact, tell relations and sets apart here, and
let it judge two expressions only after no sample point has shown them to differ.
"""

import faulthandler
import json
import re
import sys
from functools import lru_cache
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy
from math_verify import verify
from sympy.core.evalf import PrecisionExhausted
from sympy.core.relational import Relational

_CONFIG = ConversionConfig(lowercase_symbols=False)
_DECIMAL = re.compile(r"(\d*)\.(\d+)")
#: The parser adds two numbers that stand side by side, and so takes 2(3) for 5.
_FACTOR = re.compile(r"((?<![\d_^])\d+\)*|\\frac\{\d+\}\{\d+\}\)*) *(?=\(|\\frac|\{)")
#: No power or factorial is worked out to more digits than this.
_MOST_DIGITS = 4000
_SAMPLES = [sympy.Rational(n, 17) for n in (23, 7, 41, 13, 58, 29, 3, 37, 47, 11, 53, 19)]


class Unreadable(ValueError):
    pass


@lru_cache(maxsize=10_000)
def _parsed(latex: str) -> Any:
    exact = _DECIMAL.sub(lambda n: rf"(\frac{{{int(n[1] + n[2])}}}{{{10 ** len(n[2])}}})", latex)
    exact = _FACTOR.sub(r"\1 \\cdot ", exact)
    tree = latex2sympy(exact, normalization_config=None, conversion_config=_CONFIG)
    for part in tree if isinstance(tree, sympy.MatrixBase) else [tree]:
        _refuse_huge(part)
    return tree


def _refuse_huge(tree: Any) -> None:
    """The innermost parts come first, so that each is small before the next is sized."""
    for node in sympy.postorder_traversal(tree):
        if isinstance(node, sympy.Pow) and node.exp.is_number:
            base = abs(node.base.evalf(5)) if node.base.is_number else 10**10
            size = abs(node.exp.evalf(5) * sympy.log(base or 1, 10).evalf(5))
        elif isinstance(node, sympy.factorial | sympy.binomial | sympy.exp | sympy.gamma):
            size = 3 * abs(node.args[0].evalf(5)) if node.args[0].is_number else 0
        else:
            continue
        if size > _MOST_DIGITS:
            raise Unreadable


def compare(gold: str, answer: str) -> str:
    """One of `Comparison`'s values. Alternatives joined by " or " are one set."""
    sides = [[_parsed(part) for part in latex.split(" or ")] for latex in (gold, answer)]
    (one, *more), (other, *more_others) = sides
    if more or more_others or _is_region(one) or _is_region(other):
        return _compare_regions(*sides)
    if isinstance(one, sympy.MatrixBase) and isinstance(other, sympy.MatrixBase):
        if one.shape != other.shape:
            return "different"
        results = set(map(_compare_expressions, one, other))
        return next(each for each in ("different", "unclear", "equal") if each in results)
    if isinstance(one, sympy.Eq) and isinstance(other, sympy.Eq):
        return _compare_equations(one, other)
    if isinstance(one, sympy.Expr) and isinstance(other, sympy.Expr):
        return _compare_expressions(one, other)
    return "unclear"


def _compare_expressions(one: Any, other: Any) -> str:
    one, other = (each.doit().subs(sympy.Symbol("i"), sympy.I) for each in (one, other))
    if one.has(sympy.nan, sympy.zoo) or other.has(sympy.nan, sympy.zoo):
        return "unclear"
    if one == other:
        return "equal"
    if one.is_infinite or other.is_infinite:
        return "different"
    symbols = sorted(one.free_symbols | other.free_symbols, key=str)
    for shift, sign in ((0, 1), (3, 1), (5, -1)) if symbols else ((0, 1),):
        point = {s: sign * _SAMPLES[(n + shift) % len(_SAMPLES)] for n, s in enumerate(symbols)}
        if _is_nonzero((one - other).subs(point)):
            # The two may differ only where neither was meant, as √x² and x do.
            return "different" if sign > 0 and not _is_rounding(one, other) else "unclear"
    is_equal = verify(one - other, sympy.S.Zero, numeric_precision=100, timeout_seconds=None)
    return "equal" if is_equal else "unclear"


def _is_nonzero(number: Any) -> bool:
    try:
        value = number.evalf(15, strict=True, maxn=300)
    except PrecisionExhausted:
        return False
    if not (value.is_number and value.is_finite):
        return False
    return bool(abs(value) > 0)


def _is_rounding(one: Any, other: Any) -> bool:
    """Whether either is a decimal that is within its last digit of the other."""
    for decimal, exact in ((one, other), (other, one)):
        if decimal.is_Rational and exact.is_number and exact.is_real and not exact.is_Integer:
            places = next((n for n in range(16) if (decimal * 10**n).is_Integer), None)
            gap = abs((decimal - exact).evalf(30))
            if places and gap < min(10**-places, abs(decimal) / 20):
                return True
    return False


def _compare_equations(one: Any, other: Any) -> str:
    """Two equations are one if either, with all on one side, is a multiple of the other."""
    first, second = (
        sympy.together((e.lhs - e.rhs).doit()).as_numer_denom()[0] for e in (one, other)
    )
    if not (first.free_symbols and second.free_symbols):
        return "unclear"
    factor = sympy.simplify(first / second)
    if factor.is_number and factor.is_finite and not factor.is_zero:
        return "equal"
    return "different" if first.is_polynomial() and second.is_polynomial() else "unclear"


def _is_region(tree: Any) -> bool:
    if isinstance(tree, sympy.Eq):  # The parser gives `x \in S` as `x = S`.
        return isinstance(tree.rhs, sympy.Set)
    return isinstance(tree, sympy.Set | Relational | sympy.And)


def _compare_regions(one: list[Any], other: list[Any]) -> str:
    names = [set().union(*(_variables(part) for part in side)) for side in (one, other)]
    if all(names) and names[0] != names[1]:
        return "different"
    if max(map(len, names)) > 1:
        return _compare_inequalities(*one, *other)
    first, second = (sympy.Union(*map(_as_set, side)) for side in (one, other))
    if first.free_symbols or second.free_symbols:
        return "equal" if first == second else "unclear"
    gap = sympy.Union(first - second, second - first).is_empty
    return "unclear" if gap is None else "equal" if gap else "different"


def _variables(tree: Any) -> set[Any]:
    return set() if isinstance(tree, sympy.Set) else tree.free_symbols


def _as_set(tree: Any) -> Any:
    if isinstance(tree, sympy.Eq) and isinstance(tree.rhs, sympy.Set):
        tree = tree.rhs
    if isinstance(tree, sympy.FiniteSet):
        return sympy.FiniteSet(*(item.doit() for item in tree.args))
    if isinstance(tree, sympy.Set):
        return tree.doit()
    if isinstance(tree, sympy.And):
        return sympy.Intersection(*map(_as_set, tree.args))
    if isinstance(tree, Relational) and tree.free_symbols:
        return tree.func(tree.lhs.doit(), tree.rhs.doit()).as_set()
    if tree.is_number:
        return sympy.FiniteSet(tree.doit())
    raise Unreadable


def _compare_inequalities(one: Any, other: Any) -> str:
    """With several variables, either must be a positive multiple of the other."""
    factor = sympy.simplify(((one.gts - one.lts) / (other.gts - other.lts)).doit())
    if not factor.is_number:
        return "unclear"
    is_as_strict = len(one.rel_op) == len(other.rel_op)
    return "equal" if factor.is_positive and is_as_strict else "different"


def _serve() -> None:
    # The first comparison is slow, so it is made before any clock starts.
    print(compare(r"\frac{x}{2}", r"\sqrt{2}"), flush=True)
    for line in sys.stdin:
        gold, answer, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            reply = compare(gold, answer)
        except Exception:  # The parser raises plain exceptions, and SymPy raises many kinds.
            reply = "unclear"
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
