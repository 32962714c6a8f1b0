import pytest

import whyfor

SOURCE = """id;question;answer;rationale;;note;note
-7 #1;Negate a + 2.;-(a+2);"- Bracket it (all of it).
- The answer is -(a+2)";1,5;'+';007
2;Negate b - 3.;-(b-3);The answer is -(b-3).;;'=2;x
"""


@pytest.fixture
def review(client, tmp_path):
    def open_review(content):
        (file := tmp_path / "rows.csv").write_bytes(content)
        whyfor.audit(file)
        run = client.get("/api/runs").json()[0]["id"]
        return client.post("/api/reviews", json={"run": run}).json()["id"]

    return open_review


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_the_exact_export_of_an_untouched_file_is_that_file(start, client, review):
    id = review(content := (start + SOURCE).encode())
    assert client.get(f"/api/reviews/{id}/export.csv?exact=true").content == content


def test_the_usual_export_guards_formulas_and_counts_them(client, review):
    id = review(SOURCE.encode())
    lines = client.get(f"/api/reviews/{id}/export.csv").content.decode("utf-8-sig").splitlines()
    assert lines[0] == SOURCE.splitlines()[0]
    assert lines[-1] == "2;Negate b - 3.;'-(b-3);The answer is -(b-3).;;'=2;x"
    assert client.get(f"/api/reviews/{id}").json()["guarded"] == 4
    assert client.get(f"/api/reviews/{id}/export.json").json()[1]["note"] == "=2"


def test_a_rewrite_is_counted_and_a_number_or_list_is_not(client, review):
    id = review(b"question,answer,rationale\n0 - 1?,-1,- the answer is -1\n1 + 30?,31,Answer: 31\n")
    assert client.get(f"/api/reviews/{id}").json()["guarded"] == 0
    client.put(f"/api/reviews/{id}/rows/1", json={"action": "rewrite", "text": "=> so"})
    assert client.get(f"/api/reviews/{id}").json()["guarded"] == 1
