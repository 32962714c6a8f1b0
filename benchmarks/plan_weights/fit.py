"""Fit the weights that ship in src/whyfor/plans/weights.json.

    python benchmarks/plan_weights/fit.py --data-dir DIR [--rounds 3] [--resume]

It reads DIR/databases/develop, which is from Spider, and the synthetic graphs of synthetic.py.
No weight is about one graph. The confidence is fitted to answers by weights that never saw the
graph in question, and the figures that it prints come from those answers too.
"""

import argparse
import json
import math
import tomllib
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from synthetic import WORLDS, World

import whyfor
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans import weights as weights_module
from whyfor.answers.plans.declining import LEAST_CONFIDENCE, names_only
from whyfor.answers.plans.fitting import Choices, fit_confidence, fit_ranking
from whyfor.answers.plans.lexicon import ENCODER, Lexicon
from whyfor.answers.plans.marks import answer_set
from whyfor.answers.plans.planner import Decision, Planner
from whyfor.answers.plans.search import Candidate
from whyfor.answers.plans.steps import Hop, Top
from whyfor.answers.plans.teaching import Lesson
from whyfor.answers.plans.weights import OWN, Weights, shipped
from whyfor.core.files import home
from whyfor.graph.store import Graph

CREDIT = (
    "Fitted on 24 databases of Spider (Yu et al. 2018, CC BY-SA 4.0), in Cloudera's corrected "
    "copy, and on synthetic graphs. See benchmarks/plan_weights/fit.py."
)
FOLDS, QUESTIONS_A_WORLD = 4, 140
#: A feature gets a weight only if so many graphs have it.
LEAST_GRAPHS = 3
#: A plan that leaves a word of substance out is declined, even where its answer would be right.
FIXED = ("skip substance", "skip term", "skip what is asked")
RANKING_PULL, CONFIDENCE_PULL = 2.0, 5.0
PRIOR = tomllib.loads(Path(__file__).with_name("prior.toml").read_text())


@dataclass
class Row(Lesson):
    graph: str = ""
    #: Of a question from Spider, how many columns its answer has, and its query.
    columns: int = 0
    sql: str = ""
    #: Of a question with no answer, whether the graph lacks the `fact` or the whole `relation`.
    lacks: str = ""

    @property
    def fold(self) -> int:
        return zlib.crc32(self.graph.split()[0].encode()) % FOLDS

    def is_right(self, candidate: Candidate) -> bool:
        given = self.gives(candidate.plan)
        if self.lacks:
            return self.lacks == "fact" and "way lacking" in candidate.features and not given
        # Where the query cuts a tie, a plan gives all the tied rows.
        tied = "limit" in self.sql and self.answers < given and len(given) <= 3 * len(self.answers)
        return given == self.answers or (tied and any(map(_keeps_a_top, candidate.plan.steps)))

    def choices(self) -> Choices:
        """A plan that is right by luck reads columns that the query does not, and is left out."""
        found = [own for own in self.found.values() if not self.is_right(own) or self._is_apt(own)]
        return Choices([own.features for own in found], list(map(self.is_right, found)))

    def _is_apt(self, candidate: Candidate) -> bool:
        index, steps = self.planner.index, candidate.plan.steps
        links = [step.link for step in steps if isinstance(step, Hop)]
        links += [link for step in steps if hasattr(step, "measure") for link in step.measure.links]
        read = [index.relations[link >> 1] for link in links if index.holds_values(link)]
        names = [own.name.partition(".")[2].lower() for own in read if not own.role]
        if not self.sql or "select *" in self.sql:
            return True
        is_ranked = any(word in self.sql for word in ("limit", "max(", "min("))
        return all(name in self.sql for name in names) and is_ranked >= any(
            map(_keeps_a_top, steps)
        )


def _keeps_a_top(step: object) -> bool:
    return isinstance(step, Top) and step.count is not None


