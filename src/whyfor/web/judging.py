"""Blind studies, their votes and their results. Only this file knows which side is whose."""

import hmac
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.intervals import Estimate, estimate_from, share
from whyfor.core.records import ABSENT, Record
from whyfor.core.report.tables import Cell, Sheet
from whyfor.data.cells import whole_characters
from whyfor.data.splits import draw
from whyfor.web import database, judges
from whyfor.web.judges import Panel, key_of

OUTCOMES = ("win", "tie", "loss")


class OutcomeCount(Record):
    count: int
    share: Estimate | None


class PanelFigures(Record):
    judged: int
    votes: int
    #: These questions count as ties.
    no_majority: int
    outcomes: dict[str, OutcomeCount]
    #: Fleiss' measures. They need two judges, and kappa needs votes that differ.
    agreement: Estimate | None
    kappa: Estimate | None


def panel_figures(
    questions: Sequence[Sequence[str]], foregone: Sequence[Sequence[str]] = ()
) -> PanelFigures:
    """Each question has the `OUTCOMES` that its judges voted for; their number may vary.

    The `foregone` questions left the judges no choice, so they say nothing of agreement.
    """
    votes = np.array([[each.count(o) for o in OUTCOMES] for each in questions if each], dtype=int)
    votes = votes.reshape(-1, len(OUTCOMES))
    majorities = Counter(majority(each) for each in (*questions, *foregone) if each)
    judged = majorities.total()
    counts = {o: majorities[o] for o in OUTCOMES} | {"tie": majorities["tie"] + majorities[None]}
    agreement, kappa = _agreement(votes[votes.sum(1) > 1])
    return PanelFigures(
        judged=judged,
        votes=int(votes.sum()) + sum(map(len, foregone)),
        no_majority=majorities[None],
        outcomes={
            outcome: OutcomeCount(count=count, share=share(count, judged) if judged else None)
            for outcome, count in counts.items()
        },
        agreement=agreement,
        kappa=kappa,
    )


def majority(votes: Sequence[str]) -> str | None:
    ((outcome, count),) = Counter(votes).most_common(1)
    return outcome if 2 * count > len(votes) else None


def _agreement(votes: np.ndarray) -> tuple[Estimate | None, Estimate | None]:
    """Fleiss' measures, with each question weighing the same however many judged it."""
    if not len(votes):
        return None, None
    judges = votes.sum(1, keepdims=True)
    agreeing = (votes * (votes - 1) / (judges * (judges - 1))).sum(1)
    columns = np.column_stack([np.ones(len(votes)), agreeing, votes / judges])

    def observed(sums: np.ndarray) -> np.ndarray:
        return sums[:, 1] / sums[:, 0]

    def kappa(sums: np.ndarray) -> np.ndarray:
        by_chance = ((sums[:, 2:] / sums[:, :1]) ** 2).sum(1)
        return (observed(sums) - by_chance) / (1 - by_chance)

    rows = range(len(votes))
    varied = np.count_nonzero(votes.sum(0)) > 1  # or chance would agree always
    return (
        estimate_from(observed, columns, rows, counted=True, within=(0, 1)),
        estimate_from(kappa, columns, rows, True, (-1, 1)) if varied else None,
    )


#: Never sent to a browser as it is: its `secret` decides the sides.
Study = sqlite3.Row

_STUDIES = """select *, (select count(*) from questions where study = studies.id) as questions
              from studies"""


def create(first: str, second: str, data: str) -> str:
    id, key, secret = secrets.token_hex(8), secrets.token_urlsafe(18), secrets.token_hex(16)
    with database.writing() as connection:
        connection.execute(
            """insert into studies (id, key, secret, made, first, second, data)
               values (?, ?, ?, ?, ?, ?, ?)""",
            (id, key, secret, time.time(), first, second, data),
        )
    return id


def set_job(id: str, job: str) -> None:
    with database.writing() as connection:
        connection.execute("update studies set job = ? where id = ?", (job, id))


