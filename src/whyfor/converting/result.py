"""Rows in the unified format, as they read."""

import json
from collections.abc import Iterator
from pathlib import Path

from whyfor.core.records import ABSENT, Record
from whyfor.core.results import Listed, Result

_ROWS_IN_A_NOTEBOOK = 5


class ConvertedRow(Record):
    id: str
    question: str
    #: The passage that the question is about, if it has one.
    context: str = ABSENT
    choices: list[str]
    answer: str
    #: Where there are no choices: every answer that counts as right.
    accepted: list[str] = ABSENT
    rationale: str
    #: The prompts without and with the rationale.
    baseline: str
    infusion: str
    #: With `sealed`: the rationale with every choice hidden.
    sealed: str = ABSENT


class Converted(Listed[ConvertedRow]):
    """Rows as dicts: iterate over them, print them as JSON Lines, or save them."""

    kind = "convert"
    suffixes = (".jsonl", ".json")
    _listed = "rows"

    data: str
    #: For having no label.
    dropped: int
    rows: list[ConvertedRow]

    def lines(self) -> Iterator[str]:
        for row in self:
            line = json.dumps(row, ensure_ascii=False)
            # Some readers take U+2028 and its kin for line ends.
            yield line if line.isprintable() else json.dumps(row)

    def _text(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        return self._text()  # a warning would be no line of JSON

    def _repr_html_(self) -> str:
        start = Converted.of({"rows": self[:_ROWS_IN_A_NOTEBOOK]})
        return f"{Result._repr_html_(start)}<p>{len(start)} of {len(self):,} rows</p>"

    def _export(self, path: Path, suffix: str) -> None:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(line + "\n" for line in self.lines())
