"""When two answers are equal. The answer check, the vote and `score` all ask this one function.

Both are read as one kind of value, and compared as that kind. Whatever no kind reads in full is
never equal. A new kind is a function in `_KINDS`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from whyfor.text.checking import numbers
from whyfor.text.checking.comparison import Comparison, all_of, any_of
from whyfor.text.checking.formulas import compare_formulas, is_formula
from whyfor.text.checking.notation import bare, has_separators, with_decimal_points
from whyfor.text.checking.phrases import compare_phrases
from whyfor.text.checking.quantities import Amount, amount_of, compare_amounts

#: Longer answers, and deeper or longer lists, are equal only if they are spelled alike.
_LONGEST, _MOST_ITEMS = 2000, 50

_DECIMAL_COMMA = re.compile(r"\D{0,4}(?:\d{1,3}(?:\.\d{3})+,\d+|\d+,(?:\d\d?|\d{4,})|0,\d+)\D*")
_WHOLE_NUMBER = re.compile("[1-9][0-9]*")
_STRING = re.compile(r"""(?<![\w)])(?:'[^']*'|"[^"]*")""")
_CODE = re.compile(r"0\d{3,}")
#: What stands left of "=" only to name the value: x, a_n, f(x), \angle B, (x, y) or "Area".
_NAME = re.compile(
    r"((?:[^\W\d_]|\\|[ |']|_(?:\{\w+\}|\d)|(?<=\w)\([^()]*\))+|\([a-z](?:, ?[a-z])+\)"
    r"|d[a-z]/d[a-z]|\\frac\{d[a-z]\}\{d[a-z]\})"
    r" ?(?:=(?!=)|\\in\b) ?"
)
_REGION = re.compile(r"[<>≤≥≠]|\\(?:cup|cap|mathbb|setminus|emptyset)")
_ITEM_MARK = re.compile(r"\\begin|\\end|[(\[{]|[)\]}]|,? (?:or|and) |(?<!\d),|,(?!\d{3}(?!\d))|;")
_BRACKETED = re.compile(r"(\\?[(\[{]|\\langle)(.*?)(\\?[)\]}]|\\rangle)")
_ASKS_A_SET = re.compile(
    r"\b(?:all|solve|solutions|roots|zeroe?s|values of \W*[a-z]|factors|divisors|set)\b", re.I
)
_ASKS_AN_ORDER = re.compile(
    r"\b(?:order|sort|arrang|rank|respective|sequence|[a-z]\W* and \W*[a-z]\b)", re.IGNORECASE
)
_LETTERS = re.compile(r"[A-J](?:(?:,? and |, ?| )?[A-J])+")
_OPTION = re.compile(r"(?<!\S)\(?B[).:]")
_ASKS_SEVERAL = re.compile(r"\ball that apply|\bwhich (?:of \w+ (?:following )?)?are\b", re.I)
_TRAILING_UNIT = re.compile(r"(.*[\d})]|.*\\pi) ([A-Za-z]{2,}(?:[ /][A-Za-z]+)*(?:\^\{?\d\}?)?)")


def is_accepted(answer: str, accepted: Iterable[str], question: str = "") -> bool:
    """Whether the answer is shown to equal one of the accepted ones."""
    return any_of(compare(gold, answer, question) for gold in accepted) == "equal"


def compare(gold: str, answer: str, question: str = "") -> Comparison:
    """The question lends a bare number its unit. The gold answer says whether case counts."""
    if gold == answer:
        return "equal" if gold.strip() else "unclear"
    if _WHOLE_NUMBER.fullmatch(gold) and _WHOLE_NUMBER.fullmatch(answer):
        return "different"  # This is the commonest case by far, and needs no reading.
    if max(len(gold), len(answer)) > _LONGEST:
        return "unclear"
    typed, gold, answer = (gold, answer), bare(gold), bare(answer)
    if _is_too_deep(gold) or _is_too_deep(answer):
        return "equal" if gold.replace(" ", "") == answer.replace(" ", "") else "unclear"
    result = _compare(gold, answer, question)
    if result == "equal" and _differ_in_strings(*typed):
        return "unclear"
    if result == "different":
        # 1.500 may be 1500, in a language or a file that we did not recognise.
        for one, other in ((gold, answer), (answer, gold)):
            swapped = amount_of(with_decimal_points(one)) if has_separators(one) else None
            if swapped and (amount := amount_of(other)) and swapped.value == amount.value:
                return "unclear"
    return result


