"""What `whyfor.evaluate` returns."""

from collections.abc import Mapping, Sequence
from typing import Any

from whyfor.answers.answer import Answer
from whyfor.answers.evaluate.node_report import NodeReport
from whyfor.answers.evaluate.report import EvaluationReport
from whyfor.core.intervals import Estimate
from whyfor.core.records import ABSENT, Record, omitted
from whyfor.core.report.report import Report
from whyfor.core.report.reported import Reported
from whyfor.core.report.tables import Level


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
    """Of the answers with this confidence or more: their share of the questions, and the exact."""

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
    """Of `all` the random nodes forced on the model, those that its answers named."""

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


class Evaluation(AnswerMetrics, Reported):
    """How good a model's answers are, and whether its paths matter."""

    kind = "evaluate"
    bulky = ("per_row",)
    tables = (
        "answers",
        "precision",
        "by",
        "writing",
        "gold-path",
        "told",
        "paths",
        "effect",
        "nodes",
        "relations",
        "rows",
    )

    data: str
    model: str
    rows: EvaluationRowCounts
    counts: TroubleCounts
    #: With the metric `paths`. It is None for a model that does not walk.
    paths: PathMetrics | None = ABSENT
    #: With `gold_path`.
    gold_path: GoldPathMetrics = ABSENT
    #: For nodes: the figures of the `commonest` route, and of the `cosine` of names.
    baselines: dict[str, AnswerMetrics] = ABSENT
    #: For nodes: over the questions that were answered, and the others by cause.
    mean_confidence: float | None = ABSENT
    abstentions: dict[str, int] = ABSENT
    precision_by_share: list[Cutoff] = omitted([])
    #: With a writer, or of a bare graph.
    writing: WritingMetrics = ABSENT
    #: The other model, or else a writer with no facts; and this one's figures minus its.
    against: OtherModelMetrics = ABSENT
    differences: AnswerMetrics = ABSENT
    #: With `by`: for each value of that column.
    by: dict[str, GroupMetrics] = ABSENT
    signature: str
    #: Of each metric.
    signatures: dict[str, str] = {}
    per_row: list[EvaluatedRow]

    def _frame_rows(self) -> Sequence[Mapping[str, Any]]:
        return [row.flat() for row in self.per_row]

    def _report(self) -> Report[Any]:
        return NodeReport(self) if "hits_at_1" in self else EvaluationReport(self)
