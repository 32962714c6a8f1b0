"""Other tools' exports. Each input is synthetic, in the layout that its tool writes."""

import gzip
import json

import pytest

from whyfor.core.errors import InputError
from whyfor.graph import info

FACTS = {("zorbex", "EASES", "cough"), ("cough", "HINDERS", "sleep")}
NODES = ":ID,name,:LABEL\n1,zorbex,Drug\n2,cough,Ailment\n3,sleep,State\n"
EDGES = ":START_ID,:END_ID,:TYPE\n1,2,EASES\n2,3,HINDERS\n"


@pytest.mark.parametrize(
    "nodes",
    [
        NODES,
        NODES.replace(":ID", "id:ID"),
        NODES.replace(":ID,name,", '"key:ID{label:Thing,id-type:long}",name:string,'),
        NODES.replace(",", "|").replace("name", "productName"),
        ":ID;name;:LABEL\n1;'zorbex';'Drug|Thing'\n'2';'cough';'Ailment'\n3;sleep;State\n",
        ":ID,label,drugName,:LABEL\n1,Drug,zorbex,Drug;Thing\n2,A,cough,A\n3,S,sleep,S\n",
        "~id,~label,name:String\n1,drug,zorbex\n2,ailment,cough\n3,state,sleep\n",
        ":LABEL,label,name:IGNORE,title,:id\nDrug,a,x,zorbex,1\nA,a,x,cough,2\nS,a,x,sleep,3\n",
    ],
)
def test_neo4j_nodes_give_labels(graph_of, file, facts_of, caplog, nodes):
    nodes, edges = file("nodes.csv", nodes), file("edges.csv", EDGES)
    graphs = graph_of(edges, labels=nodes), graph_of(nodes, edges), graph_of(edges, nodes)
    assert facts_of(graphs[0]) == facts_of(graphs[1]) == FACTS
    assert graphs[1].fingerprint == graphs[2].fingerprint
    assert "WARNING" not in caplog.text


def test_neo4j_id_spaces_keep_nodes_apart(graph_of, file, edges_of, facts_of, cli, tmp_path):
    drugs = file("drugs.csv", "drugId:ID(Drug),name,synonyms:string[]\n1,zorbex,ZX;zorb\n9,a,\n")
    people = file("people.csv", ":ID(Person),firstName,lastName\n1,Ada,Quill\n7,Bo,Rusk\n9,C,D\n")
    takes = ":START_ID(Person),weight:float,:END_ID(Drug),:TYPE\n1,0.5,1,TAKES\n7,,1,TAKES\n"
    graph = graph_of(drugs, people, takes := file("takes.csv", takes))
    assert edges_of(graph) == {("Person:1", "TAKES", "Drug:1"): 0.5, ("7", "TAKES", "Drug:1"): 1}
    assert facts_of(graph) == {("Ada Quill", "TAKES", "zorbex"), ("Bo Rusk", "TAKES", "zorbex")}
    assert graph.name(graph.find("zorb")) == "Drug:1"
    flags = "--labels", drugs, "--labels", people, "--out", tmp_path / "flagged"
    assert "Ada Quill takes zorbex" in cli("graph", "build", takes, *flags).out


def test_neo4j_ids_that_clash_are_refused(graph_of, file):
    more = file("more.csv", ":ID,name\n1,Ada\n")
    nodes, edges = file("nodes.csv", NODES), file("edges.csv", EDGES)
    for sources, labels in (((nodes, more, edges), None), ((edges,), [nodes, more])):
        with pytest.raises(InputError, match=r"more\.csv: the id '1' already .* id spaces"):
            graph_of(*sources, labels=labels)


def test_neo4j_headers_in_files_of_their_own(graph_of, file, facts_of):
    (top, first, *rest), (edge_top, *edges) = NODES.splitlines(True), EDGES.splitlines(True)
    files = {
        "all.header.nodes.csv": top,
        "links_header.csv": edge_top,
        "part.csv": "".join(edges),
        "all.nodes-part000.csv": first,
        "all.nodes-part001.csv.gz": gzip.compress("".join(rest).encode()),
        "mine.csv": "tea,IsA,drink\n",
    }
    graph = graph_of(*(file(*each) for each in files.items()))
    assert facts_of(graph) == FACTS | {("tea", "IsA", "drink")}


