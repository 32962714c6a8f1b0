"""What a planner has learnt: the shipped weights, and any that pairs added."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NotRequired, TypedDict

from whyfor.answers.plans.filter_moves import Threshold

#: A feature that starts so is about one graph: `~word~relation`. None of those is shipped.
OWN = "~"
#: A sign of confidence that starts so is no feature of the plan, but says how it fared.
SIGN = "!"
#: A word is tried as a name for a term if their feature weighs this much.
LEAST_LEARNT = 0.5


class Changes(TypedDict):
    """What a model stores. Its weights are added to the shipped ones, which a release may refit."""

    ranking: dict[str, float]
    confidence: dict[str, float]
    least_confidence: NotRequired[float]
    skippable: list[str]
    thresholds: list[dict[str, Any]]


@dataclass(frozen=True)
class Weights:
    #: Of the features that rank plans, and of those that say whether the best one is right.
    ranking: dict[str, float]
    confidence: dict[str, float] = field(default_factory=dict)
    #: A plan answers if it is at least this likely to be right.
    least_confidence: float = 0.0
    #: Words that right plans were seen to leave out.
    skippable: list[str] = field(default_factory=list)
    thresholds: list[Threshold] = field(default_factory=list)
    credit: str = ""

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """For each word, the terms that pairs showed it to name."""
        found: dict[str, list[str]] = {}
        for feature, weight in self.ranking.items():
            if feature.startswith(OWN) and weight >= LEAST_LEARNT:
                _, word, term = feature.split(OWN, 2)
                if word != "skip":
                    found.setdefault(word, []).append(term)
        return found

    def confidence_of(self, signs: Iterable[str]) -> float:
        return 1 / (1 + math.exp(-sum(self.confidence.get(sign, 0.0) for sign in signs)))

    def changes(self, start: "Weights") -> Changes:
        return {
            "ranking": _summed(self.ranking, start.ranking, -1),
            "confidence": _summed(self.confidence, start.confidence, -1),
            "least_confidence": self.least_confidence,
            "skippable": self.skippable,
            "thresholds": list(map(asdict, self.thresholds)),
        }

    def updated(self, changes: Changes) -> "Weights":
        return Weights(
            _summed(self.ranking, changes["ranking"]),
            _summed(self.confidence, changes["confidence"]),
            changes.get("least_confidence", self.least_confidence),
            changes["skippable"],
            [Threshold(**own) for own in changes["thresholds"]],
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=0, sort_keys=True, ensure_ascii=False) + "\n"


def _summed(first: dict[str, float], second: dict[str, float], sign: int = 1) -> dict[str, float]:
    sums = {name: first.get(name, 0) + sign * second.get(name, 0) for name in first | second}
    return {name: round(weight, 2) for name, weight in sums.items() if round(weight, 2)}


@cache
def shipped() -> Weights:
    return Weights(**json.loads(files(__package__).joinpath("weights.json").read_bytes()))
