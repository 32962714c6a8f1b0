"""The studies by name. Listing them loads none."""

from typing import NamedTuple


class Listing(NamedTuple):
    #: The function that plans it, as `module:name`.
    planner: str
    about: str


STUDIES = {
    "treu-ranking": Listing(
        "ranking:treu_ranking", "TREU Table 3: five data sets ranked by T5 and by BART"
    ),
    "self-rationalization": Listing(
        "self_rationalization:self_rationalization",
        "TREU Table 2: rationales left out, as output, and as input",
    ),
    "data-fraction": Listing(
        "fractions:data_fraction", "TREU Figure 2 and Table 4: 10 to 100% of the training rows"
    ),
    "first-tenth": Listing(
        "fractions:first_tenth", "TREU Table 4's first column, beside its three runs"
    ),
    "negation": Listing(
        "negation:negation", "TREU's guess that rationales with a negation hurt more"
    ),
    "revelio-main": Listing(
        "walks:revelio_main", "REVELIO Figure 2: T5 and BART, with and without the layer"
    ),
    "revelio-paths": Listing(
        "walks:revelio_paths", "REVELIO's layer on answers that tell a path in the graph"
    ),
    "revelio-layers": Listing("walks:revelio_layers", "REVELIO Table 5: 1 to 4 layers"),
    "revelio-keywords": Listing(
        "walks:revelio_keywords", "REVELIO Table 5: RAKE, YAKE and KeyBERT"
    ),
}