def test_a_header_serves_numbered_files_and_no_stranger(graph_of, file, facts_of):
    (top, *nodes), (edge_top, *edges) = NODES.splitlines(True), EDGES.splitlines(True)
    files = {"e-header.csv": edge_top, "a1.csv": edges[0], "a2.csv": edges[1]}
    files |= {"n.csv": "".join(nodes), "n-header.csv": top, "mine.csv": "tea,IsA,drink\n"}
    graph = graph_of(*(file(*each) for each in files.items()))
    assert facts_of(graph) == FACTS | {("tea", "IsA", "drink")}


@pytest.mark.parametrize(
    ("triples", "labels"),
    [
        ("head,relation,tail,edge:id\n1,EASES,2,7\n", ("l.csv", "id,name")),
        ("1,EASES,2\n", ("l.csv", "obo:id,rdfs:label")),
        ("1,EASES,2\n", ("entity2id.csv", "id,name")),
    ],
)
def test_a_plain_table_is_no_export(graph_of, file, facts_of, triples, labels):
    labels = file(labels[0], f"{labels[1]}\n1,zorbex\n2,cough\n")
    graph = graph_of(file("g.csv", triples), labels=labels)
    assert facts_of(graph) == {("zorbex", "EASES", "cough")}


def test_a_file_of_nodes_does_not_name_the_relation_of_that_number(graph_of, facts_of):
    triples, nodes = [("1", "0", "2")], {"0": "zebra", "1": "zorbex", "2": "cough"}
    assert facts_of(graph_of(triples, labels=nodes)) == {("zorbex", "0", "cough")}
    assert graph_of(triples, labels={"0": "eases"}).relations == ["eases"]


def test_neptunes_edges(graph_of, file, edges_of):
    graph = graph_of(file("e.csv", "~id,~from,~to,~label,weight:Double\ne1,1,2,EASES,0.5\n"))
    assert edges_of(graph) == {("1", "EASES", "2"): 0.5}


def test_a_plain_table_of_nodes(graph_of, file, facts_of, caplog):
    def nodes(*types):
        lines = map("{},{},{}\n".format, "123", types, ("zorbex", "cough", "sleep"))
        return file("nodes.csv", "id,label,name\n" + "".join(lines))

    edges = file("edges.csv", "source,target,type\n1,2,EASES\n2,3,HINDERS\n")
    assert facts_of(graph_of(edges, labels=nodes("Drug", "State", "State"))) == FACTS
    assert "WARNING" not in caplog.text
    assert facts_of(graph_of(edges, labels=nodes("Drug", "Sign", "State"))) == FACTS
    together = graph_of(nodes("Drug", "State", "State"), edges)
    assert (facts_of(together), [*together.schema.kinds]) == (FACTS, ["Drug", "State"])
    assert graph_of(file("g.csv", "id,relation,name\n1,called,Ada\n")).relations == ["called"]


def test_a_cypher_querys_header_is_no_triple(graph_of, file, facts_of):
    rows = "a.name,type(r),b.name\nzorbex,EASES,cough\ncough,HINDERS,sleep\n"
    assert facts_of(graph_of(file("export.csv", rows))) == FACTS


ENTITY, CLAIM = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
ANSWERS = [
    (f"{ENTITY}Q1", "zorbex", f"{CLAIM}P1", "EASES", f"{ENTITY}Q2", "cough"),
    (f"{ENTITY}Q2", "cough", f"{ENTITY}P2", "HINDERS", f"{ENTITY}Q3", "sleep"),
]


@pytest.mark.parametrize("tsv", [False, True])
@pytest.mark.parametrize(
    ("variables", "flags"),
    [
        ("item property value", {}),
        ("s p o", {}),
        ("subject predicate object", {}),
        ("drug how sign", {"head": 1, "relation": 3, "tail": 5}),
    ],
)
def test_wikidatas_query_service(graph_of, file, facts_of, caplog, variables, flags, tsv):
    rows = [[name + end for name in variables.split() for end in ("", "Label")], *ANSWERS]
    if tsv:
        spelled = [[f"<{c}>" if "/" in c else f'"{c}"@en' for c in row] for row in ANSWERS]
        rows = [[f"?{name}" for name in rows[0]], *spelled]
    content = "\n".join(map(("\t" if tsv else ",").join, rows))
    assert facts_of(graph_of(file("query.txt", content), **flags)) == FACTS
    assert "WARNING" not in caplog.text


