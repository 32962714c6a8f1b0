"""An answer that is one number, with its currency, scale or unit: `$1.5 million`, `12 1/2 cm`.

Pint knows the units of measure, and is loaded only when two of them have to be compared.
"""

import re
from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from whyfor.text.checking.comparison import Comparison
from whyfor.text.checking.notation import CURRENCY
from whyfor.text.checking.numbers import SCALES, numbers_in
from whyfor.text.lists import CUES, SPELLINGS
from whyfor.text.sentences import sentence_spans
from whyfor.text.words import is_stop_word

if TYPE_CHECKING:
    from pint import Unit

# 300 K is a temperature, 千克 a kilogram and 千米 a kilometre.
SCALE = rf" ?(?!(?-i:K)|千[克米瓦卡])(?:{'|'.join(SCALES)})s?(?![a-zа-я/])"

_CURRENCIES = SPELLINGS["currencies"]
_BEFORE = re.compile(
    r"(?:(?i:about|approximately|approx\.|roughly|exactly|rs\.?|usd|eur|us(?=\$)|r(?=\$))"
    r"|[₹₽₩+=~])\s*"
)
_FRACTION = re.compile(r" ?(?:and )?(?:(\d{1,9})/(\d{1,9})|\\frac\{?(\d{1,9})\}?\{?(\d{1,9})\}?)")
_HALF = " and a half"
_REPEATING = re.compile(r"(-?)(\d{1,9})\.(\d{0,9})\\(?:overline|bar)\{(\d{1,20})\}")
_EXPONENT = re.compile(
    r"[eE]([-+]?\d{1,3})\b| ?(?:\\times|\\cdot|[x*]) *10\^(?:[{(](-?\d{1,3})[})]|(-?\d{1,3})\b)"
)
_SCALE = re.compile(SCALE, re.IGNORECASE)
_SCALE_NAMED = re.compile(rf"(?<![a-zа-я]){SCALE}", re.IGNORECASE)
_SCALES_OF_MONEY = {"K": 10**3, "M": 10**6, "B": 10**9}
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_UNIT = re.compile(
    rf"(?:[ /°.'’-]|{CURRENCY}|[^\W\d_]|\\cdot|\\mu |(?<=[A-Za-z])\^(?:-?\d|\{{-?\d\}})){{0,40}}"
)
_NO_UNIT = re.compile(
    rf"^ ?(?![mgshlLKNJWVACFTM])[A-Za-z]\b(?! [a-z]{{2}})|^ ?[-/] |^[-/][a-z]\b|[-/]\Z|^ ?"
    rf"(?:squared|cubed)\b|\b(?:{CUES['no_unit']})\b| point ."
)
#: These are a unit only if Pint knows them: "12km" and "12 Joules", but not "12ab" or "12 Men".
_DOUBTFUL_UNIT = re.compile(r"[A-Za-z]{2}| [A-Z][a-z]{2}| [a-z]{2}\Z")
_HOW_MANY = re.compile(r"(?i:\bhow many|\bnumber of) ((?:[A-Za-z/]+[ ?]?){1,5})")
_IN_UNIT = re.compile(r"(?i:\bin) \$?(?!\d)((?:°|[A-Za-z/]+(?:\^\{?\d\}?)? ?){1,4})")
_ASKS_PERCENT = re.compile(r"%|per ?cent|pro[zc]ent|p[ou]+r ?ci?ent|процент|百分", re.IGNORECASE)
_ASKS_CHANCE = re.compile(r"chance|probab|likel|\brate\b|\breturn\b|\byield\b", re.IGNORECASE)
_UNIT_WORD = re.compile(r"(?: ?/ ?| |(?<=°))([A-Za-z]+|°[CF]?)(?:\^\{?-?\d\}?)?")
_UNIT_IN_BRACKETS = re.compile(r" \((?:in )?([^()]{1,30})\)")
_NEXT_PART = re.compile(r"(?<=[a-z]),? (?:and )?(?=\d)")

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


class Amount(NamedTuple):
    #: The number as written, before its scale or percent sign.
    number: Fraction
    scale: int = 1
    is_percent: bool = False
    unit: str = ""
    #: The size of its last digit, to which it may have been rounded. A fraction has none.
    step: Fraction = Fraction()

    @property
    def value(self) -> Fraction:
        return self.number * self.scale


