"""What the route scorer learns from."""

from dataclasses import dataclass

from whyfor.routing.schema import MOST_HOPS, Steps
from whyfor.routing.topics import Masked

#: A question's form is its number of hops less one, or one of these: it asks for nothing that
#: the graph holds, or the words that were masked are not its topics.
OFF_TOPIC, MISREAD = MOST_HOPS, MOST_HOPS + 1
FORMS = MOST_HOPS + 2

#: Steps, whether they may return to the topic (`None` if either will do), and a weight up to 1.
Target = tuple[Steps, bool | None, float]


@dataclass(frozen=True)
class RouteExample:
    words: Masked
    #: Any one of these is right. With none, the question is of the form `declined`.
    targets: tuple[Target, ...] = ()
    declined: int = OFF_TOPIC
    #: A relation that goes by another name here. It teaches the scorer to read names, which is
    #: all that it has for a relation added after training.
    renamed: tuple[int, str] | None = None
