"""Label Studio's exports: tasks with annotations (JSON), or a row for each (CSV, JSON-MIN)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from whyfor.core.progress import log
from whyfor.data.cells import Row, as_cell
from whyfor.data.columns import ColumnFinder, plain, usual_columns
from whyfor.data.exports.views import (
    record_in,
    records_in,
    split_up,
    with_cells,
)
from whyfor.data.records import nested
from whyfor.data.tables import Table

#: The key under which each kind of tag keeps its value. A highlight has `start` instead.
_VALUES = ("choices", "taxonomy", "rating", "number", "datetime", "selected", "text")
_OF_A_ROW = {"annotation_id": "id", "annotator": "completed_by", "lead_time": "lead_time"}

#: Each tag's name, and its kind: one of `_VALUES`, or "spans".
Tags = dict[str, str]


def read(table: Table) -> Table | None:
    if "data" in table.columns and any(map(is_task, table.some_rows(20))):
        return _of_tasks(table)
    names = set(map(plain, table.columns))
    if {"annotationid", "leadtime"} & names or ("annotator" in names and _tags_in_rows(table)):
        return _of_rows(table)
    return None


def is_task(record: Row) -> bool:
    annotations = nested(record.get(_annotations_key(record)))
    is_annotated = isinstance(annotations, list) and all(
        "result" in a for a in records_in(annotations)
    )
    return is_annotated and bool(record_in(record.get("data")))


def with_text(task: Row, column: str, text: str) -> Row | None:
    """The task with `text` as what was typed into a tag. `None` if that column is no tag."""
    annotation = next(_submitted(task), {})
    results = records_in(annotation.get("result"))
    own = [result for result in results if result.get("from_name") == column]
    if not own and column in (data := record_in(task["data"])):
        return task | {"data": data | {column: text}}
    if not own and (column in task or column.startswith("data.")):
        return None
    target = next(iter(own + results), {}).get("to_name", "")
    typed = {"from_name": column, "to_name": target, "type": "textarea", "value": {"text": [text]}}
    edited = annotation | {"result": [each for each in results if each not in own] + [typed]}
    return task | {_annotations_key(task): [edited, *_skipped(task)]}


def _tags_in_rows(table: Table) -> Tags:
    """A single choice or text is saved bare, and any other value as JSON."""
    tags: Tags = {}
    for row in table.some_rows(2000):
        tags |= {name: _kind(values[0]) for name in row if (values := _values_in(row[name]))}
    return tags


def _of_rows(table: Table) -> Table:
    def cells(row: Row) -> Row:
        return row | _cells({name: found for name in row if (found := _values_in(row[name]))})

    # Which texts were typed in does not show here.
    spans = {name: kind for name, kind in _tags_in_rows(table).items() if kind == "spans"}
    return _with_roles(with_cells(table, cells, map(_labels_of, spans)), spans, [])


def _values_in(cell: Any) -> list[Row]:
    """The tag's values in a cell. Other JSON, such as a task's data, gives none."""
    if isinstance(cell, str) and not cell.lstrip("[ ").startswith("{"):
        return []
    values = records_in(found) if isinstance(found := nested(cell), list) else [record_in(found)]
    are_values = all(_kind(each) and (len(each) == 1 or "start" in each) for each in values)
    return values if are_values else []


def _of_tasks(table: Table) -> Table:
    tags: Tags = {}
    data: dict[str, Any] = {}
    skipped = 0
    for _, task in table.rows(lambda *_: None):
        data |= dict.fromkeys(record_in(task.get("data")))
        skipped += len(_skipped(task))
        for annotation in _submitted(task):
            tags |= {name: _kind(values[0]) for name, values in _results(annotation).items()}
    log.info(f"{table.name} is read as Label Studio's tasks: each annotation is a row.")
    if skipped:
        log.info(f"Cancelled annotations, not read: {skipped:,}.")
    labels = [_labels_of(name) for name, kind in tags.items() if kind == "spans"]

    def cells(task: Row) -> Row:
        annotation, given = next(_submitted(task), {}), record_in(task.get("data"))
        about = {name: annotation.get(key, "") for name, key in _OF_A_ROW.items()}
        if who := record_in(about["annotator"]):
            about["annotator"] = who.get("email") or who.get("id", "")
        # Under a tag's name, the task's value would pass for that of an annotator who gave none.
        own = {name: cell for name, cell in given.items() if name not in tags}
        filled = {name: cell for name, cell in task.items() if cell != "" and name not in tags}
        return own | filled | {"data": given} | about | _cells(_results(annotation))

    rows = split_up(table, lambda: _by_annotation, "row")
    return _with_roles(with_cells(rows, cells, [*data, *tags, *labels, *_OF_A_ROW]), tags, [*data])


def _by_annotation(task: Row) -> list[Row]:
    """One task for each annotation. Cancelled ones stay with the first, so none is lost."""
    if len(submitted := list(_submitted(task))) < 2:
        return [task]
    groups = [[submitted[0], *_skipped(task)], *([each] for each in submitted[1:])]
    return [task | {_annotations_key(task): group} for group in groups]


def _annotations_key(task: Row) -> str:
    return "completions" if "completions" in task and "annotations" not in task else "annotations"


def _is_skipped(annotation: Row) -> bool:
    return any(
        as_cell(annotation.get(key)) in ("true", "True") for key in ("was_cancelled", "skipped")
    )


def _submitted(task: Row) -> Iterator[Row]:
    return (each for each in records_in(task.get(_annotations_key(task))) if not _is_skipped(each))


def _skipped(task: Row) -> list[Row]:
    return list(filter(_is_skipped, records_in(task.get(_annotations_key(task)))))


def _results(annotation: Row) -> dict[str, list[Row]]:
    """Each tag's values. Relations and boxes hold nothing to read."""
    values = defaultdict(list)
    for result in records_in(annotation.get("result")):
        if result.get("from_name") and _kind(value := record_in(result.get("value"))):
            values[str(result["from_name"])].append(value)
    return values


