"""How a model walks and writes. The fields are stored in its manifest, and hashed in cache keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyfor.core.errors import InputError

#: After which of 12 encoder blocks each hop is made. Two after 3 and 7 are the paper's.
_DEPTHS_OF_TWELVE = {1: (3,), 2: (3, 7), 3: (3, 6, 9), 4: (2, 5, 7, 10)}


@dataclass(frozen=True)
class Walk:
    layers: int = 2
    #: Encoder blocks, counted from 1. Without them, the layers go at the paper's relative depths.
    depths: Sequence[int] | None = None
    #: Whether answers guide the hops in training, and only the chosen node is injected.
    guided: bool = True
    extractor: str = "rake"
    max_keywords: int = 5
    exact: bool = False
    #: The hub cap: a hop chooses among this many of a node's likeliest edges.
    max_neighbours: int = 64
    #: Whether it aims at the question's other topic, for answers that tell the path between two.
    aims: bool = False

    def __post_init__(self) -> None:
        count = self.layers if self.depths is None else len(self.depths)
        if count not in _DEPTHS_OF_TWELVE:
            raise InputError(f"A walk has 1 to 4 layers, not {count}.")

    def placed(self, blocks: int) -> list[int]:
        if self.depths is None:
            return [max(1, int(d * blocks / 12 + 0.5)) for d in _DEPTHS_OF_TWELVE[self.layers]]
        if not all(1 <= depth <= blocks for depth in self.depths):
            raise InputError(f"--depths must lie from 1 to {blocks}, this model's encoder blocks.")
        return sorted(self.depths)


@dataclass(frozen=True)
class Decoding:
    beams: int = 1
    min_tokens: int = 0
    max_tokens: int = 140
    #: No run of this many tokens is written twice; 0 allows any.
    no_repeat: int = 3


@dataclass(frozen=True)
class Lengths:
    question: int = 256
    answer: int = 140
