"""`whyfor.select`: inspect the rows, score them, apply the rule, and write the two files."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from whyfor.core.errors import InputError
from whyfor.core.files import expanded
from whyfor.core.progress import log
from whyfor.core.records import ABSENT
from whyfor.core.settings import command
from whyfor.data.examples import abridged
from whyfor.models.training.recording import recorded
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.inspection import Inspection, inspect
from whyfor.rationales.audit.row_audit import length_limit
from whyfor.rationales.audit.summary import answer_counts, warn
from whyfor.rationales.ratings.learning import learn, rated_rows_for
from whyfor.rationales.ratings.result import Learning
from whyfor.rationales.select import verification
from whyfor.rationales.select.export import files_for, write_both
from whyfor.rationales.select.result import (
    SelectedRow,
    Selection,
    SelectionRowCounts,
    SelectionRule,
)
from whyfor.rationales.select.rule import Graded, Rule
from whyfor.rationales.select.settings import SelectSettings
from whyfor.rationales.signals.listing import measure
from whyfor.rationales.signals.measured import Measured, blended, remarks_on, values_of
from whyfor.rationales.signals.pool import Pool

_SHOWN_CHARACTERS = 2000
#: The record holds rationales until the rows so far have had this much text.
TEXT_CHARACTERS = 50_000_000


@dataclass(frozen=True)
class Ranking:
    #: Each scored row's place in `scores` and `measured`.
    places: dict[RowFacts, int] = field(default_factory=dict)
    scores: list[float] = field(default_factory=list)
    measured: dict[str, Measured] = field(default_factory=dict)
    learning: Learning | None = None

    @property
    def with_parts(self) -> Measured | None:
        """The first signal whose values are made of `ScoreParts`."""
        return next((each for each in self.measured.values() if each.parts), None)


@command(SelectSettings)
@recorded
def select(settings: SelectSettings) -> Selection:
    """Drop the rows that are shown to be faulty, and score the rest. With `verify`, test that.

    `out` gets the kept rows with all their columns, and a file beside it the dropped ones.
    """
    files = files_for(expanded(settings.out)) if settings.out is not None else None
    limit = length_limit(settings.model, settings.max_length) if settings.max_length else None
    _check_signals(settings)

    inspection = inspect(settings.data, settings, limit)
    warnings = warn(inspection)
    pool = Pool(inspection, inspection.candidates, settings, settings.eval)
    training = pool.training if settings.verify else None
    # A row with a fault goes whatever else is true of it, so no judge is paid to read it.
    ranking = _rank(pool.only(~pool.is_faulty), settings)
    rule = _rule(settings, ranking)

    faults, candidates = inspection.faults(), set(inspection.candidates)
    judged = [row for row in inspection.rows if row in candidates or row in faults]
    graded = _graded(judged, inspection, ranking)
    dropped = rule.dropped([each for each in graded if each.row in candidates])
    dropped |= {row.position: fault for row, fault in faults.items()}
    if files:
        write_both(files, inspection, graded, dropped)

    kept = [each for each in graded if each.row.position not in dropped]
    cut = {place for each in ranking.measured.values() for place in each.cut}
    is_named = bool(settings.signals() or settings.rating)
    result = Selection(
        data=inspection.survey.name,
        model=ranking.with_parts.model if ranking.with_parts else None,
        rule=SelectionRule(
            keep=rule.keep,
            threshold=rule.threshold,
            best_per_question=rule.best_per_question,
            audit_only=settings.audit_only,
            precision_target=settings.precision_target or ABSENT,
            drop=sorted(rule.doubts) or ABSENT,
        ),
        out=files and str(files[0]),
        dropped_out=files and str(files[1]),
        rows=SelectionRowCounts(
            kept=len(kept), dropped=len(dropped), untouched=len(inspection.rows) - len(graded)
        ),
        reasons=dict(Counter(dropped.values()).most_common()),
        doubts=dict(Counter(kind for each in kept for kind in each.doubts).most_common()),
        answers=answer_counts(inspection),
        warnings=warnings,
        truncated_ids=[row.id for row, place in ranking.places.items() if place in cut],
        signals=(list(ranking.measured) or settings.signals()) if is_named else ABSENT,
        learning=ranking.learning or ABSENT,
        per_row=_per_row(inspection, graded, dropped, ranking if is_named else Ranking()),
    )
    if training:
        # By the training rows alone, so that no tested row has a say in what is kept.
        going = rule.dropped(_graded(map(training.facts, training.train), inspection, ranking))
        gone = {row.position for row in training.train if training.facts(row).position in going}
        result.model = training.config.model.name
        result.verification = verification.verify(
            training.train, gone, training.tested, training.config
        )
    return result


def _check_signals(settings: SelectSettings) -> None:
    if not settings.verify:
        settings.warn_of_unread_training()
    names = settings.ranked_by()
    weaknesses = sorted(settings.also_dropped().intersection(settings.weaknesses))
    if weaknesses and {"select", "plausibility", "usefulness"}.isdisjoint(names):
        raise InputError(
            f"--drop {weaknesses[0]} goes by a part of the default score, which these options "
            "leave out. Add --signal plausibility."
        )


def _rank(pool: Pool, settings: SelectSettings) -> Ranking:
    """Score the rows: from ratings, by the named signals, or by the default one."""
    rated = rated_rows_for(pool.inspection, settings) if settings.rating else None
    places = {row: place for place, row in enumerate(pool.facts)}
    if not places:
        return Ranking()
    if rated:
        learnt = learn(rated, pool, settings.precision_target)
        return Ranking(places, learnt.scores.tolist(), learnt.measured, learnt.record)
    if not (names := settings.ranked_by()):
        return Ranking(places, pool.weights.tolist())
    measured = measure(pool, names)
    scores = blended([each.values for each in measured.values()])
    if np.isnan(scores).all():
        raise InputError(f"No row got a score from {' and '.join(names)}, so none can be ranked.")
    if unscored := int(np.isnan(scores).sum()):
        log.warning("Rows with no score, which --keep and --threshold drop: %s.", f"{unscored:,}")
    weights = 1 if "select" in names else pool.weights  # that signal has them already
    return Ranking(places, (scores * weights).tolist(), measured)


def _rule(settings: SelectSettings, ranking: Ranking) -> Rule:
    doubts = settings.also_dropped()
    rule = Rule(settings.keep, settings.threshold, settings.best_per_question, doubts)
    if not settings.precision_target:
        return rule
    if ranking.learning and (threshold := ranking.learning.promise.threshold) is not None:
        return replace(rule, threshold=threshold)
    log.warning("The ratings cannot promise that precision, so no row is kept.")
    return replace(rule, keeps_none=True)


def _graded(rows: Iterable[RowFacts], inspection: Inspection, ranking: Ranking) -> list[Graded]:
    faults, doubts, with_parts = inspection.faults(), inspection.doubts(), ranking.with_parts

    def graded(row: RowFacts) -> Graded:
        if (place := ranking.places.get(row)) is None:
            return Graded(row, faults.get(row), 0.0)
        parts = with_parts.parts[place] if with_parts else None
        return Graded(row, None, ranking.scores[place], parts, doubts.get(row))

    return list(map(graded, rows))


def _per_row(
    inspection: Inspection, graded: list[Graded], dropped: dict[int, str], named: Ranking
) -> list[SelectedRow]:
    endings, size = {}, 0
    long_ones = inspection.examples(each.row for each in graded if each.row.signature)
    for row in (each.row for each in graded):
        text = next(long_ones)[1].rationale if row.signature else row.short_text
        endings[row] = text[-_SHOWN_CHARACTERS:]
        if (size := size + len(text)) > TEXT_CHARACTERS:
            break

    def line(each: Graded) -> SelectedRow:
        row, parts, reason = each.row, each.parts, dropped.get(each.row.position)
        match = inspection.matches.get((reason or "", row))
        question = f"{inspection.place(row)}: {row.problem}" if row.problem else row.question
        found = SelectedRow(
            id=row.id,
            position=row.position,
            question=abridged(question, 2 * _SHOWN_CHARACTERS),
            answer=row.answer,
            by=row.by,
            choices=list(row.choices),
            rationale=endings.get(row, ""),
            kept=reason is None,
            reason=reason,
            outcome=inspection.outcomes.outcome(row),
            match=match.id if match else None,
            doubts=each.doubts or ABSENT,
            score=each.known_score,
            fit=parts.fit if parts else None,
            help=parts.help if parts else None,
            misleads=parts.misleads if parts else None,
        )
        if named.measured and (place := named.places.get(row)) is not None:
            found.signals = values_of(named.measured, place)
            found.update(remarks_on(named.measured, place))
        return found

    return list(map(line, graded))
