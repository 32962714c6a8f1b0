"""The one pass that `audit` and `select` share: from a source to what is wrong with each row."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from whyfor.core.progress import log
from whyfor.data.cells import Fault
from whyfor.data.corpus import by_split
from whyfor.data.examples import Example, question_keys
from whyfor.data.reader import Survey, glance, survey
from whyfor.data.sources import Source, open_source
from whyfor.data.split_names import SPLITS, UNSPLIT, roles_of
from whyfor.data.tables import Table
from whyfor.rationales.audit import leaks
from whyfor.rationales.audit.copies import copy_groups
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.findings import DESCRIPTIVE, FINDINGS, WORST_FIRST
from whyfor.rationales.audit.findings.finding import AuditedCorpus, Finding
from whyfor.rationales.audit.leaks import Repeated
from whyfor.rationales.audit.outcomes import Outcomes, kind_at_sight, outcomes_of
from whyfor.rationales.audit.row_audit import LengthLimit, RowAudit
from whyfor.rationales.audit.scan import characters, scan
from whyfor.rationales.audit.settings import CurationOptions
from whyfor.rationales.audit.workers import Workers

_LONG_WORK_CHARACTERS = 30_000_000


@dataclass
class Inspection:
    survey: Survey
    options: CurationOptions
    #: Whether `too_long` is only a finding, by a model's window, and drops no row.
    keeps_long: bool
    #: Every row of the source, the broken ones too.
    rows: list[RowFacts]
    audited: AuditedCorpus
    outcomes: Outcomes
    #: The rows of each kind of finding, in file order. One that is ignored has none.
    found: dict[str, list[RowFacts]]
    #: For a kind and a row, the row that it repeats.
    matches: dict[tuple[str, RowFacts], Repeated]

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(n for shard in self.survey.shards for n in shard.table.columns))

    @cached_property
    def splits(self) -> dict[str, list[RowFacts]]:
        rows = [row for row in self.audited.rows if row.label or not self.survey.gold]
        return by_split([row.split for row in rows], rows)

    @cached_property
    def audited_rows(self) -> list[RowFacts]:
        """Every row, but for those of a test table that has no answers."""
        return [row for row in self.rows if row.problem or self.survey.shards[row.shard].reader]

    @cached_property
    def test_splits(self) -> set[str]:
        """The splits that are not trained on: validation and test, beside a training split."""
        roles = roles_of(self.splits)
        trained = {roles.train} if roles else set(self.splits)
        return set(SPLITS) - trained if UNSPLIT not in trained else set()

    @cached_property
    def candidates(self) -> list[RowFacts]:
        """The rows that `select` ranks. A validation or test row goes only for a fault."""
        return [r for r in self.audited_rows if r.problem or r.split not in self.test_splits]

    def faults(self) -> dict[RowFacts, str]:
        """Return the reason for each row that `select --audit-only` drops."""
        return self._worst_of(self.dropping)

    def doubts(self) -> dict[RowFacts, str]:
        """Return the worst finding that only ranks a row down, for each row that has one."""
        return self._worst_of([finding for finding in WORST_FIRST if finding.ranks_down])

    def _worst_of(self, findings: list[Finding]) -> dict[RowFacts, str]:
        return {
            row: finding.kind
            for finding in reversed(findings)
            for row in self.found[finding.kind]
            if finding.in_tests or row.split not in self.test_splits
        }

    @property
    def dropping(self) -> list[Finding]:
        """The findings that drop a row under these options, from the worst."""
        asked = self.options.also_dropped()

        def drops_unasked(finding: Finding) -> bool:
            if finding.unchecked and self.options.keep_unchecked:
                return False
            return finding.drops and not (finding.kind == "too_long" and self.keeps_long)

        return [each for each in WORST_FIRST if each.kind in asked or drops_unasked(each)]

    def kinds_by_position(self) -> dict[int, list[str]]:
        kinds: dict[int, list[str]] = {}
        for kind, rows in self.found.items():
            for row in () if kind in DESCRIPTIVE else rows:
                kinds.setdefault(row.position, []).append(kind)
        return kinds

    def place(self, row: RowFacts) -> str:
        return self.survey.shards[row.shard].table.place(row.number)

    def match_of(self, row: RowFacts) -> Repeated:
        return Repeated(row.id, self.place(row))

    def read_again(
        self, rows: Iterable[RowFacts], read: Callable[[Table], Iterator[Any]] | None = None
    ) -> Iterator[tuple[RowFacts, Any]]:
        """Yield the cells, or what `read` gives, for each of these rows. They are in file order."""
        for place, members in groupby(rows, lambda row: row.shard):
            shard, wanted = self.survey.shards[place], {row.number: row for row in members}
            for number, content in read(shard.table) if read else shard.entries_at(set(wanted)):
                if number in wanted:
                    yield wanted.pop(number), content
            shard.check_unchanged()

    def examples(self, rows: Iterable[RowFacts]) -> Iterator[tuple[RowFacts, Example]]:
        """Read their texts again. A broken row has its place and its fault as its question."""
        in_order = sorted(set(rows), key=lambda row: row.position)
        readers = [shard.reader for shard in self.survey.shards]
        sound = self.read_again(r for r in in_order if readers[r.shard] and not r.problem)
        for row in in_order:
            if (read := readers[row.shard]) and not row.problem:
                found, cells = next(sound)
                if found is not row or isinstance(cells, Fault):
                    self.survey.shards[row.shard].check_unchanged()
                example = read(row.number, cells)
                example.id, example.position = row.id, row.position
                yield row, example
            else:
                problem = f"{self.place(row)}: {row.problem}"
                yield row, Example(row.id, problem, (), "", "", "", position=row.position)
        next(sound, None)  # Its last step checks that the file has not changed.


def inspect(data: Any, options: CurationOptions, limit: LengthLimit | None = None) -> Inspection:
    """Read each row's facts, then settle what takes all rows: copies, votes and leaks."""
    executor = options.chosen_executor()
    options.also_dropped()  # A misspelt kind is refused before any work.
    source = open_source(data, options.data_dir, "rationales", streaming=True)
    benchmark = [
        row
        for each in options.benchmarks()
        for row in leaks.read_benchmark(each, options.columns(), options.data_dir)
    ]
    is_long = sum(characters(table) for _, table in source.tables) > _LONG_WORK_CHARACTERS
    with Workers(executor, len(source.tables), is_long) as workers:
        plan, kind, rows = _read(source, options, limit, workers)
        inspection, copies = _settle_answers(plan, kind, rows, options, limit, workers)
        ignored = options.ignored()
        if not ignored >= {"in_benchmark", "near_benchmark", "shared_question"}:
            _find_leaks(inspection, benchmark, workers)
    inspection.found |= {each: [] for each in ignored}
    if "copy" not in ignored:
        spare = _spare_copies(copies, inspection.faults())
        inspection.matches |= {("copy", r): inspection.match_of(kept) for r, kept in spare.items()}
        inspection.found["copy"] = sorted(spare, key=lambda row: row.position)
    return inspection


