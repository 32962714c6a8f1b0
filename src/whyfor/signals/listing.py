"""Every signal of ours, and finding one by its name."""

from dataclasses import replace

from whyfor.core.errors import InputError
from whyfor.signals.arithmetic import ARITHMETIC
from whyfor.signals.column import column_signal
from whyfor.signals.default import DEFAULT
from whyfor.signals.entailment import ENTAILMENT
from whyfor.signals.fluency import FLUENCY
from whyfor.signals.judge import JUDGE
from whyfor.signals.length import LENGTH
from whyfor.signals.nearness import NEARNESS
from whyfor.signals.overlap import OVERLAP
from whyfor.signals.plausibility import PLAUSIBILITY
from whyfor.signals.pool import Pool
from whyfor.signals.signal import Measured, Signal
from whyfor.signals.usefulness import USEFULNESS

#: In the order in which they are measured: whatever may be refused comes before the long work.
SIGNALS = {
    signal.name: signal
    for signal in (
        LENGTH,
        OVERLAP,
        ARITHMETIC,
        JUDGE,
        NEARNESS,
        ENTAILMENT,
        FLUENCY,
        PLAUSIBILITY,
        USEFULNESS,
        DEFAULT,
    )
}
#: These are made from ratings, and so are no `Signal`.
CHANCE, LEARNED = "chance", "learned"


def column_of(name: str) -> str | None:
    """The column that a name stands for, unless it is one of ours."""
    name = name.removeprefix("-")
    return None if name in (*SIGNALS, CHANCE, LEARNED) else name.removeprefix("column:")


def signal_named(name: str) -> Signal:
    if column := column_of(name):
        return column_signal(column)
    if not (signal := SIGNALS.get(name.removeprefix("-"))):
        raise InputError(f"--signal {name} cannot be used here. Ours are {', '.join(SIGNALS)}.")
    return signal


def measure(pool: Pool, names: list[str]) -> dict[str, Measured]:
    """By name. A name that starts with a minus turns its signal round."""
    signals, places = {name: signal_named(name) for name in names}, list(SIGNALS.values())
    for column in filter(None, map(column_of, names)):
        try:
            pool.columns("signal", [column])
        except InputError as error:
            raise InputError(f"{error} Our own signals are {', '.join(SIGNALS)}.") from None
    ordered = sorted(names, key=lambda n: -1 if column_of(n) else places.index(signals[n]))
    found = {name: pool.measured(signals[name]) for name in ordered}
    return {
        name: replace(found[name], values=-found[name].values) if name[0] == "-" else found[name]
        for name in names
    }