def _kind(value: Row) -> str:
    """Parquet gives each value the keys of all the others, blank."""
    kind = next((key for key in _VALUES if value.get(key, "") != ""), "")
    if kind == "text" and not isinstance(value["text"], list):
        return "spans" if value.get("start", "") != "" else ""
    return kind


def _cells(tags: dict[str, list[Row]]) -> Row:
    cells: Row = {}
    for name, values in tags.items():
        if _kind(values[0]) == "spans":
            labels = [
                value[key]
                for value in values
                for key in value
                if key.endswith("labels") and value[key]
            ]
            cells[_labels_of(name)] = _cell(list(dict.fromkeys(map(str, _items(labels)))))
            cells[name] = _cell([value.get("text", "") for value in sorted(values, key=_start)])
        else:
            items = _items([value[_kind(value)] for value in values])
            # A taxonomy's choice is its path.
            cells[name] = _cell(
                [" > ".join(map(str, i)) if isinstance(i, list) else i for i in items]
            )
    return cells


def _items(values: list[Any]) -> list[Any]:
    return [item for each in values for item in (each if isinstance(each, list) else [each])]


def _cell(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items or ""


def _start(span: Row) -> int:
    return int(start) if (start := str(span.get("start"))).isdecimal() else 0


def _labels_of(tag: str) -> str:
    return f"{tag}.labels"


def _with_roles(table: Table, tags: Tags, data: list[str]) -> Table:
    """Where no column has a role's usual name, the only one of the right kind takes it."""
    spans, choices, typed = (
        [n for n in tags if tags[n] == k] for k in ("spans", "choices", "text")
    )
    # `label` is the usual name of a tag that highlights, and its words are no answer.
    table = replace(table, flag_only=frozenset([*spans, *map(_labels_of, spans)]))
    names, roles = [name for name in ColumnFinder(table).names if name not in table.flag_only], {}
    free_texts = [name for name in typed if not usual_columns("answer", [name])]
    for role, fitting in {
        "question": data,
        "answer": choices,
        "rationale": free_texts or spans,
    }.items():
        if len(fitting) == 1 and not usual_columns(role, names):
            roles[role] = fitting
    return replace(table, roles=roles)
