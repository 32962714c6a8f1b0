"""Whether the matcher finds a question's topic: as typed, with a slip, and not with a version.

Rows have `question` and `gold_topic`. The slip swaps two letters of the topic's longest word, and
the version puts a 9 after the topic, which then names nothing.

    python benchmarks/matching.py GRAPH ROWS
"""

import random
import sys
import time

from whyfor.data.tables import read_table
from whyfor.graph import Graph


def slipped(topic: str, chance: random.Random) -> str:
    word = max(topic.split(), key=len)
    at = chance.randrange(1, max(len(word) - 1, 2))
    return topic.replace(
        word, word[:at] + word[at + 1 : at + 2] + word[at : at + 1] + word[at + 2 :]
    )


def main(folder: str, path: str) -> None:
    graph, chance = Graph.open(folder), random.Random(0)
    rows = [row for _, row in read_table(path).rows() if row["gold_topic"] in row["question"]]
    changes = {
        "as typed": lambda topic: topic,
        "with a slip": lambda topic: slipped(topic, chance),
        "with a version": lambda topic: f"{topic} 9",
    }
    for name, change in changes.items():
        found, started = 0, time.process_time()
        for row in rows:
            question = row["question"].replace(row["gold_topic"], change(row["gold_topic"]))
            node = graph.find(row["gold_topic"])
            found += any(node in mention.nodes for mention in graph.matcher.mentions(question))
        each = 1000 * (time.process_time() - started) / len(rows)
        print(f"{name}: found {found / len(rows):.3f} of {len(rows)}, in {each:.1f} ms each")


if __name__ == "__main__":
    main(*sys.argv[1:])
