"""Write `stored/2-router`: a tiny model that answers with nodes, its graph, and its results.

It was run once, when the format was new, with `tests` on PYTHONPATH.
"""

import json
import os
import tempfile
from functools import partial
from pathlib import Path

from tiny import make_model

import whyfor
from whyfor.routing import fitting

FRUITS = {"apple": "red", "pear": "green", "plum": "dark", "lime": "green", "grape": "dark"}


def main():
    folder = Path(__file__).parent / "stored" / "2-router"
    folder.mkdir()
    os.chdir(folder)
    fitting.RouteScorer = partial(fitting.RouteScorer, width=16)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WHYFOR_HOME"] = scratch
        facts = [(fruit, "colour", colour) for fruit, colour in FRUITS.items()]
        whyfor.graph.build(
            [*facts, *((f, "grows_on", "tree") for f in [*FRUITS, "fig"])], out="graph"
        )
        pairs = [{"question": f"what colour is {f}", "answer": c} for f, c in FRUITS.items()]
        encoder = make_model("roberta", Path(scratch, "encoder"))
        options = {"model": encoder, "synthetic_questions": 1500, "learning_rate": 0.02}
        trained = whyfor.train(pairs, graph="graph", out="model", **options)
        asked = ["what colour is plum", "what colour is fig", "what colour is salt"]
        whyfor.ask("model", asked).save("answers.json")
        later = [pair | {"question": f"so {pair['question']}"} for pair in pairs]
        whyfor.evaluate("model", later).save("evaluate.json")
    trained.graph = "graph"
    trained.save("train.json")
    manifest = json.loads(Path("model/whyfor.json").read_bytes())
    del manifest["graph"]["paths"][1:]  # the absolute one
    Path("model/whyfor.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    main()
