"""One spelling for what Markdown, LaTeX, Unicode and other languages write in many ways.

Nothing here may drop what tells two values apart.
"""

import re
from functools import lru_cache

from whyfor.text.lists import SPELLINGS, respeller, word_list
from whyfor.text.words import tokens

#: LaTeX's `\$` becomes this, so that it is not taken for a delimiter of math.
DOLLAR = "¤"
CURRENCY = rf"[${DOLLAR}€£¥₹₽₩]"

_DRESS = re.compile(r"\\(?:text|textbf|mathrm|boxed)\{([^{}]*)\}|\\[()\[\]]|(?<!\w)\*\*|\*\*(?!\w)")
_QUOTES = "\"'“”‘’` "
_STOPS = ".!?,;:。"
_CHARACTERS = str.maketrans(SPELLINGS["characters"])
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "₀₁₂₃₄₅₆₇₈₉"
_SCRIPT = re.compile(f"([{_RAISED}]+)|[{_LOWERED}]+")
_ON_THE_LINE = str.maketrans(_RAISED + _LOWERED, "0123456789-+0123456789")
_FONT = re.compile(
    r"\\(?:(text(?:rm|normal|it)?|mathrm|mbox)|text(?:bf|tt)|math(?:bf|it|sf)|boldsymbol|bm|boxed"
    r"|underline)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_without_latex = respeller("latex")
_CALCULATOR = re.compile(r"<<[^<>=]*=[^<>]*>>")
_ARROW_OR_TIE = re.compile(r"^ ?(?:=>|->|[→⇒∴])(?=.*\w)|~(?=[A-Za-z])")
_GROUPED = re.compile(
    r"(?<![\d.,/])(?<!\d )(?:[1-9]\d{0,2}(?:[ ']\d{3})+|\d\d?(?:,\d\d)+,\d{3})(?![\d/-]| \d)"
)
_SIGN_IN_WORDS = re.compile(
    r"(?:(?<!\d )(?<!\ba[lou] )(?<!lo )\b(?:negative|minus|menos|moins|минус) |负)(?=\d)",
    re.IGNORECASE,
)
_BELOW_ZERO = re.compile(r"(?<![-\d.])([\d.]+ ?(?:°[CF]?|degrees?(?: [CF]\w*)?)?) below zero")
_HALF_OF_DAY = re.compile(r"(?<=\d:\d\d) in the (?:(morning)|afternoon|evening)")
_OUT_OF = re.compile(r"(?<=\d) (?:out of (?=\d)|in (?=\d{1,3}(?: chances?)?\W*\Z))")
_MATH_AND_UNIT = re.compile(r"\$([^$]+)\$( [^$\d]+)")

_DECIMAL_COMMA_WORDS = word_list("decimal_comma_words")
_CYRILLIC = re.compile("[а-я]{2}")
_SEPARATED = re.compile(r"(?<![\d.,(\[])(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d+)(?![.,]?\d)")
_SWAPPED = str.maketrans({".": "", ",": "."})


def undressed(text: str) -> str:
    """An answer without the quotes, Markdown, math delimiters and full stop around it."""
    text = _DRESS.sub(lambda found: found[1] or "", text).strip() or text.strip()
    # An answer may be nothing but punctuation, such as "?" or "...".
    text = text.rstrip(_STOPS) or (text if text.count(".") > 1 else text.removesuffix("."))
    if len(text) > 2 and text[0] == text[-1] == "$":
        text = text.strip("$")
    inner = text.strip(_QUOTES)
    return inner.rstrip(_STOPS) or inner or text


def plain_math(text: str) -> str:
    """Math with one spelling for each sign, and no fonts or spacing. Its delimiters stay."""
    if not text.isascii():
        text = _SCRIPT.sub(_script_in_latex, text).translate(_CHARACTERS)
    text = _CALCULATOR.sub("", text).replace("{,}", ",").replace("{:}", ":")
    text = text.replace("<=", "≤").replace(">=", "≥")
    if " below zero" in text or " in the " in text:
        text = _HALF_OF_DAY.sub(lambda half: " am" if half[1] else " pm", text)
        text = _BELOW_ZERO.sub(r"-\1", text)
    if "\\" in text:
        for _ in range(3):  # Fonts may stand within fonts.
            text = _FONT.sub(lambda found: " " * bool(found[1]) + found[2], text)
        text = _without_latex(text)
    text = _SIGN_IN_WORDS.sub("-", " ".join(_ARROW_OR_TIE.sub(" ", text).split()))
    return _GROUPED.sub(lambda found: re.sub(r"\D", "", found[0]), _OUT_OF.sub("/", text))


def _script_in_latex(script: re.Match[str]) -> str:
    mark = "^" if script[1] else "_"
    return f"{mark}{{{script[0].translate(_ON_THE_LINE)}}}"


@lru_cache(maxsize=100_000)
def bare(answer: str) -> str:
    """An answer as plain math with nothing around it. Every kind of value is read from this."""
    if answer.isalnum() and answer.isascii():
        return answer
    text = plain_math(answer)
    # After a digit, "!" is a factorial. In a sentence, it was taken off with the full stop.
    text = text if re.search(r"[\d)]!\Z|\b[kmn]!\Z", text) else undressed(text)
    if found := _MATH_AND_UNIT.fullmatch(text):
        return found[1] + found[2]
    if text.casefold().lstrip("+-") == "infinity":
        return text[: -len("infinity")] + r"\infty"
    wrapped = re.fullmatch(r"([*_])(\w(?:.*\w)?)\1", text)
    return wrapped[2] if wrapped else text


def with_decimal_points(text: str) -> str:
    """Read numbers as German writes them: `1.250,5` becomes `1250.5`."""
    return _SEPARATED.sub(lambda number: number[0].translate(_SWAPPED), text)


def has_separators(text: str) -> bool:
    """Whether it has a number that the two conventions read differently."""
    return bool(_SEPARATED.search(text))


def writes_decimal_commas(text: str) -> bool:
    """Whether a text is in a language that writes `1.250,5`."""
    said = set(tokens(text.casefold()))
    return len(said & _DECIMAL_COMMA_WORDS) + sum(bool(_CYRILLIC.match(w)) for w in said) > 1
