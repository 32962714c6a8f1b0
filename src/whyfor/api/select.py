"""`whyfor.select`."""

import pathlib
from collections import Counter
from dataclasses import asdict
from typing import Any, Unpack

from whyfor.api.keywords import Path, ScorerKeywords, separate
from whyfor.data.copies import originals, suffix_of, write_rows
from whyfor.data.corpus import Corpus, load_corpus
from whyfor.data.examples import Example
from whyfor.data.sources import Source, open_source, refuse_to_replace
from whyfor.data.split_names import UNSPLIT, split_named
from whyfor.data.splits import train_and_eval
from whyfor.errors import InputError
from whyfor.report.selection import Selection
from whyfor.scoring import verification
from whyfor.scoring.crossfit import cross_fit
from whyfor.scoring.sealing import Sealer
from whyfor.scoring.selection import Graded, Rule, faults_of
from whyfor.scoring.settings import resolve
from whyfor.training.team import led

#: No tokenizer needs more characters than this for a token of usual text.
_CHARACTERS_A_TOKEN = 16
_CHAIN_TOKENS = 128
_SHOWN_CHARACTERS = 2000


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
    files = files_for(pathlib.Path(out), data, eval) if out is not None else None
    source = open_source(data, data_dir, "rationales")
    tokens = max(overrides.get("max_length", 512), overrides["target_length"])
    corpus = load_corpus(
        source, eval=eval, columns=columns, data_dir=data_dir, abridge=_CHARACTERS_A_TOKEN * tokens
    )

    def work() -> Selection:
        settings = resolve(corpus, **overrides) if verify or not audit_only else None
        candidates, seal = _candidates(corpus), Sealer(corpus)
        faults, worth = faults_of(corpus, seal), {}
        train, tested = train_and_eval(corpus, 0) if settings else ([], [])
        if settings and not audit_only:
            taught = {id(row) for row in train}
            held_out = [row for row in candidates if id(row) not in taught]
            worth = cross_fit(train, held_out, seal, settings)

        def graded(rows: list[Example]) -> list[Graded]:
            return [Graded(row, faults.get(row.position), worth.get(row.position)) for row in rows]

        unanswered = [row for row in corpus.unanswered if row.position < corpus.own_rows]
        everyone = graded([*candidates, *unanswered])
        dropped = rule.dropped(everyone[: len(candidates)])
        dropped |= {row.position: faults.get(row.position, "no_answer") for row in unanswered}
        record = {
            "data": corpus.name,
            "model": settings.model.name if settings else None,
            "rule": asdict(rule) | {"audit_only": audit_only},
            **_hand_back(source, everyone, dropped, files),
        }
        if settings and verify:
            # By the training rows alone, so that no tested row has a say in what is kept.
            record["verification"] = verification.verify(
                train, rule.dropped(graded(train)), tested, settings
            )
        return Selection(record)

    return led(work)


def files_for(out: pathlib.Path, *inputs: Any) -> tuple[pathlib.Path, pathlib.Path]:
    """Those of the kept rows and of the dropped ones."""
    at = out.name.lower().rindex(suffix_of(out))
    files = out, out.with_name(f"{out.name[:at]}.dropped{out.name[at:]}")
    for file in files:
        refuse_to_replace(file, *inputs)
    return files


def _candidates(corpus: Corpus[Example]) -> list[Example]:
    """Rows to test on are left as they are."""
    splits = corpus.splits
    if len(splits) == 1 or UNSPLIT in splits:
        return corpus.rows
    return splits.get("train") or splits["validation"]


def _hand_back(
    source: Source,
    graded: list[Graded],
    dropped: dict[int, str],
    files: tuple[pathlib.Path, pathlib.Path] | None,
) -> dict[str, Any]:
    scores = {each.row.position: round(each.score, 4) for each in graded}
    kept, gone, untouched = [], [], 0
    for position, record in enumerate(originals(source)):
        if position not in scores:
            split = next((v for k, v in record.items() if k.lower() == "split"), "")
            if split_named(str(split)) in ("validation", "test"):
                untouched += 1
            else:
                dropped[position] = "no_answer"
        if position in dropped:
            why = {"whyfor_reason": dropped[position], "whyfor_score": scores.get(position, 0.0)}
            gone.append(record | why)
        else:
            kept.append(record)
    if files:
        columns = [name for _, table in source.tables for name in table.columns]
        write_rows(files[1], gone, [*columns, "whyfor_reason", "whyfor_score"])
        write_rows(files[0], kept, columns)
    judged = [each for each in graded if each.row.position not in dropped]
    return {
        "out": files and str(files[0]),
        "dropped_out": files and str(files[1]),
        "rows": {"kept": len(kept) - untouched, "dropped": len(gone), "untouched": untouched},
        "reasons": dict(Counter(dropped.values()).most_common()),
        "kept_with_faults": sum(bool(each.fault) for each in judged),
        "truncated_ids": [each.row.id for each in graded if each.worth and each.worth.cut],
        "per_row": [_row(each, dropped.get(each.row.position)) for each in graded],
    }


def _row(graded: Graded, reason: str | None) -> dict[str, Any]:
    row, worth = graded.row, graded.worth
    return {
        **{key: getattr(row, key) for key in ("id", "position", "question", "answer", "by")},
        "choices": list(row.choices),
        "rationale": row.rationale[-_SHOWN_CHARACTERS:],
        "kept": reason is None,
        "reason": reason,
        "score": graded.score,
        **{key: worth and getattr(worth, key) for key in ("fit", "help", "misleads")},
    }
