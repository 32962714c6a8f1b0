import gzip
import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

import whyfor
from whyfor.core.errors import InputError
from whyfor.graph import info
from whyfor.graph.exports import conceptnet

PETS = {("dog", "IsA", "pet"): 1.0, ("cat", "IsA", "pet"): 1.0}


def assertion(relation, head, tail, weight=1.0):
    return f"/a/[]\t/r/{relation}\t{head}\t{tail}\t{json.dumps({'weight': weight})}\n"


DUMP = "".join(
    [
        assertion("IsA", "/c/en/ice_cream/n/wn/food", "/c/en/dessert/n", 2.0),
        assertion("IsA", "/c/en/ice_cream", "/c/en/dessert"),
        "cut short\n",
        assertion("dbpedia/genre", "/c/en/abba", "/c/en/pop", 0.5),
        assertion("Synonym", "/c/en/dog", "/c/fr/chien"),
        assertion("IsA", "/c/fr/chien", "/c/fr/bête"),
        assertion("IsA", "/c/enm/hound", "/c/enm/beest"),
        assertion("ExternalURL", "/c/en/dog", "http://example.org/dog"),
        assertion("IsA", "/c/en/cat", "/c/en/pet", "heavy"),
    ]
).encode()


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A loopback server for the test's folder, which also stands in for ConceptNet's host."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as http:
        http.asked, http.url = asked, f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(conceptnet, "DUMP_URL", f"{http.url}/dump.csv.gz")
        threading.Thread(target=http.serve_forever, args=(0.005,)).start()
        yield http
        http.shutdown()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_official_dump(graph_of, file, edges_of, pack):
    path = file("dump.csv", pack(DUMP))
    graph = graph_of(path)
    assert edges_of(graph) == {
        ("ice_cream", "IsA", "dessert"): 2.0,
        ("abba", "dbpedia/genre", "pop"): 0.5,
    }
    assert info(graph).sources[0]["broken_lines"] == [3, 9]
    assert edges_of(graph_of(path, language="fr")) == {("chien", "IsA", "bête"): 1.0}
    with pytest.raises(InputError, match="--language"):
        graph_of(path, language="de")


def test_conceptnet_is_downloaded_once(graph_of, file, server, monkeypatch):
    content = file("dump.csv.gz", gzip.compress(DUMP)).read_bytes()
    monkeypatch.setattr(conceptnet, "DUMP_SHA256", hashlib.sha256(content).hexdigest())
    assert graph_of("conceptnet").edges == graph_of("conceptnet").edges == 2
    assert server.asked == ["/dump.csv.gz"]


def test_conceptnet_from_the_data_folder_merges(graph_of, file, tmp_path, edges_of, server):
    (tmp_path / "graph").mkdir()
    file(f"graph/{conceptnet.SUBSET_NAME}", gzip.compress(b"head\trelation\ttail\ndog\tIsA\tpet"))
    mine = file("mine.csv", "a,b,c\npet,IsA,cat\n")
    graph = graph_of("conceptnet", mine, data_dir=tmp_path, head="c", relation="b", tail="a")
    assert (edges_of(graph), server.asked) == (PETS, [])


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("g.tsv", "dog\tIsA\tpet\ncat\tIsA\tpet\n", {}),
        ("g.csv", "Object;Predicate;Subject\r\npet;IsA;dog\r\n\r\npet;IsA; cat \r\n", {}),
        ("g.csv", "My pets\n\nsource,head,relation,tail\nme,dog,IsA,pet\nme,cat,IsA,pet\n", {}),
        ("g.csv", "animal,relation,kind\ndog,IsA,pet\ncat,IsA,pet\n", {}),
        ("g.csv", "x,y,z\ndog,pet,IsA\ncat,pet,IsA\n", {"head": "X", "relation": "z", "tail": "y"}),
        ("g.csv", "IsA,dog,pet\nIsA,cat,pet\n", {"head": 2, "relation": 1}),
        ("g.json", json.dumps(list(PETS)), {}),
        ("g.json", json.dumps([dict(zip("spo", t, strict=True)) for t in PETS]), {}),
    ],
)
def test_tables(graph_of, file, edges_of, name, content, flags):
    assert edges_of(graph_of(file(name, content), **flags)) == PETS


