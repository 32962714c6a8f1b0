"""Answers that are nodes, on MetaQA and PathQuestion, beside the two rivals of `evaluate`.

    python benchmarks/routes.py [--data-dir DIR] [--split validation] [--pairs 1000 0]

DIR/kgqa holds NAME_graph.tsv.gz and NAME/{train,validation,test}.jsonl.gz. A row's `gold_topic`
and `gold_route` are read only here, to make the checks. Finished work comes from the run cache.
"""

import argparse
import gzip
import json
import logging
import os
import random
import statistics
import sys
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from route_questions import OFF_TOPIC, TWO_TOPICS

import whyfor
from whyfor.core.files import home
from whyfor.core.report.text import table

CHECKED = 300
#: By the first three cells of a row, the least that its fourth must be.
TARGETS = {
    ("metaqa", "1000", "1"): 0.97,
    ("metaqa", "1000", "2"): 0.99,
    ("metaqa", "1000", "3"): 0.99,
    ("metaqa", "1000, unseen wordings", "all"): 0.97,
    ("pathquestion", "1000", "all"): 0.95,
    ("metaqa", "0", "all"): 0.70,
    ("pathquestion", "0", "all"): 0.70,
    ("metaqa", "1000", "follow an edited edge"): 0.98,
    ("metaqa", "1000", "abstain once the fact is removed"): 0.90,
    ("metaqa", "1000", "two topics, synthetic: Hits@1"): 0.90,
    ("pathquestion", "1000", "two topics, synthetic: Hits@1"): 0.90,
}


class Benchmark:
    def __init__(self, name, folder, split):
        self.name, self.work = name, home() / "benchmarks" / "routes" / name
        self.rows = {}
        for each in ("train", "validation", split):
            with gzip.open(folder / name / f"{each}.jsonl.gz", "rt", encoding="utf-8") as file:
                self.rows[each] = list(map(json.loads, file))
        self.tested = self.rows[split]
        with gzip.open(folder / f"{name}_graph.tsv.gz", "rt", encoding="utf-8") as file:
            self.triples = [tuple(line.rstrip("\n").split("\t")) for line in file]
        self.graph = self.built("graph", self.triples)
        self.reached = defaultdict(set)
        for head, relation, tail in self.triples:
            self.reached[head, relation, True].add(tail)
            self.reached[tail, relation, False].add(head)
        self.steps = sorted({key[1:] for key in self.reached})

    def built(self, name, triples):
        return whyfor.graph.Graph.open(whyfor.graph.build(triples, out=self.work / name))

    def trained(self, pairs, keep=lambda row: True, name=""):
        """On so many pairs, of which the model is given the question and the answers alone."""
        data = {
            split: [{"question": r["question"], "answers": r["answers"]} for r in rows if keep(r)]
            for split, rows in self.rows.items()
            if split != "test"
        }
        count = int(pairs) if pairs not in ("0", "all") else None
        given = None if pairs == "0" else data
        out = self.work / f"model-{pairs}{name}"
        return whyfor.train(given, graph=self.graph, out=out, train_rows=count)

    def scored(self, title, model, rows):
        found = whyfor.evaluate(model, rows, by="hops")
        for hops, own in [*found.by.items(), ("all", found)]:
            rivals = [f"{each.hits_at_1.value:.3f}" for each in own.baselines.values()]
            hits = "{value:.3f} [{low:.3f}, {high:.3f}]".format(**own.hits_at_1)
            rest = [f"{own[key]['value']:.3f}" for key in ("f1", "abstained")]
            error = f"{calibration_error(found.per_row):.3f}" if hops == "all" else ""
            yield [self.name, title, hops, hits, *rest, *rivals, error]

    def facts(self):
        """One-hop questions, each with its own topic, and the step that its gold route names."""
        votes = defaultdict(Counter)
        rows = [row for row in self.tested if row["hops"] == 1]
        for row in rows:
            for step in self.steps:
                ends = self.reached.get((row["gold_topic"], *step))
                votes[row["gold_route"]][step] += ends == set(row["answers"])
        by_topic = {row["gold_topic"]: row for row in rows}
        return [
            (row["question"], topic, votes[row["gold_route"]].most_common(1)[0][0])
            for topic, row in list(by_topic.items())[:CHECKED]
        ]

    def edits(self, model):
        """The shares that follow an edge to a new node, and that abstain once it is gone."""
        facts = self.facts()
        asked, gone = [fact[0] for fact in facts], {(topic, *step) for _, topic, step in facts}
        rest = [(h, r, t) for h, r, t in self.triples if not {(h, r, True), (t, r, False)} & gone]
        added = [
            (topic, relation, f"new node {n}")[:: 1 if forward else -1]
            for n, (_, topic, (relation, forward)) in enumerate(facts)
        ]
        moved = whyfor.ask(model, asked, graph=self.built("moved", rest + added))
        yield "follow an edited edge", [a.answers == [f"new node {n}"] for n, a in enumerate(moved)]
        removed = whyfor.ask(model, asked, graph=self.built("removed", rest))
        yield "abstain once the fact is removed", [not a.answers for a in removed]
        left = {node for head, _, tail in rest for node in (head, tail)}
        stays = [not a.answers for a, f in zip(removed, facts, strict=True) if f[1] in left]
        yield "  of those whose topic is still a node", stays

    def two_topics(self, model):
        chance, asked = random.Random(len(self.tested)), []
        nodes = sorted({key[0] for key in self.reached})
        while len(asked) < CHECKED:
            wording, *steps = TWO_TOPICS[self.name][len(asked) % len(TWO_TOPICS[self.name])]
            node = chance.choice(nodes)
            sides = [sorted(self.reached.get((node, r, not forward), ())) for r, forward in steps]
            if all(sides) and len(set(topics := [chance.choice(side) for side in sides])) == 2:
                ends = [self.reached[t, *step] for t, step in zip(topics, steps, strict=True)]
                asked.append((wording.format(*topics), ends[0] & ends[1]))
        answers = whyfor.ask(model, [question for question, _ in asked])
        pairs = list(zip(answers, (gold for _, gold in asked), strict=True))
        yield "two topics, synthetic: Hits@1", [bool(set(a.answers[:1]) & g) for a, g in pairs]
        yield "  the whole set is right", [set(a.answers) == gold for a, gold in pairs]

    def off_topic(self, model):
        topics = list(dict.fromkeys(row["gold_topic"] for row in self.tested))[:CHECKED]
        asked = [OFF_TOPIC[n % len(OFF_TOPIC)].format(topic) for n, topic in enumerate(topics)]
        yield (
            "decline an off-topic question, synthetic",
            [not a.answers for a in whyfor.ask(model, asked)],
        )

    def checks(self, pairs):
        model = whyfor.load(self.work / f"model-{pairs}")
        one_hop = any(row["hops"] == 1 for row in self.tested)
        for check in [*[self.edits] * one_hop, self.two_topics, self.off_topic]:
            for title, passed in check(model):
                yield [self.name, pairs, title, f"{statistics.mean(passed):.3f}", str(len(passed))]

    def median_milliseconds(self, pairs):
        model, times = whyfor.load(self.work / f"model-{pairs}"), []
        for row in random.Random(0).sample(self.tested, CHECKED):
            started = time.perf_counter()
            whyfor.ask(model, row["question"])
            times.append(1000 * (time.perf_counter() - started))
        return statistics.median(times)


