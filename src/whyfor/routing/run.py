"""Train a router through the run cache."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.graph.store import Graph
from whyfor.models.sources import ModelSource
from whyfor.routing.examples import RouteExample
from whyfor.routing.marks import NodePair, is_hit
from whyfor.routing.result import UnusablePairs
from whyfor.routing.schema import MOST_HOPS, MOST_RELATIONS, Schema
from whyfor.routing.supervision import supervise
from whyfor.training.recipe import Recipe

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RECIPE = Recipe(learning_rate=4e-3, batch_size=32)
#: How many are made with no pairs, and beside pairs.
SYNTHETIC_QUESTIONS, SYNTHETIC_BESIDE_PAIRS = 30_000, 20_000
VERSION = 1

#: Training stops if under this share of the pairs can be used.
_LEAST_USABLE = 0.25
_EXAMPLES = 3
CAUSES = {
    "no_topic": "name no node in their question",
    "no_node": "have no answer that is a node",
    "no_route": f"have answers that no route of up to {MOST_HOPS} hops reaches",
}


@dataclass(frozen=True)
class RouterRun:
    graph: Graph
    pairs: Sequence[NodePair]
    held_out: Sequence[NodePair]
    #: Whether the held-out pairs may set the model's confidence.
    calibrate: bool
    encoder: ModelSource
    recipe: Recipe
    synthetic_questions: int
    seed: int

    @cached_property
    def schema(self) -> Schema:
        if (count := len(self.graph.relations)) > MOST_RELATIONS:
            log.warning(
                f"The graph has {count:,} relations. Routes use only the {MOST_RELATIONS:,} with "
                "the most edges; to use others, build a graph with fewer."
            )
        return Schema(self.graph)

    @cached_property
    def _supervision(self) -> dict[str, Any]:
        def compute() -> dict[str, Any]:
            found = supervise(self.schema, self.pairs)
            examples = [[row.words, row.targets] for row in found.examples]
            return {"examples": examples, "unusable": found.unusable}

        inputs = {"graph": self.graph.fingerprint, "pairs": self.pairs}
        return Entry.of("pair-routes", VERSION, **inputs).value(compute)

    def unusable(self) -> dict[str, UnusablePairs]:
        """The pairs that teach nothing, by cause. It warns of them, and stops if most are so."""
        found, lines = {}, []
        for cause, places in self._supervision["unusable"].items():
            rows = [self.pairs[place] for place in places[:_EXAMPLES]]
            shown = [q if cause == "no_topic" else f"{q} → {answers[0]}" for q, answers in rows]
            found[cause] = UnusablePairs(count=len(places), examples=shown)
            if places:
                share = f"{len(places):,} of {len(self.pairs):,} pairs"
                lines.append(f"{share} {CAUSES[cause]}, such as {quoted(shown)}.")
        usable = len(self.pairs) - sum(each.count for each in found.values())
        if usable < _LEAST_USABLE * len(self.pairs):
            advice = (
                "Check that the pairs are about this graph and use its labels. For answers in "
                "free text, give --answer-kind text; to train on the graph alone, give no pairs."
            )
            raise InputError(
                "\n".join([f"Only {usable:,} of the pairs can be used.", *lines, advice])
            )
        for line in lines:
            log.warning("%s They are left out.", line)
        return found

    def cached(self) -> Path:
        """A folder with the `model`'s own files, and its `figures.json`."""
        return Entry.of(
            "router",
            VERSION,
            model=self.encoder.revision(),
            graph=self.graph.fingerprint,
            pairs=self.pairs,
            held_out=[self.held_out, self.calibrate],
            recipe=self.recipe.key(),
            synthetic=self.synthetic_questions,
            seed=self.seed,
        ).make(self._build)

    def _build(self, folder: Path, scratch: Path) -> None:
        from whyfor.routing.fitting import calibration, fit
        from whyfor.routing.lexicon import Lexicon
        from whyfor.routing.storage import write_router

        real = [
            RouteExample(tuple(words), tuple((tuple(s), back, w) for s, back, w in targets))
            for words, targets in self._supervision["examples"]
        ]
        lexicon, count = Lexicon(self.encoder), self.synthetic_questions
        router = fit(self.schema, lexicon, real, count, self.recipe, self.seed, scratch)
        answers = router.answer([question for question, _ in self.held_out])
        hits = [
            is_hit(self.graph, found["answers"], gold)
            for found, (_, gold) in zip(answers, self.held_out, strict=True)
        ]
        given = [
            (a["confidence"], hit) for a, hit in zip(answers, hits, strict=True) if a["answers"]
        ]
        if self.calibrate and given:
            router.learnt = replace(router.learnt, calibration=calibration(given))
        (folder / "model").mkdir()
        write_router(router, folder / "model")
        figures = {
            "relations": len(self.schema.relations),
            "hits_at_1": math.fsum(hits) / len(hits) if hits else None,
            "calibrated": bool(self.calibrate and given),
        }
        (folder / "figures.json").write_text(json.dumps(figures))
