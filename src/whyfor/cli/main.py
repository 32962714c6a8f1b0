"""The `whyfor` command."""

import io
import logging
import sys
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Annotated

import typer

from whyfor.cli.commands import COMMANDS
from whyfor.cli.flags import flags_of
from whyfor.core.errors import OUT_OF_MEMORY, InputError, WhyforError, is_out_of_memory
from whyfor.core.processes import MainProcessFailed, claim_process, on_main_process
from whyfor.core.progress import logger
from whyfor.version import __version__


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"whyfor {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None: ...


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """Given a command line's `words`, it loads only the command named, so `--help` is quick."""
    app = typer.Typer(
        help="Make explanations, and test whether they are worth anything.",
        callback=_options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    for run, settings, required in COMMANDS:
        is_needed = not words or run.__name__ in words
        command = flags_of(resolve_name(settings), required)(run) if is_needed else _unloaded
        app.command(run.__name__, help=run.__doc__)(command)
    about_graph = "Import a knowledge graph, and look into it."
    if not words or "graph" in words:
        app.add_typer(resolve_name("whyfor.cli.graph:app"), name="graph", help=about_graph)
    else:
        app.command("graph", help=about_graph)(_unloaded)
    return app


def _unloaded() -> None:
    """Holds a command's place in the list."""


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # with arguments, it is a call from someone else's program
        claim_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old code page lacks arrows and most scripts
    app = build_app(sys.argv[1:] if arguments is None else arguments)
    notes, level = _Notes(), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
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
        logger.removeHandler(notes)
        logger.setLevel(level)
