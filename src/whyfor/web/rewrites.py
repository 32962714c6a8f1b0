"""The texts that make up a row's rationale, and the row with some of them changed.

A rewrite edits these texts as the file holds them, tags and all, so nothing else in the row can
change. A conversation's last reply has its thoughts and its content as two parts.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from whyfor.data.cells import CellError, as_cell, json_text, whole_characters
from whyfor.data.chats import chain_in, speaker, turns_in
from whyfor.data.columns import cell_at
from whyfor.data.copies import Record, with_cell
from whyfor.data.records import parse_json

Path = tuple[str | int, ...]

#: These fields of a turn or a step hold no prose.
_LABELS = {"role", "from", "type", "name", "id", "tool_calls", "signature", "channel"}
_LINE_END = re.compile(r"\r\n|\r|\n")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


class Part(NamedTuple):
    label: str
    text: str
    #: The keys that lead to it in the record. It is empty if the record has no text there yet.
    path: Path = ()


def parts_of(record: Record, columns: Sequence[str], rationale: str) -> list[Part]:
    """`columns` hold the rationale and any reply. `rationale` is the text as it was read."""
    first, *others = (list(_in_column(record, column)) for column in columns)
    if not first:  # an export's column may be made from a text that lies elsewhere
        same = [each for each in _texts(record, ()) if each[1].strip() == rationale]
        first = same if rationale and len(same) == 1 else [((), rationale)]
    found = [*first, *(each for texts in others for each in texts)]
    return [Part(_label(path) or columns[0], whole_characters(text), path) for path, text in found]


def reply_of(record: Record, columns: Sequence[str]) -> str:
    """What the model answered after its thoughts, if anything marks that off."""
    with suppress(CellError):
        chain = chain_in(as_cell(cell_at(record, columns[-1])), columns[-1])
        return chain.reply or (chain.text if len(columns) > 1 else "")
    return ""


def _in_column(value: Any, column: str, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """A column may name a field or an item, as `choices.0.message.content` does."""
    if isinstance(value, dict) and column in value:
        yield from _texts(value[column], (*path, column))
        return
    outer, _, field = column.partition(".")
    if isinstance(value, dict) and field:
        yield from _in_column(value.get(outer), field, (*path, outer))
    elif isinstance(value, list) and outer.isdecimal() and int(outer) < len(value):
        item, own = value[int(outer)], (*path, int(outer))
        yield from _in_column(item, field, own) if field else _texts(item, own)


def _texts(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if turns := _turns(value):
        replies = [n for n, turn in enumerate(turns) if speaker(turn) == "assistant"]
        for last in replies[-1:]:
            yield from _texts(turns[last], (*path, last))
    elif type(value) is str:  # a number that is kept as typed is a subclass
        yield path, value
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _texts(item, (*path, number))
    elif isinstance(value, dict):
        # Thoughts come before the reply, whatever the order of the keys.
        for key in sorted(value, key=lambda key: key in ("content", "value")):
            if key not in _LABELS:
                yield from _texts(value[key], (*path, key))


def _turns(value: Any) -> list[dict[str, Any]]:
    with suppress(CellError):
        return turns_in(value)
    return []


def _label(path: Path) -> str:
    """The innermost name, with its number in a list: `content`, or `steps 2`."""
    if path and isinstance(path[-1], int):
        return f"{_label(path[:-1])} {path[-1] + 1}"
    return str(path[-1]) if path else ""


def as_typed(old: str, new: str) -> str:
    """`new` with the line ends of `old`, since a browser's box turns them all into \\n."""
    ends, lines = _LINE_END.findall(old), new.split("\n")
    if "\r" in new or "\r" not in old:
        return new
    if len(ends) != len(lines) - 1:
        ends = [max(ends, key=ends.count)] * (len(lines) - 1)
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def rewritten(record: Record, column: str, parts: Sequence[Part], texts: Sequence[str]) -> Record:
    # From the end, so that a step which is emptied and goes shifts no other.
    for part, text in reversed(list(zip(parts, texts, strict=True))):
        if text != part.text:
            record = _put(record, part.path, text) if part.path else filled(record, column, text)
    return record


def filled(record: Record, column: str, text: str) -> Record:
    """The record with `text` as the whole of a column, which it may lack."""
    outer = column.partition(".")[0]
    if outer != column and column not in record and not isinstance(record.get(outer), dict | list):
        record = record | {outer: {}}
    return with_cell(record, column, text)


def _put(value: Any, path: Path, text: str) -> Any:
    if not path:
        return text
    key, rest = path[0], path[1:]
    if isinstance(value, str):  # a conversation, saved as text
        turns = _turns(value)
        return respelled(value, turns, _put(turns, path, text))
    if isinstance(key, int):
        return [
            *value[:key],
            *([_put(value[key], rest, text)] if text or rest else []),
            *value[key + 1 :],
        ]
    return value | {key: _put(value[key], rest, text)}


def respelled(source: str, old: Any, new: Any) -> str:
    """The text of `new`, with the spacing and escapes that `source` gave to `old`."""
    pairs = zip(_STRING.findall(json_text(old)), _STRING.findall(json_text(new)), strict=False)
    is_escaped = source.isascii() and "\\u" in source

    def spelled(match: re.Match[str]) -> str:
        before, after = next(pairs, ("", ""))
        if before == after:
            return match[0]
        return json.dumps(json.loads(after)) if is_escaped else after

    with suppress(ValueError):
        if json_text(parse_json(text := _STRING.sub(spelled, source))) == json_text(new):
            return text
    return json_text(new)
