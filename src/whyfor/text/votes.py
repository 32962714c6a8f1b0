"""The one vote: with no gold answer, a question's answer is the one on which its chains agree."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from whyfor.text.comparison import Comparison
from whyfor.text.equality import compare
from whyfor.text.quantities import without_noun


class Tally(NamedTuple):
    #: The winning answer, in its commonest spelling.
    answer: str
    #: Every spelling that voted for it.
    spellings: list[str]


def winner(answers: Sequence[str], question: str, min_agreement: float = 0) -> Tally | None:
    """The answer that most chains give, unless it ties, stands alone or is below the bar.

    `answers` has one for each chain that is no copy, and "" for a chain that ends on none. The bar
    is a count of chains if it is above 1, and else a share of them.
    """
    counts = Counter(filter(None, answers))
    camps: list[list[str]] = []
    # The fullest spellings come first. A bare 5 then agrees with 5 m, unless 5 km is there too.
    for answer in sorted(counts, key=lambda answer: (-len(answer), answer)):
        fitting = [
            camp
            for camp in camps
            if all(agreement(each, answer, question) == "equal" for each in camp)
        ]
        if len(fitting) == 1:
            fitting[0].append(answer)
        else:
            camps.append([answer])
    sizes = [sum(counts[answer] for answer in camp) for camp in camps]
    most = max(sizes, default=0)
    if most < 2 or sizes.count(most) > 1:
        return None
    if (most if min_agreement > 1 else most / len(answers)) < min_agreement:
        return None
    leading = camps[sizes.index(most)]
    commonest = max((answer for answer in counts if answer in leading), key=counts.__getitem__)
    return Tally(commonest, leading)


def agreement(one: str, other: str, question: str) -> Comparison:
    """Compare two chains' answers to one question, where "3 left" and "3 remain" agree.

    Neither is the gold answer, so case counts if either shows that it does.
    """
    one, other = without_noun(one), without_noun(other)
    result = compare(one, other, question)
    has_case = one != other and one.casefold() == other.casefold()
    return compare(other, one, question) if result == "equal" and has_case else result