def test_a_query_of_ids_or_of_labels_alone(graph_of, file, facts_of, caplog):
    def saved(name, header, rows):
        return file(name, "\n".join([header, *map(",".join, rows)]))

    worded = saved("w.csv", "itemLabel,propLabel,valueLabel", (row[1::2] for row in ANSWERS))
    ids = saved("ids.csv", "s,p,o", (row[::2] for row in ANSWERS))
    pairs = (row[n : n + 2] for row in ANSWERS for n in (0, 2, 4))
    labels = saved("l.csv", "item,itemLabel", ((a.replace(CLAIM, ENTITY), b) for a, b in pairs))
    turned = saved("t.csv", "valueLabel,propLabel,itemLabel,", (row[::-2] for row in ANSWERS))
    assert facts_of(graph_of(turned)) == FACTS
    assert facts_of(graph_of(worded)) == facts_of(graph_of(ids, labels=labels)) == FACTS
    assert "WARNING" not in caplog.text
    graph_of(ids)
    assert "3 of 3 nodes have only an id" in caplog.text and "relations have only" in caplog.text


def test_neo4j_edges_with_no_type(graph_of, file, facts_of, caplog):
    nodes, edges = (
        file("n.csv", NODES),
        file("EASES.csv", ":START_ID,how:string,:END_ID\n1,ups,2\n"),
    )
    assert facts_of(graph_of(nodes, edges, relation="how")) == {("zorbex", "ups", "cough")}
    assert "WARNING" not in caplog.text
    assert facts_of(graph_of(nodes, edges)) == {("zorbex", "EASES", "cough")}
    assert "give --relation a column" in caplog.text


def test_a_label_column_of_an_unusual_name(graph_of, file, facts_of, caplog):
    sources = file("n.csv", NODES.replace("name", "symbol:string")), file("e.csv", EDGES)
    graph_of(*sources)
    assert "3 of 3 nodes have only an id" in caplog.text
    assert "--label-from" in caplog.text
    assert facts_of(graph_of(*sources, label_from="Symbol")) == FACTS
    with pytest.raises(InputError, match=r"--label-from sign: .* 'symbol'"):
        graph_of(*sources, label_from="sign")


APOC = """"_id","_labels","name","title","weight","_start","_end","_type","name","weight"
"1",":Drug","zorbex","","80",,,,,
"2",":Ailment:Sign","cough","","",,,,,
"3",":State","","sleep","",,,,,
,,,,,"1","2","EASES","first","0.5"
,,,,,"2","3","HINDERS","",""
"""


def apoc_json():
    def node(n, name):
        return {"type": "node", "id": n, "labels": ["Thing"], "properties": {"name": name}}

    def edge(start, label, end, **more):
        ends = {"start": {"id": start, "labels": []}, "end": {"id": end, "labels": []}}
        return {"type": "relationship", "id": start, "label": label, **ends, **more}

    lines = [node("1", "zorbex"), node("2", "cough"), node("3", "sleep")]
    lines += [edge("1", "EASES", "2", properties={"weight": 0.5}), edge("2", "HINDERS", "3")]
    return "\n".join(map(json.dumps, lines))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("all.csv", APOC),
        ("all.csv", APOC.replace('"_id"', '"_id:id"').replace('"weight"', '"weight:float"')),
        ("all.json", apoc_json()),
        ("all.json", apoc_json().replace('"name"', '"id"')),
    ],
    ids=["csv", "typed", "json", "LangChain"],
)
def test_apoc(graph_of, file, facts_of, edges_of, caplog, name, content):
    graph = graph_of(file(name, content))
    assert facts_of(graph) == FACTS
    assert edges_of(graph) == {("1", "EASES", "2"): 0.5, ("2", "HINDERS", "3"): 1}
    assert "WARNING" not in caplog.text


