import pytest

from whyfor.graph.wording import wording

LONG = "negative regulation of the very long name that has more than ten words, in mice"
LABELS = [
    *("Ada Voss", "Ada Lorn", "John F. Kennedy", "Falcon", "Falcon II", "O+", "O-", "Tessaly"),
    *("Iraq", "Women's Club", "disc brake", "pain", "St. Louis", "It", "Brask", "Varnia", LONG),
    *("Brask Varnia", "McDonald's", "Zoë Quill", "3"),
]


@pytest.fixture
def graph(graph_of):
    triples = [(label, "sold_in", "D0012") for label in LABELS]
    return graph_of(triples, labels={"D0012": "aspirin"}, synonyms={"D0012": ["ASA"]})


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("What is ada voss's age?", {"ada voss": ["Ada Voss"]}),
        ("Who is Voss?", {"Voss": ["Ada Voss"]}),
        ("Who is Ada?", {"Ada": ["Ada Lorn", "Ada Voss"]}),
        ("Who is John Kennedy?", {"John Kennedy": ["John F. Kennedy"]}),
        ("Who is Zoe?", {"Zoe": ["Zoë Quill"]}),
        ("Who is Ada Vos?", {"Ada Vos": ["Ada Voss"]}),
        ("where is tesaly", {"tesaly": ["Tessaly"]}),
        ("Who is Ada Smith?", {"Ada Smith": []}),
        ("Where is Iran?", {"Iran": []}),
        ("Which women have disc brakes?", {"disc brakes": ["disc brake"]}),
        ("What is the Falcon 3?", {"Falcon 3": []}),
        ("What is the Falcon+?", {"Falcon+": []}),
        ("What is the Falcon III?", {"Falcon III": []}),
        ("What is the Falcon II?", {"Falcon II": ["Falcon II"], "Falcon": ["Falcon"]}),
        ("Is the age of Falcon 3?", {"Falcon": ["Falcon"], "3": ["3"]}),
        ("Who has O-?", {"O-": ["O-"]}),
        ("Is it in Brask, Varnia?", {"Brask": ["Brask"], "Varnia": ["Varnia"]}),
        ("Who saw It at McDonald's?", {"It": ["It"], "McDonald's": ["McDonald's"]}),
        ("is D0012 in st. louis", {"D0012": ["aspirin"], "st. louis": ["St. Louis"]}),
        (f"What causes {LONG}?", {LONG: [LONG]}),
        ("", {}),
    ],
)
def test_names_as_people_type_them(graph, question, found):
    mentions = graph.matcher.mentions(question)
    assert {each.text: sorted(each.labels(graph)) for each in mentions} == found
    assert all(question[each.start : each.end] == each.text for each in mentions)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("Falcon", ""),
        ("disc brakes", ""),
        ("Voss", "Took 'Voss' for Ada Voss."),
        ("ASA", "Took 'ASA' for aspirin."),
        ("Ada", "'Ada' could be Ada Lorn or Ada Voss."),
        ("Falcon 3", "'Falcon 3' is not in the graph."),
    ],
)
def test_it_says_what_was_taken_for_what(graph, name, note):
    assert graph.matcher.mentions(f"Who has {name}?")[0].note(graph) == note


def test_substrings(graph):
    assert [graph.label(node) for node in graph.matcher.containing("OE Q")] == ["Zoë Quill"]
    assert not len(graph.matcher.containing("VossBrask"))


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ("film.film.directed_by", "was directed by"),
        ("manifestation of", "is a manifestation of"),
        ("is_metabolite_of", "is a metabolite of"),
        ("made_of", "is made of"),
        ("writes_to", "writes to"),
        ("feedsOn", "feeds on"),
        ("buys", "buys"),
        ("lead_to", "leads to"),
        ("upstream_of", "is upstream of"),
        ("risk factor for", "is a risk factor for"),
        ("not_good_for", "is not good for"),
        ("jointly responsible for", "is jointly responsible for"),
        ("increases activity of", "increases the activity of"),
        ("negatively correlated with", "is negatively correlated with"),
        ("positively_regulates", "positively regulates"),
        ("in taxon", "is in the taxon"),
        ("highest_point", "has the highest point"),
        ("Album.ArtistId", "has the artist"),
        ("Album.AlbumId", "has the album id"),
        ("Employee.ReportsTo", "reports to"),
        ("Match.Goals", "has the goals"),
        ("né_à", "né à"),
    ],
)
def test_relations_in_words(relation, words):
    assert wording(relation) == words
