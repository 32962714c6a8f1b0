"""A review's files are those of `select`, but for what was overruled or typed."""

import csv
import datetime
import decimal
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from web.chain_rows import as_lines, chain, chains, uploaded

import whyfor
from whyfor.core.files import uploads_folder
from whyfor.web import database


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def as_parquet(rows):
    typed = {"raw": b"\xff\0", "at": datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)}
    typed |= {"price": decimal.Decimal("1.50"), "sizes": [1.0, 2.5], "day": datetime.date.max}
    table = pa.Table.from_pylist([row | typed for row in rows])
    pairs = pa.array([[("a", 1)]] * len(rows), pa.map_(pa.string(), pa.int8()))
    pq.write_table(table.append_column("pairs", pairs), file := io.BytesIO())
    return file.getvalue()


def as_workbook(rows):
    book = openpyxl.Workbook()
    book.active.append([*rows[0], "day", "weight"])
    for row in rows:
        book.active.append([*row.values(), datetime.date(2020, 1, 2), 0.1])
    book.save(file := io.BytesIO())
    return file.getvalue()


def cells(content, format):
    if format == "parquet":
        return pq.read_table(io.BytesIO(content))
    return (
        list(openpyxl.load_workbook(io.BytesIO(content)).active.values)
        if format == "xlsx"
        else content
    )


