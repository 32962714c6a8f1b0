"""Typed values, and what plain triples say of kinds and relations."""

import pytest

from whyfor.graph import info
from whyfor.graph.values import parse, read_column


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-1,200.5", ("number", -1200.5)),
        ("$3", ("number", 3)),
        ("45%", ("number", 45)),
        ("0.5", ("number", 0.5)),
        ("1e-05", ("number", 1e-5)),
        ("2019-07-02T12:00:00Z", ("date", 2019.5)),
        *((text, ("date", 2020)) for text in ("1 Jan 2020", "January 1st, 2020", "1/1/2020")),
        *((text, None) for text in ("007", "+4412", "1" * 16, "1E5", "555-0100", "nan", "1,5")),
        *((text, None) for text in ("03/04/2019", "2019-02-30", "Room 2020", "٣")),
    ],
)
def test_values(text, value):
    assert parse(text) == value


@pytest.mark.parametrize(
    ("cells", "kind", "first"),
    [
        (["1,500", "20"], "number", 1500),
        (["1,500", "0,5"], "number", 1.5),
        (["1 299,50", "9,99"], "number", 1299.5),
        (["１２", "3"], "number", 12),
        (["1.500", "1.200,5"], "number", 1500),
        (["03/04/2019", "25/04/2019"], "date", parse("2019-04-03").number),
        (["03/04/2019", "04/25/2019"], "date", parse("2019-03-04").number),
        (["03/04/2019", "05/04/2019"], "text", None),
        (["01/01/2019", "02/02/2019"], "date", 2019),
        (["2019", "2020-01-01"], "date", 2019),
        (["10001", "02134"], "text", None),
        (["1", "2", "unknown"], "number", 1),
        (["1", "2", "B2", "C3"], "text", None),
    ],
)
def test_a_column_settles_its_spelling(cells, kind, first):
    column = read_column(cells)
    value = column.values.get(cells[0])
    assert (column.type, value and value.number) == (kind, first)


def test_one_spelling_may_be_two_values(graph_of):
    graph = graph_of([{"id": 1, "a": "1,500", "b": "1,500"}, {"id": 2, "a": "0,5", "b": "2"}])
    schema = graph.schema
    sums = [schema.numbers[schema.relation(f"row.{name}").tails].sum() for name in "ab"]
    assert sums == [2, 1502]


def test_plain_triples(graph_of, kinds_of, cells_of):
    triples = [
        *(("Rex", "is_a", "dog"), ("dog", "IsA", "animal"), ("Tom", "rdf:type", "cat")),
        *(("cat", "subClassOf", "animal"), ("cat", "rdf:type", "species")),
        *(("Rex", "age", "3"), ("Rex", "born", "May 2020"), ("Rex", "tag", "007")),
        *(("Tom", "tag", "12"), ("Rex", "married_to", "Tom"), ("Tom", "likes", "Tom")),
        *(("Rex", "likes", "Tom"), ("Rex", "mail", "a_b@example.org")),
    ]
    graph = graph_of(triples)
    assert kinds_of(graph) == {
        "animal": ["Rex", "Tom", "dog"],
        "dog": ["Rex"],
        "cat": ["Tom"],
        "species": ["cat"],
    }
    types = [graph.schema.relation(name).type for name in ("age", "born", "tag", "likes")]
    assert types == ["number", "date", "text", "node"]
    assert cells_of(graph, "likes") == [("Rex", "Tom"), ("Tom", "Tom")]
    assert graph.has_edge("Tom", "likes", "Tom") and not graph.has_edge("Rex", "likes", "Rex")
    assert cells_of(graph, "mail") == [("Rex", "a_b@example.org")]
    assert info(graph).symmetric == ["married_to"]
    flagged = graph_of(triples, symmetric="likes", directed="married_to")
    assert [each.name for each in flagged.schema.relations if each.symmetric] == ["likes"]
    assert flagged.fingerprint != graph.fingerprint


def test_numbers_that_name_things_are_no_values(graph_of):
    graph = graph_of([("1", "cites", "2"), ("2", "cites", "3"), ("3", "cites", "1")])
    assert (graph.schema.relations[0].type, graph.schema.is_value.any()) == ("node", False)