def test_apocs_nodes_and_relationships_in_two_files(graph_of, file, facts_of):
    lines = apoc_json().replace('"name"', '"id"').replace("zorbex", "B12").splitlines(True)
    graph = graph_of(file("n.json", "".join(lines[:3])), file("r.json", "".join(lines[3:])))
    assert facts_of(graph) == {("B12", "EASES", "cough"), ("cough", "HINDERS", "sleep")}


def test_an_edge_to_a_node_that_was_not_exported(graph_of, file, caplog):
    graph_of(file("all.csv", APOC + ',,,,,"1","9","EASES","",""'))
    assert "1 of 4 nodes have only an id, like '9'" in caplog.text


def test_two_exports_do_not_share_ids(graph_of, file, facts_of):
    graph = graph_of(file("a.csv", APOC), file("b.csv", APOC.replace("cough", "itch")))
    assert facts_of(graph) == FACTS | {("zorbex", "EASES", "itch"), ("itch", "HINDERS", "sleep")}


def graphml(keys, body, direction="directed"):
    return (
        '<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns" '
        f'xmlns:y="http://www.yworks.com/xml/graphml">{keys}'
        f'<graph edgedefault="{direction}">{body}</graph></graphml>'
    )


def plain_graphml(keys, node, edge, direction="directed"):
    nodes = [node.format(*each) for each in enumerate(("sleep", "cough", "zorbex"))]
    edges = edge.format(2, 1, "EASES"), edge.format(1, 0, "HINDERS")
    return graphml(keys, "".join([*nodes, *edges]), direction)


GEPHI = plain_graphml(
    '<key attr.name="label" for="node" id="label"/><key attr.name="x" for="node" id="x"/>'
    '<key attr.name="Edge Label" for="edge" id="edgelabel"/>',
    '<node id="{}"><data key="label">{}</data><data key="x">1.5</data></node>',
    '<edge source="{}" target="{}"><data key="edgelabel">{}</data></edge>',
)
TINKERPOP = plain_graphml(
    "",
    '<node id="{}"><data key="labelV">thing</data><data key="name">{}</data></node>',
    '<edge source="{}" target="{}"><data key="labelE">{}</data><data key="rel">x</data></edge>',
)
IGRAPH = plain_graphml(
    '<key id="v_name" for="node" attr.name="name"/><key id="v_label" for="node" attr.name="label"/>'
    '<key id="e_relation" for="edge" attr.name="relation"/>'
    '<key id="e_type" for="edge" attr.name="type"/>',
    '<node id="n{0}"><data key="v_name">s0{0}</data><data key="v_label">{1}</data></node>',
    '<edge source="n{}" target="n{}"><data key="e_relation">None</data>'
    '<data key="e_type">{}</data></edge>',
)
FROM_APOC = plain_graphml(
    '<key id="name" for="node" attr.name="name"/><key id="label" for="edge" attr.name="label"/>',
    '<node id="n{}" labels=":Thing"><data key="labels">:Thing</data><data key="name">{}</data>'
    "</node>",
    '<edge source="n{0}" target="n{1}" label="{2}"><data key="label">{2}</data>'
    '<data key="relation">close</data></edge>',
)
YED = graphml(
    '<key for="node" id="d6" yfiles.type="nodegraphics"/>'
    '<key for="edge" id="d9" yfiles.type="edgegraphics"/>',
    """<node id="n0"><data key="d6"><y:ShapeNode><y:NodeLabel hasText="false"/>
    <y:NodeLabel>zorbex<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>
    <node id="n1" yfiles.foldertype="folder"><data key="d6"><y:ProxyAutoBoundsNode><y:Realizers>
    <y:GroupNode><y:NodeLabel>sleep</y:NodeLabel></y:GroupNode></y:Realizers>
    </y:ProxyAutoBoundsNode></data><graph edgedefault="directed"><node id="n1::n0"><data key="d6">
    <y:GenericNode><y:NodeLabel>cough</y:NodeLabel></y:GenericNode></data></node></graph></node>
    <edge source="n0" target="n1::n0"><data key="d9"><y:GenericEdge>
    <y:EdgeLabel>EASES</y:EdgeLabel></y:GenericEdge></data></edge>
    <edge source="n1" target="n1::n0"><data key="d9"><y:PolyLineEdge>
    <y:Arrows source="standard" target="none"/><y:EdgeLabel>HINDERS</y:EdgeLabel></y:PolyLineEdge>
    </data></edge>""",
)


