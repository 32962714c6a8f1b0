"""Whether a rationale fits its question, misleads no model, and helps one once it is sealed."""

import numpy as np

from whyfor.auditing.sealing import Sealer
from whyfor.signals.crossfit import cross_fit
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal

PARTS = ("fit", "help", "misleads")
#: What a rationale scores that fits, misleads no one and makes no difference.
SOUND = 0.5
DEFAULT_THRESHOLD = SOUND / 2


def _measure(pool: Pool) -> Measured:
    rows, wanted = pool.training, set(pool.facts)
    taught = {row.position for row in rows.train}
    held_out = [r for r in rows.own if r.position not in taught and rows.facts(r) in wanted]
    judged = cross_fit(rows.train, held_out, Sealer(rows.corpus), rows.config)
    by_facts = {rows.facts(row): judged[row.position] for row in (*rows.train, *held_out)}
    found = [by_facts.get(row) for row in pool.facts]  # a row with no answer cannot be judged
    return Measured(
        np.array([each.score if each else SOUND for each in found]),
        remarks={part: [each and getattr(each, part) for each in found] for part in PARTS},
        cut=[number for number, each in enumerate(found) if each and each.cut],
        model=rows.config.model.name,
    )


USEFULNESS = Signal("usefulness", _measure)
