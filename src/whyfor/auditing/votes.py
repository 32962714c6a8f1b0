"""With no gold answers, a question's answer is the one on which its chains agree."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from whyfor.auditing.facts import RowFacts


def vote(
    rows: Sequence[RowFacts],
    questions: Mapping[RowFacts, str],
    copies: Sequence[Sequence[RowFacts]],
    min_agreement: float | None,
) -> dict[RowFacts, str] | None:
    """For each chain that ends on an answer: "", `wrong_conclusion` or `no_agreement`.

    A chain and its copies have one vote. Where most chains are alone with their question there
    is no vote, unless `min_agreement` asks for one: it would empty the file.
    """
    original = {copy: group[0] for group in copies for copy in group[1:]}
    ballots: dict[object, list[int]] = defaultdict(list)

    def asked(row: RowFacts) -> object:
        return questions[original.get(row, row)], frozenset(row.choices) or None

    for row in rows:
        if row not in original:
            ballots[asked(row)].append(row.vote)
    together = sum(len(votes) for votes in ballots.values() if len(votes) > 1)
    if not together or (min_agreement is None and 2 * together < len(rows) - len(original)):
        return None
    winners = {key: _winner(votes, min_agreement or 0) for key, votes in ballots.items()}
    return {row: _check(row.vote, winners[asked(row)]) for row in rows if row.vote}


def _winner(votes: list[int], min_agreement: float) -> int | None:
    """The bar is a count of chains if it is above 1, and else a share of them."""
    ranked = [*Counter(filter(None, votes)).most_common(2), (0, 0), (0, 0)]
    (leader, count), (_, second) = ranked[:2]
    reached = count if min_agreement > 1 else count / len(votes)
    return leader if count > max(second, 1) and reached >= min_agreement else None


def _check(own: int, winner: int | None) -> str:
    return "no_agreement" if winner is None else "" if own == winner else "wrong_conclusion"
