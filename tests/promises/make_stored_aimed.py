"""Write `stored/3-aimed`: a tiny model whose walk aims, its graph, and an answer. It ran once."""

import os
import tempfile
from pathlib import Path

from answers.walk.test_aimed_walk import DRUGS, LONG_WAY, ROWS, SHORTCUT, edges

import whyfor

STORED = Path(__file__).resolve().with_name("stored")

if __name__ == "__main__":
    os.environ["WHYFOR_HOME"] = tempfile.mkdtemp()
    (STORED / "3-aimed").mkdir()
    os.chdir(STORED / "3-aimed")
    triples = [edge for drug in DRUGS for way in (LONG_WAY, SHORTCUT) for edge in edges(drug, way)]
    whyfor.graph.build(triples, out="graph")
    whyfor.train(ROWS, graph="graph", out="model", model="../1/backbone", precision="fp32")
    whyfor.ask("model", ROWS["test"][0]["question"], max_tokens=4).save("answer.json")
