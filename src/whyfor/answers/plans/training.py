"""`train` for a model that answers with plans."""

import json
import math
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from whyfor.answers.answer_index import question_hash
from whyfor.answers.folders import TRAINED_ON, NodeManifest, check_target, write_manifest
from whyfor.answers.meaning import Meaning
from whyfor.answers.plans.finder import ENCODER_FOLDER, WEIGHTS, Knowledge, PlanFinder
from whyfor.answers.plans.lexicon import ENCODER
from whyfor.answers.plans.marks import NodePair, is_exact, is_hit, is_reachable, separated
from whyfor.answers.plans.planner import VERSION, shipped
from whyfor.answers.plans.steps import route_of
from whyfor.answers.plans.teaching import Lesson, teach
from whyfor.answers.settings import TrainSettings
from whyfor.answers.training_result import Training, TrainingRowCounts, UnusablePairs
from whyfor.core.cache import Entry
from whyfor.core.errors import InputError
from whyfor.core.files import replacing
from whyfor.core.options import flag_of
from whyfor.core.progress import log
from whyfor.data.cells import quoted
from whyfor.data.corpus import Corpus
from whyfor.data.examples import Example
from whyfor.data.split_names import roles_of
from whyfor.data.splits import draw, train_and_eval
from whyfor.graph.store import Graph
from whyfor.models.sources import locate
from whyfor.models.training.settings import RecipeOptions

_NEARLY_ALL, _ROWS_LOOKED_AT = 0.9, 2000
#: Training stops if under this share of the pairs can be used.
_LEAST_USABLE = 0.25
_EXAMPLES, _MOST_ROUTES = 3, 50
_LIMIT = "'{word}' means {relation} {operator} {limit:,.10g}"
_CAUSES = {
    "no_topic": "name nothing of the graph in their question",
    "no_node": "have no answer that is a node or a value",
    "no_route": "have answers that no plan was found for",
}


def node_pairs(graph: Graph, pairs: Sequence[Example]) -> list[NodePair]:
    return [(pair.question, separated(graph, pair.answers)) for pair in pairs]


def answers_are_nodes(graph: Graph, corpus: Corpus) -> bool:
    """Whether nearly all are nodes, numbers, or yes or no. It says what model that makes."""
    pairs = node_pairs(graph, draw(corpus.rows, _ROWS_LOOKED_AT, 0))
    shares = [sum(is_reachable(graph, a) for a in own) / len(own) for _, own in pairs]
    share = sum(shares) / len(shares)
    kind, other = ("nodes", "text") if share >= _NEARLY_ALL else ("text", "nodes")
    log.info(
        f"{share:.0%} of the answers are nodes or values, so the model answers with {kind}. "
        f"--answer-kind {other} chooses otherwise."
    )
    return kind == "nodes"


def train_planner(
    settings: TrainSettings, corpus: Corpus | None, graph: Graph, out: Path
) -> Training:
    for name in settings.given(RecipeOptions):
        log.warning(
            "%s is for a model that writes its answers, and changes no plan.", flag_of(name)
        )
    rows: list[Example] = []
    held_out: list[Example] = []
    if corpus:
        rows, scored = train_and_eval(corpus, 0, fewest=(1, 0))
        rows = draw(rows, settings.train_rows, settings.seed or 0)
        choosing = (roles := roles_of(corpus.splits)) and roles.choosing
        held_out = draw(corpus.splits[choosing] if choosing else scored, settings.eval_rows, 0)
    encoder = locate(settings.model or ENCODER, families=None)
    meaning = Meaning(settings.model or ENCODER, "cpu")
    pairs, checks = node_pairs(graph, rows), node_pairs(graph, held_out)
    inputs = {"model": meaning.revision, "graph": graph.fingerprint, "start": shipped().to_json()}
    entry = Entry.of("plan-weights", VERSION, pairs=pairs, held_out=checks, **inputs)
    learnt = entry.value(lambda: _learn(PlanFinder.untrained(graph, meaning), pairs, checks))
    unusable = _unusable(pairs, learnt["unusable"])
    check_target(out)
    with replacing(out) as draft:
        draft.mkdir()
        if not encoder.commit:  # A folder may move, and a model on the hub does not.
            shutil.copytree(encoder.location, draft / ENCODER_FOLDER)
        (draft / WEIGHTS).write_text(json.dumps(learnt["weights"]), encoding="utf-8")
        trained_on = sorted({question_hash(pair.question) for pair in rows})
        (draft / TRAINED_ON).write_text(json.dumps(trained_on))
        write_manifest(draft, NodeManifest(encoder.name, learnt["routes"]), graph, out)
    return Training(
        data=corpus.name if corpus else "no pairs",
        model=str(out),
        answer_kind="nodes",
        backbone=encoder.name,
        graph=str(graph.path),
        rows=TrainingRowCounts(
            train=len(rows), eval=len(checks), dropped=corpus.dropped if corpus else 0
        ),
        relations=len(graph.relations),
        unusable=unusable,
        calibrated=bool(pairs),
        limits=[_LIMIT.format(**own) for own in learnt["weights"]["thresholds"]],
        **learnt["figures"],
    )


