"""BARTScore-F (Yuan et al. 2021): how likely each of two texts is, given the other."""

from collections.abc import Sequence

from whyfor.models.backbones import Backbone
from whyfor.models.batches import map_in_passes
from whyfor.models.hardware import Hardware
from whyfor.models.training.loop import tokens_a_pass

_LONGEST = 1024

Texts = tuple[list[int], list[int]]


def likelihoods(
    backbone: Backbone, hardware: Hardware, pairs: Sequence[tuple[str, str]]
) -> list[tuple[float, bool]]:
    words = backbone.to(hardware.device).words
    room = min(_LONGEST, backbone.longest_input) - len(words.enclose([]))
    whole = [words.encode(pair) for pair in pairs]
    rows = [(words.enclose(answer[:room]), words.enclose(gold[:room])) for answer, gold in whole]

    def compute(batch: list[Texts]) -> list[float]:
        both = [*batch, *((gold, answer) for answer, gold in batch)]
        memory = backbone.encode([source for source, _ in both])
        sums = backbone.log_probs(memory, [[target] for _, target in both]).tolist()
        means = [total / len(target) for total, (_, target) in zip(sums, both, strict=True)]
        return [(a + b) / 2 for a, b in zip(means, means[len(batch) :], strict=False)]

    def size(row: Texts) -> int:
        return 2 * sum(map(len, row))

    scores = map_in_passes(compute, rows, size, tokens_a_pass(hardware), hardware, "BARTScore")
    return [(score, max(map(len, ids)) > room) for score, ids in zip(scores, whole, strict=True)]
