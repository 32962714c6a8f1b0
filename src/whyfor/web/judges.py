"""A study's judges: who is who, and whose votes count.

Each browser that joins gets an id of its own, so two people of one name never share votes. A
program may vote under a bare name instead. Setting aside and merging change no stored vote, so
either can be taken back.
"""

import secrets
import sqlite3
import unicodedata
from itertools import count
from typing import TypedDict

import regex

from whyfor.core.errors import InputError
from whyfor.text.words import folded
from whyfor.web import database

#: Unicode's own list of what takes no room, such as a zero-width space, and a blank Braille cell.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\u2800]")


class ListedJudge(TypedDict):
    name: str
    votes: int
    counted: bool
    set_aside: bool
    merged_into: str | None


def key_of(name: str) -> str:
    """A name without its letter case and spacing. An id stays as it is."""
    return folded(unicodedata.normalize("NFKC", name))


def visible_name(name: str) -> str:
    if not regex.search(r"[^\s\p{M}]", _INVISIBLE.sub("", name)):
        raise InputError("Give a name that can be seen.")
    return name


def _as_seen(name: str) -> str:
    return key_of(_INVISIBLE.sub("", name))


class Panel:
    def __init__(self, connection: sqlite3.Connection, study: str) -> None:
        self._connection, self._study = connection, study
        query = """select *, exists (select 1 from votes where study = j.study and judge = j.judge)
                   as has_voted from judges as j where study = ?"""
        found = sorted(connection.execute(query, (study,)), key=lambda row: key_of(row["name"]))
        self.judges: dict[str, sqlite3.Row] = {row["judge"]: row for row in found}
        #: One who has joined is not shown, and takes up no name, before their first vote.
        self.voters = [judge for judge, row in self.judges.items() if row["has_voted"]]

    def name(self, judge: str) -> str:
        return self.judges[judge]["name"]

    def voter_named(self, name: str) -> str:
        for judge in self.voters:
            if key_of(self.name(judge)) == key_of(name):
                return judge
        raise InputError(f"Nobody has voted in this study as {name}.")

    def counts(self, judge: str) -> bool:
        return not (self.judges[judge]["set_aside"] or self.judges[judge]["merged_into"])

    def person(self, judge: str) -> str:
        """The judge whom this one's votes count for."""
        while judge in self.judges and self.judges[judge]["merged_into"]:
            judge = self.judges[judge]["merged_into"]
        return judge

    def order_key(self, judge: str) -> str:
        """What decides the judge's order of questions and sides. No merge changes it."""
        return (judge in self.judges and self.judges[judge]["order_of"]) or judge

    def votes_of(self, judge: str) -> dict[int, str]:
        """The outcome of each question, under any of a person's names."""
        person = self.person(judge)
        return self._latest_votes([each for each in self.voters if self.person(each) == person])

    def _latest_votes(self, judges: list[str]) -> dict[int, str]:
        # A changed vote is a new row, so the last row of a question is its latest vote.
        query = f"""select number, outcome from votes
                    where study = ? and judge in ({", ".join("?" * len(judges))}) order by rowid"""
        return dict(self._connection.execute(query, (self._study, *judges)).fetchall())

    def listed(self, judge: str) -> ListedJudge:
        row = self.judges[judge]
        into = row["merged_into"]
        return ListedJudge(
            name=row["name"],
            votes=len(self._latest_votes([judge]) if into else self.votes_of(judge)),
            counted=self.counts(judge),
            set_aside=bool(row["set_aside"]),
            merged_into=into and self.name(into),
        )

    def enrol(self, judge: str, name: str) -> None:
        """Give a judge, before their first vote, a name that no other voter has: "Sam (2)"."""
        if judge in self.voters:
            return
        name = self.name(judge) if judge in self.judges else name
        taken = {_as_seen(self.name(each)) for each in self.voters}
        numbered = (name if n == 1 else f"{name} ({n})" for n in count(1))
        self._connection.execute(
            """insert into judges (study, judge, name) values (?, ?, ?)
               on conflict do update set name = excluded.name""",
            (self._study, judge, next(each for each in numbered if _as_seen(each) not in taken)),
        )


def listed(study: str) -> list[ListedJudge]:
    with database.reading() as connection:
        panel = Panel(connection, study)
        return list(map(panel.listed, panel.voters))


def namesakes(study: str, name: str) -> list[ListedJudge]:
    """The people who have voted under this name. Someone who gives it may be one of them."""
    alike = regex.compile(rf"{regex.escape(_as_seen(name))}(?: \(\d+\))?")
    with database.reading() as connection:
        panel = Panel(connection, study)
        named = (each for each in panel.voters if alike.fullmatch(_as_seen(panel.name(each))))
        return list(map(panel.listed, dict.fromkeys(map(panel.person, named))))


def join(study: str, name: str, same_as: str | None) -> str:
    """The id of a new judge.

    One who says that they are an earlier judge is merged into that one, and goes on in the same
    order. So even a false claim replaces no vote.
    """
    id = secrets.token_hex(12)
    with database.writing() as connection:
        panel = Panel(connection, study)
        earlier = same_as and panel.voter_named(same_as)
        connection.execute(
            "insert into judges (study, judge, name, merged_into, order_of) values (?, ?, ?, ?, ?)",
            (study, id, name, earlier, earlier and panel.order_key(earlier)),
        )
    return id


def set_standing(study: str, name: str, set_aside: bool, merged_into: str | None) -> None:
    if set_aside and merged_into:
        raise InputError("A judge is either set aside or merged.")
    with database.writing() as connection:
        panel = Panel(connection, study)
        judge, into = panel.voter_named(name), merged_into and panel.voter_named(merged_into)
        if into and (into == judge or not panel.counts(into)):  # which rules out a cycle
            raise InputError("Merge a judge into another one, who is neither set aside nor merged.")
        connection.execute(
            "update judges set set_aside = ?, merged_into = ? where study = ? and judge = ?",
            (set_aside, into, study, judge),
        )
