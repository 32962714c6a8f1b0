"""Hold the vote among a file's rows, and tell each chain how it fared."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from whyfor.auditing.facts import RowFacts
from whyfor.text.votes import Tally, agreement, winner


def vote(
    rows: Sequence[RowFacts],
    questions: Mapping[RowFacts, str],
    copies: Sequence[Sequence[RowFacts]],
    min_agreement: float | None,
) -> dict[RowFacts, str] | None:
    """For each chain that ends on an answer: "", or why it is wrong or unchecked.

    A chain and its copies have one vote. Where most chains are alone with their question there
    is no vote, unless `min_agreement` asks for one: it would empty the file.
    """
    original = {copy: group[0] for group in copies for copy in group[1:]}
    ballots: dict[object, list[RowFacts]] = defaultdict(list)

    def asked(row: RowFacts) -> object:
        return questions[original.get(row, row)], frozenset(row.choices) or None

    for row in rows:
        if row not in original:
            ballots[asked(row)].append(row)
    together = sum(len(votes) for votes in ballots.values() if len(votes) > 1)
    if not together or (min_agreement is None and 2 * together < len(rows) - len(original)):
        return None
    winners = {
        key: winner([row.stated for row in voters], voters[0].question, min_agreement or 0)
        for key, voters in ballots.items()
    }
    return {row: _check(row, winners[asked(row)]) for row in rows if row.stated}


def _check(row: RowFacts, won: Tally | None) -> str:
    if won is None:
        return "no_agreement"
    if row.stated in won.spellings:
        return ""
    is_wrong = any(
        agreement(each, row.stated, row.question) == "different" for each in won.spellings
    )
    return "wrong_conclusion" if is_wrong or row.choices else "unclear_conclusion"