FILES = {
    "a.jsonl": lambda rows: as_lines(rows).encode(),
    "a.jsonl.gz": lambda rows: gzip.compress(as_lines(rows).encode()),
    "cut.jsonl": lambda rows: ('{"id": "cut", "quest\n' + as_lines(rows)).encode(),
    "a.csv": lambda rows: as_csv([row | {"note": "  =1"} for row in rows]),
    "a.parquet": as_parquet,
    "a.xlsx": as_workbook,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_both_files_are_the_commands(name, client, tmp_path):
    review = uploaded(client, name, FILES[name](chains()))
    (source,) = uploads_folder().glob("*/*")
    formats = {client.get(review).json()["format"], "jsonl", "csv"}
    for format in formats:
        assert whyfor.select(source, audit_only=True, out=tmp_path / f"k.{format}").rows.kept == 6
    source.unlink()
    for _ in ("proposed", "accepted"):
        for format in formats:
            for route, file in (("export", "k"), ("dropped", "k.dropped")):
                ours = client.get(f"{review}/{route}.{format}").content
                theirs = (tmp_path / f"{file}.{format}").read_bytes()
                assert cells(ours, format) == cells(theirs, format), (route, format)
        client.post(f"{review}/decisions", json={"action": "accept"}).raise_for_status()


def test_a_review_drops_by_its_audits_own_checks(client, write):
    benchmark = write("test.jsonl", as_lines([chain(3)]))
    whyfor.audit(write("a.jsonl", as_lines(chains())), ignore="copy", against=benchmark)
    run = client.get("/api/runs").json()[0]["id"]
    proposed = client.post("/api/reviews", json={"run": run}).json()["proposed"]
    assert proposed == {"wrong_conclusion": 4, "in_benchmark": 1}


def ids(client, review, file):
    return [row["id"] for row in client.get(f"{review}/{file}.json").json()]


def ranks(client, review):
    return {row["id"]: row["rank"] for row in client.get(f"{review}/rows").json()["rows"]}


def test_keeping_a_finding_spares_no_row_that_goes_for_more(client):
    rows = [*chains(), chain(6, False) | {"id": "both"}]
    review = uploaded(client, "a.jsonl", as_lines(rows))
    client.put(f"{review}/rows/{ranks(client, review)['copy0']}", json={"action": "drop"})
    kept = client.post(f"{review}/decisions", json={"action": "keep", "finding": "copy"}).json()
    assert (kept["changed"], kept["left"], kept["going"]) == (1, 2, 6)
    assert ids(client, review, "export")[6:] == ["copy1"]
    client.put(f"{review}/rows/{ranks(client, review)['right2']}", json={"action": "drop"})
    assert client.get(f"{review}/dropped.json").json()[0]["whyfor_reason"] == "reviewer"


QUESTION = {"role": "user", "content": "What is 9 + 9? Not 26."}
THOUGHTS, REPLY = "  Nine twice.\r\nThat is 26 · sure.", "The answer is 26."
SHAPES = {
    "tags": {"question": "9 + 9?", "solution": f"<think>\n{THOUGHTS}\n</think>\n\n{REPLY}\n"},
    "columns": {"question": "9 + 9?", "reasoning": THOUGHTS, "response": REPLY},
    "steps": {"question": "9 + 9?", "steps": [THOUGHTS, REPLY]},
    "chat": {
        "messages": [
            QUESTION,
            {"role": "assistant", "content": REPLY, "reasoning_content": THOUGHTS},
        ]
    },
    "typed parts": {
        "messages": [
            QUESTION,
            {
                "role": "assistant",
                "content": [
                    {"type": "thinking", "thinking": THOUGHTS},
                    {"type": "text", "text": REPLY},
                ],
            },
        ]
    },
}
SHAPES["chat as text"] = {"messages": json.dumps(SHAPES["chat"]["messages"], indent=1)}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_rewrite_changes_only_what_was_typed(shape, client):
    line = as_lines([SHAPES[shape] | {"answer": "18"}])
    review = uploaded(client, "a.jsonl", line)
    (row,) = client.get(f"{review}/rows").json()["rows"]
    boxes = [part["text"].replace("\r\n", "\n") for part in row["parts"]]  # as a browser has them

    def rewrite(**typed):
        return client.put(f"{review}/rows/1", json={"action": "rewrite", **typed})

    assert rewrite(parts=boxes).json()["row"]["action"] is None
    assert rewrite(text=row["rationale"]).json()["row"]["action"] is None
    assert rewrite(text="All in one text.").status_code == 400
    rewrite(parts=[text.replace("26", "18") for text in boxes]).raise_for_status()
    assert client.get(f"{review}/export.jsonl").text == line.replace("is 26", "is 18")
    assert rewrite(parts=boxes).json()["row"]["action"] == "keep"
    assert client.get(f"{review}/export.jsonl").text == line


def test_the_exact_file_keeps_its_leading_spaces(client):
    content = b"question,answer,rationale\n One and one?,2,   So the answer is 2.\n"
    assert client.get(f"{uploaded(client, 'a.csv', content)}/export.csv?exact=1").content == content


def test_deleting_a_review_leaves_only_what_another_shares(client):
    content = as_lines(chains())
    first = uploaded(client, "a.jsonl", content)
    second = uploaded(client, "a.jsonl", content, by="id")
    client.put(f"{first}/rows/1", json={"action": "keep"})
    client.delete(first).raise_for_status()
    assert client.get(second).json()["counts"]["keep"] == 1
    client.delete(second).raise_for_status()
    assert client.get(uploaded(client, "a.jsonl", content)).json()["counts"]["keep"] == 0


def test_a_rewrite_leaves_a_like_text_and_every_escape_alone(client):
    line = r'{"question":"9\/1 + 9?","rationale":"\u00e9 is 26","answer":18,"was":"\u00e9 is 26"}'
    review = uploaded(client, "a.jsonl", line)
    client.put(f"{review}/rows/1", json={"action": "rewrite", "text": "é is 18"})
    assert client.get(f"{review}/export.jsonl").text == line.replace("26", "18", 1) + "\n"


@pytest.mark.parametrize("answers", ["ABAFBAB", "AFB", "ABAFBABBAGAB"])
def test_a_stray_answer_in_a_small_file_is_a_broken_row(answers, client):
    row = {"choices": ["rain", "sand"], "rationale": "It is so."}
    rows = [row | {"question": f"Case {n}?", "answer": each} for n, each in enumerate(answers)]
    found = client.get(uploaded(client, "a.jsonl", as_lines(rows))).json()
    assert found["rows"] == len(rows)
    assert found["proposed"] == {"broken": sum(each > "B" for each in answers)}


@pytest.mark.parametrize(
    "drop", [{"action": "accept"}, {"action": "drop", "finding": "wrong_conclusion"}]
)
def test_drops_that_rested_on_a_misread_column_go_when_it_is_corrected(drop, client):
    content = as_lines(row | {"old": "1000"} for row in chains())
    for _ in ("a new review", "the same one again"):
        misread = uploaded(client, "a.jsonl", content, answer="old")
        client.put(f"{misread}/rows/{ranks(client, misread)['right2']}", json={"action": "drop"})
        client.post(f"{misread}/decisions", json=drop).raise_for_status()
        corrected = uploaded(client, "a.jsonl", content)
        assert ids(client, corrected, "export") == [f"right{n}" for n in (0, 1, 3, 4, 5)]
        assert ids(client, misread, "export") == []


def test_a_review_takes_over_from_one_whose_rows_an_earlier_whyfor_spaced_anew(client):
    rows = [row | {"n": 1} for row in chains()]
    old = uploaded(client, "a.jsonl", "\n".join(map(json.dumps, rows)))
    rank = ranks(client, old)
    for id, action in (("right0", "drop"), ("wrong6", "drop"), ("wrong6", "keep")):
        client.put(f"{old}/rows/{rank[id]}", json={"action": action})
    client.put(f"{old}/rows/{rank['right1']}/draft", json={"parts": ["Half a thou"]})
    with database.writing() as connection:
        connection.execute("update reviews set about = json_remove(about, '$.header')")

    new = uploaded(client, "a.jsonl", as_lines(rows))
    assert client.get(f"{new}/export.jsonl").text == as_lines(rows[1:7])
    assert client.get(new).json()["drafts"] == 1
    edited = uploaded(client, "a.jsonl", as_lines([*rows[:-1], chain(50)]))
    assert client.get(edited).json()["counts"]["undecided"] == 12