def _read(
    source: Source, options: CurationOptions, limit: LengthLimit | None, workers: Workers
) -> tuple[Survey, str | None, list[RowFacts]]:
    """Return how the rows are read, their kind if it is clear at sight, and their facts.

    A large source is parsed once, as its first rows say to. That pass also looks through all the
    rows, and only if they are to be read otherwise is there a second.
    """

    def audits_for(plan: Survey) -> tuple[str | None, list[RowAudit]]:
        kind, has_labels = kind_at_sight(plan, options), plan.labels is not None
        is_plain = kind == "rationales"
        return kind, [RowAudit(s.reader, s.split, has_labels, limit, is_plain) for s in plan.shards]

    if guess := glance(source, options.columns()):
        log.info("Going by the first rows: %s", guess.shards[0].summary)
    plan = guess or survey(source, options.columns())
    kind, audits = audits_for(plan)
    guessed = [audit.signature() for audit in audits]
    rows, looks = scan(plan, audits, workers)
    if guess:
        plan = survey(source, options.columns(), looks, guess)
        kind, audits = audits_for(plan)
        if [audit.signature() for audit in audits] != guessed:
            log.info("Later rows show that all must be read otherwise.")
            rows.clear()
            rows, _ = scan(plan, audits, workers)
    return plan, kind, rows


