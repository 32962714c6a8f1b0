"""What a planner has learnt: the shipped weights, and any that pairs added."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from whyfor.answers.plans.filter_moves import Threshold

#: A feature that starts so is about one graph: `~word~relation`. None of those is shipped.
OWN = "~"
#: A word is tried as a name for a term if their feature weighs this much.
LEAST_LEARNT = 0.5


@dataclass(frozen=True)
class Weights:
    #: Of the features that rank plans, and of those that say whether the best one is right.
    ranking: dict[str, float]
    confidence: dict[str, float] = field(default_factory=dict)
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

    def changes(self, start: "Weights") -> dict[str, Any]:
        """What a model stores. It is added to the shipped weights, which a release may refit."""
        return {
            "ranking": _summed(self.ranking, start.ranking, -1),
            "confidence": _summed(self.confidence, start.confidence, -1),
            "skippable": self.skippable,
            "thresholds": list(map(asdict, self.thresholds)),
        }

    def updated(self, changes: dict[str, Any]) -> "Weights":
        return Weights(
            _summed(self.ranking, changes["ranking"]),
            _summed(self.confidence, changes["confidence"]),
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
