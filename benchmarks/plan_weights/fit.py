"""Fit the weights that ship in src/whyfor/answers/plans/weights.json.

    python benchmarks/plan_weights/fit.py --data-dir DIR

It reads DIR/databases/develop, which is from Spider, and the synthetic graphs of synthetic.py.
No weight is about one graph. The confidence, and how much of it an answer needs, are fitted to
answers by weights that never saw the graph in question. So are the figures that it prints.
"""

import argparse
import json
import math
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from synthetic import WORLDS, World

import whyfor
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans import planner as planner_module
from whyfor.answers.plans.answer import names_only
from whyfor.answers.plans.lexicon import ENCODER, Lexicon
from whyfor.answers.plans.marks import answer_set
from whyfor.answers.plans.planner import ALL_GUESSED, OWN, SIGN, Decision, Planner, Weights
from whyfor.answers.plans.search import Candidate
from whyfor.answers.plans.steps import Hop, Top
from whyfor.answers.plans.teaching import Choices, Lesson, fit_confidence, fit_ranking
from whyfor.core.files import home
from whyfor.graph.store import Graph

CREDIT = (
    "Fitted on 24 databases of Spider (Yu et al. 2018, CC BY-SA 4.0), in Cloudera's corrected "
    "copy, and on synthetic graphs. See benchmarks/plan_weights/fit.py."
)
ROUNDS, FOLDS, QUESTIONS_A_WORLD = 4, 4, 200
#: A feature gets a weight only if so many graphs have it.
LEAST_GRAPHS = 3
#: A plan that leaves a word of substance out is declined, even where its answer would be right.
FIXED = ("skip substance", "skip term", "skip name", "skip what is asked")
#: The labels of the synthetic graphs mean nothing, so they cannot show how well a noun must fit.
FIXED += ("thing behind",)
#: Nearly all of Spider's questions have an answer, so they show too few bad guesses.
DOUBTS = {SIGN + ALL_GUESSED: -2.5}
RANKING_PULL, SIGN_PULL, FEATURE_PULL = 2.5, 4.0, 60.0
#: The aim is to answer half the questions rightly, and this leaves a margin.
LEAST_RIGHT = 0.52
PRIOR = tomllib.loads(Path(__file__).with_name("prior.toml").read_text())


@dataclass
class Row(Lesson):
    graph: str = ""
    #: All the rows of one graph are left out of the fit together.
    fold: int = 0
    #: Of a question from Spider, how many columns its answer has, and its query.
    columns: int = 0
    sql: str = ""
    #: Of a question with no answer, whether the graph lacks the `fact`, `relation` or `subject`.
    lacks: str = ""

    def is_exact(self, decision: Decision) -> bool:
        return any(self.gives(own.candidate.plan) == self.answers for own in decision.readings[:1])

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
    rows, families = [], list(dict.fromkeys(name.split()[0] for name, _, _ in sets))
    for name, source, own in sets:
        graph = Graph.open(whyfor.graph.build(source, out=home() / "plan-graphs" / name))
        planner = Planner(graph, lexicon, Weights(PRIOR))
        rows += [
            Row(
                planner,
                planner.read(row["question"]),
                answer_set(row["answers"]),
                graph=name,
                fold=families.index(name.split()[0]) % FOLDS,
                columns=row.get("columns", 0),
                sql=row.get("gold_sql", "").lower(),
                lacks=row.get("lacks", ""),
            )
            for row in own
        ]
    return rows


def widespread(used: Iterable[tuple[str, Iterable[str]]]) -> set[str]:
    """The features that may get a weight, of those that each graph used."""
    graphs = defaultdict(set)
    for graph, features in used:
        for feature in features:
            graphs[feature].add(graph.split()[0])
    return {name for name, own in graphs.items() if len(own) >= LEAST_GRAPHS and name[0] != OWN}


def fit(rows: list[Row]) -> Weights:
    used = ((row.graph, own.features) for row in rows for own in row.found.values())
    pulls = dict.fromkeys(widespread(used) - set(FIXED), RANKING_PULL)
    choices = [row.choices() for row in rows]
    ranking = fit_ranking(choices, PRIOR, lambda name: pulls.get(name, math.inf))
    return Weights(ranking, credit=CREDIT)


