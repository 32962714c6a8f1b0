import json
import subprocess
import sys

import whyfor
from whyfor.answers.meaning import Meaning

PROGRAM = """
import contextlib, json, sys
from whyfor.cli.main import main

for arguments in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        main(["ask", *arguments, "--json"])
    print("\\0")
print(*sys.modules, file=sys.stderr)
"""


def test_asking_a_graph_or_a_model_of_nodes_loads_no_torch(bikes, tiny):
    graph = [str(bikes.graph), "--relevance-model", str(tiny("roberta"))]
    commands = [
        [*graph, "What is the rear rack made of?"],
        [*graph, "How is the rear rack connected to Anvil Works?"],
        [*graph, "Tell me about the rear rack"],
        [str(bikes.folder), "who builds the rear rack"],
    ]
    program = [sys.executable, "-c", PROGRAM]
    done = subprocess.run([*program, json.dumps(commands)], capture_output=True, text=True)
    plan, path, lookup, trained = map(json.loads, done.stdout.split("\0")[:-1])
    assert plan["plan"] and trained["answers"] == ["Anvil Works"]
    assert "Anvil Works" in path["answer"] and lookup["paths"]
    assert not {"torch", "transformers", "pyarrow"} & set(done.stderr.split())


def test_names_are_encoded_once(tiny, monkeypatch):
    first = Meaning(tiny("roberta"), "auto").cached_vectors(["salt", "ice"])
    monkeypatch.setattr(Meaning, "_encoder", None)
    assert (Meaning(tiny("roberta"), "auto").cached_vectors(["salt", "ice"]) == first).all()


def test_a_home_that_cannot_be_written_still_gives_vectors(tiny, home):
    home.write_text("A file stands in the folder's place.")
    meaning = Meaning(tiny("roberta"), "auto")
    assert (meaning.cached_vectors(["salt"]) == meaning.vectors(["salt"])).all()


def test_a_loaded_graph_is_indexed_once(bikes, tiny, monkeypatch):
    graph, options = whyfor.load(bikes.graph), {"relevance_model": tiny("roberta")}
    first = whyfor.ask(graph, "What is the rear rack made of?", **options)
    monkeypatch.setattr("whyfor.answers.plans.planner.Index", None)
    assert whyfor.ask(graph, first.question, **options).plan == first.plan != []
