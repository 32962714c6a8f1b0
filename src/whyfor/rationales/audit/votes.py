"""The one vote: with no gold answer, a question's answer is the one on which its chains agree."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from whyfor.core.progress import log
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example, question_keys
from whyfor.rationales.audit.answer_check import check_answer
from whyfor.rationales.audit.copies import copy_groups, sketches
from whyfor.rationales.audit.facts import RowFacts
from whyfor.text.checking.comparison import Comparison
from whyfor.text.checking.equality import compare
from whyfor.text.checking.quantities import without_noun
from whyfor.text.hashed_words import HashedWords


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
            if all(_agreement(each, answer, question) == "equal" for each in camp)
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


def _agreement(one: str, other: str, question: str) -> Comparison:
    """Compare two chains' answers to one question, where "3 left" and "3 remain" agree.

    Neither is the gold answer, so case counts if either shows that it does.
    """
    one, other = without_noun(one), without_noun(other)
    result = compare(one, other, question)
    has_case = one != other and one.casefold() == other.casefold()
    return compare(other, one, question) if result == "equal" and has_case else result


def vote(
    rows: Sequence[RowFacts],
    questions: Mapping[RowFacts, str],
    copies: Sequence[Sequence[RowFacts]],
    min_agreement: float | None,
) -> dict[RowFacts, str] | None:
    """For each chain that ends on an answer: "", or why it is wrong or unchecked."""
    if (winners := _winners(rows, questions, copies, min_agreement)) is None:
        return None
    return {row: _check(row, winners[row]) for row in rows if row.stated}


def _winners(
    rows: Sequence[RowFacts],
    questions: Mapping[RowFacts, str],
    copies: Sequence[Sequence[RowFacts]],
    min_agreement: float | None,
) -> dict[RowFacts, Tally | None] | None:
    """What won the vote on each row's question.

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
    won = {
        key: winner([row.stated for row in voters], voters[0].question, min_agreement or 0)
        for key, voters in ballots.items()
    }
    return {row: won[asked(row)] for row in rows}


def _check(row: RowFacts, won: Tally | None) -> str:
    if won is None:
        return "no_agreement"
    if row.stated in won.spellings:
        return ""
    is_wrong = any(
        _agreement(each, row.stated, row.question) == "different" for each in won.spellings
    )
    return "wrong_conclusion" if is_wrong or row.choices else "unclear_conclusion"


def _answer_by_vote(rows: list[Example]) -> None:
    """Give each row its question's winning answer, or its own where no vote is held."""
    facts = list(map(_ballot, rows))
    questions = question_keys(facts)
    copies = []
    if len(set(questions)) < len(questions):
        texts = [row.rationale for row in rows]
        words = list(map(HashedWords, texts))
        made = sketches([row.question for row in rows], texts, words)
        for each, text, sketch in zip(facts, texts, made, strict=True):
            each.wording, each.sketch = bool(text), sketch
        copies = copy_groups(facts)
    winners = _winners(facts, dict(zip(facts, questions, strict=True)), copies, None)
    for row, each in zip(rows, facts, strict=True):
        won = winners and winners[each]
        answer = each.stated if winners is None else won.answer if won else ""
        if row.choices:
            row.answer = answer if answer in row.choices else ""
        else:
            row.answer = without_noun(answer)
    log.warning(
        "There is no gold answer, so each question's is the one that most of its chains end on. "
        "If a column holds it, name it with --answer."
    )


def _ballot(row: Example) -> RowFacts:
    return RowFacts(
        row.number,
        row.split,
        question=row.question,
        context=row.context,
        image=row.image,
        choices=row.choices,
        is_chain=True,
        stated=check_answer(row).answer,
    )


#: `load_corpus` for a source that may have no gold answers, whose chains then vote.
load_answered = partial(load_corpus, answered_by=_answer_by_vote)
