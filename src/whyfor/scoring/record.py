"""Score a corpus, and write down all that was found as one record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from whyfor.auditing.naming import answer_spans
from whyfor.auditing.sealing import Sealer
from whyfor.core.cache import fingerprint
from whyfor.core.executors import Executor
from whyfor.core.intervals import group_numbers
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.data.cells import quoted
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.prompts import baseline_prompt
from whyfor.models.base_models import has_unlearnt_template
from whyfor.models.sources import DECODER, warn_of_unknown_tokens
from whyfor.scoring.arms import Arm
from whyfor.scoring.controls import METHOD_VERSION, SEALED, SealedRow, control_arms
from whyfor.scoring.experiments import Experiment, works
from whyfor.scoring.fine_tunes import PROMPT_VERSION, Outputs, run
from whyfor.scoring.luck import INTERVAL_VERSION
from whyfor.scoring.next_run import Planner
from whyfor.scoring.outcomes import Outcome, Sample
from whyfor.scoring.result import (
    BB,
    II,
    CutRationales,
    Predictions,
    Score,
    ScoredRow,
    ScoreRowCounts,
)
from whyfor.scoring.settings import ScorerConfig, ScorerSettings
from whyfor.scoring.treu import treu_arms, treu_figures
from whyfor.scoring.verdict import control_figures, effects_of
from whyfor.training.dispatch import complete, settled_precision
from whyfor.version import __version__


def arms_of(
    sample: Sample, seal: Sealer | None, self_rationalization: bool = False
) -> tuple[list[Arm], list[SealedRow]]:
    """With a sealer, the controls' arms too, and the evaluation rows as they were sealed."""
    sealed = SealedRow.all_of(sample.eval, seal) if seal else []
    controls = control_arms(sample, sealed, seal) if seal else ()
    return [*treu_arms(sample, self_rationalization), *controls], sealed


def submit(
    corpora: Mapping[str, Corpus],
    settings: ScorerConfig,
    executor: Executor,
    controls: bool,
    self_rationalization: bool = False,
) -> ScorerConfig:
    """Have the executor fill the cache for each corpus. Score them with the settings given back."""
    if not executor.kind:
        return settings
    precision = settled_precision(executor, settings.device, settings.precision)
    settings, experiments = replace(settings, precision=precision), []
    for name, corpus in corpora.items():
        sample, seal = Sample.of(corpus, settings), Sealer(corpus) if controls else None
        arms, _ = arms_of(sample, seal, self_rationalization)
        experiments.append(Experiment(name, sample, arms, settings))
    complete(executor, works(experiments), settings.device)
    return settings


def score_corpus(
    corpus: Corpus,
    settings: ScorerConfig,
    asked: ScorerSettings,
    *,
    controls: bool = False,
    self_rationalization: bool = False,
) -> Score:
    """`asked` is the call of `score` that gives this result."""
    if corpus.named and "flan" in settings.model.name.lower():
        log.warning(
            "Flan-T5 was tuned on e-SNLI, ECQA and ComVE, and ECQA has CoS-E's questions: "
            "it may have seen these rows."
        )
    sample = Sample.of(corpus, settings)
    arms, sealed = arms_of(sample, Sealer(corpus) if controls else None, self_rationalization)
    outputs = run(arms, settings)
    outcomes = {name: Outcome.of(sample.eval, seeds) for name, seeds in outputs.tests.items()}
    generated = settings.predict == "generate" and sample.eval[0].choices
    figures: dict[str, Any] = {}
    if controls:
        standings = [each.standing for each in sealed]
        figures = found = control_figures(sample, outcomes, standings, bool(corpus.labels))
        if found.verdict == "inconclusive":
            planner = Planner(sample, arms, settings, asked)
            advice = planner.to_settle(effects_of(sample, outcomes, standings), found.controls)
            figures["next_run"] = advice or ABSENT
    return Score(
        data=corpus.name,
        model=settings.model.name,
        seeds=list(settings.seeds),
        **treu_figures(sample, outcomes, corpus.labels),
        **figures,
        rows=ScoreRowCounts(
            train=len(sample.train[settings.seeds[0]]),
            eval=len(sample.eval),
            dropped=corpus.dropped,
            also_in_training=sample.also_in_training or ABSENT,
        ),
        truncated=_cut_rationales(sample, outputs, settings),
        unknown_tokens=_unknown_tokens(outputs),
        unmatched=_unmatched(outputs) if generated else ABSENT,
        interval_version=INTERVAL_VERSION,
        signature=_signature(sample, settings, outputs, controls),
        per_row=[
            _row(row, index, outcomes, sealed[index] if sealed else None)
            for index, row in enumerate(sample.eval)
        ],
    )


