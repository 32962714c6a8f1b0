"""One cell of a TREU study: a model on a data set, and its accuracies as far as they are cached."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from whyfor.core.intervals import Estimate, estimate
from whyfor.data.corpus import Corpus
from whyfor.rationales.score.experiments import Experiment, works
from whyfor.rationales.score.outcomes import Sample, seed_variance
from whyfor.rationales.score.settings import ScorerConfig, ScorerSettings
from whyfor.rationales.score.treu import SELF, SHARE, treu_arms
from whyfor.studies.result import StudyFindings
from whyfor.studies.run import StudyPlan, StudyRequest, size_of


def settings_of(request: StudyRequest, corpus: Corpus, model: Any, **usual: Any) -> ScorerConfig:
    """`usual` are the study's own defaults, which flags override."""
    return ScorerSettings(preset=request.preset, model=model, **(usual | request.flags)).config(
        corpus
    )


@dataclass(frozen=True)
class Cell:
    experiment: Experiment

    @classmethod
    def of(cls, label: str, sample: Sample, settings: ScorerConfig, *tests: str) -> "Cell":
        """Only the arms and predictions that the named settings need."""
        arms = [
            replace(arm, tests={name: arm.tests[name] for name in tests if name in arm.tests})
            for arm in treu_arms(sample, SELF in tests)
        ]
        return cls(Experiment(label, sample, [arm for arm in arms if arm.tests], settings))

    @cached_property
    def right(self) -> dict[str, np.ndarray]:
        return {name: outcome.right for name, outcome in self.experiment.outcomes().items()}

    @property
    def sample(self) -> Sample:
        return self.experiment.sample

    def has(self, *names: str) -> bool:
        return all(name in self.right for name in names)

    def mean(self, name: str) -> float | None:
        return float(self.right[name].mean()) if self.has(name) else None

    def accuracy(self, name: str) -> Estimate | None:
        return self.sample.estimate(self.right[name], SHARE) if self.has(name) else None

    def figure(self, formula: Callable[..., np.ndarray], *names: str) -> Estimate | None:
        if not self.has(*names):
            return None
        return self.sample.estimate(formula(*(self.right[name] for name in names)))

    def gap(self, first: str, second: str) -> Estimate | None:
        return self.figure(np.subtract, first, second)

    def lead(self, other: "Cell", name: str) -> Estimate | None:
        """Return the lead in one setting over a cell with the same evaluation rows."""
        if not (self.has(name) and other.has(name)):
            return None
        variance = sum(
            seed_variance(cell.right[name], cell.sample.train_rows) for cell in (self, other)
        )
        return estimate(
            self.right[name] - other.right[name], self.sample.groups, expected_variance=variance
        )


def plan_of(
    cells: Iterable[Cell], request: StudyRequest, findings: Callable[[], StudyFindings]
) -> StudyPlan:
    experiments = [cell.experiment for cell in cells]
    sizes = [
        (len(rows), len(e.sample.eval), e.settings.recipe.epochs, len(e.settings.seeds))
        for e in experiments
        for rows in e.sample.train.values()
    ]
    models = ", ".join(dict.fromkeys(e.settings.model.short_name for e in experiments))
    return StudyPlan(works(experiments), f"{models}; {size_of(sizes, request.preset)}", findings)
