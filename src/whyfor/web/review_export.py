"""A review's two files. Where nobody has overruled the audit, they are those of `select`."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from whyfor.data.copies import JsonLine, Record, guarded_cells, row_writer
from whyfor.data.grids import Dialect
from whyfor.web import database, rewrites
from whyfor.web.reviews import LAST, Review
from whyfor.web.stored_records import is_plain, record_of, text_of

_GOES = "(action is 'drop' or action is null and reason is not null)"
#: The `whyfor_reason` of a row that only a person has dropped.
_BY_HAND = "reviewer"


def write_kept(review: Review, path: Path, exact: bool) -> None:
    texts = (_with_its_rewrite(review, row) for row in _rows(review, f"not {_GOES}"))
    _write(review, path, _header(review), ((text, {}) for text in texts), exact)


def write_dropped(review: Review, path: Path, exact: bool) -> None:
    def why(row: sqlite3.Row) -> Record:
        by_hand = {"whyfor_reason": row["finding"] or _BY_HAND, "whyfor_score": None}
        return json.loads(row["why"]) if row["why"] else by_hand

    header = review.dropped_header or [*_header(review), "whyfor_reason", "whyfor_score"]
    _write(review, path, header, ((row["record"], why(row)) for row in _rows(review, _GOES)), exact)


def guarded(review: Review) -> int:
    """How many cells of the kept file get a `'` in CSV and TSV."""
    # Only these rows can hold one, and a large review has no time to parse the others.
    signed = r"""action = 'rewrite' or record glob '*"[ \\''=+@-]*' """
    rows, dialect = _rows(review, f"({signed}) and not {_GOES}"), Dialect(**review.dialect)
    return sum(guarded_cells(record_of(_with_its_rewrite(review, r)), dialect) for r in rows)


def _rows(review: Review, wanted: str) -> Iterator[sqlite3.Row]:
    """Yield rows in the file's order. An old review's `review_rows` lack those with no answer."""
    query = f"""select o.position, record, action, text, parts, finding, why,
                    iif(action = 'rewrite', shown, null) as shown
                from originals as o
                left join review_rows as r on review = :number and r.position = o.position
                left join decisions on decisions.id = {LAST.format("o")}
                where o.set_id = :set_id and {wanted} order by o.position"""
    with database.reading() as connection:
        yield from connection.execute(query, review)


def _with_its_rewrite(review: Review, row: sqlite3.Row) -> str:
    if row["action"] != "rewrite":
        return row["record"]
    record, columns = record_of(row["record"]), review.columns_at(row["position"])
    if row["parts"] is None:  # an earlier whyfor replaced the whole rationale
        return text_of(rewrites.filled(record, columns[0], row["text"]))
    as_read = json.loads(row["shown"])["rationale"] if row["shown"] else ""
    parts = rewrites.parts_of(record, columns, as_read)
    new = rewrites.rewritten(record, columns[0], parts, json.loads(row["parts"]))
    return (
        rewrites.respelled(row["record"], record, new) if is_plain(row["record"]) else text_of(new)
    )


def _write(
    review: Review, path: Path, header: list[str], rows: Iterable[tuple[str, Record]], exact: bool
) -> None:
    """Each row is its stored text, and the cells to add to it."""
    dialect = Dialect(**review.dialect)
    takes_lines = path.suffix == ".jsonl" and not (dialect.delimiter or dialect.class_names)
    with row_writer(path, path, header, dialect, exact) as write:
        for text, added in rows:
            stands = takes_lines and is_plain(text) and text != "{}" and '"whyfor_' not in text
            write(
                JsonLine(text.encode(errors="replace"), added)
                if stands
                else record_of(text) | added
            )


def _header(review: Review) -> list[str]:
    """An earlier whyfor did not store the columns that only a late row has."""
    if review.header:
        return review.header
    late = (name for row in _rows(review, "true") for name in record_of(row["record"]))
    return list(dict.fromkeys([*json.loads(review.columns), *late]))
