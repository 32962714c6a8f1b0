"""The one vote: with no gold answer, a question's answer is the one on which its chains agree."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from whyfor.core.progress import log
from whyfor.core.work import Executor
from whyfor.data.cells import whole_characters
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example, question_keys
from whyfor.rationales.audit.answer_check import check_answer
from whyfor.rationales.audit.copies import SHORT_CHARACTERS, add_sketches, copy_groups
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.workers import Workers
from whyfor.text.checking.comparison import Comparison
from whyfor.text.checking.equality import compare
from whyfor.text.checking.quantities import without_noun
from whyfor.text.hashed_words import HashedWords


class Tally(NamedTuple):
    #: The winning answer, in its commonest spelling.
    answer: str
    #: Every spelling that voted for it.
    spellings: list[str]


class Verdict(NamedTuple):
    #: The answer that won the vote on a row's question, or "".
    winner: str
    #: "" if the row ends on it, or else why the row is wrong or unchecked.
    check: str


class _Poll(NamedTuple):
    number: int
    question: str
    has_choices: bool
    #: The answer of each chain that is no copy.
    ballots: list[str]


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
    workers: Workers,
) -> dict[RowFacts, Verdict] | None:
    """Return how each row fared in the vote on its question.

    A chain and its copies have one vote. Where most chains are alone with their question there
    is no vote, unless `min_agreement` asks for one: it would empty the file.
    """
    original = {copy: group[0] for group in copies for copy in group[1:]}
    by_question: dict[object, list[RowFacts]] = defaultdict(list)
    for row in rows:
        by_question[questions[original.get(row, row)], frozenset(row.choices) or None].append(row)
    groups = list(by_question.values())
    polls = [
        _Poll(n, group[0].question, bool(group[0].choices), _ballots(group, original))
        for n, group in enumerate(groups)
    ]
    together = sum(len(poll.ballots) for poll in polls if len(poll.ballots) > 1)
    if not together or (min_agreement is None and 2 * together < len(rows) - len(original)):
        return None
    counted = workers.share("votes", partial(_count, min_agreement or 0), polls, len(rows))
    return {
        row: Verdict(answer, checks[(original.get(row) or row).stated])
        for number, answer, checks in counted
        for row in groups[number]
    }


def _ballots(rows: list[RowFacts], copies: Container[RowFacts]) -> list[str]:
    return [row.stated for row in rows if row not in copies]


def _count(min_agreement: float, polls: list[_Poll]) -> list[tuple[int, str, dict[str, str]]]:
    """Return each poll's number and winning answer, and what that makes of each ballot."""
    counted = []
    for poll in polls:
        won = winner(poll.ballots, poll.question, min_agreement)
        checks = {ballot: _check(ballot, poll, won) for ballot in set(poll.ballots)}
        counted.append((poll.number, won.answer if won else "", checks))
    return counted


def _check(ballot: str, poll: _Poll, won: Tally | None) -> str:
    if won is None or not ballot:
        return "no_agreement"
    if ballot in won.spellings:
        return ""
    is_wrong = any(_agreement(each, ballot, poll.question) == "different" for each in won.spellings)
    return "wrong_conclusion" if is_wrong or poll.has_choices else "unclear_conclusion"


def _answer_by_vote(rows: list[Example]) -> None:
    """Give each row its question's winning answer, or its own where no vote is held."""
    facts = list(map(_ballot, rows))
    questions = question_keys(facts)
    with Workers(Executor(), shards=1) as workers:
        copies = []
        if len(set(questions)) < len(questions):
            texts = [row.rationale for row in rows]
            add_sketches(facts, texts, HashedWords([t for t in texts if len(t) > SHORT_CHARACTERS]))
            copies = copy_groups(facts, workers)
        verdicts = vote(facts, dict(zip(facts, questions, strict=True)), copies, None, workers)
    for row, each in zip(rows, facts, strict=True):
        answer = each.stated if verdicts is None else verdicts[each].winner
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
        stated=whole_characters(check_answer(row).answer),
        wording=bool(row.rationale),
    )


#: `load_corpus` for a source that may have no gold answers, whose chains then vote.
load_answered = partial(load_corpus, answered_by=_answer_by_vote)
