"""The inputs that speed.py times, made from the real data in WHYFOR_DATA_DIR."""

import csv
import gzip
import json
import os
import random
from itertools import cycle, islice
from pathlib import Path

import whyfor

SAMPLES_A_QUESTION = 4


def data(*parts):
    return Path(os.environ["WHYFOR_DATA_DIR"], *parts)


def real_rows(*parts):
    with gzip.open(data(*parts)) as lines:
        return list(map(json.loads, lines))


def write(path, rows):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def first_rows(*parts):
    """A maker of a file with the first so many rows of a real one."""
    return lambda path, count: write(path, real_rows(*parts)[:count])


def repeated(*names):
    """A maker of real rows over and over, each with a question and a rationale of its own."""

    def make(path, count):
        real = [row for name in names for row in whyfor.convert(name)]
        rows = (
            {key: f"{row[key]} ({number // len(real)})" for key in ("question", "rationale")}
            | {"choices": row["choices"], "answer": row["answer"]}
            for number, row in enumerate(islice(cycle(real), count))
        )
        write(path, rows)

    return make


def chains(path, count):
    """Real AIME traces, whose thoughts are drawn anew from the paragraphs of all of them."""
    traces, chance = real_rows("chains", "aime2024_traces.jsonl.gz"), random.Random(0)
    parts = [[p for p in trace["response"].split("\n\n") if "think>" not in p] for trace in traces]
    paragraphs = [paragraph for each in parts for paragraph in each]

    def row(asked):
        trace = traces[asked % len(traces)]
        thoughts = "\n\n".join(chance.sample(paragraphs, len(parts[asked % len(traces)])))
        return {
            "question": f"Problem {asked}. {trace['question']}",
            "response": f"<think>{thoughts}</think>\n\n{trace['response'][-400:]}",
            "answer": trace["answer"],
        }

    write(path, (row(number // SAMPLES_A_QUESTION) for number in range(count)))


def staff(path, count):
    """A synthetic firm, as so many triples."""
    chance = random.Random(0)

    def name():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))

    people = ["Ada Quill", *(f"{name()} {name()}".title() for _ in range(count // 3))]
    teams, towns = ([name().title() for _ in range(count // 60 + 3)] for _ in range(2))
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["head", "relation", "tail"])
        for person in people:
            for relation, among in ("works_in", teams), ("lives_in", towns), ("reports_to", people):
                table.writerow([person, relation, chance.choice(among)])


def concepts(path, count):
    """The ConceptNet subset's edges, evenly spread."""
    with gzip.open(data("graph", "conceptnet_en_subset.tsv.gz"), "rt", encoding="utf-8") as file:
        lines = file.readlines()
    path.write_text("".join(lines[:: max(len(lines) // count, 1)]), encoding="utf-8")
