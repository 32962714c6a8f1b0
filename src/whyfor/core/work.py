"""Work that leaves its output in the cache, done here or through submitit, locally or on Slurm."""

import logging
import os
import pickle
import re
import shutil
import subprocess
import time
import traceback
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from whyfor.core import jobs
from whyfor.core.errors import OUT_OF_MEMORY, InputError, WhyforError, is_out_of_memory
from whyfor.core.extras import installed
from whyfor.core.files import home
from whyfor.core.processes import claim_process
from whyfor.core.progress import log, logger
from whyfor.version import __version__

_LINES_SHOWN = 12
SUBMIT_AGAIN = (
    "This job was queued by another version of whyfor. Run the same command to submit it again: "
    "finished steps and checkpoints are still in the cache."
)


@dataclass(frozen=True)
class Work:
    label: str
    #: It is sent to another process, so it must be a module's function or a `partial` of one.
    do: Callable[[], object]
    is_done: Callable[[], bool]
    #: How long it would take here, from a few measured steps.
    seconds: Callable[[], float] = float


@dataclass(frozen=True)
class Failure:
    label: str
    log: Path

    def ending(self) -> str:
        """The log's last lines, less those in which submitit says that the job ran."""
        text = self.log.read_text("utf-8", "replace") if self.log.is_file() else ""
        lines = [line for line in text.splitlines() if not line.startswith("submitit INFO")]
        return "\n".join(lines[-_LINES_SHOWN:]) or "The job ended before it wrote to its log."

    def __str__(self) -> str:
        return f"The job {self.label!r} failed. Its log, {self.log}, ends:\n{self.ending()}"


def new_log_folder() -> Path:
    folder = home() / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
    folder.mkdir(parents=True)
    return folder


def log_folders() -> list[Path]:
    ours = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
    return [path for path in home().glob("logs/*") if ours.fullmatch(path.name)]


def attempt(do: Callable[[], object]) -> None:
    """An error goes to the log. Whether the work is done is for the cache to say."""
    try:
        do()
    except (WhyforError, OSError) as error:
        log.error("%s", error)
    except Exception as error:
        if is_out_of_memory(error):
            log.error("%s (%s)", OUT_OF_MEMORY, error)
        else:
            log.error("%s", traceback.format_exc().rstrip())


