"""However a table is saved, each reader gives the same rows. However a number is spelled, too."""

import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import xlsxwriter
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import whyfor
from whyfor.data.corpus import load_pairs

WORDS = ["salt", "None", "NA", "007", "café", "a,b", "x;y", "p|q", '"so"', "it's", "=1", "a\tb"]
texts = st.lists(st.sampled_from([*WORDS, "two\nlines"]), min_size=1, max_size=3).map(" ".join)
forms = st.fixed_dictionaries(
    {
        "kind": st.sampled_from([",", ";", "\t", "jsonl", "json", "xlsx"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "case": st.sampled_from([str.lower, str.upper, str.title]),
        "title": st.booleans(),
        "gaps": st.booleans(),
        "gzipped": st.booleans(),
    }
)


def saved(rows, form, folder):
    rows = [{form["case"](key): cell for key, cell in row.items()} for row in rows]
    lines = [["Our data"], []] * form["title"] + [list(rows[0])]
    for row in rows:
        lines += [list(row.values())] + [[""] * len(row)] * form["gaps"]
    kind, text = form["kind"], io.StringIO()
    # Such a cell looks just like two rows of a TSV that quotes nothing.
    assume(kind != "\t" or not any("\n" in c and "\t" in c for cells in lines for c in cells))
    if kind == "xlsx":
        with xlsxwriter.Workbook(folder / "rows.xlsx", {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, cells in enumerate(lines):
                sheet.write_row(number, 0, cells)
        return folder / "rows.xlsx"
    if kind == "jsonl":
        text.write(("\n" * (1 + form["gaps"])).join(map(json.dumps, rows)))
    elif kind == "json":
        json.dump(rows, text, indent=1, ensure_ascii=False)
    else:
        csv.writer(text, delimiter=kind, lineterminator="\n").writerows(lines)
    content = text.getvalue().replace("\n", form["line_end"]).encode(form["encoding"])
    path = folder / f"rows.{kind if 'json' in kind else 'csv'}{'.gz' * form['gzipped']}"
    path.write_bytes(gzip.compress(content) if form["gzipped"] else content)
    return path


def tables(columns):
    return st.lists(st.lists(texts, min_size=columns, max_size=columns), min_size=3, max_size=6)


@settings(max_examples=50)
@given(tables(2), forms)
def test_rationales(cells, form):
    rows = [
        {"question": question, "a": "ice", "b": "sea", "answer": "B", "rationale": rationale}
        for question, rationale in cells
    ]
    with tempfile.TemporaryDirectory() as folder:
        read = whyfor.convert(saved(rows, form, Path(folder)))
    assert [[row["question"], row["rationale"]] for row in read] == cells
    assert {row["answer"] for row in read} == {"sea"}


@settings(max_examples=50)
@given(tables(2), forms)
def test_pairs(cells, form):
    rows = [{"question": question, "answer": answer} for question, answer in cells]
    with tempfile.TemporaryDirectory() as folder:
        read = load_pairs(saved(rows, form, Path(folder))).rows
    assert [[pair.question, pair.answer] for pair in read] == cells


@settings(max_examples=50)
@given(tables(2), forms)
def test_chains(cells, form):
    cells = [(f"{question} {n}", thought) for n, (question, thought) in enumerate(cells)]
    rows = [
        {"question": question, "response": f"<think>{thought}</think>\\boxed{{{40 + n}}}"}
        for n, (question, thought) in enumerate(cells)
    ]
    with tempfile.TemporaryDirectory() as folder:
        read = list(whyfor.convert(saved(rows, form, Path(folder))))
    for n, (row, (question, thought)) in enumerate(zip(read, cells, strict=True)):
        assert (row["question"], row["answer"]) == (question, str(40 + n))
        assert row["rationale"].startswith(thought)


@settings(max_examples=50)
@given(st.lists(st.sampled_from(WORDS[:-1]), min_size=4, max_size=8, unique=True), forms)
def test_triples(nodes, form):
    rows = [{"head": node, "relation": "Near", "tail": "sea"} for node in nodes]
    with tempfile.TemporaryDirectory() as folder:
        built = whyfor.graph.build(saved(rows, form, Path(folder)), out=Path(folder, "graph"))
        graph = whyfor.graph.Graph.open(built)
        assert graph.edges == len(nodes)
        assert all(graph.has_edge(node, "Near", "sea") for node in nodes)