def _differ_in_strings(gold: str, answer: str) -> bool:
    """A program's strings count to the letter: `['1']` is not `[1]`, nor is `'Hi'` `'hi'`."""
    one, other = (sorted(each[1:-1] for each in _STRING.findall(text)) for text in (gold, answer))
    if gold.startswith("'") and one == [gold[1:-1]]:
        return one != (other or [answer])
    return gold.startswith(("[", "(", "{")) and one != other


def _compare(gold: str, answer: str, question: str) -> Comparison:
    if gold == answer:
        return "equal" if gold else "unclear"
    results = (kind(gold, answer, question) for kind in _KINDS)
    if result := next(filter(None, results), None):
        return result
    result = compare_phrases(gold, answer, question)
    # Beside a value, digits that could not be read may be that value after all.
    unread = [text for text in (gold, answer) if not is_value(text)]
    is_half_read = len(unread) == 1 and re.search(r"\d|\\", unread[0])
    return "unclear" if result == "different" and is_half_read else result


@lru_cache(maxsize=100_000)
def is_value(text: str) -> bool:
    """Whether plain math is wholly a value of some other kind than words and literal strings."""
    if _is_too_deep(text):
        return False
    if _amount(text) or numbers.is_compound(text) or is_formula(_without_unit(text)[0]):
        return True
    if name := _NAME.match(text):
        return is_value(text[name.end() :])
    items = _collection(text)[1]
    return len(items) > 1 and all(map(is_value, items))


def _is_too_deep(text: str) -> bool:
    return len(text) > _LONGEST or sum(map(text.count, "([{=")) > _MOST_ITEMS


def _amount(text: str, question: str = "") -> Amount | None:
    if _CODE.fullmatch(text):
        return None
    amount = amount_of(with_decimal_points(text) if _DECIMAL_COMMA.fullmatch(text) else text)
    if amount and len(amount.unit) == 1 and amount.unit.isascii():
        # "2m" is no length where the question has a variable m.
        variable = rf"(?<![\w'’/\\{{])(?<!\d )(?<!in ){re.escape(amount.unit)}\b(?![/'’.])"
        return None if re.search(variable, question) and " " not in text else amount
    return amount


def _compare_amounts(gold: str, answer: str, question: str) -> Comparison | None:
    one, other = _amount(gold, question), _amount(answer, question)
    if not (one and other) or any(re.search(r"\d ?[ap]\.?m\b", t, re.I) for t in (gold, answer)):
        return None
    return compare_amounts(one, other, question)


def _compare_named(gold: str, answer: str, question: str) -> Comparison | None:
    """`x = 8` is 8, but not `y = 8`. Against any other equation or inequality, it is one too."""
    (name, value), (other_name, other_value) = _named(gold), _named(answer)
    if not (name or other_name) or max(len(_items(gold)), len(_items(answer))) > 1:
        return None
    if name != other_name and re.search(f"=|{_REGION.pattern}", value + other_value):
        return None
    if name and other_name and name != other_name:
        is_rearranged = name in other_value or other_name in value
        return None if is_rearranged else "different"
    return _compare(value, other_value, question)


def _named(text: str) -> tuple[str, str]:
    found = _NAME.match(text)
    return (re.sub(r"[ {}]", "", found[1]), text[found.end() :]) if found else ("", text)


def _items(text: str) -> list[str]:
    """What commas, "and" and "or" part, outside any brackets."""
    items, depth, start = [], 0, 0
    for mark in _ITEM_MARK.finditer(text):
        if mark[0] in ("(", "[", "{", r"\begin"):
            depth += 1
        elif mark[0] in (")", "]", "}", r"\end"):
            depth -= 1
        elif not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
        if depth < 0:
            return []
    return [bare(item) for item in (*items, text[start:]) if item.strip()]


def _collection(text: str) -> tuple[str, list[str]]:
    """Its brackets, if it has any, and its items. `1 ± 2` is a set of two."""
    if (found := _BRACKETED.fullmatch(text)) and (found[2] == "" or _items(found[2])):
        brackets = (found[1] + found[3]).replace(r"\langle\rangle", "()").replace("\\", "")
        items = _items(re.sub(r",(?=\d)", ", ", found[2]) if ", " not in text else found[2])
        if len(items) != 1 or brackets != "()":
            return brackets, items
    if text.count(r"\pm") == 1 and len(_items(text)) == 1:
        return "{}", [bare(text.replace(r"\pm", sign).replace("= +", "=")) for sign in "+-"]
    return "", _items(text) or [text]