def _learn(
    start: PlanFinder, pairs: Sequence[NodePair], held_out: Sequence[NodePair]
) -> dict[str, Any]:
    """What the run cache keeps of a training, as plain data."""
    graph = start.graph
    weights, lessons = teach(start.planner, pairs) if pairs else (shipped(), [])
    taught = PlanFinder(graph, Knowledge(start.knowledge.meaning, weights))
    answers = taught.find([question for question, _ in held_out])
    marked = [(own.answers or [], gold) for own, (_, gold) in zip(answers, held_out, strict=True)]
    routes: Counter[tuple[tuple[str, bool], ...]] = Counter()
    for lesson in lessons:
        for own in [own for own in lesson.ranked(weights) if lesson.is_right(own)][:1]:
            if links := route_of(own.plan.steps):
                routes[tuple((graph.relations[link >> 1], not link & 1) for link in links)] += 1
    return {
        "weights": weights.changes(shipped()),
        "routes": [route for route, _ in routes.most_common(_MOST_ROUTES)],
        "unusable": [
            _cause(lesson, gold) for lesson, (_, gold) in zip(lessons, pairs, strict=True)
        ],
        "figures": {
            name: math.fsum(mark(graph, *both) for both in marked) / len(marked) if marked else None
            for name, mark in (("hits_at_1", is_hit), ("exact", is_exact))
        },
    }


def _cause(lesson: Lesson, gold: Sequence[str]) -> str:
    """Why a pair taught nothing. It is empty if the pair did."""
    planner = lesson.planner
    if lesson.is_solved:
        return ""
    if not any(is_reachable(planner.graph, answer) for answer in gold):
        return "no_node"
    names = [name for name in lesson.question.names if name.mention.nodes]
    return "no_route" if names or planner.vocabulary.known(lesson.question) else "no_topic"


def _unusable(pairs: Sequence[NodePair], causes: Sequence[str]) -> dict[str, UnusablePairs]:
    """It warns of the pairs that taught nothing, and stops if most are so."""
    found, lines = {}, []
    for cause, said in _CAUSES.items():
        rows = [pair for pair, own in zip(pairs, causes, strict=True) if own == cause]
        shown = [
            q if cause == "no_topic" else f"{q} → {answers[0]}" for q, answers in rows[:_EXAMPLES]
        ]
        found[cause] = UnusablePairs(count=len(rows), examples=shown)
        if rows:
            lines.append(f"{len(rows):,} of {len(pairs):,} pairs {said}, such as {quoted(shown)}.")
    if (usable := causes.count("")) < _LEAST_USABLE * len(pairs):
        advice = (
            "Check that the pairs are about this graph and use its labels. For answers in "
            "free text, give --answer-kind text. `whyfor ask` needs no training."
        )
        raise InputError("\n".join([f"Only {usable:,} of the pairs can be used.", *lines, advice]))
    for line in lines:
        log.warning("%s They are left out.", line)
    return found
