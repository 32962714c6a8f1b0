"""The page's one SQLite file: answers, reviews and votes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.files import home

#: Step N takes the schema from version N - 1 to N. A released step is never edited.
_STEPS = (
    """
    create table answers (
        id text primary key, asked real not null, model text not null, model_name text not null,
        question text not null, via text not null, record text not null, changes text);

    -- Rows as a file held them. Reviews of the same rows share their decisions.
    create table sets (
        id integer primary key, fingerprint text unique not null, name text not null,
        rationale_column text not null, columns text not null);
    create table originals (
        set_id integer, position integer, record text not null, primary key (set_id, position));
    -- The last decision on a row is the one that holds, so to undo is to delete it.
    create table decisions (
        id integer primary key, set_id integer not null, position integer not null,
        action text not null, text text);
    create index decisions_by_row on decisions (set_id, position, id, action);
    create table reviews (
        number integer primary key, id text unique not null, set_id integer not null,
        opened real not null, about text not null);
    create table review_rows (
        review integer, rank integer, position integer not null, shown text not null,
        primary key (review, rank));
    create index review_rows_by_position on review_rows (review, position, rank);
    create table review_tags (
        review integer, tag text, rank integer, position integer not null,
        primary key (review, tag, rank)) without rowid;

    create table studies (
        id text primary key, key text unique not null, secret text not null, made real not null,
        first text not null, second text not null, data text not null, job text);
    create table questions (
        study text, number integer, id text not null, question text not null, gold text not null,
        first text not null, second text not null, primary key (study, number));
    create table votes (
        study text, judge text, number integer, name text not null, outcome text not null,
        primary key (study, judge, number));
    """,
    """
    -- The rows that were undecided at the latest "Rank the rest", the likeliest drop first.
    create table review_places (
        review integer, place integer, rank integer not null, chance real not null,
        primary key (review, place)) without rowid;
    create index review_places_by_rank on review_places (review, rank);
    """,
    """
    -- A window undoes its own decisions by their ids, so no id may be given out twice.
    alter table decisions rename to earlier_decisions;
    create table decisions (
        id integer primary key autoincrement, set_id integer not null, position integer not null,
        action text not null, text text);
    insert into decisions select * from earlier_decisions;
    drop table earlier_decisions;
    create index decisions_by_row on decisions (set_id, position, id, action);
    -- Rewrites in progress, which decide nothing.
    create table drafts (
        set_id integer, position integer, text text not null, primary key (set_id, position));

    -- A judge is a folded name, and is shown as their first vote spelt it.
    create table judges (
        study text, judge text, name text not null, set_aside integer not null default 0,
        merged_into text, primary key (study, judge));
    insert or ignore into judges (study, judge, name)
        select study, judge, name from votes order by rowid;
    alter table studies add column closed integer not null default 0;
    -- Figures that may have been reported stay as they are, until their owner asks for a recount.
    alter table studies add column identical_are_ties integer not null default 1;
    update studies set identical_are_ties = 0 where id in (
        select study from votes join questions using (study, number)
        where first = second and outcome != 'tie');
    """,
    """
    -- A judge who goes on in another browser is a new one, with the order of the first.
    alter table judges add column order_of text;
    alter table studies drop column identical_are_ties;

    -- Why the audit would drop a row, and the cells that say so in the dropped file.
    alter table review_rows add column reason text;
    alter table review_rows add column why text;
    drop index review_rows_by_position;
    create index review_rows_by_position on review_rows (review, position, rank, reason);
    -- The text of each part of a rewrite. Without them, `text` replaces the whole rationale.
    alter table decisions add column parts text;
    alter table drafts add column parts text;
    -- Decisions on all the rows of a finding share a batch.
    alter table decisions add column batch integer;
    alter table decisions add column finding text;

    -- The column flags that each upload was last read with.
    create table uploads (id text primary key, columns text not null);
    """,
)
_SECONDS_TO_WAIT = 60


def path() -> Path:
    return home() / "whyfor.sqlite"


@contextmanager
def reading() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path(), _SECONDS_TO_WAIT, isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        yield connection


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """One transaction, which is on the disk when the block ends."""
    with reading() as connection, connection:
        connection.execute("pragma synchronous = full")
        connection.execute("begin immediate")
        yield connection


def migrate() -> None:
    home().mkdir(parents=True, exist_ok=True)
    try:
        with writing() as connection:
            (version,) = connection.execute("pragma user_version").fetchone()
            if version > len(_STEPS):
                raise InputError(
                    f"{path()} was made by a newer whyfor (schema {version}; this one reads up to "
                    f"{len(_STEPS)}). Upgrade whyfor to open it."
                )
            for step in _STEPS[version:]:
                for statement in step.split(";"):  # `executescript` would commit first
                    connection.execute(statement)
            connection.execute(f"pragma user_version = {len(_STEPS)}")
        with reading() as connection:
            connection.execute("pragma journal_mode = wal")
    except sqlite3.DatabaseError as error:
        raise InputError(f"Cannot open {path()}: {error}. It was left as it is.") from error
