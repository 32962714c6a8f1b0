import csv
import html
import json
import re

import pytest
from tiny import guessing_game

import whyfor
from whyfor.answers.answer import Answer, Answers
from whyfor.core.report.figures import Plot

HOSTILE = '=1+1 </script><img src=x onerror="document.title=7"> {{ 6*7 }} \\input{x} 100%'
GROUP = "<b>$x_$</b> {{ 6*7 }}"


@pytest.fixture(params=["score", "compare", "audit"])
def result(request, tiny):
    rows = [row | {"tells": f"{HOSTILE} {row['tells']}", "who": GROUP} for row in guessing_game(30)]
    if request.param == "audit":
        return whyfor.audit(rows, rationale="tells", by="who")
    options = {"model": tiny("t5"), "by": "who", "controls": request.param == "score"}
    options["encoder"] = tiny("roberta")
    rationale = "tells" if request.param == "score" else ["tells", "noise"]
    return getattr(whyfor, request.param)(rows, rationale=rationale, **options)


def test_every_form_saves(result, tmp_path):
    for suffix in result.suffixes:
        result.save(tmp_path / f"out{suffix}")
    assert whyfor.load(tmp_path / "out.json") == result
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (tmp_path / "out.svg").read_text(encoding="utf-8")
    assert r"\begin{tabular}" in (tmp_path / "out.tex").read_text(encoding="utf-8")

    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert html.escape(page) in result._repr_html_()
    assert "<img" not in page and "<b>" not in page
    rows = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["rows"]
    assert rows[0]["cells"][3]["pieces"][0].startswith(HOSTILE)


def test_the_page_works_offline_and_text_stays_text(result, browser, tmp_path):
    result.save(tmp_path / "report.html")
    page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    lines = page.locator("#rows tbody tr")
    assert len(requests) == 1
    assert page.inner_text("h1") == result._report().verdict()
    assert HOSTILE in lines.first.inner_text()
    assert lines.first.locator("mark").inner_text() == lines.first.locator("td").nth(2).evaluate(
        "td => td.firstChild.data"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.click("#rows th:first-child button")
    ids = page.locator("#rows td.id").all_inner_texts()
    assert ids == sorted(ids, key=lambda name: int(name[1:]))
    page.click("#rows th:first-child button")
    assert page.locator("#rows td.id").all_inner_texts() == ids[::-1]
    page.fill("#search", ids[-1])
    assert lines.count() == 1


def test_exports_keep_text_inert_and_numbers_numbers(tiny, tmp_path):
    rows = [row | {"tells": HOSTILE} for row in guessing_game(30)]
    result = whyfor.score(rows, rationale="tells", model=tiny("t5"), seeds=2)
    result.save(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    assert len(lines) == 2 * result.rows["eval"]
    assert lines[0]["rationale"] == f"'{HOSTILE}"
    assert float(lines[0]["infusion|infusion log_prob"]) < 0
    right = [line["baseline|baseline predicted"] == line["answer"] for line in lines]
    assert sum(right) / len(right) == result.accuracy["baseline|baseline"]

    result.save(tmp_path / "rows.tex", table="rows")
    assert r"\textbackslash{}input\{x\} 100\%" in (tmp_path / "rows.tex").read_text()
    with pytest.raises(whyfor.InputError, match="There are: accuracy, treu"):
        result.save(tmp_path / "x.csv", table="nothing")


def test_several_answers_index_and_slice_as_a_list_does():
    records = [{"answer": letter} for letter in "abc"]
    answers, each = Answers({"answers": records}), list(map(Answer, records))
    assert (list(answers), answers[-1], answers[:2]) == (each, each[-1], each[:2])
    assert (each[0] in answers, "answers" in answers, "a" in answers) == (True, True, False)


def test_a_figure_that_leaves_rows_out_says_so():
    rows = [(f"judge {n}", {"value": 0.1, "low": 0.0, "high": 0.2}) for n in range(41)]
    assert "TREU (the first 40 of 41)" in Plot(rows, "TREU").inline()
    assert "the first" not in Plot(rows[:40], "TREU").inline()
