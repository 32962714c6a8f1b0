"""Every signal of ours, and finding one by its name."""

from collections.abc import Callable
from dataclasses import replace

from whyfor.core.errors import InputError
from whyfor.rationales.signals.judge import judged
from whyfor.rationales.signals.measured import Measured
from whyfor.rationales.signals.plain import arithmetic, column, length, overlap
from whyfor.rationales.signals.plausibility import default, plausibility
from whyfor.rationales.signals.pool import Pool, Texts
from whyfor.rationales.signals.pretrained import entailment, fluency, nearness
from whyfor.rationales.signals.usefulness import usefulness

Signal = Callable[[Pool], Measured]

#: In the order in which they are measured: whatever may be refused comes before the long work.
SIGNALS: dict[str, Signal] = {
    "length": length,
    "overlap": overlap,
    "arithmetic": arithmetic,
    "judge": judged,
    "nearness": nearness,
    "entailment": entailment,
    "fluency": fluency,
    "plausibility": plausibility,
    "usefulness": usefulness,
    "select": default,
}
#: What is learnt from unless others are named. Fluency takes longer than all, and added nothing.
LEARNT_FROM: dict[str, Callable[[Texts], Measured]] = {
    signal.__name__: signal for signal in (length, overlap, arithmetic, nearness, entailment)
}
#: These are made from ratings, and so are not among the `SIGNALS`.
CHANCE, LEARNED = "chance", "learned"


def column_of(name: str) -> str | None:
    """The column that a name stands for, unless it is one of ours."""
    name = name.removeprefix("-")
    return None if name in (*SIGNALS, CHANCE, LEARNED) else name.removeprefix("column:")


def _signal_named(name: str) -> Signal:
    if header := column_of(name):
        return column(header)
    if not (signal := SIGNALS.get(name.removeprefix("-"))):
        raise InputError(f"--signal {name} cannot be used here. Ours are {', '.join(SIGNALS)}.")
    return signal


def measure(pool: Pool, names: list[str]) -> dict[str, Measured]:
    """Measure each named signal. A name that starts with a minus reverses its signal."""
    signals, places = {name: _signal_named(name) for name in names}, list(SIGNALS.values())
    for header in filter(None, map(column_of, names)):
        try:
            pool.columns("signal", [header])
        except InputError as error:
            raise InputError(f"{error} Our own signals are {', '.join(SIGNALS)}.") from None
    ordered = sorted(names, key=lambda n: -1 if column_of(n) else places.index(signals[n]))
    found = {name: pool.measured(signals[name]) for name in ordered}
    return {
        name: replace(found[name], values=-found[name].values) if name[0] == "-" else found[name]
        for name in names
    }