@lru_cache(maxsize=100_000)
def amount_of(text: str) -> Amount | None:
    """Read plain math that is one amount and nothing more."""
    if text.isdecimal() and len(text) < 400:
        return Amount(Fraction(int(text)), step=Fraction(1))
    if before := _BEFORE.match(text):
        text = text[before.end() :]
    if not (opening := _opening_number(text)):
        return None
    number, step, end = opening
    written, rest = text[:end], text[end:]
    scale = 1
    currency = re.search(CURRENCY, (before[0] if before else "") + written + rest[:2])
    if currency and rest in _SCALES_OF_MONEY:
        scale, rest = _SCALES_OF_MONEY[rest], ""
    elif named := _SCALE.match(rest):
        scale, rest = _size(named[0]), rest[named.end() :]
    if suffix := (percent := _PERCENT.match(rest)) or _ORDINAL.match(rest):
        rest = rest[suffix.end() :]
    if not _UNIT.fullmatch(rest) or _NO_UNIT.search(rest):
        return _sum_of_parts(text)
    if _DOUBTFUL_UNIT.match(rest) and not (currency or measure_in(rest)[0]):
        return None
    unit = _CURRENCIES[currency[0]] if currency else re.sub("^of an? ", "", rest.strip(" ."))
    return Amount(number, scale, bool(percent) or written.endswith("%"), unit, step)


def _opening_number(text: str) -> tuple[Fraction, Fraction, int] | None:
    """The number with which a text opens, the size of its last digit, and where it ends."""
    sign = -1 if "-" in text[:2] else 1
    if repeating := _REPEATING.match(text):
        _, whole, fixed, cycle = repeating.groups()
        digits = int(whole + fixed) + Fraction(int(cycle), 10 ** len(cycle) - 1)
        return sign * digits / 10 ** len(fixed), Fraction(), repeating.end()
    number, (start, end) = next(numbers_in(text), (Fraction(), (1, 1)))
    if start:
        return None
    is_exact = re.search(r"/|\\", text[:end])
    step = Fraction(0 if is_exact else 1, 10 ** len(text[:end].partition(".")[2].rstrip(" %")))
    if text.startswith(_HALF, end):
        return number + Fraction(sign, 2), Fraction(), end + len(_HALF)
    if (part := _FRACTION.match(text, end)) and number.denominator == 1:
        over, under = (int(digits) for digits in part.groups() if digits)
        is_mixed = over < under
        return (number + Fraction(sign * over, under), Fraction(), part.end()) if is_mixed else None
    if power := _EXPONENT.match(text, end):
        size = Fraction(10) ** int(power[1] or power[2] or power[3])
        return number * size, step * size, power.end()
    return number, step, end


def _sum_of_parts(text: str) -> Amount | None:
    """Read "3 hours 20 minutes" as 200 minutes."""
    first, *others = _NEXT_PART.split(text, maxsplit=1)
    large, small = (amount_of(first), amount_of(others[0])) if others else (None, None)
    if not (large and small and large.unit and small.unit):
        return None
    unit, target = measure_in(large.unit)[0], measure_in(small.unit)[0]
    size = converted(Fraction(1), unit, target) if unit and target else None
    if not size or size <= max(Fraction(1), small.value):
        return None
    return small._replace(number=large.value * size + small.value, scale=1)


def unit_after(number: str, after: str) -> str:
    """The words that follow a number and may be its unit, up to the first stop word."""
    after = after.removeprefix("**")
    if (aside := _UNIT_IN_BRACKETS.match(after)) and measure_in(aside[1])[0]:
        after = f" {aside[1]}"
    end, unit = 0, ""
    while (word := _UNIT_WORD.match(after, end)) and (end := word.end()) < 30:
        if word[1] in ("per", "more"):
            continue
        if is_stop_word(word[1]) or not amount_of(number + after[:end]):
            break
        unit = after[:end]
    return unit


def without_noun(answer: str) -> str:
    """An amount without words that are no unit: "42 figs" gives 42, but "42 hours" stays."""
    amount = amount_of(answer)
    if not (amount and amount.unit and answer.endswith(f" {amount.unit}")):
        return answer
    is_a_unit = len(amount.unit) < 3 or not amount.unit.isascii() or measure_in(amount.unit)[0]
    return answer if is_a_unit else answer.removesuffix(f" {amount.unit}")


def _size(scale: str) -> int:
    word = scale.strip().casefold()
    return SCALES.get(word) or SCALES.get(word.removesuffix("s"), 1)


def compare_amounts(gold: Amount, answer: Amount, question: str = "") -> Comparison:
    """A bare number has the unit, the scale or the percent sign that the question asks for."""
    if gold.scale != answer.scale and 1 in (gold.scale, answer.scale):
        named = map(_size, _SCALE_NAMED.findall(question))
        if gold.number == answer.number and gold.scale * answer.scale in named:
            return "equal"
    if gold.is_percent != answer.is_percent:
        return _compare_with_percent(gold, answer, question)
    if gold.unit and answer.unit:
        return _compare_in_units(gold, answer)
    if gold.unit or answer.unit:
        return _compare_as_asked(gold, answer, question)
    return _compare_numbers(gold, answer)


def _compare_numbers(gold: Amount, answer: Amount) -> Comparison:
    if gold.value == answer.value:
        return "equal"
    gap = abs(gold.value - answer.value)
    # A whole gold number is exact, but a gold 0.33 may itself be a rounding.
    steps = (answer.step * answer.scale, gold.step * gold.scale * (gold.step < 1))
    is_rounding = gap < max(steps) and gold.value * answer.value > 0
    return "unclear" if is_rounding and gap < abs(gold.value) / 4 else "different"


