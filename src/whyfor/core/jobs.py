"""Work under way, which any process can watch or cancel."""

import json
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home, replacing, short_name
from whyfor.core.progress import watched_by
from whyfor.core.records import Record, omitted
from whyfor.core.results import read_stored

FORMAT_VERSION = 1
ENDED = ("done", "failed", "cancelled", "stopped")
_SECONDS_TO_START = 30
_SECONDS_BETWEEN_REPORTS = 0.5

current: "ContextVar[Job | None]" = ContextVar("job", default=None)


class Cancelled(WhyforError):
    pass


class JobStatus(Record):
    id: str
    kind: str
    title: str
    started: float
    #: starting, running, or one of `ENDED`.
    state: str = "starting"
    step: str | None = None
    share: float | None = None
    seconds_left: float | None = None
    error: str | None = None
    #: The id of the stored run that it made, or of the study that it fills.
    result: str | None = None
    study: str | None = None
    #: Of a job that the page started: those of its call, with which it can go on.
    keywords: dict[str, Any] = omitted({})


@dataclass(frozen=True)
class Job:
    """A folder with the job's state. Its process holds a lock there, so a kill is noticed."""

    id: str

    @classmethod
    def create(cls, kind: str, title: str, **more: Any) -> "Job":
        job = cls(uuid.uuid4().hex[:16])
        job._write({"kind": kind, "title": title, "started": time.time(), **more})
        return job

    @classmethod
    def find(cls, id: str) -> "Job | None":
        return cls(id) if re.fullmatch("[0-9a-f]{16}", id) and cls(id)._file.is_file() else None

    @property
    def folder(self) -> Path:
        return home() / "jobs" / self.id

    @property
    def _file(self) -> Path:
        return self.folder / "job.json"

    def read(self) -> JobStatus:
        return JobStatus.of(read_stored(self._file, FORMAT_VERSION)[1] | {"id": self.id})

    def update(self, **changes: Any) -> None:
        self._write(self.read() | changes)

    def _write(self, content: dict[str, Any]) -> None:
        with replacing(self._file) as draft:
            draft.write_text(json.dumps({"whyfor": "job", "format": FORMAT_VERSION, **content}))

    def status(self) -> JobStatus:
        """Read the status, and notice if the job's process has died."""
        try:
            # Read under the lock, or a job that starts or ends just now would seem killed.
            with FileLock(self.folder / "lock", timeout=0.02, poll_interval=0.005):
                alive, found = False, self.read()
        except Timeout:
            alive, found = True, self.read()
        is_unborn = found.state == "starting" and time.time() - found.started < _SECONDS_TO_START
        if found.state in ENDED or alive:
            return found
        if self.is_cancelled():
            return found.replace(state="cancelled")
        return found if is_unborn else found.replace(state="stopped")

    def cancel(self) -> None:
        (self.folder / "cancel").touch()

    def is_cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise Cancelled("The run was cancelled. Start it again to go on from here.")

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Progress inside this block is reported, and is where a cancellation takes effect."""
        reported = 0.0

        def report(step: str, share: float, seconds_left: float | None) -> None:
            nonlocal reported
            if share and time.monotonic() - reported < _SECONDS_BETWEEN_REPORTS:
                return
            reported = time.monotonic()
            self.stop_if_cancelled()
            with suppress(OSError, InputError):  # work goes on without its progress
                self.update(step=step, share=share, seconds_left=seconds_left)

        with FileLock(self.folder / "lock"), watched_by(report):
            self.update(state="running")
            token = current.set(self)
            try:
                yield
            finally:
                current.reset(token)


@contextmanager
def announced(kind: str, data: Any) -> Iterator[None]:
    """A job for the length of the block: the page can cancel it, and pruning keeps off."""
    with ExitStack() as stack:
        if not current.get():
            title = short_name(data) if isinstance(data, str | os.PathLike) else "the data"
            with suppress(OSError):  # `audit` needs no WHYFOR_HOME, and the others will say so
                job = Job.create(kind, title)
                stack.callback(job.forget)
                stack.enter_context(job.running())
        yield


def statuses() -> list[JobStatus]:
    """List the status of every job, the newest first."""
    found = []
    for path in (home() / "jobs").glob("*/job.json"):
        with suppress(InputError, OSError):  # it may end meanwhile
            found.append(Job(path.parent.name).status())
    return sorted(found, key=lambda status: -status.started)
