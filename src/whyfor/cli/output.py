"""How a command hands over its result."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.core.results import Result

if TYPE_CHECKING:
    from whyfor.core.report.report import Reported

Outs = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        help="Save the report (.html), record (.json), figure (.pdf, .svg) or tables (.csv, .tex). "
        "May be repeated.",
    ),
]
Table = Annotated[str | None, typer.Option(help="Which table a .csv or .tex file holds.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def check_out(out: Path | None, result: type[Result]) -> None:
    """Refuse a bad `--out` before the work, and not after it."""
    if out:
        from whyfor.data.outputs import check_output

        result.check_target(out)
        check_output(out)


def show(result: Result, as_json: bool, out: Path | None = None) -> None:
    if as_json:
        typer.echo(json.dumps(result._document(), indent=2))
    else:  # a terminal has shown the warnings already, and a file has not
        typer.echo(result._text() if sys.stdout.isatty() and sys.stderr.isatty() else str(result))
    if out:
        result.save(out)
        log.info("Saved %s", out)


def check_report(outs: list[Path] | None, table: str | None, result: "type[Reported]") -> None:
    for out in outs or ():
        check_out(out, result)
    if table and table not in result.tables:
        raise InputError(f"--table is one of {', '.join(result.tables)}; not {table!r}.")
    if table and not any(out.suffix.lower() in (".csv", ".tex") for out in outs or ()):
        raise InputError("--table needs an --out that ends in .csv or .tex.")


def hand_over(
    result: "Reported", as_json: bool, outs: list[Path] | None, table: str | None
) -> None:
    show(result, as_json)
    for out in outs or ():
        result.save(out, table if out.suffix.lower() in (".csv", ".tex") else None)
        log.info("Saved %s", out)