def _cut_rationales(sample: Sample, outputs: Outputs, settings: ScorerConfig) -> CutRationales:
    first = outputs.tests[II][0]
    cut = CutRationales(train=first["train_cut"], eval=sum(row["cut"] for row in first["rows"]))
    if any(cut.values()):
        ids = [row.id for row, seen in zip(sample.eval, first["rows"], strict=True) if seen["cut"]]
        named = f", such as {quoted(ids[:3])}" if ids else ""
        log.warning(
            f"The rationales of {cut.train} training and {cut.eval} evaluation rows were cut "
            f"to fit {settings.max_length} tokens (--max-length){named}."
        )
    return cut


def _unknown_tokens(outputs: Outputs) -> int:
    unknown = sum(row["unknown"] for row in outputs.tests[II][0]["rows"])
    warn_of_unknown_tokens(unknown, "evaluation rows")
    return unknown


def _unmatched(outputs: Outputs) -> dict[str, int]:
    return {
        name: sum(row["chosen"] is None for seed in seeds for row in seed["rows"])
        for name, seeds in outputs.tests.items()
    }


def _signature(sample: Sample, settings: ScorerConfig, outputs: Outputs, controls: bool) -> str:
    """Equal for two scores that differ in their rationales alone."""

    def questions(rows: Sequence[Example]) -> list[tuple[str, str]]:
        return [(baseline_prompt(row), "|".join((row.answer, *row.also))) for row in rows]

    recipe, trained = settings.recipe, [questions(rows) for rows in sample.train.values()]
    drops_template = settings.model.family == DECODER and has_unlearnt_template(settings.model)
    parts = {
        "model": f"{settings.model.short_name}@{outputs.revision[:7]}",
        "train": f"{len(trained[0])}@{fingerprint(trained)[:7]}",
        "eval": f"{len(sample.eval)}@{fingerprint(questions(sample.eval))[:7]}",
        "groups": fingerprint(group_numbers([row.group for row in sample.eval], 0).tolist())[:7],
        "seeds": ",".join(map(str, settings.seeds)),
        "epochs": recipe.epochs,
        "batch": recipe.batch_size,
        "rate": f"{recipe.learning_rate:g}",
        "dropout": "on" if recipe.dropout else "off",
        "tables": "trained" if recipe.train_tables else "fixed",
        "length": f"{settings.max_length},{settings.target_length},{settings.truncate}",
        **({"warmup": recipe.warmup_share} if recipe.warmup_share else {}),
        **({"blocks": "upper"} if recipe.upper_blocks_only else {}),
        **({} if settings.separator else {"prompt": PROMPT_VERSION}),
        **({"controls": METHOD_VERSION} if controls else {}),
        **({"lora": "on"} if settings.lora else {}),
        **({"template": "off"} if drops_template else {}),
        "predict": settings.predict,
        **({} if sample.eval[0].choices else {"matching": "value"}),
        "precision": outputs.precision,
        "version": __version__,
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _row(
    row: Example, index: int, outcomes: Mapping[str, Outcome], sealed: SealedRow | None
) -> ScoredRow:
    outcomes = {name: each for name, each in outcomes.items() if index < each.right.shape[1]}
    right = {name: outcome.right[:, index].mean() for name, outcome in outcomes.items()}
    effect = "helped" if right[II] > right[BB] else "hurt" if right[II] < right[BB] else "no change"
    if sealed and effect == "helped" and (not sealed.text or right[SEALED] <= right[BB]):
        effect = "leaked"
    return ScoredRow(
        id=row.id,
        question=row.question,
        answer=row.answer,
        rationale=row.rationale,
        group=row.group,
        by=row.by,
        choices=list(row.choices),
        marks=answer_spans(row),
        sealed=sealed.text if sealed else ABSENT,
        standing=sealed.standing if sealed else ABSENT,
        effect=effect,
        settings={
            name: Predictions(
                predicted=[seed[index] for seed in outcome.predicted],
                right=outcome.right[:, index].astype(bool).tolist(),
                log_prob=outcome.log_prob[:, index].round(4).tolist(),
            )
            for name, outcome in outcomes.items()
        },
    )
