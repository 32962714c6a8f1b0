"""Work in processes of its own, which start at once: they are forked from `preloaded.py`."""

import multiprocessing
import os
import signal
import sys
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch


def _run(call, folder, environment, out, err):
    os.chdir(folder)
    os.environ.update(environment, WHYFOR_HOME=str(folder / "home"))
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.write(1, b" ")
    try:
        call()
    finally:
        sys.stdout.flush()


class Forked:
    """A picklable `call`, at work in `folder`, with its home there."""

    def __init__(self, call, folder, **environment):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["preloaded"])
        folder.mkdir(exist_ok=True)
        self._readers, writers = zip(context.Pipe(False), context.Pipe(False), strict=True)
        self.process = context.Process(target=_run, args=(call, folder, environment, *writers))
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):  # to find `preloaded`
            self.process.start()
        for writer in writers:
            writer.close()
        os.read(self._readers[0].fileno(), 1)  # it has begun

    def end(self):
        streams = (os.fdopen(os.dup(reader.fileno())) for reader in self._readers)
        out, err = (stream.read() for stream in streams)
        self.process.join()
        return SimpleNamespace(code=self.process.exitcode, out=out, err=err)


def _command(arguments, largest_file, killed_after_step):
    import resource

    from whyfor.cli.main import main
    from whyfor.models.training import loop

    def save_and_die(checkpoints, step, *rest, save=loop.Checkpoints.save):
        save(checkpoints, step, *rest)
        if step == killed_after_step:
            os.kill(os.getpid(), signal.SIGKILL)

    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    loop.SECONDS_BETWEEN_CHECKPOINTS, loop.Checkpoints.save = 0, save_and_die
    main(arguments)


class Command(Forked):
    """`whyfor ARGUMENTS`, with a checkpoint each step.

    A write past `largest_file` bytes fails, as on a full disk.
    """

    def __init__(self, arguments, folder, largest_file=None, killed_after_step=None):
        call = partial(_command, list(map(str, arguments)), largest_file, killed_after_step)
        super().__init__(call, folder)
