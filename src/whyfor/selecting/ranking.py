"""The step of `select` that takes a model: from the inspected rows to each one's signals."""

from collections.abc import Iterator
from dataclasses import replace

from whyfor.auditing.facts import RowFacts
from whyfor.auditing.inspection import Inspection
from whyfor.auditing.sealing import Sealer
from whyfor.core.progress import quietly
from whyfor.data.cells import Fault, Row
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example
from whyfor.data.sources import Source
from whyfor.data.splits import train_and_eval
from whyfor.data.tables import Table
from whyfor.selecting.crossfit import Signals, cross_fit
from whyfor.selecting.settings import SelectSettings

#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128


class TrainingRows:
    """The rows as `score` reads them, with their texts. Unlike the audit, this holds them all."""

    def __init__(self, inspection: Inspection, settings: SelectSettings) -> None:
        self._readable = [row for row in inspection.rows if not row.problem]
        target_length = settings.target_length or _CHAIN_TOKENS
        with quietly(settings.eval is None):  # the inspection has said how they are read
            self.corpus = load_corpus(
                _without_broken_rows(inspection),
                eval=settings.eval,
                columns=settings.columns(),
                data_dir=settings.data_dir,
                abridge=_CHARACTERS_A_TOKEN * max(settings.max_length or 512, target_length),
            )
        self.config = replace(settings, target_length=target_length).config(self.corpus)
        self.train, self.tested = train_and_eval(self.corpus, 0)
        wanted = set(inspection.candidates)
        own = (row for row in self.corpus.rows if row.position < len(self._readable))
        #: Those that `select` keeps or drops, and that have an answer to be judged by.
        self.candidates = [row for row in own if self.facts(row) in wanted]

    def facts(self, row: Example) -> RowFacts:
        return self._readable[row.position]


def rank(rows: TrainingRows) -> dict[RowFacts, Signals]:
    taught = {row.position for row in rows.train}
    held_out = [row for row in rows.candidates if row.position not in taught]
    signals = cross_fit(rows.train, held_out, Sealer(rows.corpus), rows.config)
    return {rows.facts(row): signals[row.position] for row in (*rows.train, *held_out)}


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
    return Source(survey.name, tables, survey.sample.named)
