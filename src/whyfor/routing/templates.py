"""The English that synthetic questions are built from. A repeated template is used more.

{x} is what a step starts from, {k} a noun for the kind of node that it reaches, and {wh} the word
that asks for one. {n} is the relation as a noun; {finite}, {auxiliary}, {bare}, {short}, {last},
{past} and {reduced} are its forms as a predicate. {in} is any preposition, and {any} any word.
"""

from typing import NamedTuple


class Forms(NamedTuple):
    """By how a step's end relates to its start: as its noun, as the subject, or as the object."""

    by_noun: list[str]
    as_subject: list[str]
    as_object: list[str]


def _each(text: str) -> list[str]:
    return [template.strip() for template in text.split("|")]


PLAIN_NOUNS = ["the {n} of {x}"] * 4 + ["{x} 's {n}"] * 3
PHRASES = Forms(
    PLAIN_NOUNS
    + _each("the {n} {in} {x} | {x} {n} | the {k} that is the {n} of {x} | the {n} that {x} has"),
    _each("the {k} that {finite} {x} | the {k} {reduced} {x}") * 2 + ["those {reduced} {x}"],
    _each(
        """the {k} that {x} {finite} | the {k} {x} {finite} | {x} {past} {k} | {x} {past} {k}
        | what {x} {finite}"""
    ),
)
QUESTIONS = Forms(
    _each("{wh} is the {n} of {x} | {wh} is {x} 's {n}") * 3
    + _each(
        """which {n} does {x} have | which {n} is {x} | which {n} is {x} {in} | {x} has which {n}
        | {in} which {n} is {x} | {x} is {in} which {n} | which {n} does {x} {any} {in}
        | what sort of {n} is {any} {in} {x} | for {x} {wh} is the {n} | which {n} of {own} is {x}
        | which {n} is {x} known for"""
    ),
    _each("{wh} {finite} {x} | which {k} {finite} {x}"),
    _each(
        """{wh} {auxiliary} {x} {bare} | which {k} {auxiliary} {x} {bare}
        | {wh} {auxiliary} {x} {short}"""
    )
    * 2
    + _each(
        "{x} {finite} {wh} | {x} {finite} which {k} | {last} which {k} {auxiliary} {x} {short}"
    ),
)
#: What is said of the nodes that a step reaches, after "which things" or after "and".
CLAUSES = Forms(
    _each("is the {n} of {x} | is {x} 's {n}"),
    ["{finite} {x}"],
    _each("{auxiliary} {x} {bare} | {auxiliary} {x} {bare} | {x} {bare} | {x} {finite}"),
)
REDUCED_CLAUSES = Forms(
    _each("that is the {n} of {x} | of {x}"),
    _each("{reduced} {x} | {reduced} {x} | that {finite} {x}"),
    ["that {x} {finite}"],
)
#: Two steps, out and back. {m} is the kind of node in between.
SHARING = Forms(
    _each(
        """the {k} with the same {n} as {x} | the {k} that share {n} with {x}
        | the {k} that have {n} in common with {x} | the {k} that have the same {n} as {x}
        | the {k} whose {n} is also the {n} of {x} | the other {k} of the {n} of {x}
        | the {k} {in} the {n} of {x} | the {k} that is {in} the same {n} as {x}
        | the {k} that has the same {n} {in} {x}"""
    ),
    _each(
        """the {k} that {finite} the same {m} as {x} | the {k} that {finite} {m} together with {x}
        | the {k} that {finite} with {x} | the {k} {reduced} {m} along with {x}"""
    ),
    _each("the {k} whose {n} also {finite} {x} | the other {k} that the {n} of {x} {finite}"),
)
FELLOWS = _each("the fellow {n} of {x} | the co {n} of {x} | the other {n} of the {m} of {x}")
BY_ROLE = "the {k} {in} the {n} {x}"
#: These name no relation: the kinds of node must tell it.
BY_KIND = _each(
    """which {k} is {in} {x} | {x} {k} | list the {k} {in} {x} | which {k} has {x}
    | which {k} does {x} have | which {k} is {x}"""
)
#: For a step that reaches places or times, the asking word is enough.
BY_WH = {
    "where": _each(
        """where is {x} | where is {x} based | where is {x} situated | where is {x} from
        | where can i find {x} | where does {x} come from | where does {x} live"""
    ),
    "when": _each("when was {x} | when did {x} come out | when did {x} appear | how old is {x}"),
}
#: {p} is a noun phrase.
ASKING_FOR = ["{wh} is {p}"] * 4 + _each(
    """{p} | {p} | {p} is {wh} | name {p} | list {p} | tell me {p} | give me {p} | show {p}
    | find {p} | which {k} is {p} | what is the name of {p} | i want to know {p}
    | {wh} counts as {p} | what is {p} called"""
)
WHICH_OF = _each("which {n} of {x} | which of {x} 's {n} | which of the {n} of {x}")
BOTH = _each("both {} and {} | {} and {} | {} as well as {}")
JOINTS = _each("and | and | and | and also | and that | but also | that")
SMALL_TALK = _each(
    """tell me a {any} {in} {x} | why is {x} {any} | how do i {any} {x} | is {x} {any}
    | how {any} is {x} | how much does {x} {any} | should i {any} {x} | {x} | do you {any} {x}
    | how many {any} does {x} have | what is the {any} like {in} {x}"""
)

OPENINGS = _each("please | can you tell me | do you know | could you say | so | i wonder")
KINDS = _each("thing | one | item | entry")
ANY_PREPOSITION = _each("in | in | in | for | of | from | on | under | to | at | by")
ANY_WH = _each("what | what | what | who | who | where | when | how")
SWAPS = {
    "is": _each("is | is | are | was | were | 's"),
    "was": _each("was | were | is | are"),
    "which": _each("which | what"),
    "that": _each("that | that | which | who"),
    "does": _each("does | do | did"),
    "has": _each("has | have | had"),
    "the": ["the"] * 9 + _each(" | | a | all the | some"),
    "of": ["of"] * 12 + ["for", "in"],
    "who": ["who"] * 9 + ["whom", "which person"],
    "sort": _each("sort | kind | type"),
}
