"""The options of `cache`."""

from collections.abc import Sequence
from typing import Annotated

from whyfor.core.errors import InputError
from whyfor.core.options import Option
from whyfor.core.settings import Settings

#: What can be pruned, and what each kind holds.
KINDS = {
    "weights": "fine-tuned models; finished scores do not need them",
    "checkpoints": "of stopped runs, which would start again",
    "outputs": "predictions, answers and metrics",
    "downloads": "data sets and graph dumps",
    "logs": "of jobs",
}


class CacheSettings(Settings):
    prune: Annotated[
        str | Sequence[str],
        Option(
            f"Remove {', '.join(KINDS)} or all.",
            metavar="KIND",
            suggestions=(*KINDS, "all"),
            repeated=True,
        ),
    ] = ()
    older_than: Annotated[
        float | None,
        Option("Remove only what has lain unused this many days.", metavar="DAYS", needs="prune"),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.older_than is not None and not self.older_than >= 0:
            raise InputError("--older-than is a number of days, 0 or more.")

    @property
    def pruned(self) -> list[str]:
        named = [self.prune] if isinstance(self.prune, str) else list(self.prune)
        if strange := [kind for kind in named if kind not in (*KINDS, "all")]:
            raise InputError(f"--prune is one of {', '.join(KINDS)} or all; not {strange[0]!r}.")
        return list(KINDS) if "all" in named else named