def _compare_with_percent(gold: Amount, answer: Amount, question: str) -> Comparison:
    """45% is 0.45. It is 45 where the question asks for a percentage."""

    def share(amount: Amount) -> Amount:
        hundredths = amount._replace(number=amount.number / 100, step=amount.step / 100)
        return hundredths if amount.is_percent else amount

    if (as_share := _compare_numbers(share(gold), share(answer))) != "different":
        return as_share
    as_written = _compare_numbers(gold, answer)
    is_asked = _ASKS_PERCENT.search(question) or (gold.value > 1 and _ASKS_CHANCE.search(question))
    return "unclear" if as_written == "equal" and not is_asked else as_written


def _compare_in_units(gold: Amount, answer: Amount) -> Comparison:
    if _spelling(gold.unit) == _spelling(answer.unit):
        return _compare_numbers(gold, answer)
    (target, wanted), (unit, said) = measure_in(gold.unit), measure_in(answer.unit)
    if target and unit:
        if (value := converted(answer.value, unit, target)) is None:
            return "different"
        next_up = converted(answer.value + answer.step * answer.scale, unit, target) or value
        answer = Amount(value, step=next_up - value)
    one, other = (set(_spelling(" ".join(words))) for words in (wanted, said))
    # "5 red pots" are "5 pots", but "5 km north" is not "5 km south".
    are_alike = bool(target) == bool(unit) and (one <= other or other <= one)
    result = _compare_numbers(gold, answer)
    return "unclear" if result == "equal" and not are_alike else result


def _compare_as_asked(gold: Amount, answer: Amount, question: str) -> Comparison:
    """Only one of the two has a unit."""
    unit = gold.unit or answer.unit
    said = _spelling(unit)
    asked = unit_asked(question, said[0]) if said and said[0] != "per" else ""
    if not asked or _spelling(asked)[: len(said)] == said:
        return _compare_numbers(gold, answer)
    (target, _), (measure, _) = measure_in(asked), measure_in(unit)
    if target and measure and converted(Fraction(1), measure, target) is not None:
        gold, answer = (each._replace(unit=each.unit or asked) for each in (gold, answer))
        by_measure = (each._replace(unit=_measure_alone(each.unit)) for each in (gold, answer))
        return _compare_in_units(*by_measure)
    result = _compare_numbers(gold, answer)
    # "How many hours?" has the answer "5 left" or "5 hours per day", but not "5 kg" or "5 pots".
    wanted = _spelling(_measure_alone(asked))
    is_a_rate = said[: len(wanted) + 1] == [*wanted, "per"]
    is_another = target and not is_a_rate and (measure or unit.endswith("s"))
    return "unclear" if result == "equal" and is_another else result


def unit_asked(question: str, expected: str = "") -> str:
    """What the question counts ("how many hours"), or the unit that it names ("in km/h").

    Pint is not asked about the `expected` word.
    """
    question = question[-400:]
    start = _start_of_asking(question)
    counted = list(_HOW_MANY.finditer(question, start))
    counted = [each for each in counted if each[0][0] in "Hh"][-1:] or counted[-1:]
    start = counted[0].start(1) if counted else start
    for named in reversed(list(_IN_UNIT.finditer(question, start))):
        opening = named[1].split()[0]
        if is_stop_word(opening):
            continue
        if _spelling(opening) == [expected] or (_names_a_unit(named)):
            return named[1]
    if not counted:
        return ""
    return re.sub(r"^(?:(?:more|fewer|less|total|full|whole|extra) )+", "", counted[0][1])


def _start_of_asking(question: str) -> int:
    """Where the sentence with the last question mark starts, or else the last sentence."""
    mark = question.rfind("?") % (len(question) + 1)
    return max((start for start, _ in sentence_spans(question) if start <= mark), default=0)


def _names_a_unit(named: re.Match[str]) -> bool:
    """A question asks "in minutes" or "in cm", but tells of what is "in bag 3" or "in bar soap"."""
    measure, rest = measure_in(named[1])
    if not measure or named.string[named.end() :][:1].isdigit():
        return False
    return not rest or named[1].split()[0].endswith(("s", "feet")) or is_stop_word(rest[0])


def _measure_alone(unit: str) -> str:
    tokens = unit_tokens(unit)
    return " ".join(tokens[: len(tokens) - len(measure_in(unit)[1])])


def _spelling(unit: str) -> list[str]:
    """A unit's words, in the singular. A symbol keeps its case: mW is not MW."""
    tokens = ["per" if token == "/" else token for token in unit_tokens(unit)]
    kept = (token for token in tokens if token in ("per", "A") or not is_stop_word(token))
    return [token.lower().removesuffix("s") if len(token) > 3 else token for token in kept]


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
