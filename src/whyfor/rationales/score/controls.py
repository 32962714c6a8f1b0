"""The prompts that tell help from leaks, and the one model that learns them all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from whyfor.data.examples import Example, class_of
from whyfor.data.splits import draw
from whyfor.rationales.score import arms
from whyfor.rationales.score.arms import Arm, Prompt
from whyfor.rationales.score.outcomes import Sample
from whyfor.rationales.score.records import ALONE, BARE, SEALED, SHUFFLED
from whyfor.rationales.score.sealer import Sealer
from whyfor.text.sealing import PLACEHOLDER

#: Raised whenever sealing, the shuffle or the verdict changes: two versions don't compare.
METHOD_VERSION = 3

#: The figures beside the verdict are measured on only this many evaluation rows.
_SIDE_ROWS = 100
#: One training row in so many is also shown without its question, or with its bare answer.
_ALONE_EVERY, _BARE_EVERY = 5, 10
#: A model reads each blank as this word, which is one token that it knows.
_BLANK = "something"


def control_arms(
    sample: Sample, sealed: Sequence[str], sealer: Sealer, knows_hints: bool
) -> Iterator[Arm]:
    """`sealed` are the evaluation rows' texts. The Baseline model is the one that TREU trains.

    A model that `knows_hints` learns from sealed texts alone. The other prompts would only tilt
    its few steps toward one label.
    """
    rows, few = _reading(sample.eval, sealed), sample.eval[:_SIDE_ROWS]
    asked = {
        SEALED: arms.infusion(rows),
        SHUFFLED: arms.infusion(shuffled(rows, sealer.fixed_labels)),
        BARE: _bare_answers(few),
    }
    untuned = {f"{n.partition('|')[0]}|baseline": items[:_SIDE_ROWS] for n, items in asked.items()}
    for seed, train in sample.train.items():
        taught = arms.infusion(_reading(train, sealer.seal(train)))
        if not knows_hints:
            taught += _without_question(train[::_ALONE_EVERY])
            taught += _bare_answers(train[1::_BARE_EVERY])
        yield Arm("Baseline", seed, arms.baseline(train), untuned)
        yield Arm("Controls", seed, taught, asked | {ALONE: _without_question(few)})


def _reading(rows: Sequence[Example], sealed: Sequence[str]) -> list[Example]:
    return [
        replace(row, rationale=text.replace(PLACEHOLDER, _BLANK))
        for row, text in zip(rows, sealed, strict=True)
    ]


def shuffled(rows: Sequence[Example], fixed_labels: bool) -> list[Example]:
    """Each row with the rationale of another group's row of the same class.

    Keeping the class keeps whatever still points at a label or a place, however it is worded, so
    that it cancels against the sealed arm.
    """
    classes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in draw(range(len(rows)), None, 0):
        classes[class_of(rows[index], fixed_labels)][rows[index].group].append(index)
    donors: dict[int, int] = {}
    for groups in classes.values():
        ring = [index for members in groups.values() for index in members]
        turn = max(1, min(max(map(len, groups.values())), len(ring) // 2))
        donors.update(zip(ring, ring[turn:] + ring[:turn], strict=True))
    return [replace(row, rationale=rows[donors[n]].rationale) for n, row in enumerate(rows)]


def _without_question(rows: Sequence[Example]) -> list[Prompt]:
    return arms.infusion(replace(row, question="", context="") for row in rows)


def _bare_answers(rows: Sequence[Example]) -> list[Prompt]:
    return arms.infusion(replace(row, rationale=f"The answer is {row.answer}.") for row in rows)
