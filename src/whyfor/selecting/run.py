"""`whyfor.select`."""

from dataclasses import asdict, replace

from whyfor.auditing.sealing import Sealer
from whyfor.core.files import expanded
from whyfor.core.jobs import announced
from whyfor.core.processes import on_main_process
from whyfor.core.settings import command
from whyfor.data.corpus import Corpus, load_corpus
from whyfor.data.examples import Example
from whyfor.data.sources import open_source
from whyfor.data.split_names import UNSPLIT, roles_of
from whyfor.data.splits import train_and_eval
from whyfor.selecting import verification
from whyfor.selecting.crossfit import cross_fit
from whyfor.selecting.export import files_for, hand_back
from whyfor.selecting.result import Selection
from whyfor.selecting.rule import Graded, Rule, faults_of
from whyfor.selecting.settings import SelectSettings

#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128


@command(SelectSettings)
def select(settings: SelectSettings) -> Selection:
    """Keep the rationales that are worth training on. With `verify`, test that choice.

    `out` gets the kept rows with all their columns, and a file beside it the dropped ones.
    """
    data, out, audit_only, verify = (
        settings.data,
        settings.out,
        settings.audit_only,
        settings.verify,
    )
    rule = Rule(settings.keep, settings.threshold, settings.best_per_question)
    target_length = settings.target_length or _CHAIN_TOKENS
    files = files_for(expanded(out), data, settings.eval) if out is not None else None
    source = open_source(data, settings.data_dir, "rationales")
    corpus = load_corpus(
        source,
        eval=settings.eval,
        columns=settings.columns(),
        data_dir=settings.data_dir,
        abridge=_CHARACTERS_A_TOKEN * max(settings.max_length or 512, target_length),
    )

    @announced("select", data)
    def work() -> Selection:
        trains = verify or not audit_only
        config = replace(settings, target_length=target_length).config(corpus) if trains else None
        candidates, unanswered = _candidates(corpus)
        seal = Sealer(corpus)
        faults, signals = faults_of(corpus, seal), {}
        train, tested = train_and_eval(corpus, 0) if config else ([], [])
        if config and not audit_only:
            taught = {id(row) for row in train}
            held_out = [row for row in candidates if id(row) not in taught]
            signals = cross_fit(train, held_out, seal, config)

        def graded(rows: list[Example]) -> list[Graded]:
            return [
                Graded(row, faults.get(row.position), signals.get(row.position)) for row in rows
            ]

        everyone = graded([*candidates, *unanswered])
        dropped = rule.dropped(everyone[: len(candidates)])
        dropped |= {row.position: faults.get(row.position, "no_answer") for row in unanswered}
        record = {
            "data": corpus.name,
            "model": config.model.name if config else None,
            "rule": asdict(rule) | {"audit_only": audit_only},
            **hand_back(source, everyone, dropped, files),
        }
        if config and verify:
            # By the training rows alone, so that no tested row has a say in what is kept.
            record["verification"] = verification.verify(
                train, rule.dropped(graded(train)), tested, config
            )
        return Selection.of(record)

    return on_main_process(work)


def _candidates(corpus: Corpus[Example]) -> tuple[list[Example], list[Example]]:
    """Those with an answer, and those without. Rows to test on are left as they are."""
    splits, unanswered = corpus.splits, corpus.own_unanswered
    if not (roles := roles_of(splits)):
        return corpus.rows, [row for rows in unanswered.values() for row in rows]
    return splits[roles.train], unanswered.get(roles.train, []) + unanswered.get(UNSPLIT, [])
