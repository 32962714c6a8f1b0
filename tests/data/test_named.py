"""The publishers' layouts, with made-up rows, from a folder and from a local server."""

import gzip
import hashlib
import json
from dataclasses import replace

import pytest

from whyfor.core.errors import InputError, WhyforError
from whyfor.data import named
from whyfor.data.corpus import load_corpus
from whyfor.data.download import fetch


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def published_files():
    choices = [{"label": "A", "text": "x"}, {"label": "B", "text": "y"}]
    asked = lines(
        *({"id": k, "answerKey": k, "question": {"stem": k, "choices": choices}} for k in "BA")
    )
    reasons = [{"id": k, "explanation": {"open-ended": f"why {k}", "selected": ""}} for k in "AB"]
    explained = [
        {"id": k, "positives": [], "negatives": [], "explanation": f"why {k}"} for k in "AB"
    ]
    files = {"ecqa/ecqa.jsonl": lines(*explained)}
    for word in ("train", "dev"):
        files[f"ecqa/cqa/{word}_rand_split.jsonl"] = asked
        for version in ("v1.0", "v1.11"):
            files[f"cose_{version}/{word}_rand_split.jsonl"] = asked
            files[f"cose_{version}/cose_{word}_{version}_processed.jsonl"] = lines(*reasons)
    for word in ("train", "val", "test"):
        files[f"ecqa/author_split/{word}_ids.txt"] = "B\n"
    for part in ("train_1", "train_2", "dev", "test"):
        header = "pairID,gold_label,Sentence1,Sentence2,Explanation_1"
        files[f"esnli/esnli_{part}.csv"] = f"{header}\n{part},neutral,P,H,why B\n"
    for folder, *parts in named.COMVE_FILES.values():
        contents = ("id,sent0,sent1\n0,x,y\n1,v,w\n", "1,0\n0,1\n", "1,a,b,c\n0,why B,b,c\n")
        for part, content in zip(parts, contents, strict=True):
            files[f"comve/{folder}/subtask{part}.csv"] = content
    return files


FIRST_ROWS = {
    "cose-v1.0": ("B", "y"),
    "cose-v1.11": ("B", "y"),
    "ecqa": ("B", "y"),
    "esnli": ("what is the relation between P and H?", "neutral"),
    "comve": ("which sentence is against commonsense?", "y"),
}


@pytest.fixture
def publisher(server, monkeypatch):
    for path, content in published_files().items():
        server.files[f"/{path}"] = content.encode()
        sha256 = named.addresses()[path][1] and hashlib.sha256(content.encode()).hexdigest()
        monkeypatch.setitem(named.addresses(), path, (f"{server.url}/{path}", sha256))
    monkeypatch.setitem(named.SETS, "ecqa", replace(named.SETS["ecqa"], published_rows=(1, 1, 1)))
    return server


@pytest.mark.parametrize("name", FIRST_ROWS)
def test_a_folder_and_a_download_agree(name, write, tmp_path, publisher):
    for path, content in published_files().items():
        write(f"data/rationales/{path}", content)
    corpus = load_corpus(name, data_dir=tmp_path / "data")
    first = corpus.splits["train"][0]
    assert (first.question, first.answer, first.rationale) == (*FIRST_ROWS[name], "why B")
    assert corpus.named == name
    assert not publisher.asked
    assert load_corpus(name) == corpus
    publisher.asked.clear()
    assert load_corpus(name) == corpus
    assert not publisher.asked


def test_a_set_that_is_not_in_the_data_folder(tmp_path):
    with pytest.raises(InputError, match="no folder rationales/ecqa"):
        load_corpus("ecqa", data_dir=tmp_path)


def test_a_download_with_rows_missing_is_not_kept(publisher, home):
    publisher.files["/ecqa/ecqa.jsonl"] = b'{"id": "none of its questions"}\n'
    with pytest.raises(WhyforError, match="not as published"):
        load_corpus("ecqa")
    assert not list(home.rglob("*ecqa.jsonl"))


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [("/cut", None, "Cannot download"), ("/whole", "0" * 64, "checksum"), ("/no", None, "404")],
)
def test_a_bad_download_is_not_kept(server, home, path, sha256, message):
    server.files = {"/cut": b"x" * 100, "/whole": b"x"}
    server.cut.add("/cut")
    with pytest.raises(WhyforError, match=message):
        fetch(server.url + path, sha256)
    assert {file.suffix for file in (home / "downloads").iterdir()} <= {".lock"}


def test_a_damaged_copy_is_fetched_again(server):
    server.files["/file"] = b"right"
    address = (f"{server.url}/file", hashlib.sha256(b"right").hexdigest())
    fetch(*address).write_bytes(b"wrong")
    assert fetch(*address).read_bytes() == b"right"


def test_comves_joined_files_do_not_give_the_answer_away(write):
    body = "".join(f"sense {n},nonsense {n},why\n" for n in range(20))
    path = write("dev.csv", "Correct Statement,Incorrect Statement,Right Reason1\n" + body)
    rows = load_corpus(path).rows
    assert all(row.answer.startswith("nonsense") for row in rows)
    assert {row.choices.index(row.answer) for row in rows} == {0, 1}


def test_a_download_follows_a_redirect_and_keeps_the_bytes(server, monkeypatch):
    server.files["/rows.csv.gz"] = packed = gzip.compress(b"a,b\n1,2\n")
    found = fetch(f"{server.url}/moved/rows.csv.gz", hashlib.sha256(packed).hexdigest())
    assert found.read_bytes() == packed
    monkeypatch.setenv("HTTPS_PROXY", "no-such-scheme://127.0.0.1")
    with pytest.raises(WhyforError, match="Cannot download"):
        fetch(f"{server.url}/rows.csv.gz", None)
