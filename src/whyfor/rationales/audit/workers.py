"""Who shares the audit's work: this machine's cores, or the jobs of an executor."""

import json
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from whyfor.core.errors import WhyforError
from whyfor.core.files import home, replacing
from whyfor.core.parallel import WorkerPool, cores
from whyfor.core.work import Executor, Work

Item = TypeVar("Item")

#: Fewer rows are done here in less time than it takes to hand them out.
ROWS_A_PART = 20_000


class Workers:
    """Use it in a `with` block."""

    def __init__(self, executor: Executor, shards: int, is_long: bool = False) -> None:
        self.executor, self.pool, self._shards = executor, WorkerPool(is_long=is_long), shards

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *failure: Any) -> None:
        self.pool.__exit__(*failure)

    def share(
        self,
        label: str,
        function: Callable[[list[Item]], list[Any]],
        items: list[Item],
        rows: int,
    ) -> list[Any]:
        """Call the function on parts of the items, and join its lists of plain data in any order.

        `rows` is the number of rows that the items stand for.
        """
        count = min(rows // ROWS_A_PART, len(items))
        if count > 1:
            count = min(count, self._shards if self.executor.kind else cores())
        if count < 2:
            return function(items)
        parts = [items[start::count] for start in range(count)]
        if not self.executor.kind:
            return list(chain.from_iterable(self.pool.map(function, parts)))
        with tempfile.TemporaryDirectory(dir=home()) as folder:
            paths = [Path(folder, f"{number}.json") for number in range(count)]
            self.run(
                [
                    Work(f"{label} {path.stem}", partial(_save, function, part, path), path.exists)
                    for part, path in zip(parts, paths, strict=True)
                ]
            )
            return [each for path in paths for each in json.loads(path.read_bytes())]

    def run(self, works: Sequence[Work]) -> None:
        """Do each as a job of the executor."""
        if failures := self.executor.run(works, [{}] * self._at_once(len(works))):
            more = f"\n{len(failures) - 1} more failed." if len(failures) > 1 else ""
            raise WhyforError(f"{failures[0]}{more}\nA rerun audits no finished shard again.")

    def cores_a_job(self, jobs: int) -> int:
        is_local = self.executor.kind == "local"
        return self.executor.cpus or (max(cores() // self._at_once(jobs), 1) if is_local else 1)

    def _at_once(self, jobs: int) -> int:
        return max(min(self.executor.workers or cores() // (self.executor.cpus or 1), jobs), 1)


def _save(function: Callable[[list[Item]], list[Any]], part: list[Item], path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(function(part)))
