"""Measure the lookup, a chat model as the writer, and the check of its sentences.

python benchmarks/writer.py GRAPH [--data-dir FOLDER] [--parts information,eli5,made-up,support]
python benchmarks/writer.py --parts paths --pairs FILE [--writer NAME] [--rows 40]

GRAPH is ConceptNet, built. FILE has questions with a `gold_path` of labelled edges.
Replies are cached, so a stopped run goes on where it was.
The sentences in support_sentences.tsv are synthetic and model-labelled.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

import whyfor
from whyfor.answers.answer import PathStep, WalkedPath
from whyfor.answers.evaluate.metrics.paths import PathJudge
from whyfor.answers.lookup.expectation import known_pairs
from whyfor.answers.lookup.finder import HOPS, Lookup
from whyfor.answers.meaning import Meaning
from whyfor.answers.writing.facts import Fact, facts_on
from whyfor.answers.writing.settings import WriterOptions
from whyfor.answers.writing.support import SupportChecker, WrittenAnswer
from whyfor.answers.writing.writer import Writer
from whyfor.data.columns import Columns
from whyfor.data.corpus import load_pairs
from whyfor.graph import Graph

WRITER, MAX_TOKENS = "HuggingFaceTB/SmolLM2-360M-Instruct", 64
#: The third of each was written after the tuning.
WORDINGS = {
    "MadeOf": (
        "What is a {} made of?",
        "Which material does a {} consist of?",
        "What goes into making a {}?",
    ),
    "AtLocation": (
        "Where is a {} found?",
        "Where would I have to go to see a {}?",
        "In which place is there a {}?",
    ),
    "UsedFor": (
        "What is a {} used for?",
        "What is the purpose of a {}?",
        "What do people do with a {}?",
    ),
    "invented_by": (
        "Who invented the {}?",
        "Who came up with the {}?",
        "Who is the creator of the {}?",
    ),
    "Causes": ("What does a {} cause?", "What can a {} lead to?", "What effect does a {} have?"),
}


def information(given):
    """The lookup with `--pairs`, on all test rows."""
    graph, corpus = Graph.open(given.graph), load_pairs("eli5", data_dir=given.data_dir)
    lookup, pairs = Lookup(graph, Meaning(None, "auto"), known_pairs(corpus)), corpus.splits["test"]
    answers = lookup.find([pair.question for pair in pairs])
    judge = PathJudge(graph, lookup.retriever.index, HOPS)
    rows = [judge.row(answer, pair.answer) for answer, pair in zip(answers, pairs, strict=True)]
    found = judge.figures(rows, answers, None, [pair.group for pair in pairs])
    kept = ("hit", "information", "distinct_information", "baselines", "times_retrieval", "filler")
    return {name: found[name] for name in kept}, found.times_retrieval.value >= 1.2


def eli5(given):
    found = whyfor.evaluate(
        given.graph,
        "eli5",
        pairs="eli5",
        data_dir=given.data_dir,
        writer=given.writer,
        keep_unsupported=True,
        max_tokens=MAX_TOKENS,
        eval_rows=given.rows,
    )
    is_met = found.paths.steering.value >= 0.15 and found.differences.rougeL.value >= -0.5
    return found.to_dict(), is_met


def made_up(given, seed=1):
    """Each of 45 made-up things has five facts, and is asked about one. Seed 0 was tuned on."""
    chance = random.Random(seed)
    syllables = [a + b for a in ("fl", "gr", "z", "v", "qu", "dr", "m", "t") for b in "aeiou"]
    names = sorted(
        {"".join(chance.sample(syllables, 2)) + chance.choice("nkpx") for _ in range(400)}
    )
    chance.shuffle(names)
    triples, asked = [], []
    for number in range(45):
        thing = names.pop()
        own = [(thing, relation, names.pop()) for relation in WORDINGS]
        triples += own
        _, relation, tail = own[number % len(own)]
        asked.append(
            (WORDINGS[relation][number // len(own) % (3 if seed else 2)].format(thing), tail)
        )
    with tempfile.TemporaryDirectory() as folder:
        whyfor.graph.build(triples, out=folder)
        answers = whyfor.ask(
            folder, [q for q, _ in asked], writer=given.writer, max_tokens=MAX_TOKENS
        )
    outcomes = [
        (
            any(fact.tail == tail for fact in answer.facts),
            tail in answer.answer.lower(),
            any(step.tail == tail for sentence in answer.sentences for step in sentence.steps),
            any(step.tail == tail for s in answer.sentences if not s.plain for step in s.steps),
        )
        for answer, (_, tail) in zip(answers, asked, strict=True)
    ]
    passed, named, supported, own = np.mean(outcomes, axis=0).tolist()
    figures = {"fact_passed_on": passed, "named": named, "stated_and_supported": supported}
    figures["in_the_writers_words"] = own
    return figures | {"answers": [answer.answer for answer in answers]}, supported >= 0.9


def paths(given):
    """Each gold path is handed to the writer, so that no finder has a say."""
    pairs = max(
        load_pairs(given.pairs, columns=Columns(gold_path="gold_path")).splits.values(), key=len
    )
    found = []
    for pair in random.Random(0).sample(pairs, given.rows):
        steps = [PathStep(head=h, relation=r, tail=t) for h, r, t in pair.gold_path]
        ends = [[step.head, step.tail] for step in steps]
        hops = [WalkedPath(nodes=e, labels=e, steps=[s]) for e, s in zip(ends, steps, strict=True)]
        facts = [fact.record() for fact in facts_on(hops)]
        found.append(whyfor.Answer(question=pair.question, paths=hops, facts=facts))
    figures = {}
    for name, keep in (("first_draft", True), ("mended", False)):
        options = WriterOptions(keep_unsupported=keep, support_model=given.support_model)
        answers = Writer(given.writer, options, "auto", given.precision).word(found)
        sentences = [sentence for answer in answers for sentence in answer.sentences]
        figures[name] = {
            "steps": sum(len(answer.facts) for answer in answers),
            "stated": sum(len(steps_in(answer.sentences)) for answer in answers),
            "by_the_writer": sum(
                len(steps_in(s for s in answer.sentences if not s.plain)) for answer in answers
            ),
            "sentences": len(sentences),
            "unsupported": sum(not sentence.steps for sentence in sentences),
        }
    figures["answers"] = [[answer.answer, answer.left_out] for answer in answers]
    return figures, figures["mended"]["stated"] >= 0.98 * figures["mended"]["steps"]


def steps_in(sentences):
    return {(step.head, step.relation, step.tail) for each in sentences for step in each.steps}


def support(given):
    with Path(__file__).with_name("support_sentences.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "test"]
    drafts = [
        WrittenAnswer("", r["text"], [Fact(PathStep.of(r), (r["head"], r["tail"]), 0, 0)])
        for r in rows
    ]
    stated = SupportChecker(given.support_model, "auto")(drafts)
    marked = [
        row
        for row, found in zip(rows, stated, strict=True)
        if any(sentence.facts for sentence in found)
    ]
    counts = {
        label: [sum(row["label"] == label for row in some) for some in (marked, rows)]
        for label in ("states", "contradicts", "ignores")
    }
    wrong = [row["text"] for row in marked if row["label"] != "states"]
    is_met = len(wrong) < 0.05 * (len(rows) - counts["states"][1])
    return {"marked_supported": counts, "wrongly": wrong}, is_met


PARTS = {
    "information": information,
    "eli5": eli5,
    "made-up": made_up,
    "support": support,
    "paths": paths,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", nargs="?")
    parser.add_argument("--pairs")
    parser.add_argument("--writer", default=WRITER)
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--data-dir")
    parser.add_argument("--parts", default="information,eli5,made-up,support")
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--support-model")
    arguments, missed = parser.parse_args(), False
    for part in arguments.parts.split(","):
        figures, met = PARTS[part](arguments)
        print(json.dumps({"part": part, "met": bool(met), **figures}), flush=True)
        missed |= not met
    sys.exit(missed)
