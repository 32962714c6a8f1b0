"""Synthetic wordings for `routes.py`, written by a language model. No training reads them."""

#: A wording, then for each of its topics a relation and whether the route follows it forward.
TWO_TOPICS = {
    "metaqa": [
        ("which films did {} write and {} direct?", ("written_by", False), ("directed_by", False)),
        ("what movies directed by {} star {}", ("directed_by", False), ("starred_actors", False)),
        ("which movies feature both {} and {}", *[("starred_actors", False)] * 2),
        (
            "what did {} act in that was written by {}",
            ("starred_actors", False),
            ("written_by", False),
        ),
        ("which {} films did {} direct", ("has_genre", False), ("directed_by", False)),
        (
            "name a film starring {} released in {}",
            ("starred_actors", False),
            ("release_year", False),
        ),
        ("who acted in both {} and {}", *[("starred_actors", True)] * 2),
        ("who directed {} and wrote {}", ("directed_by", True), ("written_by", True)),
    ],
    "pathquestion": [
        ("who is the child of {} and the spouse of {}?", ("children", True), ("spouse", True)),
        ("who is {}'s parent and {}'s spouse?", ("parents", True), ("spouse", True)),
        ("which child of {} has the gender {}?", ("children", True), ("gender", False)),
        ("who is a child of both {} and {}?", *[("children", True)] * 2),
        ("which parent of {} has {} as nationality?", ("parents", True), ("nationality", False)),
        (
            "who has the profession {} and the religion {}?",
            ("profession", False),
            ("religion", False),
        ),
        (
            "who was born in {} and died in {}?",
            ("place_of_birth", False),
            ("place_of_death", False),
        ),
        ("what nationality do {} and {} share?", *[("nationality", True)] * 2),
    ],
}

#: About a node of the graph, but for something that neither graph holds.
OFF_TOPIC = [
    "how tall is {}?",
    "what is the phone number of {}?",
    "how much money did {} make?",
    "which awards did {} win?",
    "what does {} eat for breakfast?",
    "what is {}'s favourite colour?",
    "how do i pronounce {}?",
    "who sued {}?",
    "what car appears on the poster of {}?",
    "why is {} so boring?",
]