@pytest.mark.parametrize(
    "content",
    [GEPHI, FROM_APOC, YED, TINKERPOP, IGRAPH],
    ids=["Gephi", "APOC", "yEd", "TinkerPop", "igraph"],
)
def test_graphml(graph_of, file, facts_of, caplog, content):
    for name, saved in (("g.graphml", content.encode()), ("g.xml", content.encode("utf-16"))):
        assert facts_of(graph_of(file(name, saved))) == FACTS
    assert "WARNING" not in caplog.text


def test_graphml_from_networkx(graph_of, tmp_path, edges_of, caplog):
    import networkx  # torch needs it

    def built(attribute, **options):
        graph = networkx.MultiDiGraph()
        graph.add_nodes_from(["zorbex", "cough"], label="Thing")
        graph.add_edge("zorbex", "cough", weight=0.5, **attribute)
        networkx.write_graphml(graph, tmp_path / "g.graphml.gz")
        return graph_of(tmp_path / "g.graphml.gz", **options)

    graph = built({"relation": "eases", "source": "a book"})
    assert edges_of(graph) == {("zorbex", "eases", "cough"): 0.5}
    assert (graph.labels(), caplog.text.count("WARNING")) == (["cough", "zorbex"], 0)
    with pytest.raises(InputError, match=r"'verb'. Choose it with --relation"):
        built({"verb": "eases"})
    assert built({"verb": "eases"}, relation="verb", label_from="label").relations == ["eases"]
    assert "2 of 2 nodes share a label with another: 'Thing' (2)" in caplog.text
    assert built({}).relations == ["RelatedTo"]
    assert "1 of 1 edges have no relation" in caplog.text


@pytest.mark.parametrize(
    "nodes",
    [
        {"zorbex": {"label": "Drug"}, "cough": {"label": "State"}, "sleep": {"label": "State"}},
        {"zorbex": {"title": "Sold since May."}, "cough": {"file_name": "a.pdf"}, "sleep": {}},
        {"zx": {"label": "zorbex"}, "c": {"name": "cough"}, "sleep": {}},
        {f"D{n}": {"label": x} for n, x in enumerate(["zorbex", *["cough", "sleep"] * 3])},
    ],
    ids=["types", "tooltips", "short ids", "namesakes"],
)
def test_a_multigraphs_ids_and_keys(graph_of, tmp_path, facts_of, nodes):
    import networkx

    graph, (drug, ailment, state, *_) = networkx.MultiDiGraph(), nodes
    graph.add_nodes_from(nodes.items())
    graph.add_edges_from([(drug, ailment, "EASES", {}), (ailment, state, "HINDERS", {})])
    networkx.write_graphml(graph, tmp_path / "g.graphml")
    assert facts_of(graph_of(tmp_path / "g.graphml")) == FACTS


def test_what_networkx_leaves_in_doubt_is_warned_of(graph_of, tmp_path, facts_of, caplog):
    import networkx

    graph, path = networkx.Graph(), tmp_path / "g.graphml"
    graph.add_nodes_from([("cough", {"label": "Sign"}), ("zorbex", {"label": "Drug"})])
    graph.add_edge("zorbex", "cough", kind="eases", type="Undirected")
    networkx.write_graphml(graph, path)
    assert facts_of(graph_of(path, label_from="id")) == {("cough", "eases", "zorbex")}
    assert "WARNING" not in caplog.text
    assert graph_of(path).schema.relation("eases").symmetric
    assert "'cough' is labelled 'Sign'. If that is its type, give --label-from id" in caplog.text