def held_out(rows: list[Row]) -> list[Decision]:
    """Each row's decision, by weights that were fitted without its graph.

    It searches afresh, since a row's plans so far were kept for being right.
    """
    folds = [fit([row for row in rows if row.fold != fold]) for fold in range(FOLDS)]
    return [row.planner.with_weights(folds[row.fold]).decide(row.question.text) for row in rows]


def strays(rows: list[Row]) -> list[Row]:
    """Each database's questions, put to the next, where a word may only sound like a column."""
    hosts = list({row.graph: row for row in rows if row.columns}.values())
    others = {host.graph: other for host, other in zip(hosts, [*hosts[1:], hosts[0]], strict=True)}
    found = []
    for row in filter(lambda own: own.columns, rows):
        host = others[row.graph]
        stray = Row(host.planner, host.planner.read(row.question.text), frozenset())
        found.append(replace(stray, graph=host.graph, fold=host.fold, lacks="subject"))
    return found


def calibrate(rows: list[Row], decisions: list[Decision]) -> tuple[dict[str, float], np.ndarray]:
    """The weights of confidence, and each row's confidence by weights fitted without its graph."""
    given = [
        number
        for number, own in enumerate(decisions)
        if own.readings and own.readings[0].has_answer
        if not own.unexplained and not names_only(own)
        # A stray whose every word fits, as `how many students` may, has an answer after all.
        if rows[number].lacks != "subject" or any(s.startswith(f"{SIGN}match") for s in own.signs)
    ]

    def fitted(numbers: list[int]) -> dict[str, float]:
        signs = [decisions[n].signs for n in numbers]
        right = [rows[n].is_right(decisions[n].readings[0].candidate) for n in numbers]
        free = widespread((rows[n].graph, decisions[n].signs) for n in numbers)
        pulls = {name: SIGN_PULL if name[0] == SIGN else FEATURE_PULL for name in free}
        return fit_confidence(signs, right, DOUBTS, lambda name: pulls.get(name, math.inf))

    confidences = np.zeros(len(rows))
    for fold in range(FOLDS):
        weights = Weights({}, fitted([n for n in given if rows[n].fold != fold]))
        for n in (n for n in given if rows[n].fold == fold):
            confidences[n] = weights.confidence_of(decisions[n].signs)
    return fitted(given), confidences


def least_confidence(rows: list[Row], exact: np.ndarray, confidences: np.ndarray) -> float:
    """Precision comes first: the highest at which enough answers of one column are still right."""
    of_one = np.array([row.columns == 1 for row in rows])
    right = np.sort(confidences[of_one & exact])
    return math.floor(100 * right[-math.ceil(LEAST_RIGHT * of_one.sum())]) / 100


def report(rows: list[Row], exact: np.ndarray, confidences: np.ndarray, least: float) -> None:
    columns, given = np.array([row.columns for row in rows]), confidences >= least
    parts = {"Spider, one column": columns == 1, "Spider": columns > 0, "synthetic": columns == 0}
    is_stray = np.array([row.lacks == "subject" for row in rows])
    parts["synthetic"] &= ~is_stray
    print(f"On graphs left out of the fit, from a confidence of {least}:")
    for name, own in parts.items():
        print(
            f"{name}: {(exact & given)[own].mean():.3f} right; {exact[own & given].mean():.3f} "
            f"when it answers, at a mean confidence of {confidences[own & given].mean():.3f}"
        )
    print(f"Of the questions put to another database, it answers {given[is_stray].mean():.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data-dir", type=Path, required=True)
    rows = read_rows(parser.parse_args().data_dir, Lexicon(Meaning(ENCODER, "cpu").vectors))
    weights = Weights(PRIOR)
    for _ in range(ROUNDS):
        for row in rows:
            row.search(weights)
        weights = fit(rows)
    rows += strays(rows)
    decisions = held_out(rows)
    confidence, confidences = calibrate(rows, decisions)
    exact = np.array(list(map(Row.is_exact, rows, decisions)))
    least = least_confidence(rows, exact, confidences)
    report(rows, exact, confidences, least)
    weights = replace(weights, confidence=confidence, least_confidence=least)
    path = Path(planner_module.__file__).with_name("weights.json")
    path.write_text(weights.to_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
