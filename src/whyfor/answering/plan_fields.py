"""The keys that a result has when a plan answers."""

from whyfor.core.records import ABSENT, Record, omitted


class RouteHop(Record):
    relation: str
    #: `forward` goes from an edge's head to its tail, and `backward` the other way.
    direction: str


class Topic(Record):
    keyword: str
    #: Of the keyword in the question.
    span: list[int]
    route: list[RouteHop]


class Fact(Record):
    """An edge as the graph states it, with the labels of its ends."""

    head: str
    relation: str
    tail: str


class PlanStep(Record):
    text: str
    #: The words of the question that it came from, and where they stand.
    words: list[str]
    spans: list[list[int]]
    #: How many nodes it left.
    count: int
    #: The first few of the facts that it read, those that decided first, and how many it read.
    facts: list[Fact]
    facts_read: int


class Table(Record):
    columns: list[str]
    rows: list[list[str]]


class OtherRoute(Record):
    """A plan that lost."""

    topics: list[Topic]
    probability: float
    #: How many answers it gives, and the first few.
    count: int
    answers: list[str]
    #: Its steps on one line.
    plan: str = omitted("")


class NodeAnswerFields(Record):
    #: Labels, numbers, yes or no, or all the cells of `table`, best first. It is empty if the
    #: question was declined, and None for an answer that is text.
    answers: list[str] | None = omitted(None)
    #: The steps that gave the answer, or that found nothing.
    plan: list[PlanStep] = omitted([])
    #: Of an answer with several columns.
    table: Table | None = omitted(None)
    #: The hops from the first topic.
    route: list[RouteHop] = ABSENT
    #: The chance that the answer is right; 0 with none.
    confidence: float = ABSENT
    #: None, or why there is no answer: `no_topic`, `no_route` or `missing_fact`.
    abstained: str | None = omitted(None)
    topics: list[Topic] = ABSENT
    runners_up: list[OtherRoute] = ABSENT
    #: Whether a hop met the limit on edges. The question is then declined.
    partial: bool = ABSENT
    #: The words of substance that no plan accounts for.
    unexplained: list[str] = omitted([])


class UnusablePairs(Record):
    count: int
    examples: list[str]


class NodeTrainingFields(Record):
    relations: int = ABSENT
    #: Under `no_topic`, `no_node` and `no_route`.
    unusable: dict[str, UnusablePairs] = ABSENT
    #: On the held-out pairs; None with none.
    hits_at_1: float | None = ABSENT
    exact: float | None = omitted(None)
    #: Whether `confidence` was fitted to the pairs.
    calibrated: bool = ABSENT
    #: The limits that words were found to mean, as sentences.
    limits: list[str] = omitted([])
