"""`whyfor.demo`: a score or a walk, on the synthetic samples inside the package."""

from pathlib import Path

from whyfor import graph
from whyfor.answers.ask import ask
from whyfor.answers.train import train
from whyfor.core.files import home
from whyfor.core.results import Result
from whyfor.core.settings import command
from whyfor.rationales.score.run import score
from whyfor.samples.settings import DemoSettings

SAMPLES = Path(__file__).parent
#: This remedy is in the graph, and in no training row.
QUESTION = "How does velmarin treat harbour fever?"


@command(DemoSettings)
def demo(settings: DemoSettings) -> Result:
    """Score the sample's rationales; or, with `walk`, train on its graph and ask a question."""
    model, device, precision = settings.model, settings.device, settings.precision
    if not settings.walk:
        rows = SAMPLES / "synthetic_rationales.csv"
        return score(rows, model=model or "t5-small", epochs=2, device=device, precision=precision)
    built = graph.build(SAMPLES / "synthetic_mechanisms_graph.csv", out=home() / "demo" / "graph")
    trained = train(
        SAMPLES / "synthetic_mechanisms.jsonl",
        graph=built,
        out=home() / "demo" / "model",
        model=model,
        train_rows=96,
        eval_rows=8,
        batch_size=4,
        device=device,
        precision=precision,
    )
    return ask(trained, QUESTION, device=device)
