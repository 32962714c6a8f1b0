"""A search for settings, as it reads."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from typing import Any

from whyfor.core.report.text import counted, table
from whyfor.core.results import Result


def as_flags(keywords: Mapping[str, Any]) -> str:
    words = []
    for name, value in keywords.items():
        typed = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        words += [f"--{name.replace('_', '-')}", typed]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Tuning(Result):
    """What `whyfor.tune` returns. `best` holds keywords for `train`, and `flags` the same typed."""

    kind = "tune"

    def _text(self) -> str:
        lines = [["trial", "state", "loss", "rate", "walk rate", "depths", "keywords"]]
        for trial in self["trials"]:
            rate, walk_rate, depths, keywords = trial["settings"].values()
            loss = "" if trial["loss"] is None else f"{trial['loss']:.4f}"
            shown = [f"{rate:g}", f"{walk_rate:g}", ",".join(map(str, depths)), str(keywords)]
            lines.append([str(trial["number"]), trial["state"], loss, *shown])
        rows = self["rows"]
        return (
            f"{self['data']}: {counted(rows['train'], 'training row')}, "
            f"{counted(rows['eval'], 'validation row')}. The first trial is the preset.\n\n"
            f"{table(lines)}\n\nThe lowest loss is {self['loss']:.4f}. For it, give `whyfor train`:"
            f"\n  {self['flags']}"
        )
