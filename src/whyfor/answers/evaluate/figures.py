"""The figures and rows that an evaluation is made of, and the tables that show them."""

from whyfor.answers.answer import Answer
from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.report.tables import Cell, Level, Sheet


class AnswerMetrics(Record):
    """How near the answers are to the gold ones. Each is there if its metric was asked for."""

    rouge1: Estimate = ABSENT
    rouge2: Estimate = ABSENT
    rougeL: Estimate = ABSENT
    #: The three kinds of ROUGE in one figure.
    r: Estimate = ABSENT
    bertscore: Estimate = ABSENT
    bartscore: Estimate = ABSENT
    #: The rest are for answers that a plan gives. An abstention is a miss.
    exact: Estimate | None = omitted(None)
    exact_when_answering: Estimate | None = omitted(None)
    hits_at_1: Estimate = ABSENT
    f1: Estimate = ABSENT
    abstained: Estimate = ABSENT
    accuracy_when_answering: Estimate | None = ABSENT

    def figure(self, metric: str) -> Estimate | None:
        """None for a metric that was not measured."""
        return getattr(self, metric, None)

    def level(self, metric: str) -> Level | None:
        return Level.of(self.figure(metric))


class OtherModelMetrics(AnswerMetrics):
    model: str
    signature: str


class GroupMetrics(AnswerMetrics):
    """A group of one question has no figures."""

    rows: int
    baselines: dict[str, AnswerMetrics] = omitted({})
    differences: AnswerMetrics = omitted(AnswerMetrics())


class Cutoff(Record):
    """The share of the questions answered with this confidence or more, and their precision."""

    confidence: float
    answered: float
    precision: float


class WalkQuality(Record):
    """A figure that no row can give, as when nothing is linked, is None."""

    #: The walks that reach something which the gold answer names and the question does not.
    hit: Estimate | None
    #: Hits, weighed by how rare they are.
    information: Estimate | None
    #: The same, with each node counted once.
    distinct_information: Estimate | None


class ForcedNodes(Record):
    """How many of `all` the random nodes that were forced on the model its answers named."""

    named: int
    named_unforced: int
    all: int


class PathMetrics(WalkQuality):
    #: The steps that are edges of the graph.
    valid: float | None
    #: `random` and `frequent` walks ignore the question. `retrieval` heeds like questions.
    baselines: dict[str, WalkQuality]
    times_frequent: Estimate | None
    times_retrieval: Estimate | None = None
    #: How much more often an answer names a node that is forced on it.
    steering: Estimate | None
    forced_nodes: ForcedNodes
    #: How much likelier the gold answer is with the model's own paths than random ones, in nats.
    path_gain: Estimate | None
    #: The questions that have a path.
    link_rate: float
    walks: int
    unmatched_keywords: int
    #: The steps that end on filler.
    filler: float | None
    commonest_nodes: dict[str, float]
    commonest_relations: dict[str, float]


class SetMatch(Record):
    """Means over the questions."""

    precision: Estimate
    recall: Estimate
    f1: Estimate


class PathMatch(Record):
    #: A link is two joined nodes, whatever the relation and the direction.
    links: SetMatch
    nodes: SetMatch
    #: The questions whose paths join the two ends of the gold path.
    joins: Estimate


class GoldPathMetrics(PathMatch):
    rows: int
    #: The shortest path between the gold path's ends, and the paired lead over it in F1 of links.
    shortest: PathMatch
    over_shortest: Estimate
    #: The answers' sentences that name an edge's two ends and its relation, in order.
    statements_that_are_edges: Estimate | None
    #: The steps of the paths shown that their answers state, and the answers that state them all.
    path_stated: Estimate | None
    whole_path_stated: Estimate | None
    #: The nodes of those paths whose label the answer spells in full.
    nodes_named: Estimate | None


class WritingMetrics(Record):
    #: The sentences that state a fact which the writer was given.
    supported: Estimate | None
    #: The facts that some sentence states.
    facts_stated: Estimate | None
    facts: int
    #: Questions for which the graph gave no relevant fact.
    no_facts: int
    #: Replies that did not end well, by how they ended.
    endings: dict[str, int]


