"""The studies by name. Listing them loads none."""

from typing import NamedTuple


class Listing(NamedTuple):
    #: The function that plans it, as `module:name`.
    planner: str
    about: str


STUDIES = {
    "treu-ranking": Listing(
        "treu:treu_ranking", "TREU Table 3: five data sets ranked by T5 and by BART"
    ),
    "self-rationalization": Listing(
        "treu:self_rationalization",
        "TREU Table 2: rationales left out, as output, and as input",
    ),
    "data-fraction": Listing(
        "treu:data_fraction", "TREU Figure 2 and Table 4: 10 to 100% of the training rows"
    ),
    "first-tenth": Listing(
        "treu:first_tenth", "TREU Table 4's first column, beside its three runs"
    ),
    "negation": Listing("treu:negation", "TREU's guess that rationales with a negation hurt more"),
    "revelio-main": Listing(
        "revelio:revelio_main", "REVELIO Figure 2: T5 and BART, with and without the layer"
    ),
    "revelio-paths": Listing(
        "revelio:revelio_paths", "REVELIO's layer on answers that tell a path in the graph"
    ),
    "revelio-layers": Listing("revelio:revelio_layers", "REVELIO Table 5: 1 to 4 layers"),
    "revelio-keywords": Listing(
        "revelio:revelio_keywords", "REVELIO Table 5: RAKE, YAKE and KeyBERT"
    ),
}
