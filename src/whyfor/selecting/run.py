"""`whyfor.select`."""

from dataclasses import asdict
from typing import Any, Unpack

from whyfor.auditing.sealing import Sealer
from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.jobs import announced
from whyfor.core.processes import on_main_process
from whyfor.data.corpus import Corpus, load_corpus
from whyfor.data.examples import Example
from whyfor.data.sources import open_source
from whyfor.data.split_names import UNSPLIT
from whyfor.data.splits import train_and_eval
from whyfor.scoring.settings import resolve
from whyfor.selecting import verification
from whyfor.selecting.crossfit import cross_fit
from whyfor.selecting.export import files_for, hand_back
from whyfor.selecting.result import Selection
from whyfor.selecting.rule import Graded, Rule, faults_of
from whyfor.training.keywords import Path, ScorerKeywords, separate

#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128


def select(
    data: Any,
    *,
    out: Path | None = None,
    keep: float | None = None,
    threshold: float | None = None,
    best_per_question: bool = False,
    audit_only: bool = False,
    verify: bool = False,
    eval: Any = None,
    rationale: str | None = None,
    data_dir: Path | None = None,
    **keywords: Unpack[ScorerKeywords],
) -> Selection:
    """Keep the rationales that are worth training on. With `verify`, test that choice.

    `out` gets the kept rows with all their columns, and a file beside it the dropped ones. The
    other keywords are those of `score`.
    """
    rule = Rule(keep, threshold, best_per_question)
    columns, overrides = separate(keywords, ScorerKeywords, rationale)
    overrides.setdefault("target_length", _CHAIN_TOKENS)
    if eval is not None and not verify:
        raise InputError("--eval names the rows on which --verify tests. Give both, or neither.")
    files = files_for(expanded(out), data, eval) if out is not None else None
    source = open_source(data, data_dir, "rationales")
    tokens = max(overrides.get("max_length", 512), overrides["target_length"])
    corpus = load_corpus(
        source, eval=eval, columns=columns, data_dir=data_dir, abridge=_CHARACTERS_A_TOKEN * tokens
    )

    @announced("select", data)
    def work() -> Selection:
        settings = resolve(corpus, **overrides) if verify or not audit_only else None
        candidates, unanswered = _candidates(corpus)
        seal = Sealer(corpus)
        faults, signals = faults_of(corpus, seal), {}
        train, tested = train_and_eval(corpus, 0) if settings else ([], [])
        if settings and not audit_only:
            taught = {id(row) for row in train}
            held_out = [row for row in candidates if id(row) not in taught]
            signals = cross_fit(train, held_out, seal, settings)

        def graded(rows: list[Example]) -> list[Graded]:
            return [
                Graded(row, faults.get(row.position), signals.get(row.position)) for row in rows
            ]

        everyone = graded([*candidates, *unanswered])
        dropped = rule.dropped(everyone[: len(candidates)])
        dropped |= {row.position: faults.get(row.position, "no_answer") for row in unanswered}
        record = {
            "data": corpus.name,
            "model": settings.model.name if settings else None,
            "rule": asdict(rule) | {"audit_only": audit_only},
            **hand_back(source, everyone, dropped, files),
        }
        if settings and verify:
            # By the training rows alone, so that no tested row has a say in what is kept.
            record["verification"] = verification.verify(
                train, rule.dropped(graded(train)), tested, settings
            )
        return Selection.of(record)

    return on_main_process(work)


def _candidates(corpus: Corpus[Example]) -> tuple[list[Example], list[Example]]:
    """Those with an answer, and those without. Rows to test on are left as they are."""
    splits, unanswered = corpus.splits, corpus.own_unanswered
    if len(splits) == 1 or UNSPLIT in splits:
        return corpus.rows, [row for rows in unanswered.values() for row in rows]
    chosen = "train" if "train" in splits else "validation"
    return splits[chosen], unanswered.get(chosen, []) + unanswered.get(UNSPLIT, [])
