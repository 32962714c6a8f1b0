"""Blind studies: which answer stands on which side is known here, and nowhere else."""

import hmac
import secrets
import sqlite3
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.core.agreement import majority, panel_figures
from whyfor.core.report.tables import Sheet
from whyfor.data.cells import whole_characters
from whyfor.data.splits import draw
from whyfor.text.words import folded
from whyfor.web import database

#: Never sent to a browser as it is: its `secret` decides the sides.
Study = sqlite3.Row

_STUDIES = """select *, (select count(*) from questions where study = studies.id) as questions
              from studies"""


def create(first: str, second: str, data: str) -> str:
    id, key, secret = secrets.token_hex(8), secrets.token_urlsafe(18), secrets.token_hex(16)
    with database.writing() as connection:
        connection.execute(
            "insert into studies values (?, ?, ?, ?, ?, ?, ?, null)",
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


def _judge(name: str) -> str:
    return folded(unicodedata.normalize("NFKC", name))


def _chance(study: Study, name: str, number: int) -> int:
    message = f"{number} {_judge(name)}".encode()
    return int.from_bytes(hmac.digest(study["secret"].encode(), message, "sha256")[:8])


def _order(study: Study, name: str) -> list[int]:
    """Each judge meets the questions in an order of their own."""
    return draw(range(1, study["questions"] + 1), None, _chance(study, name, 0))


def _outcomes(study: Study, name: str, number: int) -> dict[str, str]:
    """What each of a judge's choices means for the first model."""
    left, right = ("win", "loss") if _chance(study, name, number) % 2 else ("loss", "win")
    return {"left": left, "right": right, "tie": "tie"}


def ballot(study: Study, name: str, step: int | None) -> dict[str, Any]:
    """A judge's question at `step`, or else their first one with no vote."""
    order = _order(study, name)
    with database.reading() as connection:
        query = "select number, outcome from votes where study = ? and judge = ?"
        cast = dict(connection.execute(query, (study["id"], _judge(name))).fetchall())
        step = step or next((n for n, number in enumerate(order, 1) if number not in cast), None)
        found = {"questions": len(order), "voted": len(cast), "step": step}
        if step is None:
            return found
        query = "select * from questions where study = ? and number = ?"
        row = connection.execute(query, (study["id"], order[step - 1])).fetchone()
    outcomes = _outcomes(study, name, row["number"])
    answers = {"win": row["first"], "loss": row["second"]}
    return found | {
        "question": row["question"],
        "gold": row["gold"],
        "left": answers[outcomes["left"]],
        "right": answers[outcomes["right"]],
        "choice": next((c for c, o in outcomes.items() if o == cast.get(row["number"])), None),
    }


def vote(study: Study, name: str, step: int, choice: str) -> None:
    number = _order(study, name)[step - 1]
    with database.writing() as connection:
        connection.execute(
            "insert or replace into votes values (?, ?, ?, ?, ?)",
            (study["id"], _judge(name), number, name, _outcomes(study, name, number)[choice]),
        )


def _votes(study: Study) -> list[sqlite3.Row]:
    query = """select * from votes join questions using (study, number) where study = ?
               order by number, judge"""
    with database.reading() as connection:
        return connection.execute(query, (study["id"],)).fetchall()


def judges(study: Study) -> list[dict[str, Any]]:
    votes = _votes(study)
    names, counts = {v["judge"]: v["name"] for v in votes}, Counter(v["judge"] for v in votes)
    return [{"name": names[judge], "votes": counts[judge]} for judge in sorted(names)]


def _by_question(votes: Sequence[sqlite3.Row]) -> dict[int, list[str]]:
    outcomes = defaultdict(list)
    for each in votes:
        outcomes[each["number"]].append(each["outcome"])
    return outcomes


def results(study: Study) -> dict[str, Any]:
    """Wins and losses are the first model's."""
    about = {key: study[key] for key in ("first", "second", "data", "questions")}
    return about | panel_figures(list(_by_question(_votes(study)).values()))


def vote_sheet(study: Study) -> Sheet:
    votes = _votes(study)
    better = {"win": study["first"], "loss": study["second"], "tie": "tie", None: "no majority"}
    decided = {number: majority(each) for number, each in _by_question(votes).items()}
    rows = [
        [v["id"], v["question"], v["name"], better[v["outcome"]], better[decided[v["number"]]]]
        for v in votes
    ]
    return Sheet("votes", "Votes", ["id", "question", "judge", "better", "majority"], rows)


def result_sheet(study: Study) -> Sheet:
    found = results(study)
    names = {"win": f"{study['first']} wins", "tie": "ties", "loss": f"{study['second']} wins"}
    rows = [[names[name], o["count"], o["share"]] for name, o in found["outcomes"].items()]
    rows += [["raw agreement", None, found["agreement"]], ["Fleiss' kappa", None, found["kappa"]]]
    return Sheet("results", "Results", ["measure", "questions", "value"], rows)