def test_rows_from_python(graph_of, edges_of):
    import pandas

    frame = pandas.DataFrame(list(PETS), columns=["head", "relation", "tail"])
    like_polars = SimpleNamespace(to_dicts=lambda: frame.to_dict("records"))
    for rows in (
        iter(PETS),
        frame,
        frame.set_index("head"),
        like_polars,
        frame.to_dict("records"),
        frame.to_numpy(),
    ):
        assert edges_of(graph_of(rows)) == PETS


def test_broken_lines_are_counted_and_placed(graph_of, file, edges_of, caplog):
    lines = "head\tPartOf\tbody\t0,5\nhalf\tline\nNA\tR\t007\n\na\tR\tb\tnan\na\tR\tb\t1\t1\n"
    graph = graph_of(file("g.tsv", lines))
    assert edges_of(graph) == {("head", "PartOf", "body"): 0.5, ("NA", "R", "007"): 1.0}
    assert info(graph).sources[0]["broken_lines"] == [2, 5, 6]
    assert "3 broken lines (line 2: no tail;" in caplog.text


def test_look_alike_characters_do_not_split_a_node(graph_of, file, edges_of):
    graph = graph_of(file("g.csv", "ice cream,IsA,café,1\nice\u00a0cream,IsA,cafe\u0301,２\n"))
    assert edges_of(graph) == {("ice cream", "IsA", "café"): 2.0}


def test_a_likely_header_is_warned_of(graph_of, file, caplog):
    graph_of(file("g.csv", "animal,link,kind\ndog,IsA,pet\ncat,IsA,pet\n"))
    assert "'animal', 'link', 'kind' is read as a triple" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("g.csv", "", {}, "empty"),
        ("g.csv", "head,relation,tail\n", {}, "no triples"),
        ("g.txt", "Some prose.\nAnd more.\n", {}, "no triples"),
        ("g.csv", "dog,R,dog\n", {}, "nothing to walk"),
        ("g.csv", "1,b,c,d,e\n1,2,3,4,5\n", {}, "--head, --relation and --tail"),
        ("g.jsonl", '{"a": "x", "b": "y", "c": "z"}\n', {}, "'a', 'b', 'c'"),
        ("g.csv", "a,b,c\nx,y,z\n", {"head": "q"}, "--head q.*'a', 'b', 'c'"),
        ("g.csv", "x,y,z\n", {"labels": {"q": "Q"}}, "Nothing in"),
        ("g.csv", "x,y,z\n", {"labels": {"x": {"en": "X"}}}, "must be one text"),
        ("g.jsonl", '{"s": "x", "p": "y", "o": ["v", "w"]}\n', {}, "'o' lists several"),
        ("g.csv.gz", gzip.compress(DUMP * 999, mtime=0)[:-99], {}, "cut off"),
        ("g.csv", "head,Antonym,tail\ncat,IsA,pet\n", {}, "If that line is a triple"),
        ("g.csv", "a;R;b;20\nb;R;c;1,500\n", {}, "line 2: .* could be 1500 or 1.500"),
        ("g.csv", "a;R;b;1.101\nb;R;c;0,5\n", {}, "line 1: .* could be 1101 or 1.101"),
        ("g.csv", "a;R;b;2.5\nb;R;c;1,500\n", {}, "line 2: .* could be 1500 or 1.500"),
        ("g.txt", "(dog, IsA, pet)\n(cat, IsA, pet)\n", {}, "in parentheses"),
        ("g.txt", "(dog, IsA, pet)\n(Io (moon), IsA, moon)\n", {}, "in parentheses"),
        ("g.csv", "relation,,\nIsA,,\n", {}, "Cannot tell the head"),
        ("g.csv", "bike,costs,1,500\n", {}, "line 1: 1,500 needs quotes"),
        ("g.csv", "cow,Costs,1,000\ndog,IsA,pet,2\n", {}, "line 1: 1,000 needs quotes"),
        ("g.csv", "dog,IsA,pet\ncow,Costs,$1,500.50\n", {}, "line 2: .1,500.50 needs quotes"),
        ("g.ttl", "<a> <b> .", {}, "Cannot read .* as RDF"),
    ],
    ids=lambda value: "gzip" if isinstance(value, bytes) else None,
)
def test_bad_sources(graph_of, file, name, content, flags, message):
    with pytest.raises(InputError, match=message):
        graph_of(file(name, content), **flags)


