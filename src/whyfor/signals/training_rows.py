"""The inspected rows as a fine-tune reads them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from whyfor.auditing.facts import RowFacts
from whyfor.auditing.inspection import Inspection
from whyfor.core.progress import quietly
from whyfor.data.cells import Fault, Row
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example
from whyfor.data.sources import Source
from whyfor.data.splits import train_and_eval
from whyfor.data.tables import Table
from whyfor.signals.settings import SignalOptions

#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128


class TrainingRows:
    """The rows as `score` reads them, with their texts. Unlike the audit, this holds them all."""

    def __init__(self, inspection: Inspection, settings: SignalOptions, eval: Any) -> None:
        self._readable = [row for row in inspection.rows if not row.problem]
        target_length = settings.target_length or _CHAIN_TOKENS
        with quietly(eval is None):  # the inspection has said how they are read
            self.corpus = load_corpus(
                _without_broken_rows(inspection),
                eval=eval,
                columns=settings.columns(),
                data_dir=settings.data_dir,
                abridge=_CHARACTERS_A_TOKEN * max(settings.max_length or 512, target_length),
            )
        self.config = replace(settings, target_length=target_length).config(self.corpus)
        self.train, self.tested = train_and_eval(self.corpus, 0)
        #: Those of the data itself that have an answer to be judged by.
        self.own = [row for row in self.corpus.rows if row.position < len(self._readable)]

    def facts(self, row: Example) -> RowFacts:
        return self._readable[row.position]


def _without_broken_rows(inspection: Inspection) -> Source:
    broken = {(row.shard, row.number) for row in inspection.found["broken"]}

    def readable(place: int, table: Table) -> Table:
        def rows(_: object) -> Iterator[tuple[int, Row]]:
            for number, row in table.entries():
                if not isinstance(row, Fault) and (place, number) not in broken:
                    yield number, row

        return replace(table, read=rows)

    survey = inspection.survey
    tables = [(shard.split, readable(n, shard.table)) for n, shard in enumerate(survey.shards)]
    return Source(survey.name, tables, survey.named)
