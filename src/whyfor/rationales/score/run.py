"""`whyfor.score`: draw the rows, run the arms, and write down all that was found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from whyfor.core.cache import fingerprint
from whyfor.core.intervals import group_numbers
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.core.settings import command
from whyfor.core.work import Executor
from whyfor.data.cells import quoted
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example, baseline_prompt
from whyfor.models.sources import DECODER, has_unlearnt_template, warn_of_unknown_tokens
from whyfor.models.training.dispatch import complete, settled_precision
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.naming import answer_spans
from whyfor.rationales.audit.votes import load_answered
from whyfor.rationales.score.arms import Arm
from whyfor.rationales.score.controls import METHOD_VERSION, control_arms
from whyfor.rationales.score.experiments import Experiment, works
from whyfor.rationales.score.fine_tunes import Outputs, run
from whyfor.rationales.score.next_run import RunPlanner, refuse_unreadable
from whyfor.rationales.score.outcomes import INTERVAL_VERSION, Outcome, Sample
from whyfor.rationales.score.records import (
    BB,
    CANNOT_DO_TASK,
    II,
    SEALED,
    CutRationales,
    Predictions,
    ScoredRow,
    ScoreRowCounts,
)
from whyfor.rationales.score.result import Score
from whyfor.rationales.score.sealer import Sealer
from whyfor.rationales.score.settings import ScorerConfig, ScoreSettings, VerdictSettings
from whyfor.rationales.score.treu import treu_arms, treu_figures
from whyfor.rationales.score.verdict import (
    Effects,
    control_figures,
    is_beyond_model,
    is_settled,
    verdict_of,
)
from whyfor.version import __version__

#: How a signature names each prompt. The paper's is 1, and is left out.
_PROMPT_NUMBERS = {"plain": 2, "flan": 3}


@command(ScoreSettings)
@recorded
def score(settings: ScoreSettings) -> Score:
    """Fine-tune with and without the rationales, and measure how much they help (TREU).

    `data` may also be a list of dicts, a frame or a `Dataset`.
    """
    executor = settings.chosen_executor()
    corpus = load_answered(
        settings.data, eval=settings.eval, columns=settings.columns(), data_dir=settings.data_dir
    )
    scoring = Scoring(corpus, settings, settings.self_rationalization)
    submit({corpus.name: scoring}, executor)
    return scoring.score()


class Scoring:
    """One corpus on its way to a score: the rows that were drawn, and the arms to run on them."""

    def __init__(
        self, corpus: Corpus, asked: VerdictSettings, self_rationalization: bool = False
    ) -> None:
        self.corpus, self.asked, self.config = corpus, asked, asked.config(corpus)
        self.sample = Sample.of(corpus, self.config)
        if not corpus.named:
            refuse_unreadable(self.sample.eval, self.config.model)
        if corpus.named and self.config.model.is_flan:
            log.warning(
                "Flan-T5 was tuned on e-SNLI, ECQA and ComVE, and ECQA has CoS-E's questions: "
                "it may have seen these rows."
            )
        self.arms: list[Arm] = list(treu_arms(self.sample, self_rationalization))
        self.sealer = Sealer(corpus, asked.encoder, asked.device) if asked.controls else None
        self.sealed = self.sealer.seal(self.sample.eval) if self.sealer else []
        if self.sealer:
            self.arms += control_arms(
                self.sample, self.sealed, self.sealer, self.config.prompt == "flan"
            )
            # Each model takes all its tests in one turn, so that it is loaded once.
            self.arms.sort(key=lambda arm: (arm.seed, arm.label != "Baseline"))

    def score(self) -> Score:
        """Run whatever the cache lacks, and write down all that was found."""
        corpus, sample, config = self.corpus, self.sample, self.config
        outputs = run(self.arms, config)
        outcomes = {name: Outcome.of(sample.eval, seeds) for name, seeds in outputs.tests.items()}
        generated = config.predict == "generate" and sample.eval[0].choices
        result = Score(
            data=corpus.name,
            model=config.model.name,
            seeds=list(config.seeds),
            **treu_figures(sample, outcomes, corpus.labels),
            rows=ScoreRowCounts(
                train=len(sample.train[config.seeds[0]]),
                eval=len(sample.eval),
                dropped=corpus.dropped,
                also_in_training=sample.also_in_training or ABSENT,
            ),
            truncated=_cut_rationales(sample, outputs, config),
            unknown_tokens=_unknown_tokens(outputs),
            unmatched=_unmatched(outputs) if generated else ABSENT,
            interval_version=INTERVAL_VERSION,
            signature=_signature(sample, config, outputs, self.sealer),
            per_row=[_row(row, index, outcomes) for index, row in enumerate(sample.eval)],
        )
        self._add_verdict(result, outcomes)
        return result

    def _add_verdict(self, result: Score, outcomes: Mapping[str, Outcome]) -> None:
        sample, next_run = self.sample, None
        planner = RunPlanner(sample, self.arms, self.config, self.asked)
        if self.sealer:
            effects = Effects.of(sample, outcomes, self.sealer.fixed_labels)
            result.sealed, result.controls = control_figures(
                sample, outcomes, effects, self.sealer.fixed_labels
            )
            result.verdict = verdict_of(result.sealed, result.controls)
            for row, text, helped in zip(result.per_row, self.sealed, effects.help.T, strict=True):
                _add_controls(row, text, helped)
            if not (is_settled(result.sealed, result.controls) or result.is_too_easy):
                next_run = planner.to_settle(effects, result.controls)
        helps = "helps" in result.get("verdict", "")
        if result.is_unreadable or is_beyond_model(sample, outcomes, result.chance, helps):
            result.verdict = CANNOT_DO_TASK
            next_run = planner.with_stronger_model(result.is_unreadable)
        if next_run:
            result.next_run = next_run


def submit(scorings: Mapping[str, Scoring], executor: Executor) -> None:
    """Have the executor fill the cache for each scoring, in the precision that its jobs take."""
    if not executor.kind:
        return
    first = next(iter(scorings.values())).config
    precision = settled_precision(executor, first.device, first.precision)
    for each in scorings.values():
        each.config = replace(each.config, precision=precision)
    experiments = [Experiment(name, s.sample, s.arms, s.config) for name, s in scorings.items()]
    complete(executor, works(experiments), first.device)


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


def _signature(
    sample: Sample, settings: ScorerConfig, outputs: Outputs, sealer: Sealer | None
) -> str:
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
        **({} if settings.blocks == "all" else {"blocks": settings.blocks}),
        **({} if settings.prompt == "paper" else {"prompt": _PROMPT_NUMBERS[settings.prompt]}),
        **({"controls": METHOD_VERSION} if sealer else {}),
        **({"encoder": encoder} if sealer and (encoder := sealer.signature()) else {}),
        **({"lora": "on"} if settings.lora else {}),
        **({"template": "off"} if drops_template else {}),
        "predict": settings.predict,
        **({} if sample.eval[0].choices else {"matching": "value"}),
        "precision": outputs.precision,
        "version": __version__,
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items())


def _row(row: Example, index: int, outcomes: Mapping[str, Outcome]) -> ScoredRow:
    outcomes = {name: each for name, each in outcomes.items() if index < each.right.shape[1]}
    right = {name: outcome.right[:, index].mean() for name, outcome in outcomes.items()}
    effect = "helped" if right[II] > right[BB] else "hurt" if right[II] < right[BB] else "no change"
    return ScoredRow(
        id=row.id,
        question=row.question,
        answer=row.answer,
        rationale=row.rationale,
        group=row.group,
        by=row.by,
        choices=list(row.choices),
        marks=answer_spans(row),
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


def _add_controls(row: ScoredRow, sealed: str, helped: np.ndarray) -> None:
    row.sealed, row.help = sealed, helped.round(4).tolist()
    is_gone = not sealed or sum(row.settings[SEALED].right) <= sum(row.settings[BB].right)
    if row.effect == "helped" and is_gone:
        row.effect = "leaked"