class EvaluationRowCounts(Record):
    eval: int
    #: Left out, because a model was trained on them.
    trained_on: int
    dropped: int


class TroubleCounts(Record):
    """Rows that may make a figure mislead."""

    empty_answers: int
    no_paths: int | None
    cut_questions: int
    unknown_tokens: int
    cut_by_metric: dict[str, int] = {}
    unread_by_rouge: int = 0


class EvaluatedRow(Answer):
    id: str
    gold: str
    scores: dict[str, float]
    #: The spans of the gold answer that a path reached.
    gold_marks: list[list[int]] = omitted([])
    #: With `against`: the other model's answer.
    against: str | None = omitted(None)


def gold_path_sheets(found: GoldPathMetrics) -> list[Sheet]:
    both = (found, found.shortest)
    matches: list[list[Cell]] = [
        [f"{part}: {name}", *(Level.of(each[part][name.lower()]) for each in both)]
        for part in ("links", "nodes")
        for name in ("precision", "recall", "F1")
    ]
    matches.append(["joins the two ends", *(Level.of(each.joins) for each in both)])
    told: list[list[Cell]] = [
        ["sentences that state an edge", Level.of(found.statements_that_are_edges)],
        ["steps of the path that are stated", Level.of(found.path_stated)],
        ["answers that state their whole path", Level.of(found.whole_path_stated)],
        ["nodes of the path that are named exactly", Level.of(found.nodes_named)],
    ]
    note = "The shortest path is given the gold path's two ends."
    return [
        Sheet("gold-path", "Gold paths", ["measure", "these paths", "shortest"], matches, note),
        Sheet("told", "What the answers state", ["measure", "share"], told),
    ]


def writing_sheet(writing: WritingMetrics) -> Sheet:
    rows: list[list[Cell]] = [
        ["sentences that are supported", Level.of(writing.supported)],
        ["facts that a sentence states", Level.of(writing.facts_stated)],
        ["facts passed on", writing.facts],
        ["questions with no relevant fact", writing.no_facts],
    ]
    rows += [[f"replies: {name.replace('_', ' ')}", n] for name, n in writing.endings.items() if n]
    note = "A sentence is supported when it states a fact that the writer was given."
    return Sheet("writing", "Sources", ["measure", "score"], rows, note)


def path_sheets(paths: PathMetrics) -> list[Sheet]:
    measures = ("hit", "information", "distinct_information")
    walks = {"this model": paths, **paths.baselines}
    forced, notes = paths.forced_nodes, []
    if forced.all:
        notes.append(
            f"Of {forced.all:,} random nodes forced, the answers named {forced.named:,}; "
            f"unforced, {forced.named_unforced:,}."
        )
    if paths.path_gain:
        notes.append(
            "Path gain is how much likelier the gold answer is with the model's own paths than "
            "with those."
        )
    return [
        Sheet(
            "paths",
            "Paths",
            ["walks", "hit", "information", "each node once"],
            [[name, *(Level.of(found[m]) for m in measures)] for name, found in walks.items()],
            "A hit reaches something that the gold answer names and the question does not. "
            "Information weighs that by how rare it is. Random and frequent walks ignore the "
            "question; retrieval follows the answers to like questions, with no model.",
        ),
        Sheet(
            "effect",
            "Do they matter?",
            ["measure", "score"],
            [
                ["steering", paths.steering],
                ["path gain (nats an answer)", paths.path_gain],
                ["information, in times that of frequent", Level.of(paths.times_frequent)],
                ["information, in times that of retrieval", Level.of(paths.times_retrieval)],
                ["steps that are edges of the graph", paths.valid],
                ["steps that end on filler", paths.filler],
                ["questions with a path", paths.link_rate],
            ],
            " ".join(notes),
        ),
        Sheet("nodes", "Commonest nodes", ["node", "share"], [*paths.commonest_nodes.items()]),
        Sheet(
            "relations",
            "Commonest relations",
            ["relation", "share"],
            [*paths.commonest_relations.items()],
        ),
    ]
