"""A TREU score, as it reads."""

from whyfor.report.text import counted, signed, table
from whyfor.results import Result
from whyfor.scoring.treu import BB, BI, IB, II


class Score(Result):
    """What `whyfor.score` returns."""

    kind = "score"
    bulky = ("per_row",)

    def _text(self) -> str:
        rows, accuracy = self["rows"], self["accuracy"]
        heading = (
            f"{self['data']} with {self['model']}: {counted(rows['train'], 'training row')}, "
            f"{counted(rows['eval'], 'evaluation row')}, {counted(len(self['seeds']), 'seed')}"
        )
        if rows["dropped"]:
            heading += f"; {counted(rows['dropped'], 'row')} dropped for want of a label"
        scores = [
            ["TREU", signed(self["treu"]), f"ceiling {self['ceiling']:.3f}"],
            ["  fine-tuned with rationales", signed(self["parts"]["fine_tuning"]), "II - BB"],
            ["  only shown them", signed(self["simulatability"]), "IB - BB, Simulatability"],
        ]
        if self["labels"]:
            scores += [[f"  class {name}", signed(e)] for name, e in self["by_class"].items()]
        scores += [[f"  by {name}", signed(e)] for name, e in self._record.get("by", {}).items()]
        accuracies = [
            ["Accuracy", "without rationale", "with rationale"],
            ["  Baseline model", f"{accuracy[BB]:.3f} (BB)", f"{accuracy[IB]:.3f} (IB)"],
            ["  Infusion model", f"{accuracy[BI]:.3f} (BI)", f"{accuracy[II]:.3f} (II)"],
        ]
        if third := self._record.get("self_rationalization"):
            accuracies.append(["  Self-rationalizing model", f"{third['accuracy']['value']:.3f}"])
        notes = "\n".join([*self._notes(), self["signature"]])
        return "\n\n".join([heading, table(scores), table(accuracies), notes])

    def _notes(self) -> list[str]:
        notes = [
            "Intervals are 95%, over rows and seeds."
            if len(self["seeds"]) > 1
            else "Intervals are 95% over rows, and leave out how seeds vary (try --seeds 3)."
        ]
        if cut := sum(self["truncated"].values()):
            notes.append(f"{counted(cut, 'rationale')} had to be cut.")
        if unmatched := [f"{n} in {k}" for k, n in self._record.get("unmatched", {}).items() if n]:
            notes.append(f"Outputs that match no choice count as wrong: {', '.join(unmatched)}.")
        return notes
