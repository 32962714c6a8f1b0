"""Each command: the flags that only it has, the call, and the printing of its result."""

import json
import sys
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

import whyfor
from whyfor.cli.flags import Command
from whyfor.cli.output import AsJson, Outs, Table, check_out, check_report, hand_over, show
from whyfor.core.errors import InputError, WhyforError
from whyfor.core.files import home, real
from whyfor.core.progress import log
from whyfor.studies.catalogue import STUDIES


class DeclaredCommand(NamedTuple):
    run: Command
    #: The settings class, by name, so that only the command which is typed loads its own.
    settings: str
    #: Options that Python may leave out, and the command line may not.
    required: Sequence[str]


#: In the order in which `--help` lists them.
COMMANDS: list[DeclaredCommand] = []


def _command(settings: str, required: Sequence[str] = ()) -> Callable[[Command], None]:
    return lambda run: COMMANDS.append(DeclaredCommand(run, f"whyfor.{settings}", required))


@_command("samples.settings:DemoSettings")
def demo(
    out: Annotated[
        Path | None, typer.Option(help="Also save it, as `score` or `ask` would.")
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Fine-tune T5-small on a small synthetic sample, and explain the result."""
    check_out(out, whyfor.Answer if given["walk"] else whyfor.Score)
    result = whyfor.demo(**given)
    show(result, as_json, out)
    if not as_json:
        about = _about_the_score(result) if isinstance(result, whyfor.Score) else _about_the_walk()
        *paragraphs, command = about
        for text in paragraphs:
            typer.echo(f"\n{textwrap.fill(text, 80)}")
        typer.echo(f"  {command}")


def _about_the_score(score: "whyfor.Score") -> list[str]:
    bb, ib, ii, _ = score.accuracy.values()
    return [
        f"Trained without rationales, the model got {bb:.0%} of new questions right, and {ib:.0%} "
        f"when it was shown them. Trained with them, it got {ii:.0%}. TREU adds up those two "
        f"gains: {score.treu.value:+.2f} of a possible {score.ceiling:.2f}.",
        "The sample is synthetic, and many of its rationales simply name the answer, which TREU "
        "counts as help; --controls tells the two apart. Now try your own:",
        "whyfor score questions.csv --controls --out report.html",
    ]


def _about_the_walk() -> list[str]:
    return [
        "The remedies are made up, so the model can know them only from the graph, and it was "
        "never trained on this one. It walked from the remedy to the illness, and wrote its answer "
        "from the facts on that path. Each step shows how likely the model found it.",
        "Now ask it something else:",
        f'whyfor ask "{home() / "demo" / "model"}" "Why is veloxat given for harbour fever?"',
    ]


@_command("rationales.convert.settings:ConvertSettings")
def convert(
    out: Annotated[
        Path | None, typer.Option(help="Write to this .jsonl or .json file instead.")
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Print the rows in the unified format, as JSON Lines."""
    check_out(out, whyfor.Converted)
    result = whyfor.convert(**given)
    if as_json:
        show(result, as_json, out)
    elif out:
        result.save(out)
        log.info("Saved %s rows to %s", f"{len(result):,}", out)
    else:
        # JSON Lines is UTF-8 whatever the console's encoding.
        sys.stdout.buffer.writelines(f"{line}\n".encode() for line in result.lines())
        sys.stdout.buffer.flush()


@_command("rationales.audit.settings:AuditSettings")
def audit(
    fail_above: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[KIND=]SHARE",
            help="Exit 1 if a fault, or this kind, is in more than this share of the rows.",
        ),
    ] = None,
    out: Outs = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Find what is wrong with the rationales, in seconds and with no training."""
    check_report(out, table, whyfor.Audit)
    limits = _limits(fail_above or [])
    result = whyfor.audit(**given)
    hand_over(result, as_json, out, table)
    if over := [f"{f.kind} ({f.share:.1%})" for f in result.over(limits)]:
        raise WhyforError(f"Above --fail-above: {', '.join(over)}.")


def _limits(texts: list[str]) -> dict[str, float]:
    from whyfor.rationales.audit.result import check_limits

    limits: dict[str, float] = {}
    for kind, _, text in (text.rpartition("=") for text in texts):
        try:
            share = float(text)
        except ValueError:
            raise InputError(
                f"--fail-above takes 0.05 or boilerplate=0.05, not {text!r}."
            ) from None
        limits |= check_limits({kind: share})
    return limits


@_command("rationales.score.settings:ScoreSettings")
def score(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    """Measure how much the rationales help a fine-tuned model (TREU)."""
    check_report(out, table, whyfor.Score)
    hand_over(whyfor.score(**given), as_json, out, table)


@_command("rationales.compare.settings:CompareSettings")
def compare(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    """Compare rationale columns on the same questions, with paired intervals."""
    data = given.pop("data")
    check_report(out, table, whyfor.Comparison)
    if given["rationale"] and len(data) > 1:
        raise InputError("With --rationale, give one DATA that holds all the columns.")
    hand_over(whyfor.compare(data if len(data) > 1 else data[0], **given), as_json, out, table)


@_command("rationales.select.settings:SelectSettings", required=["out"])
def select(
    report: Annotated[
        list[Path] | None,
        typer.Option(help="Save the report (.html), record (.json), figure or tables."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Keep the rationales that are worth training on, and test that choice."""
    from whyfor.rationales.select.export import files_for

    check_report(report, table, whyfor.Selection)
    if set(map(real, files_for(Path(given["out"])))) & set(map(real, report or ())):
        raise InputError("--report would replace the rows that --out writes. Name another file.")
    hand_over(whyfor.select(**given), as_json, report, table)


@_command("rationales.validate.settings:ValidateSettings", required=["rating"])
def validate(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    """Test how well each score agrees with people's ratings."""
    check_report(out, table, whyfor.Validation)
    hand_over(whyfor.validate(**given), as_json, out, table)


@_command("answers.settings:TrainSettings")
def train(as_json: AsJson = False, **given: Any) -> None:
    """Train a model that answers from a knowledge graph, with or without QA pairs."""
    show(whyfor.train(**given), as_json)


@_command("answers.settings:AskSettings")
def ask(
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="What to ask.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(help="Ask many: a text file with one a line, or a table.")
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(
            "--question",
            metavar="COLUMN",
            help="The column of --questions that holds the questions.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also save as .svg or .json.")] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Answer a question, and show the paths that the model walked."""
    if (question is None) == (questions is None):
        raise InputError("Give either a question, in quotes, or --questions FILE.")
    check_out(out, whyfor.Answer)
    asked = _read_questions(questions, column) if questions else question or ""
    show(whyfor.ask(question=asked, **given), as_json, out)


def _read_questions(path: Path, column: str | None) -> list[str]:
    from whyfor.data.columns import Columns
    from whyfor.data.corpus import load_questions

    return load_questions(path, Columns(column))


@_command("answers.evaluate.settings:EvaluateSettings")
def evaluate(out: Outs = None, table: Table = None, as_json: AsJson = False, **given: Any) -> None:
    """Measure a model's answers, and whether its paths matter."""
    check_report(out, table, whyfor.Evaluation)
    hand_over(whyfor.evaluate(**given), as_json, out, table)


@_command("answers.explain.settings:ExplainSettings", required=["out"])
def explain(as_json: AsJson = False, **given: Any) -> None:
    """Copy the rows, with graph paths as one more rationale column."""
    show(whyfor.explain(**given), as_json)


@_command("studies.settings:StudySettings")
def study(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            help="The study to run. --list names them.",
            autocompletion=lambda: list(STUDIES),
        ),
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Describe the studies.")] = False,
    out: Annotated[
        list[Path] | None,
        typer.Option(help="A folder for the report, tables and figure; or one such file."),
    ] = None,
    table: Table = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Rerun one of the papers' experiments."""
    if listing:
        abouts = {name: each.about for name, each in STUDIES.items()}
        lines = "\n".join(f"{name:22}{about}" for name, about in abouts.items())
        return typer.echo(json.dumps(abouts, indent=2) if as_json else lines)
    if name is None:
        raise InputError(f"Name a study: {', '.join(STUDIES)}.")
    from whyfor.data.outputs import check_output
    from whyfor.studies.result import FILES, Study, is_folder

    outs = out or [home() / "studies" / name]
    check_report([path for path in outs if not is_folder(path)], table, Study)
    for folder in filter(is_folder, outs):
        for file in FILES:
            check_output(folder / file)
    result = whyfor.study(name, **given)
    if not isinstance(result, Study):
        return show(result, as_json)
    hand_over(result, as_json, outs, table)
    if failures := len(result.failures):
        raise WhyforError(f"{failures} of the jobs failed. A rerun does only those.")
    return None


@_command("answers.tune.settings:TuneSettings")
def tune(
    out: Annotated[Path | None, typer.Option(help="Also save the result as .json.")] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Search for the settings of `train`, on validation rows."""
    check_out(out, whyfor.Tuning)
    show(whyfor.tune(**given), as_json, out)


@_command("web.settings:ServeSettings")
def serve(**given: Any) -> None:
    """Start the web page: ask, read runs, review rationales and judge answers."""
    whyfor.serve(**given)


@_command("housekeeping.settings:CacheSettings")
def cache(as_json: AsJson = False, **given: Any) -> None:
    """List the cache, with sizes, or prune it."""
    show(whyfor.cache(**given), as_json)
