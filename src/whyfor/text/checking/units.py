"""Units of measure, by Pint, which is loaded only when two units have to be compared."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyfor.text.words import is_stop_word

if TYPE_CHECKING:
    from pint import Unit

_DEFINITIONS = (
    "dollar = [dollars] = _ = usd = buck",
    "euro = [euros] = _ = eur",
    "cent = dollar / 100",
    "@alias kilometer_per_hour = kmph = kmh",
    "@alias week = wk",
    "@alias kilogram = kilo",
)
#: Pint joins any prefix to any symbol, and so takes "cats" for hundredths of an atmosphere.
_SYMBOL_PREFIXES = {"kilo", "milli", "centi", "deci", "micro", "nano", "mega", "giga", "tera"}
_TEMPERATURE = re.compile(r"(?i:°|deg(?:ree)?s?) ?(?i:(c)(?:elsius|entigrade)?|f(?:ahrenheit)?)\b")
#: Unlike `words.tokens`, this keeps a power whole, and passes over all other signs.
_TOKEN = re.compile(r"\^\{?-?\d\}?|/|°|[^\W\d]+")
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_LATE_POWERS = {"squared": 2, "cubed": 3}
_OVER = ("/", "per", "an")


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Fraction, on_redefinition="ignore")
    registry.define("kilogram = 1000 * gram = kg")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry


@cache
def _vocabulary() -> tuple[set[str], set[str]]:
    """The prefixes and other words of Pint's definitions, read far quicker than Pint loads."""
    spec = find_spec("pint")
    assert spec and spec.origin
    text = Path(spec.origin).with_name("default_en.txt").read_text(encoding="utf-8")
    text = "\n".join([re.sub("#.*", "", text), *_DEFINITIONS]).lower()
    return {"", *re.findall(r"(\w+)-(?!\d)", text)}, set(re.findall(r"\w+", text))


def _may_be_a_unit(word: str) -> bool:
    prefixes, names = _vocabulary()
    forms = {word.lower(), word.lower().removesuffix("s")}
    return any(form[:n] in prefixes and form[n:] in names for form in forms for n in range(7))


@lru_cache(maxsize=10_000)
def _unit_named(word: str) -> "Unit | None":
    if (is_stop_word(word) and word not in ("in", "A")) or not _may_be_a_unit(word):
        return None
    for spelling in (word, word.lower()):
        for prefix, name, _ in _registry().parse_unit_name(spelling):
            is_symbol = prefix in _SYMBOL_PREFIXES and not re.fullmatch("[a-z]{3,}s", spelling)
            if spelling.startswith(prefix) or is_symbol:
                return _registry().Unit(prefix + name)
    return None


def unit_tokens(text: str) -> list[str]:
    """A unit's words and signs: `km/h^2` gives km, /, h and ^2."""
    text = _TEMPERATURE.sub(lambda found: " degC" if found[1] else " degF", text)
    tokens = _TOKEN.findall(text.replace(r"\cdot", " ").replace(r"\mu ", "µ"))
    return ["degree" if token == "°" else re.sub("[{}]", "", token) for token in tokens]


@lru_cache(maxsize=10_000)
def measure_in(text: str) -> "tuple[Unit | None, tuple[str, ...]]":
    """The unit with which a text opens, and the words after it: "cups of tea" gives the cup."""
    tokens = unit_tokens(text)
    factors: list[tuple[Unit, int]] = []
    place, read, sign, power = 0, 0, 1, 1
    while place < len(tokens):
        token, pair = tokens[place], "_".join(tokens[place : place + 2])
        place += 1
        if token in _OVER:
            sign = -1
        elif token in _POWERS:
            power = _POWERS[token]
        elif factors and (token in _LATE_POWERS or token[0] == "^"):
            unit, exponent = factors.pop()
            factors.append((unit, exponent * (_LATE_POWERS.get(token) or int(token[1:]))))
            read = place
        elif token == "in" and (factors or _is_preposition(tokens[place:])):
            break
        elif named := _unit_named(pair) or _unit_named(token):
            place += "_" in pair and bool(_unit_named(pair))  # "light years" is one unit.
            factors.append((named, sign * power))
            read, power = place, 1
        else:
            break
    measure: Any = None
    for unit, exponent in factors:
        measure = unit**exponent if measure is None else measure * unit**exponent
    return measure, tuple(tokens[read:])


def _is_preposition(following: list[str]) -> bool:
    """ "5 in total" has no inches."""
    return bool(following) and following[0].isalpha()


def converted(value: Fraction, unit: "Unit", target: "Unit") -> Fraction | None:
    """The value in the target unit, or `None` if the two measure different things."""
    import pint

    try:
        return Fraction(_registry().Quantity(value, unit).to(target).magnitude)
    except (pint.PintError, TypeError, ValueError):
        return None
