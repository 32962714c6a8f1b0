"""Write `stored/3-planner`: a model that pairs taught, its graph, and its results.

It was run once, when the format was new. The model names its encoder, and holds none.
"""

import json
import os
import tempfile
from pathlib import Path

import whyfor

SIZES = {f"Town{a}{b}": 100 + 200 * n for a in "abcd" for n, b in enumerate("wxyz")}


def main():
    folder = Path(__file__).parent / "stored" / "3-planner"
    folder.mkdir()
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WHYFOR_HOME"] = scratch
        facts = [(town, "P131", f"Land{town[4]}") for town in SIZES]
        facts += [(town, "is_a", "town") for town in SIZES]
        facts += [(town, "population", str(size)) for town, size in SIZES.items()]
        whyfor.graph.build(facts, out="graph")
        pairs = [(f"which province has {town}", [f"Land{town[4]}"]) for town in list(SIZES)[:12]]
        pairs += [(f"list the major towns in Land{a}", [f"Town{a}y", f"Town{a}z"]) for a in "abc"]
        rows = [{"question": question, "answers": answers} for question, answers in pairs]
        trained = whyfor.train(rows, graph="graph", out="model")
        asked = ["which province has Towndw", "how many major towns are in Landd", "who is Zed?"]
        whyfor.ask("model", asked).save("answers.json")
    trained.graph = "graph"
    trained.save("train.json")
    manifest = json.loads(Path("model/whyfor.json").read_bytes())
    del manifest["graph"]["paths"][1:]  # the absolute one
    Path("model/whyfor.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    main()