def _compare_collections(gold: str, answer: str, question: str) -> Comparison | None:
    if _REGION.search(gold + answer) and is_value(gold) and is_value(answer):
        return None
    (brackets, one), (other_brackets, other) = _collection(gold), _collection(answer)
    if not (brackets or other_brackets) and not (is_value(gold) and is_value(answer)):
        return None  # Commas and "and" may be part of a name.
    sizes = len(one), len(other)
    if (max(sizes) < 2 and not (brackets and other_brackets)) or max(sizes) > _MOST_ITEMS:
        return None
    if sizes[0] != sizes[1]:
        return "different" if is_value(gold) == is_value(answer) else "unclear"
    kinds = {brackets or _brackets_meant(one), other_brackets or _brackets_meant(other)}
    if "{}" in kinds and kinds <= {"{}", "", "named"}:
        return _compare_unordered(one, other, question)
    if kinds == {"named"}:
        return _compare_unordered(one, other, question)
    if "named" in kinds:
        one, other = (sorted(each) if _named(each[0])[0] else each for each in (one, other))
    in_order = all_of(_compare_items(*pair, question) for pair in zip(one, other, strict=True))
    if kinds <= {"", "named"} and in_order != "equal":
        result = _compare_unordered(one, other, question)
        is_a_set = _ASKS_A_SET.search(question) or " or " in gold + answer
        is_ordered = _ASKS_AN_ORDER.search(question) or "named" in kinds or not is_a_set
        return "unclear" if result == "equal" and is_ordered else result
    if len(kinds) == 1 or kinds in ({"named", "()"}, {"named", ""}) or in_order != "equal":
        return in_order
    return "unclear" if "" in kinds or "named" in kinds else "different"


def _brackets_meant(items: list[str]) -> str:
    """`x = 1, x = 2` is a set. `x = 1, y = 2` has no brackets, but its names order it."""
    names = [_named(item)[0] for item in items]
    if len(items) < 2 or not all(names):
        return ""
    return "{}" if len(set(names)) == 1 else "named"


def _compare_items(gold: str, answer: str, question: str) -> Comparison:
    # Within a list, words may be a program's strings, whose case counts.
    if gold != answer and gold.casefold() == answer.casefold():
        return "unclear"
    return _compare(gold, answer, question)


def _compare_unordered(one: Sequence[str], other: Sequence[str], question: str) -> Comparison:
    left, results = list(other), []
    for item in one:
        tries = [_compare_items(item, each, question) for each in left]
        results.append(best := any_of(tries))
        del left[tries.index(best)]
        if best == "different":
            break
    return all_of(results)


def _compare_letters(gold: str, answer: str, question: str) -> Comparison | None:
    """Several of a question's options, as `A, C` or `AC`. Their order counts if it is asked for."""
    if not (_LETTERS.fullmatch(gold) and _LETTERS.fullmatch(answer) and _OPTION.search(question)):
        return None
    one, other = (re.findall("[A-J]", text) for text in (gold, answer))
    if sorted(one) != sorted(other):
        return "different"
    is_a_set = one == sorted(one) and _ASKS_SEVERAL.search(question)
    return "equal" if one == other or is_a_set else "unclear"


def _without_unit(text: str) -> tuple[str, str]:
    """A formula, and the unit after it: `5\\sqrt{2} cm`."""
    found = _TRAILING_UNIT.fullmatch(text)
    if not found or amount_of(found[1]) or not is_formula(found[1]):
        return text, ""
    return (found[1], found[2]) if amount_of(f"1 {found[2]}") else (text, "")


def _are_formulas(text: str) -> bool:
    return all(map(is_formula, text.split(" or ")))


def _compare_formulas(gold: str, answer: str, question: str) -> Comparison | None:
    sides, units = [], []
    for text in (gold, answer):
        formula, unit = _without_unit(text)
        if (amount := _amount(text, question)) and amount.unit not in ("", "°"):
            formula, unit = str(amount.value), amount.unit
        elif not (amount or re.fullmatch("[A-Za-z]", text) or _are_formulas(formula)):
            return None
        sides.append(formula)
        units.append(Amount(Fraction(1), unit=unit))
    if all(map(str.isalpha, sides)) and len(gold + answer) == 2:
        return None
    if compare_amounts(units[0], units[1], question) != "equal":
        return "unclear"
    return compare_formulas(*sides)


#: In the order in which they are tried. Each gives `None` for two answers that are not its kind.
_KINDS: list[Callable[[str, str, str], Comparison | None]] = [
    _compare_amounts,
    _compare_named,
    numbers.compare_dates,
    numbers.compare_times,
    numbers.compare_ratios,
    numbers.compare_bases,
    _compare_letters,
    _compare_collections,
    _compare_formulas,
]