def test_graphml_reads_no_other_file(graph_of, file):
    entity = f'<!DOCTYPE graphml [<!ENTITY far SYSTEM "{file("far.txt", "EASES").as_uri()}">]>'
    content = GEPHI.replace("<graphml", entity + "<graphml").replace("EASES", "&far;")
    with pytest.raises(InputError, match="No entity is read from outside"):
        graph_of(file("g.graphml", content))


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_openke(graph_of, file, facts_of, caplog, gap):
    triples = file("train2id.txt", "2\n0 1 1\n1 2 0\n".replace(" ", gap))
    with pytest.raises(InputError, match=r"no entity2id\.txt .* --head 1 --tail 2 --relation 3"):
        graph_of(triples)
    entities = file("entity2id.txt", "3\nzorbex\t0\ncough\t1\nsleep\t2\n")
    relations = file("relation2id.txt", "2\nHINDERS\t0\nEASES\t1\n")
    for graph in (graph_of(triples), graph_of(entities, relations, triples)):
        assert facts_of(graph) == FACTS
    assert facts_of(graph_of(triples, labels=entities)) == FACTS
    assert "WARNING" not in caplog.text
    assert info(graph_of(file("test2id.txt", "3\n0 1 1\n0 7 1\n"))).sources[0].broken_lines == [3]
    assert "says that it lists 3, but lists 2" in caplog.text
    named = file("valid2id.txt", "tea\tIsA\tdrink\n")
    assert facts_of(graph_of(named)) == {("tea", "IsA", "drink")}
    flagged = graph_of(file("valid2id.txt", "0\t1\t2\n"), head=1, relation=2, tail=3)
    assert facts_of(flagged) == {("0", "1", "2")}


def test_openkes_spelled_triples_end_on_the_relation(graph_of, file, facts_of):
    file("relation2id.txt", "HINDERS\t0\nEASES\t1\n")
    for order in ((0, 2, 1), (0, 1, 2)):
        lines = ("\t".join(fact[n] for n in order) for fact in FACTS)
        assert facts_of(graph_of(file("train.txt", "\n".join(lines)))) == FACTS


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("g.gexf", '<?xml version="1.0"?>\n<gexf version="1.3"/>', "GEXF.* --head, --relation"),
        ("g.gml", "graph [\n  directed 1\n]", "GML.* --labels"),
        ("g.cypher", ":begin\nCREATE (:Drug {name: 'zorbex', a: 1, b: 2});", "Cypher"),
        ("g.owl", '<?xml version="1.0"?>\n<Ontology xmlns="urn:x"/>', "OWL/XML.* Turtle"),
        ("g.owl", "Prefix(:=<urn:x>)\nOntology(<urn:x>)", "functional"),
        ("g.obo", "format-version: 1.2\n", "OBO"),
        ("g.json", '{"nodes":[{"type":"node","id":"0"}],"rels":[{"id":"0"}]}', "jsonFormat"),
        ("g.json", '{"entities":{"Q1":{"type":"item"}}}', "Wikidata's JSON.* RDF"),
        ("g.csv", 'n,r,m\n"(:Drug {name: a})",[:EASES],"(:Sign {name: b})"', "Browser.* --head"),
        ("g.csv", 'n,r,m\n"{""name"":""a""}",{},"{""name"":""b""}"\n', "whole nodes"),
        ("g.csv", 'a,r,b,c\n"{""id"":0,""labels"":[]}",x,y,z', "whole nodes"),
        ("g.json", '[{"n": {"identity": 0, "labels": []}}]', r"return a.name, type\(r\)"),
        ("g.json", '{"head": {"vars": ["s"]}, "results": {}}', "SPARQL.* CSV"),
        ("g.csv", "item,itemLabel,parentLabel\nQ1,otter,mammal\n", "--head, --relation"),
        ("nodes.csv", NODES, "nodes and of relationships together"),
        ("g.graphml", GEPHI[:-20], "Cannot read .* as GraphML"),
    ],
)
def test_what_is_not_read_says_what_to_give(graph_of, file, name, content, advice):
    with pytest.raises(InputError, match=advice):
        graph_of(file(name, content))


def test_three_edges_are_shown_as_sentences(graph_of):
    graph = graph_of([("tea", "IsA", "drink"), ("ale", "IsA", "drink"), ("cup", "Holds", "tea")])
    shown = ["tea is a kind of drink.", "cup holds tea.", "ale is a kind of drink."]
    assert info(graph).examples == shown
    assert str(info(graph)).endswith("\n  ".join(["For example:", *shown]))