@pytest.mark.parametrize("header", ["", "ID,Label,Synonyms\n"])
def test_labels_and_synonyms(graph_of, file, header):
    triples = file("g.csv", "head,relation,tail,tail_label\nQ1,treats,Q2,fever\n")
    labels = file("labels.csv", header + "Q1,aspirin,ASA|Bayer\n")
    graph = graph_of(triples, labels=labels, synonyms=file("more.csv", "Q2,pyrexia\n"))
    assert graph.labels() == ["aspirin", "fever"]
    assert [graph.name(graph.find(text)) for text in ("bayer", "pyrexia")] == ["Q1", "Q2"]


def test_turtle(graph_of, file, edges_of):
    turtle = """
    @prefix : <urn:x:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    :Q1 a :PainKiller ; :colour "white" ; skos:definition "A drug." ;
        skos:prefLabel "aspirin"@en-GB, "aspirine"@fr ; skos:altLabel "ASA" .
    """
    graph = graph_of(file("g.ttl", turtle))
    expected = {("urn:x:Q1", "type", "urn:x:PainKiller"), ("urn:x:Q1", "colour", "white")}
    assert set(edges_of(graph)) == expected
    assert graph.labels() == ["Pain Killer", "aspirin", "white"]
    assert (graph.find("asa"), graph.find("aspirine")) == (1, None)


def test_n_triples_survive_a_broken_line(graph_of, file):
    lines = b"<urn:a> <urn:r> <urn:b> .\n<urn:a> oops\n<urn:b> <urn:r> <urn:c> .\n"
    built = info(graph_of(file("g.nt.gz", gzip.compress(lines))))
    assert (built.relations, built.sources[0]["broken_lines"]) == ({"r": 2}, [2])


def test_rdf_fetches_nothing(graph_of, file, server):
    document = {"@id": "urn:a", "urn:r": {"@id": "urn:b"}}
    assert graph_of(file("g.jsonld", json.dumps(document))).edges == 1
    with pytest.raises(InputError, match="does not fetch"):
        graph_of(file("g.jsonld", json.dumps({"@context": [server.url], **document})))
    xml = f"""<!DOCTYPE x [<!ENTITY far SYSTEM "{server.url}/x">]>
    <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">
    <r:Description r:about="urn:a"><x:says>hi&far;</x:says></r:Description></r:RDF>"""
    with pytest.raises(InputError, match="No entity is read from outside"):
        graph_of(file("g.rdf", xml))
    assert server.asked == []


@pytest.mark.parametrize(
    "content",
    [
        "Source,Target,Type,Label\nsalt,sea,Directed,in\n",
        "Exported,2024-01-01,by Ann\nhead,relation,tail\nsalt,in,sea\n",
        "Exported,2024-01-01,by Ann\nhead,relation,tail,weight\nsalt,in,sea,2\n",
        ":START_ID,:END_ID,:TYPE\nsalt,sea,in\n",
        "| head | relation | tail |\n|---|---|---|\n| salt | in | sea |\n",
    ],
)
def test_gephis_type_headers_and_titles_are_no_facts(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    graph = whyfor.graph.Graph.open(whyfor.graph.build(tmp_path / "a.csv", out=tmp_path / "g"))
    assert (graph.edges, graph.has_edge("salt", "in", "sea")) == (1, True)


def test_labels_are_read_as_other_cells_are(graph_of, file):
    triples = [("Q1", "treats", "Q2"), ("Q3", "treats", "Q2")]
    synonyms = file("synonyms.csv", "id,synonyms\nQ1,\"['ASA', 'acid']\"\n")
    saved = graph_of(triples, labels={"Q1": None, "Q2": float("nan")}, synonyms=synonyms)
    assert saved.fingerprint == graph_of(triples, synonyms={"Q1": {"ASA", "acid"}}).fingerprint


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("0,1,2\ndog,IsA,pet\ncat,IsA,pet\n", {}),
        (",0,1,2,3\n0,dog,IsA,pet,1\n1,cat,IsA,pet,1\n", {}),
        (",0,1,2\n0,dog,IsA,pet\n1,cat,IsA,pet\n", {"head": 2, "relation": 3, "tail": 4}),
        ('"","V1","V2","V3"\n"1","dog","IsA","pet"\n"2","cat","IsA","pet"\n', {}),
        ("Column1;Column2;Column3\ndog;IsA;pet\ncat;IsA;pet\n", {}),
        ("V1,V2,V3\ndog,IsA,pet\nV1,V2,V3\ncat,IsA,pet\n", {}),
        (",0,1,2\n0,dog,IsA,pet\n,0,1,2\n0,cat,IsA,pet\n", {}),
        ("animal,relation,kind\ndog,IsA,pet\nAnimal,relation,Kind\ncat,IsA,pet\n", {}),
        ("animal,relation,kind\ndog,IsA,pet\ncat,IsA,pet\n", {}),
        ("source,type,destination\ndog,IsA,pet\ncat,IsA,pet\n", {}),
    ],
)
def test_headers_that_leave_no_doubt(graph_of, file, edges_of, caplog, content, flags):
    assert edges_of(graph_of(file("g.csv", content), **flags)) == PETS
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    ("content", "edges", "warning"),
    [
        ("start,type,verb\ndog,type,noun\n", 2, ""),
        ("start,type,verb\ndog,IsA,pet\n", 1, "'start', 'type', 'verb' is read as the header"),
        ("head,Antonym,tail\nhot,Antonym,cold\n", 2, "read as a triple"),
        ("head,Antonym,tail\ntail,Antonym,head\ndog,IsA,pet\n", 3, "read as a triple"),
        ("marriage,IsA,relationship,\ncat,IsA,pet,2\n", 2, ""),
        ("dog,relation,pet\ncat,relation,pet\n", 2, ""),
        ("1,2,3\n3,2,4\n", 2, ""),
        ("V1,2,V3\nV2,2,V4\n", 2, ""),
        ("(R)-limonene,IsA,terpene (chemistry)\n", 1, ""),
        ("0,1,2\n3,1,4\n", 2, "line 1: '0', '1', '2' is read as a triple"),
        ('cow,Costs,"1,000"\ndog,IsA,pet\n', 2, ""),
        ("head,relation,tail,weight\n7,Cites,1,500\n7,Cites,2,20\n", 2, ""),
        ("cow\tCosts\t1\t500\ndog\tIsA\tpet\n", 2, ""),
    ],
)
def test_lines_with_two_readings(graph_of, file, caplog, content, edges, warning):
    assert graph_of(file("g.csv", content)).edges == edges
    assert warning in caplog.text
    assert caplog.text.count("WARNING") == bool(warning)