def fill(id: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """`rows` are an evaluation's. Spacing is evened out, since it could mark a model."""

    def even(answer: str) -> str:
        return " ".join(whole_characters(answer).split())

    with database.writing() as connection:
        if connection.execute("select 1 from questions where study = ?", (id,)).fetchone():
            return  # its job was cut short just after this step, and judges may have begun
        if not connection.execute("select 1 from studies where id = ?", (id,)).fetchone():
            return  # it was deleted while the models answered
        connection.executemany(
            "insert into questions values (?, ?, ?, ?, ?, ?, ?)",
            [
                (id, n, r["id"], r["question"], r["gold"], even(r["answer"]), even(r["against"]))
                for n, r in enumerate(rows, 1)
            ],
        )


def studies() -> list[Study]:
    with database.reading() as connection:
        return connection.execute(f"{_STUDIES} order by made desc").fetchall()


def find(id: str) -> Study | None:
    with database.reading() as connection:
        return connection.execute(f"{_STUDIES} where id = ?", (id,)).fetchone()


def opened_by(key: str) -> Study | None:
    with database.reading() as connection:
        return connection.execute(f"{_STUDIES} where key = ?", (key,)).fetchone()


def set_closed(id: str, closed: bool) -> None:
    with database.writing() as connection:
        connection.execute("update studies set closed = ? where id = ?", (closed, id))


def delete(id: str) -> None:
    with database.writing() as connection:
        for table in ("votes", "judges", "questions"):
            connection.execute(f"delete from {table} where study = ?", (id,))
        connection.execute("delete from studies where id = ?", (id,))


def _chance(study: Study, key: str, number: int) -> int:
    message = f"{number} {key}".encode()
    return int.from_bytes(hmac.digest(study["secret"].encode(), message, "sha256")[:8])


def _order(study: Study, key: str) -> list[int]:
    """Each judge meets the questions in an order of their own."""
    return draw(range(1, study["questions"] + 1), None, _chance(study, key, 0))


def _outcomes(study: Study, key: str, number: int) -> dict[str, str]:
    """What each of a judge's choices means for the first model."""
    left, right = ("win", "loss") if _chance(study, key, number) % 2 else ("loss", "win")
    return {"left": left, "right": right, "tie": "tie"}


class Ballot(Record):
    name: str
    questions: int
    voted: int
    #: None once all are judged, and the other keys are then left out.
    step: int | None
    question: str = ABSENT
    gold: str = ABSENT
    left: str = ABSENT
    right: str = ABSENT
    choice: str | None = ABSENT


def ballot(study: Study, id_or_name: str, step: int | None) -> Ballot:
    """A judge's question at `step`, or else their first one with no vote."""
    with database.reading() as connection:
        panel, judge = Panel(connection, study["id"]), key_of(id_or_name)
        name = panel.name(panel.person(judge)) if judge in panel.judges else id_or_name
        order, cast = _order(study, panel.order_key(judge)), panel.votes_of(judge)
        step = step or next((n for n, number in enumerate(order, 1) if number not in cast), None)
        found = Ballot(name=name, questions=len(order), voted=len(cast), step=step)
        if step is None:
            return found
        query = "select * from questions where study = ? and number = ?"
        row = connection.execute(query, (study["id"], order[step - 1])).fetchone()
    outcomes = _outcomes(study, panel.order_key(judge), row["number"])
    answers = {"win": row["first"], "loss": row["second"]}
    return found.replace(
        question=row["question"],
        gold=row["gold"],
        left=answers[outcomes["left"]],
        right=answers[outcomes["right"]],
        choice=next((c for c, o in outcomes.items() if o == cast.get(row["number"])), None),
    )


def vote(study: Study, id_or_name: str, step: int, choice: str) -> None:
    id, judge = study["id"], key_of(id_or_name)
    with database.writing() as connection:
        query = "select 1 from studies where id = ? and not closed"
        if not connection.execute(query, (id,)).fetchone():
            raise InputError("This study is closed, so that vote was not counted.")
        panel = Panel(connection, id)
        number = _order(study, key := panel.order_key(judge))[step - 1]
        panel.enrol(judge, id_or_name)
        connection.execute(
            "insert or replace into votes values (?, ?, ?, ?, ?)",
            (id, judge, number, id_or_name, _outcomes(study, key, number)[choice]),
        )


class _Judged(NamedTuple):
    question: sqlite3.Row
    #: The outcome of each judge who counts, by their name.
    votes: dict[str, str]
    #: Whether the two answers are the same, which is a tie whatever the votes were.
    identical: bool


def _judged(study: Study) -> list[_Judged]:
    query = "select *, first = second as identical from questions where study = ? order by number"
    with database.reading() as connection:
        questions = connection.execute(query, (study["id"],)).fetchall()
        panel = Panel(connection, study["id"])
        cast = {panel.name(j): panel.votes_of(j) for j in panel.voters if panel.counts(j)}
    found = []
    for question in questions:
        number, identical = question["number"], question["identical"]
        votes = {name: own[number] for name, own in cast.items() if number in own}
        if votes:
            found.append(
                _Judged(question, dict.fromkeys(votes, "tie") if identical else votes, identical)
            )
    return found


class StudyResults(PanelFigures):
    """Wins and losses are the first model's."""

    first: str
    second: str
    data: str
    questions: int
    #: The judged questions whose two answers are the same, and the judges who do not count.
    identical: int
    set_aside: int


def results(study: Study) -> StudyResults:
    judged = _judged(study)
    return StudyResults(
        **{key: study[key] for key in ("first", "second", "data", "questions")},
        **panel_figures(
            [list(each.votes.values()) for each in judged if not each.identical],
            [list(each.votes.values()) for each in judged if each.identical],
        ),
        identical=sum(each.identical for each in judged),
        set_aside=sum(judge["set_aside"] for judge in judges.listed(study["id"])),
    )


def vote_sheet(study: Study) -> Sheet:
    better = {"win": study["first"], "loss": study["second"], "tie": "tie", None: "no majority"}
    rows = []
    for question, votes, _ in _judged(study):
        decided = better[majority(list(votes.values()))]
        rows += [
            [question["id"], question["question"], name, better[outcome], decided]
            for name, outcome in votes.items()
        ]
    return Sheet("votes", "Votes", ["id", "question", "judge", "better", "majority"], rows)


def result_sheet(study: Study) -> Sheet:
    found = results(study)
    names = {"win": f"{study['first']} wins", "tie": "ties", "loss": f"{study['second']} wins"}
    rows: list[list[Cell]] = [[names[name], o.count, o.share] for name, o in found.outcomes.items()]
    rows += [["raw agreement", None, found.agreement], ["Fleiss' kappa", None, found.kappa]]
    return Sheet("results", "Results", ["measure", "questions", "value"], rows)
