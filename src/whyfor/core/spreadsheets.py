"""Keep a spreadsheet from taking a CSV's text for a formula. A number such as -1 is none."""

import re

_CALL = re.compile(r"\s*(?:[=@]|[+-].*[(|!])", re.DOTALL)
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d.,]+\Z))|[\t\r]")


def inert(text: str, *, is_copy: bool = False) -> str:
    """The text, behind a `'` if it starts like a formula.

    Programs read a copy of a user's rows, and would keep the `'`. So there only what could call
    something gets one, and "- a point" stays as it is.
    """
    return f"'{text}" if (_CALL if is_copy else _FORMULA).match(text) else text
