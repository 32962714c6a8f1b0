"""Fit the weights of `select`'s default score, and test them on sets that they never saw.

`fit` writes `plausibility.json`, from training rows of seven sets. It first fits without each set
in turn and tests on that one. `test` runs `select` on OpenBookQA, which no fit reads.
"""

import json
import logging
from pathlib import Path

import numpy as np
import ranking_sets
from curation import data_dir_parser
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

import whyfor
from whyfor.rationales.audit.inspection import inspect
from whyfor.rationales.signals.plausibility import WEIGHTS, features_of, parts_of
from whyfor.rationales.signals.pool import Pool
from whyfor.rationales.signals.settings import SignalOptions

#: Each model's features, the fault that it tells from real rationales, and that fault's odds.
FAULTS = {
    "on_topic": (["claim", "own_words_shared"], "swapped", 0.2),
    "substance": (["talk", "new_talk", "new_claim"], "praise", 1),
    "right_choice": (["opens_on_rival", "rival", "answer_words_used"], "wrong_choice", 0.4),
}
#: The features of the models that tell the real rationales that people accept from the others.
HELPS = {
    "helps": ["claim", "answer", "own_words_shared", "new_claim", "new_reasons"],
    "helps_label": ["claim", "own_words_shared", "new_claim", "new_reasons"],
}


class Set:
    def __init__(self, read, folder):
        rows = ranking_sets.with_spoiled(read, folder, "train", ranking_sets.SETS[read])
        # A spoiled row would otherwise count as a copy or as boilerplate.
        options = SignalOptions(ignore="copy,boilerplate", kind="rationales", rationale="rationale")
        inspection = inspect(rows, options)
        pool = Pool(inspection, inspection.rows, options)
        rows = [rows[row.position] for row in pool.facts]
        self.has_labels = inspection.survey.labels is not None
        self.features, self.weights = features_of(pool, self.has_labels), pool.weights
        self.kinds = np.array([row["kind"] for row in rows])
        self.grades = np.array(
            [row.get("accepting", row["kind"] == "sound") for row in rows], float
        )
        self.is_real = np.isin(self.kinds, ["sound", "poor"])
        self.lengths = np.array([len(row["rationale"]) for row in rows])

    def table(self, names, rows):
        return np.column_stack([self.features[name][rows] for name in names]).astype(float)


def logistic(names, table, grades, weights, centre=0):
    """A grade between 0 and 1 counts as part of a good row and part of a bad one."""
    spread, count = table.std(0), len(table)
    model = LogisticRegression(C=0.3).fit(
        np.tile(table / spread, (2, 1)),
        np.arange(2 * count) < count,
        np.r_[weights * grades, weights * (1 - grades)],
    )
    slopes = model.coef_[0] / spread
    bias = model.intercept_[0] - np.sum(slopes * centre)
    return {k: round(float(v), 3) for k, v in zip(["bias", *names], [bias, *slopes], strict=True)}


def fitted(sets):
    found = {}
    for model, (names, fault, odds) in FAULTS.items():
        tables, grades, weights = [], [], []
        for each in (each for each in sets if fault in each.kinds):
            # Every set counts alike, whatever its size.
            for rows, grade, weight in (
                (each.is_real, 1, 300),
                (each.kinds == fault, 0, 300 * odds),
            ):
                tables.append(each.table(names, rows))
                grades += [grade] * rows.sum()
                weights += [weight / rows.sum()] * rows.sum()
        found[model] = logistic(names, np.vstack(tables), np.array(grades), np.array(weights))
    for model, names in HELPS.items():
        rated = [each for each in sets if "poor" in each.kinds]
        rated = [each for each in rated if each.has_labels == (model == "helps_label")] or rated
        # Centred on each set's own means, so that a feature earns nothing by telling sets apart.
        tables = [each.table(names, each.is_real) for each in rated]
        table = np.vstack([own - own.mean(0) for own in tables])
        grades = np.concatenate([each.grades[each.is_real] for each in rated])
        found[model] = logistic(
            names, table, grades, np.ones(len(table)), np.vstack(tables).mean(0)
        )
    return found


def figures(scores, kinds):
    """The AUROC of the sound rows against each other kind, and their average precision."""
    is_sound, found = kinds == "sound", {}
    for kind in sorted(set(kinds) - {"sound"}):
        rows = is_sound | (kinds == kind)
        found[kind] = round(roc_auc_score(is_sound[rows], scores[rows]), 3)
        if kind == "poor":
            found["precision"] = round(average_precision_score(is_sound[rows], scores[rows]), 3)
    return found


def scores_of(each, weights):
    fit, help, misleads = parts_of(each.features, weights, each.has_labels).T
    return fit * (1 - misleads) * (1 + help) / 2 * each.weights


def fit(folder, _split):
    sets = {read.__name__: Set(read, folder) for read in ranking_sets.SETS}
    weights = fitted(list(sets.values()))
    for name, each in sets.items():
        without = fitted([other for other in sets.values() if other is not each])
        rivals = {"fitted without it": scores_of(each, without), "with": scores_of(each, weights)}
        for by, scores in (rivals | {"longer is better": each.lengths}).items():
            print(json.dumps({"set": name, "by": by} | figures(scores, each.kinds)))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


def test(folder, split):
    rows = list(ranking_sets.open_book_qa(folder, split))
    kinds = np.array([row.pop("kind") for row in rows])
    scores = np.array([row.score for row in whyfor.select(rows).per_row])
    lengths = np.array([len(row["rationale"]) for row in rows])
    for by, each in {"select": scores, "shorter is better": -lengths}.items():
        print(json.dumps({"set": f"OpenBookQA, {split}", "by": by} | figures(each, kinds)))


def main():
    parser = data_dir_parser(__doc__)
    parser.add_argument("part", choices=["fit", "test"])
    parser.add_argument("--split", default="test", help="OpenBookQA's, in `test`.")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    {"fit": fit, "test": test}[given.part](Path(given.data_dir), given.split)


if __name__ == "__main__":
    main()
