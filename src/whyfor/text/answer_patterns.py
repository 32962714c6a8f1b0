"""`--answer-pattern`: the user's own regular expression for a chain's conclusion."""

from functools import lru_cache
from typing import Any

from whyfor.core.errors import InputError
from whyfor.text.notation import undressed

#: For one chain. A sound pattern takes a thousandth of it.
SECONDS = 0.5
TOO_SLOW = (
    f"--answer-pattern takes over {SECONDS} s on one chain. Simplify it: a repeat within a repeat, "
    "as in (a+)+, is the usual cause"
)
_LONGEST = 600


@lru_cache
def compiled(pattern: str) -> Any:
    import regex  # `re` has no time limit

    try:
        found = regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise InputError(f"--answer-pattern is no regular expression: {error}.") from None
    if found.groups > 1 and "answer" not in found.groupindex and "|" not in pattern:
        raise InputError(
            f"--answer-pattern has {found.groups} groups. Name the one that holds the answer "
            "(?P<answer>...), or write the others as (?:...)."
        )
    return found


def conclusion_by(pattern: str, chain: str) -> str:
    """The group of the last match that holds anything, or "". May raise `TimeoutError`."""
    expression, last = compiled(pattern), ""
    for match in expression.finditer(chain, timeout=SECONDS):
        groups = [match["answer"]] if "answer" in expression.groupindex else match.groups()
        said = next(filter(None, groups or [match[0]]), "")
        last = said.strip() or last
    return undressed(last[:_LONGEST])