class _LogFile(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk, the work's own error says so."""


def attempt_here(do: Callable[[], object], path: Path) -> None:
    handler = _LogFile(path, "a", "utf-8")
    logger.addHandler(handler)
    try:
        attempt(do)
    finally:
        logger.removeHandler(handler)
        handler.close()


def attempt_as_job(version: str, pickled: bytes, environment: Mapping[str, str]) -> None:
    """Where a queued job starts. Keep its name, module and arguments: a queue outlasts an upgrade.

    The work comes as bytes, so that the job loads even when the code that it names has moved.
    """
    os.environ.update(environment)  # before torch loads, and reads them
    claim_process()
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    attempt(lambda: _unpickled(version, pickled)())


def _unpickled(version: str, pickled: bytes) -> Callable[[], object]:
    if version != __version__:  # it might load, and then fill other keys than those awaited
        raise WhyforError(SUBMIT_AGAIN)
    try:
        return pickle.loads(pickled)
    except (ImportError, AttributeError, TypeError) as error:
        raise WhyforError(f"{SUBMIT_AGAIN} ({error})") from error


_SLURM_MINUTES = 240
#: submitit's local executor must have a limit.
_LOCAL_MINUTES = 60 * 24 * 365
_MOST_TIMEOUTS = 50
_LOCAL_POLL_SECONDS, _SLOWEST_SLURM_POLL = 0.2, 30.0

#: Environment variables that give one local job its share of the machine.
Slot = Mapping[str, str]


@dataclass(frozen=True)
class Executor:
    #: local or slurm; `None` is this process.
    kind: str | None = None
    partition: str | None = None
    minutes: int | None = None
    gpus: int | None = None
    cpus: int | None = None
    #: The most jobs at a time.
    workers: int | None = None

    def check(self) -> None:
        if self.kind and os.name == "nt":
            raise InputError(
                "--executor needs signals that Windows lacks. Leave it out, or use WSL."
            )
        if self.kind:
            installed("submitit", "cluster")
        if self.kind == "slurm" and not (shutil.which("sbatch") and shutil.which("squeue")):
            raise InputError(
                "--executor slurm needs sbatch and squeue on the PATH. Run this on the cluster's "
                "login node, or use --executor local."
            )

    def run(self, works: Sequence[Work], slots: Sequence[Slot] = ({},)) -> list[Failure]:
        """Do all of them, whichever fail. `slots` are for the local executor."""
        if not works:
            return []
        folder = new_log_folder()
        if self.kind:
            log.info("Jobs for the %s executor: %d. Logs: %s", self.kind, len(works), folder)
        failures: list[Failure] = []
        left = len(works)

        def ended(work: Work, path: Path) -> None:
            nonlocal left
            left -= 1
            if work.is_done():
                log.info("Done: %s (%d of %d)", work.label, len(works) - left, len(works))
            else:
                failures.append(Failure(work.label, path))
                log.mishap("Failed: %s. Its log is %s", work.label, path)

        try:
            if self.kind == "slurm":
                self._on_slurm(works, folder, ended)
            elif self.kind == "local":
                self._locally(works, slots, folder, ended)
            else:
                for number, work in enumerate(works, start=1):
                    log.info("Job %d of %d: %s", number, len(works), work.label)
                    attempt_here(work.do, folder / f"{number}.log")
                    _heed_cancel()
                    ended(work, folder / f"{number}.log")
        finally:
            if not left:  # they hold the rows, and no job will read them again
                for pickled in folder.glob("*.pkl"):
                    pickled.unlink(missing_ok=True)
        return failures

    def _locally(
        self,
        works: Sequence[Work],
        slots: Sequence[Slot],
        folder: Path,
        ended: Callable[[Work, Path], None],
    ) -> None:
        import submitit

        executor = submitit.LocalExecutor(folder, max_num_timeout=_MOST_TIMEOUTS)
        executor.update_parameters(
            timeout_min=self.minutes or _LOCAL_MINUTES, stderr_to_stdout=True
        )
        waiting = list(reversed(works))
        running: dict[int, tuple[Work, Any]] = {}
        try:
            while waiting or running:
                for number, slot in enumerate(slots):
                    if number in running and running[number][1].done():
                        work, job = running.pop(number)
                        ended(work, job.paths.stdout)
                    if waiting and number not in running:
                        work = waiting.pop()
                        running[number] = work, executor.submit(_requeued(work, slot))
                time.sleep(_LOCAL_POLL_SECONDS)
                _heed_cancel()
        finally:
            for _, job in running.values():
                job.cancel()

    def _on_slurm(
        self, works: Sequence[Work], folder: Path, ended: Callable[[Work, Path], None]
    ) -> None:
        import submitit

        minutes = self.minutes or _SLURM_MINUTES
        executor = submitit.SlurmExecutor(folder, max_num_timeout=_MOST_TIMEOUTS)
        executor.update_parameters(
            job_name="whyfor",
            partition=self.partition,
            time=minutes,
            gpus_per_node=self.gpus or None,
            cpus_per_task=self.cpus,
            array_parallelism=self.workers or len(works),
            signal_delay_s=min(90, 10 * minutes),
            stderr_to_stdout=True,
            wckey=None,
            additional_parameters={"requeue": True},
        )
        try:
            # Inside an allocation, its own variables would reach the new jobs.
            kept = {k: v for k, v in os.environ.items() if k.startswith(("SBATCH_", "SLURM_CONF"))}
            with submitit.helpers.clean_env():
                os.environ.update(kept)
                sent = executor.submit_array([_requeued(work, {}) for work in works])
        except submitit.core.utils.FailedJobError as error:
            raise WhyforError(f"Slurm refused the jobs. {str(error).strip()}") from error
        running = {job.job_id: (work, job) for work, job in zip(works, sent, strict=True)}
        pause = 0.5
        try:
            while running:
                time.sleep(pause := min(pause * 1.05, _SLOWEST_SLURM_POLL))
                _heed_cancel()
                queued = _queued()
                for id in [id for id in running if queued is not None and id not in queued]:
                    work, job = running.pop(id)
                    ended(work, job.paths.stdout)
        finally:
            if running:
                subprocess.run(["scancel", *running], check=False)


def _heed_cancel() -> None:
    if run := jobs.current.get():
        run.stop_if_cancelled()


def _queued() -> set[str] | None:
    """Our jobs that wait or run; `None` if Slurm does not answer.

    submitit asks `sacct`, which needs accounting: without it, a killed job is awaited for ever.
    """
    command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
    # SQUEUE_PARTITION and its kin would hide jobs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SQUEUE_")}
    with suppress(subprocess.CalledProcessError):
        return set(subprocess.check_output(command, text=True, env=environment).split())
    return None


@dataclass(frozen=True)
class _AsBytes:
    """Arrives as the pickle of `do`, which is made late: all jobs' rows may not fit at once."""

    do: Callable[[], object]

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return bytes, (cloudpickle.dumps(self.do),)


def _requeued(work: Work, slot: Slot) -> Callable[[], None]:
    """The job as submitit wants it, to be started again after a preemption or timeout."""
    from submitit.helpers import DelayedSubmission

    environment = {"WHYFOR_HOME": str(home()), **slot}
    pickled: Any = _AsBytes(work.do)
    job: Any = partial(attempt_as_job, __version__, pickled, environment)
    job.checkpoint = partial(DelayedSubmission, job)
    return job