@pytest.mark.parametrize(
    ("name", "content", "header"),
    [
        ("a.csv", "code,gloss\nQ1,aspirin\n", "'code', 'gloss'"),
        ("a.csv", "term,gloss\nQ1,aspirin\n", "'term', 'gloss'"),
        ("a.jsonl", '{"code": "Q1", "gloss": "aspirin"}\n', "'code', 'gloss'"),
        ("a.csv", "Q1,aspirin\n", ""),
    ],
)
def test_labels_under_unknown_names(graph_of, file, caplog, name, content, header):
    graph = graph_of([("Q1", "IsA", "term")], labels=file(name, content))
    assert graph.labels() == ["aspirin", "term"]
    assert caplog.text.count("WARNING") == bool(header)
    assert not header or f"{header} is no header that whyfor knows" in caplog.text


def test_numbered_flags_lose_no_first_triple_unsaid(graph_of, file, caplog):
    graph_of(file("g.csv", "head,Antonym,tail\ncat,IsA,pet\n"), head=1, relation=2, tail=3)
    assert "'head', 'Antonym', 'tail' is read as the header" in caplog.text


@pytest.mark.parametrize(
    "weights",
    [
        {"1,500": 1.5, "0,125": 0.125},
        {"1,000,000": 1e6, "1.234,5": 1234.5, "1,5E-01": 0.15, "2,5%": 0.025},
        {"1.585": 1.585, "1,2,3": None},
        {"1.500": 1.5, "20": 20},
        {"1.500": 1.5, "0,5": 0.5, "1,234.5": 1234.5},
    ],
)
def test_a_column_of_weights_shows_its_decimal_mark(graph_of, file, edges_of, weights):
    lines = "".join(f"a;R;b{n};{text}\n" for n, text in enumerate(weights))
    edges = edges_of(graph_of(file("g.csv", lines)))
    assert [edges[edge] for edge in sorted(edges)] == pytest.approx(
        [*filter(None, weights.values())]
    )


def test_no_value_and_a_negative_weight_are_no_facts(graph_of, file, edges_of):
    lines = (
        "head,relation,tail,weight\ndog,IsA,pet,1\ncat,IsA,pet,\ndog,age,N/A,1\ndog,IsA,cat,-1\n"
    )
    graph = graph_of(file("g.csv", lines))
    assert (edges_of(graph), info(graph).sources[0].broken_lines) == (PETS, [4, 5])
