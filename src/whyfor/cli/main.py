"""The `whyfor` command."""

import io
import logging
import sys
from typing import Annotated

import typer

from whyfor.cli import (
    answering,
    cache,
    convert,
    demo,
    evaluate,
    graph,
    score,
    select,
    serve,
    study,
    validate,
)
from whyfor.core.errors import OUT_OF_MEMORY, InputError, WhyforError, is_out_of_memory
from whyfor.core.own_process import claim_process
from whyfor.core.processes import MainProcessFailed, on_main_process
from whyfor.core.progress import log
from whyfor.version import __version__

app = typer.Typer(
    help="Make explanations, and test whether they are worth anything.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"whyfor {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None: ...


for command in (
    demo.demo,
    convert.convert,
    score.audit,
    score.score,
    score.compare,
    select.select,
    validate.validate,
    answering.train,
    answering.ask,
    evaluate.evaluate,
    evaluate.explain,
    study.study,
    study.tune,
    serve.serve,
    cache.cache,
):
    app.command()(command)
app.add_typer(graph.app, name="graph")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # with arguments, it is a call from someone else's program
        claim_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old code page lacks arrows and most scripts
    notes, level = _Notes(), log.level
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        on_main_process(lambda: app(arguments, prog_name="whyfor"))
    except MainProcessFailed:
        sys.exit(0)  # the leader has printed, and gives the exit status
    except (WhyforError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        print(f"Error: {OUT_OF_MEMORY}", file=sys.stderr)
        sys.exit(1)
    finally:
        log.removeHandler(notes)
        log.setLevel(level)
