"""`whyfor demo`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

import whyfor
from whyfor.cli.flags import flags_of
from whyfor.cli.output import AsJson, check_out, show
from whyfor.core.files import home
from whyfor.core.results import Result
from whyfor.samples.settings import DemoSettings


@flags_of(DemoSettings)
def demo(
    out: Annotated[
        Path | None, typer.Option(help="Also save it, as `score` or `ask` would.")
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    from whyfor.answers.answer import Answer
    from whyfor.rationales.score.result import Score

    check_out(out, Answer if given["walk"] else Score)
    result = whyfor.demo(**given)
    show(result, as_json, out)
    if not as_json:
        *paragraphs, command = _about_the_walk() if given["walk"] else _about_the_score(result)
        typer.echo(
            "".join(f"\n{textwrap.fill(text, 80)}\n" for text in paragraphs) + f"  {command}"
        )


def _about_the_score(score: Result) -> list[str]:
    bb, ib, ii, _ = score["accuracy"].values()
    treu = score["treu"]
    return [
        f"Trained without rationales, the model got {bb:.0%} of new questions right, and {ib:.0%} "
        f"when it was shown them. Trained with them, it got {ii:.0%}. TREU adds up those two "
        f"gains: {treu['value']:+.2f} of a possible {score['ceiling']:.2f}.",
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
