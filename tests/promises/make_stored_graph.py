"""Write `stored/2-graph`: a graph of format 2, from synthetic tables and triples.

It was run once, when the format was new.
"""

import os
import tempfile
from pathlib import Path

import whyfor

SOURCES = {
    "towns.csv": "id,name,zip,founded,area\n1,Orlen,02134,2019-07-02,1.5\n2,Orlen,10001,,2\n",
    "people.csv": "id,name,town_id,manager_id\n1,Ada,1,1\n2,Bo,2,1\n",
    "more.csv": "head,relation,tail\nRex,is_a,dog\nRex,plays_with,Tom\nRex,age,3\n",
}


def main():
    folder = Path(__file__).parent / "stored" / "2-graph"
    folder.mkdir()
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in SOURCES.items():
            Path(scratch, name).write_text(content)
        built = whyfor.graph.build(scratch, out="graph", symmetric="plays_with")
    built.replace(path="graph").save("info.json")


if __name__ == "__main__":
    main()
