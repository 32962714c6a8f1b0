"""Commands in processes of their own, which start at once because torch is loaded already."""

import multiprocessing
import os
import signal
import sys
from types import SimpleNamespace

_LOADED = ["whyfor.training.loop", "whyfor.answering.model", "whyfor.scoring.model"]
_LOADED += ["transformers.models.t5.modeling_t5", "transformers.models.auto.tokenization_auto"]
_LOADED += ["torch._dynamo", "matplotlib.figure", "scipy.stats"]


def _run(arguments, folder, largest_file, out, err):
    import resource

    from whyfor.cli.main import main
    from whyfor.training import loop

    os.chdir(folder)
    os.environ["WHYFOR_HOME"] = str(folder / "home")
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    loop.SECONDS_BETWEEN_CHECKPOINTS = 0
    os.write(1, b" ")
    try:
        main(arguments)
    finally:
        sys.stdout.flush()


class Command:
    """`whyfor ARGUMENTS`, at work in `folder`, with its home there and a checkpoint each step.

    A write past `largest_file` bytes fails, as on a full disk.
    """

    def __init__(self, arguments, folder, largest_file=None):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_LOADED)
        folder.mkdir(exist_ok=True)
        self._readers, writers = zip(context.Pipe(False), context.Pipe(False), strict=True)
        given = (list(map(str, arguments)), folder, largest_file, *writers)
        self.process = context.Process(target=_run, args=given)
        self.process.start()
        for writer in writers:
            writer.close()
        os.read(self._readers[0].fileno(), 1)  # it has begun

    def end(self):
        streams = (os.fdopen(os.dup(reader.fileno())) for reader in self._readers)
        out, err = (stream.read() for stream in streams)
        self.process.join()
        return SimpleNamespace(code=self.process.exitcode, out=out, err=err)
