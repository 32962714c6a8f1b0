"""The keys that a result has when its model answers with nodes."""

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


class OtherRoute(Record):
    """A route that lost, or one for each of two topics."""

    topics: list[Topic]
    probability: float
    #: How many nodes it reaches, and the first few.
    count: int
    answers: list[str]


class NodeAnswerFields(Record):
    #: Labels, best first. Empty if the model abstained, and None for an answer that is text.
    answers: list[str] | None = omitted(None)
    #: From the first topic.
    route: list[RouteHop] = ABSENT
    #: The chance that the first answer is right; 0 with none.
    confidence: float = ABSENT
    #: None, or why there is no answer: `no_topic`, `no_route` or `missing_fact`.
    abstained: str | None = omitted(None)
    topics: list[Topic] = ABSENT
    runners_up: list[OtherRoute] = ABSENT
    #: Whether a hop met the limit on edges, so that answers may be missing.
    partial: bool = ABSENT


class UnusablePairs(Record):
    count: int
    examples: list[str]


class NodeTrainingFields(Record):
    relations: int = ABSENT
    synthetic_questions: int = ABSENT
    #: Under `no_topic`, `no_node` and `no_route`.
    unusable: dict[str, UnusablePairs] = ABSENT
    #: On the held-out pairs; None with none.
    hits_at_1: float | None = ABSENT
    #: Whether `confidence` was fitted to those pairs.
    calibrated: bool = ABSENT