def test_a_few_namesakes_are_no_fault(graph_of, caplog):
    chain = [(f"Q{n}", "P1", f"Q{n + 1}") for n in range(99)]
    graph = graph_of(chain, labels={"Q1": "Paris", "Q2": "Paris", "P1": "precedes"})
    assert (graph.relations, caplog.text.count("WARNING")) == (["precedes"], 0)
    graph_of(chain, labels={f"Q{n}": "City" for n in range(10)})
    assert "10 of 100 nodes share a label with another: 'City' (10)" in caplog.text


def test_neo4js_properties_are_typed_values(graph_of, file, cells_of, kinds_of):
    nodes = """:ID,name,doses:int,zip,tags:string[],since:date,:LABEL
1,zorbex,2,02134,a;b,2019-07-02,Drug;Thing
2,cough,1,10001,,N/A,Thing
3,sleep,,,,,State
4,alone,,,,,Drug
"""
    graph = graph_of(file("n.csv", nodes), file("e.csv", EDGES))
    assert kinds_of(graph) == {
        "Drug": ["alone", "zorbex"],
        "State": ["sleep"],
        "Thing": ["cough", "zorbex"],
    }
    assert cells_of(graph, "doses") == [("cough", "1"), ("zorbex", "2")]
    assert cells_of(graph, "tags") == [("zorbex", "a"), ("zorbex", "b")]
    assert cells_of(graph, "since") == [("zorbex", "2019-07-02")]
    types = {relation.name: relation.type for relation in graph.schema.relations}
    assert [types[name] for name in ("doses", "zip", "since", "EASES")] == [
        *("number", "text", "date", "node")
    ]


def test_lightrags_graphml(graph_of, file, facts_of, kinds_of, cells_of):
    keys = "".join(
        f'<key id="{kind}{name}" for="{kind}" attr.name="{name}"/>'
        for kind, names in (("node", "entity_type description"), ("edge", "keywords source_id"))
        for name in names.split()
    )
    body = """<node id='"ANN"'><data key="nodeentity_type">"PERSON"</data>
    <data key="nodedescription">"Bakes."&lt;SEP&gt;"Sings."</data></node><node id='"MILL"'/>
    <edge source='"ANN"' target='"MILL"'><data key="edgesource_id">chunk-1</data>
    <data key="edgekeywords">"ownership, work"&lt;SEP&gt;"care"</data></edge>"""
    graph = graph_of(file("g.graphml", graphml(keys, body, "undirected")))
    assert facts_of(graph) == {("ANN", name, "MILL") for name in ("ownership", "work", "care")}
    assert kinds_of(graph) == {"PERSON": ["ANN"]}
    assert cells_of(graph, "description") == [("ANN", "Bakes. Sings.")]


def test_sparqls_tsv_terms_are_decoded(graph_of, file, cells_of):
    values = (
        '"7"^^<http://www.w3.org/2001/XMLSchema#integer>',
        r'"say \"caf\u00e9\""@en',
        "<urn:x:Bo>",
    )
    lines = "".join(f"<http://x/Ann>\t<http://x/has>\t{value}\n" for value in values)
    graph = graph_of(file("q.tsv", "?s\t?p\t?o\n" + lines))
    assert cells_of(graph, "http://x/has") == [("Ann", "7"), ("Ann", "Bo"), ("Ann", 'say "café"')]


def test_kgtks_quotes_go(graph_of, file, facts_of):
    lines = [
        ("node1", "label", "node2"),
        ("Q1", "label", "'otter'@en"),
        ("P1", "label", "'says'@en"),
        ("Q1", "P1", "'squeak'@en"),
        ("Q1", "P1", '"a \\"word\\""'),
        ("Q1", "seen", "^2020-01-31T00:00:00Z/11"),
    ]
    assert facts_of(graph_of(file("g.tsv", "\n".join(map("\t".join, lines))))) == {
        ("otter", "says", "squeak"),
        ("otter", "says", 'a "word"'),
        ("otter", "seen", "2020-01-31"),
    }
