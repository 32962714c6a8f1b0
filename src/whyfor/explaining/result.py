"""Graph paths written as rationales, as that reads."""

import textwrap

from whyfor.core.report.text import counted
from whyfor.core.results import Result


class Explained(Result):
    """What `whyfor.explain` returns. `rationales` has a text for each row, in file order."""

    kind = "explain"
    bulky = ("rationales",)

    def _text(self) -> str:
        where = f", in the column {self['column']!r} of {self['out']}" if self["out"] else ""
        parts = [
            f"Explained {counted(self['rows'], 'row')} of {self['data']}{where}. "
            f"With no path, and so left empty: {self['no_paths']:,}."
        ]
        for row in self["examples"]:
            told = textwrap.fill(row["rationale"], 88, initial_indent="  ", subsequent_indent="  ")
            parts.append(f"{textwrap.fill(row['question'], 88)}\n{told}")
        return "\n\n".join(parts)
