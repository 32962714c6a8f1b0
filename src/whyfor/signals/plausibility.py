"""Whether a rationale fits its question, favours no wrong choice, and bears its answer out.

These are the parts of `usefulness`, read by a frozen encoder. Length is none of them, since the
raters of one source like short rationales, and those of another long ones.
"""

import re

import numpy as np

from whyfor.signals.labels import leaning_away
from whyfor.signals.nearness import NEARNESS
from whyfor.signals.overlap import OVERLAP
from whyfor.signals.parts import ScoreParts
from whyfor.signals.passages import Passage
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal
from whyfor.text.sentences import sentences
from whyfor.text.wording import NEGATION

#: The log-odds that a rationale misleads if it opens on a wrong choice, and is as near to that
#: as to the answer; and the gap in those two cosines that is worth one.
_SUSPICION, _GAP = 3, 0.1
_CONTRAST = "unlike|rather than|instead of"
#: People often put no space or capital after a full stop.
_CLAUSE = re.compile(
    rf"(?=\b(?:but|while|whereas|and not|{_CONTRAST})\b)|;|(?<=[a-z]{{3}})\.", re.I
)
_RULES_OUT = re.compile(
    rf"{NEGATION.pattern}|\b(?:irrelevant|incorrect|wrong|unlikely|unrelated|{_CONTRAST})\b", re.I
)


def _measure(pool: Pool) -> Measured:
    near, overlap = pool.measured(NEARNESS), pool.measured(OVERLAP)
    assert near.details is not None and overlap.details is not None
    answer, rival, fit = near.details.astype(float).T
    # A label such as "neutral" is nothing that a rationale could be near to.
    if pool.inspection.survey.labels is None:
        # Without the last, the top of the ranking is terse sayings that skip most of the question.
        cues = near.values, answer.clip(0, 1), overlap.values, overlap.details[:, 0]
        support = np.average(cues, axis=0, weights=(4, 4, 2, 1))
        leans = np.array(list(map(_opens_on_a_wrong_choice, pool.passages)))
        misleads = leans / (1 + np.exp((answer - rival) / _GAP - _SUSPICION))
    else:
        support, misleads = overlap.values, leaning_away(pool.passages, overlap.words)
    table = np.column_stack([fit * pool.has_reasons, support * pool.has_reasons, misleads])
    parts = [ScoreParts(*row) for row in table.tolist()]
    return Measured(
        np.array([each.score for each in parts]),
        parts=parts,
        cut=near.cut,
        model=near.model,
    )


def _opens_on_a_wrong_choice(row: Passage) -> bool:
    """By the first clause that names any choice. Later ones mostly rule the others out."""
    for clause in (each for said in sentences(row.reasons) for each in _CLAUSE.split(said)):
        if named := row.choices_in(clause):
            return row.answer not in named and not _RULES_OUT.search(clause)
    return False


PLAUSIBILITY = Signal("plausibility", _measure)
