"""`whyfor.convert`, and the rows in the unified format that it gives."""

import json
from collections.abc import Iterator
from pathlib import Path

from whyfor.core.jobs import announced
from whyfor.core.records import ABSENT, Record
from whyfor.core.results import Listed, Result
from whyfor.core.settings import command
from whyfor.data.examples import baseline_prompt, infusion_prompt
from whyfor.data.splits import train_and_eval
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.convert.settings import ConvertSettings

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


_SPLIT_SEED = 0


@command(ConvertSettings)
def convert(settings: ConvertSettings) -> Converted:
    """Give each row of `data` with its Baseline and Infusion prompts, in file order.

    `data` may also be a list of dicts, a frame or a `Dataset`.
    """
    with announced("convert", settings.data):
        corpus = load_answered(
            settings.data,
            columns=settings.columns(),
            data_dir=settings.data_dir,
            need_rationale=False,
        )
    examples = corpus.rows
    if settings.split:
        train, scored = train_and_eval(corpus, _SPLIT_SEED, fewest=(1, 1))
        examples = train if settings.split == "train" else scored
    rows = [
        ConvertedRow(
            id=example.id,
            question=example.question,
            context=example.context or ABSENT,
            choices=list(example.choices),
            answer=example.answer,
            accepted=ABSENT if example.choices else [example.answer, *example.also],
            rationale=example.rationale,
            baseline=baseline_prompt(example),
            infusion=infusion_prompt(example),
        )
        for example in examples
    ]
    if settings.sealed:
        from whyfor.rationales.score.sealer import Sealer

        for row, text in zip(rows, Sealer(corpus, settings.encoder).seal(examples), strict=True):
            row.sealed = text
    return Converted(data=corpus.name, dropped=corpus.dropped, rows=rows)