def is_unseen(row):
    """A quarter of the wordings, chosen by hash."""
    return zlib.crc32(row["question"].replace(row["gold_topic"], "").encode()) % 4 == 0


def calibration_error(rows):
    """Over ten bins of confidence, among the questions that were answered."""
    gaps, answered = Counter(), [row for row in rows if row.answers]
    for row in answered:
        gaps[min(int(10 * row.confidence), 9)] += row.confidence - row.scores["hits_at_1"]
    return sum(map(abs, gaps.values())) / max(len(answered), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("WHYFOR_DATA_DIR"))
    parser.add_argument("--sets", nargs="+", default=["metaqa", "pathquestion"])
    parser.add_argument("--pairs", nargs="+", default=["1000", "0", "unseen", "100", "all"])
    parser.add_argument("--split", default="test", choices=("validation", "test"))
    parser.add_argument("--time", action="store_true", help="Only time one training and asking.")
    given = parser.parse_args()
    if not given.data_dir:
        parser.error("Give --data-dir, or set WHYFOR_DATA_DIR.")
    logging.getLogger("whyfor").setLevel(logging.WARNING)
    header = ["set", "pairs", "hops", "Hits@1", "set F1", "abstained", "commonest", "cosine", "ECE"]
    scores, checks = [header], [["set", "pairs", "check", "share", "questions"]]
    for name in given.sets:
        benchmark = Benchmark(name, given.data_dir / "kgqa", given.split)
        if given.time:  # with an empty WHYFOR_HOME, so that nothing is cached
            started = time.perf_counter()
            benchmark.trained("1000")
            seconds, median = time.perf_counter() - started, benchmark.median_milliseconds("1000")
            print(f"{name}: trained in {seconds:.0f} s; answers in {median:.1f} ms at the median")
            continue
        for pairs in given.pairs:
            if pairs != "unseen":
                scores += benchmark.scored(pairs, benchmark.trained(pairs), benchmark.tested)
                checks += benchmark.checks(pairs) if pairs in ("0", "1000") else []
            elif name == "metaqa":
                model = benchmark.trained("1000", lambda row: not is_unseen(row), "-unseen")
                unseen = list(filter(is_unseen, benchmark.tested))
                scores += benchmark.scored("1000, unseen wordings", model, unseen)
    if not given.time:
        print(table(scores), table(checks), sep="\n\n")
    reached = {tuple(row[:3]): float(row[3].split()[0]) for row in scores[1:] + checks[1:]}
    if missed := [key for key, least in TARGETS.items() if reached.get(key, 1) < least]:
        sys.exit(f"Missed: {'; '.join(map(' / '.join, missed))}")


if __name__ == "__main__":
    main()