def _settle_answers(
    plan: Survey,
    kind: str | None,
    rows: list[RowFacts],
    options: CurationOptions,
    limit: LengthLimit | None,
    workers: Workers,
) -> tuple[Inspection, list[list[RowFacts]]]:
    """Return all but the leaks, and the groups of copies, each of which has one vote."""
    ignored = options.ignored()
    read = [row for row in rows if not row.problem and plan.shards[row.shard].reader]
    unlabelled = [row for row in read if not row.label] if plan.gold else []
    if unlabelled and not (options.keep_unchecked or "no_answer" in ignored):
        read = [row for row in read if row.label]
    audited = AuditedCorpus(read, dict(zip(read, question_keys(read), strict=True)))
    copies = [] if "copy" in ignored and plan.gold else copy_groups(read, workers)
    _ask_alike(copies, audited.questions)
    outcomes = outcomes_of(audited, copies, bool(plan.gold), kind, options.min_agreement, workers)
    found = _by_kind(audited, outcomes)
    found["broken"], found["no_answer"] = [row for row in rows if row.problem], unlabelled
    keeps_long = not (limit and limit.is_given)
    return Inspection(plan, options, keeps_long, rows, audited, outcomes, found, {}), copies


def _ask_alike(copies: list[list[RowFacts]], questions: dict[RowFacts, str]) -> None:
    """Copies ask one question, however they spell it: that which the most other rows ask."""
    askers = Counter(questions.values())
    for group in copies:
        own = Counter(questions[row] for row in group)
        usual = max(own, key=lambda key: (askers[key] - own[key], -len(key)))
        questions.update(dict.fromkeys(group, usual))


def _by_kind(audited: AuditedCorpus, outcomes: Outcomes) -> dict[str, list[RowFacts]]:
    found: dict[str, list[RowFacts]] = {kind: [] for kind in FINDINGS}
    for row in audited.rows:
        for kind in row.kinds:
            found[kind].append(row)
        if outcome := outcomes.finding(row):
            found[outcome].append(row)
    return found | {k: each.in_corpus(audited) for k, each in FINDINGS.items() if each.in_corpus}


def _spare_copies(
    groups: list[list[RowFacts]], faults: dict[RowFacts, str]
) -> dict[RowFacts, RowFacts]:
    """Pair each copy with the row that stays in its place: the first that has no other fault."""
    spare: dict[RowFacts, RowFacts] = {}
    for group in groups:
        kept = next((row for row in group if row not in faults), group[0])
        spare |= {row: kept for row in group if row is not kept}
    return spare


def _find_leaks(
    inspection: Inspection, benchmark: list[tuple[Example, Repeated]], workers: Workers
) -> None:
    """Hold each split against the benchmark and against every later split."""
    asking = [row for row in inspection.audited_rows if row.question]
    splits = by_split([row.split for row in asking], asking)
    found: dict[tuple[str, RowFacts], Repeated] = {}

    def hold(rows: list[RowFacts], known: Sequence[leaks.Asking], matches: list[Repeated]) -> None:
        for repeat in leaks.shared_out(known, rows, workers):
            row, kind = rows[repeat.row], "in_benchmark" if repeat.same else "near_benchmark"
            found.setdefault((kind, row), matches[(repeat.same or repeat.similar)[0]])
            for other in (known[place] for place in repeat.same):
                if isinstance(other, RowFacts):
                    found.setdefault(("shared_question", other), inspection.match_of(row))

    unanswered = [shard.table for shard in inspection.survey.shards if not shard.reader]
    columns = inspection.options.columns()
    outside = benchmark + [row for each in unanswered for row in leaks.questions_in(each, columns)]
    hold(asking, [row for row, _ in outside], [match for _, match in outside])
    earlier: list[RowFacts] = []
    for later in (splits[split] for split in SPLITS if split in splits):
        if earlier:
            hold(earlier, later, list(map(inspection.match_of, later)))
        earlier += later

    for kind, row in sorted(found, key=lambda key: key[1].position):
        if kind != "near_benchmark" or ("in_benchmark", row) not in found:
            inspection.found[kind].append(row)
            inspection.matches[kind, row] = found[kind, row]