def read_rows(data: Path, lexicon: Lexicon) -> list[Row]:
    sets = [
        (path.stem, path, [json.loads(line) for line in path.with_suffix(".jsonl").open()])
        for path in sorted((data / "databases" / "develop").glob("*.sqlite"))
    ]
    for name in WORLDS:
        for with_kinds in (True, False):
            world = World(name, with_kinds)
            sets.append((f"{name} {with_kinds}", world.triples, world.questions(QUESTIONS_A_WORLD)))
    rows = []
    for name, source, own in sets:
        graph = Graph.open(whyfor.graph.build(source, out=home() / "plan-graphs" / name))
        planner = Planner(graph, lexicon, Weights(PRIOR))
        rows += [
            Row(
                planner,
                planner.read(row["question"]),
                answer_set(row["answers"]),
                graph=name,
                columns=row.get("columns", 0),
                sql=row.get("gold_sql", "").lower(),
                lacks=row.get("lacks", ""),
            )
            for row in own
        ]
    return rows


def pull_for(features_by_graph: list[tuple[str, set[str]]], pull: float):
    graphs = defaultdict(set)
    for graph, features in features_by_graph:
        for feature in features:
            graphs[feature].add(graph.split()[0])
    free = {name for name, own in graphs.items() if len(own) >= LEAST_GRAPHS and name[0] != OWN}
    return lambda name: pull if name in free and name not in FIXED else math.inf


def fit(rows: list[Row]) -> Weights:
    used = [(row.graph, {f for own in row.found.values() for f in own.features}) for row in rows]
    choices = [row.choices() for row in rows]
    return Weights(fit_ranking(choices, PRIOR, pull_for(used, RANKING_PULL)), credit=CREDIT)


def held_out(rows: list[Row]) -> list[Decision]:
    """Each row's decision, by weights that were fitted without its graph."""
    folds = [fit([row for row in rows if row.fold != fold]) for fold in range(FOLDS)]
    return [row.decision(folds[row.fold]) for row in rows]


def calibrate(rows: list[Row], decisions: list) -> tuple[dict[str, float], list[float]]:
    """The weights of confidence, and each row's confidence by weights fitted without its graph."""
    given = [
        (number, row, own.signs, row.is_right(own.readings[0].candidate))
        for number, (row, own) in enumerate(zip(rows, decisions, strict=True))
        if own.readings and own.readings[0].cells and not own.unexplained and not names_only(own)
    ]

    def fitted(own: list) -> dict[str, float]:
        pull = pull_for([(row.graph, set(signs)) for _, row, signs, _ in own], CONFIDENCE_PULL)
        return fit_confidence([each[2] for each in own], [each[3] for each in own], {}, pull)

    confidences = [0.0] * len(rows)
    for fold in range(FOLDS):
        weights = fitted([own for own in given if own[1].fold != fold])
        for number, row, signs, _ in given:
            if row.fold == fold:
                confidences[number] = 1 / (1 + math.exp(-sum(weights.get(s, 0) for s in signs)))
    return fitted(given), confidences


def report(rows: list[Row], decisions: list, confidences: list[float]) -> None:
    parts = {"Spider, one column": (1, 1), "Spider, all": (1, 99), "synthetic": (0, 0)}
    for name, (least, most) in parts.items():
        own = [
            (sure, bool(d.readings) and row.gives(d.readings[0].candidate.plan) == row.answers, row)
            for row, d, sure in zip(rows, decisions, confidences, strict=True)
            if least <= row.columns <= most
        ]
        found = sum(row.is_solved for _, _, row in own) / len(own)
        line = (
            f"{name}: found {found:.2f}, first {sum(right for _, right, _ in own) / len(own):.2f}"
        )
        for level in (0.5, LEAST_CONFIDENCE, 0.8):
            hits = [right for sure, right, _ in own if sure >= level]
            line += f" | {level}: {sum(hits) / len(own):.2f}; {sum(hits) / max(len(hits), 1):.2f}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--resume", action="store_true", help="Search first with today's weights.")
    given = parser.parse_args()
    rows = read_rows(given.data_dir, Lexicon(Meaning(ENCODER, "cpu").vectors))
    weights = shipped() if given.resume else Weights(PRIOR)
    for _ in range(given.rounds):
        for row in rows:
            row.search(weights)
        weights = fit(rows)
    decisions = held_out(rows)
    confidence, confidences = calibrate(rows, decisions)
    report(rows, decisions, confidences)
    path = Path(weights_module.__file__).with_name("weights.json")
    path.write_text(replace(weights, confidence=confidence).to_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
