"""The three parts of `select`'s score, whichever models judge them."""

from typing import NamedTuple

#: What a rationale scores that fits, misleads no one and makes no difference.
SOUND = 0.5


class ScoreParts(NamedTuple):
    #: The chance that the rationale was written for this question.
    fit: float
    #: How far it bears the answer out, up to 1.
    help: float
    #: How surely it argues for a wrong choice.
    misleads: float

    @property
    def weaknesses(self) -> list[str]:
        """Those that are likelier than not, the likeliest first."""
        chances = {"off_topic": 1 - self.fit, "misleads": self.misleads}
        return sorted((kind for kind in chances if chances[kind] > 0.5), key=lambda k: -chances[k])

    @property
    def score(self) -> float:
        return self.fit * (1 - self.misleads) * (1 + self.help) / 2
