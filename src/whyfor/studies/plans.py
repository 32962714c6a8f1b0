"""What a study is asked for, and what it makes of that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from whyfor.core.errors import InputError
from whyfor.core.executors import Executor
from whyfor.core.work import Work
from whyfor.data.columns import Columns
from whyfor.data.corpus import Corpus, Folder, load_pairs
from whyfor.models.training.dispatch import settled_precision
from whyfor.rationales.audit.votes import load_answered
from whyfor.studies.result import StudyFindings

Named = TypeVar("Named")


@dataclass(frozen=True)
class StudyRequest:
    #: Where these are empty, the study takes the paper's.
    data: Sequence[Any]
    models: Sequence[Any]
    preset: str
    #: The size flags that were given, and the device.
    overrides: Mapping[str, Any]
    columns: Columns
    data_dir: Folder
    executor: Executor
    dry_run: bool
    #: For the REVELIO studies: `graph`, `metrics` and the metrics' models.
    answering: Mapping[str, Any]

    def rationales(self, *usual: str) -> dict[str, Corpus]:
        if self.answering:
            flag = next(iter(self.answering)).replace("_", "-")
            raise InputError(f"--{flag} is for the REVELIO studies. Leave it out.")
        return self._corpora(load_answered, usual)

    def pairs(self, *usual: str) -> dict[str, Corpus]:
        for name in ("rationale", "choices", "answer_format"):
            if getattr(self.columns, name):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is for the TREU studies. Leave it out.")
        return self._corpora(load_pairs, usual)

    def _corpora(self, load: Callable[..., Corpus], usual: Sequence[str]) -> dict[str, Corpus]:
        found = [load(d, columns=self.columns, data_dir=self.data_dir) for d in self.data or usual]
        return by_name((corpus.name, corpus) for corpus in found)

    def one_model(self) -> Any:
        if len(self.models) > 1:
            raise InputError("This study takes one --model.")
        return self.models[0] if self.models else None

    @cached_property
    def flags(self) -> dict[str, Any]:
        """The overrides, with the precision settled. Read this last: it may send a job."""
        device, precision = (self.overrides.get(k, "auto") for k in ("device", "precision"))
        settled = settled_precision(self.executor, device, precision, ask=not self.dry_run)
        return {**self.overrides, "precision": settled}


@dataclass(frozen=True)
class StudyPlan:
    works: Sequence[Work]
    size: str
    #: `tables`, `figure` and `claims`, from whatever the cache holds.
    findings: Callable[[], StudyFindings]


def by_name(named: Iterable[tuple[str, Named]]) -> dict[str, Named]:
    """A name that recurs is numbered."""
    found: dict[str, Named] = {}
    for name, thing in named:
        found[f"{name} ({len(found) + 1})" if name in found else name] = thing
    return found


def size_of(runs: Iterable[tuple[int, int, int, int]], preset: str) -> str:
    """Each run gives its training rows, evaluation rows, epochs and seeds."""
    parts = []
    nouns = ("training row", "evaluation row", "epoch", "seed")
    for noun, counts in zip(nouns, zip(*runs, strict=True), strict=True):
        span = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        parts.append(f"{span} {noun}{'s' * (max(counts) > 1)}")
    return f"{preset} recipe, {', '.join(parts)}"


def dots(axis: str, rows: Iterable[tuple[str, Any, float | None]]) -> dict[str, Any]:
    """A figure of labelled estimates, each with the paper's value if it has one."""
    points = [{"label": name, **found, "paper": paper} for name, found, paper in rows if found]
    return {"axis": axis, "dots": points}
