"""A curator cleans a file of chains, in a real browser."""

import json

import pytest
from web.chain_rows import as_lines, chain, chains
from web.pressing import keys

pytestmark = pytest.mark.slow


@pytest.fixture
def drop(site, page, write):
    def drop(content, name="chains.jsonl"):
        server = site()
        page.goto(f"{server.url}/runs")
        page.set_input_files("#file", write(name, content))
        page.locator("#going").wait_for()
        return server

    return drop


def saved(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return list(map(json.loads, started.value.path().read_text("utf-8").splitlines()))


def card(page, text):
    return page.locator("#cards > li", has=page.locator(".findings", has_text=text))


def test_cleaning_takes_one_press_and_any_finding_can_be_overruled(drop, page, expect):
    drop(as_lines(chains()))
    expect(page.locator("#going")).to_have_text("6 of 12 rows would go")
    expect(page.locator("#going")).to_be_in_viewport()
    expect(page.locator("#reasons tr").first).to_contain_text("wrong_conclusion4 rows")
    assert saved(page, "#accept") == chains()[:6]
    assert [row["whyfor_reason"] for row in saved(page, "#dropped")][3:5] == [
        *("wrong_conclusion", "copy")
    ]

    page.click("text=Review rows")
    expect(page.locator("#counts")).to_contain_text("6 dropped")
    page.once("dialog", lambda dialog: dialog.accept())
    keys(page, "u")
    expect(page.locator("#proposal")).to_contain_text("drops 6 rows")
    expect(card(page, "will be dropped")).to_have_count(6)
    page.click("[data-tag=copy] >> text=Keep all")
    expect(page.locator("#export")).to_have_text("Download 8 kept rows")
    keys(page, "u")
    expect(page.locator("#export")).to_have_text("Download 6 kept rows")
    keys(page, "r")
    page.click("#proposal button")
    expect(page.locator("#counts")).to_contain_text("2 kept · 4 dropped")
    assert (len(saved(page, "#export")), len(saved(page, "#dropped"))) == (8, 4)
    page.click("[data-tag=copy] >> text=Drop all")
    assert saved(page, "#export") == chains()[:6]


def test_ranking_holds_up_no_decision_and_clears_the_filters(drop, page, expect):
    drop(as_lines(chains()))
    page.click("text=Review rows")
    page.click("[data-show=copy]")
    expect(page.locator("#cards > li")).to_have_count(2)
    held = []
    page.route("**/ranking", lambda route: held.append(route))
    page.click("#rank")
    keys(page, "k")
    expect(page.locator("#counts")).to_contain_text("1 kept")
    auroc = dict.fromkeys(("value", "low", "high"), 1)
    held[0].fulfill(json={"ranking": {"kept": 10, "dropped": 10, "auroc": auroc, "reading": ""}})
    expect(page.locator("[name=ranked]")).to_be_checked()
    assert page.input_value("[name=finding]") == ""


def test_a_pattern_says_where_the_answer_is(drop, page, expect):
    rows = [chain(n) | {"solution": f"RES<{2 * n + 7}> came of adding {n} and"} for n in range(4)]
    drop(as_lines([*rows, *(chain(n) for n in range(4, 9))]))
    page.get_by_label("Answer pattern").fill("RES<(.*)>")
    page.keyboard.press("Enter")
    expect(page.locator("#going")).to_have_text("5 of 9 rows would go")


def test_every_row_is_in_the_review(drop, page, expect):
    sound = {"question": "Wet?", "choices": ["rain", "sand"], "answer": "A", "why": "Rain falls."}
    rows = [sound | {"id": f"r{n}", "question": f"Which is wet, case {n}?"} for n in range(24)]
    rows[0]["question"], rows[1]["answer"], rows[2]["answer"] = "", "F", ""
    drop('{"id": "cut", "quest\n' + as_lines(rows).replace('"why"', '"rationale"'))
    page.click("text=Review rows")
    expect(page.locator("#cards > li")).to_have_count(25)
    expect(card(page, "will be dropped")).to_have_count(4)
    expect(card(page, "no_answer")).to_contain_text("Which is wet, case 2?")
    expect(page.locator("#cards > li").first).to_contain_text('{"id": "cut", "quest')
    keys(page, "k")
    expect(page.locator("#notice")).to_contain_text("cannot be kept")
    assert [row["id"] for row in saved(page, "#export")] == [f"r{n}" for n in range(3, 24)]


def test_a_card_shows_what_is_needed_to_decide(drop, page, expect):
    long = chain(20, False)
    steps = " ".join(f"Step {n} weighs option {n * n}." for n in range(200))
    long["solution"] = long["solution"].replace("</think>", f" {steps}</think>")
    drop(as_lines([*chains(), long]))
    page.click("text=Review rows")
    wrong = card(page, "wrong20")
    expect(wrong.locator(".answers p")).to_have_text(["47", "49"])
    expect(wrong.locator(".reply")).to_have_text("The answer is 49.")
    assert (
        wrong.locator(".findings").bounding_box()["y"] < wrong.locator(".gold").bounding_box()["y"]
    )
    assert wrong.bounding_box()["height"] < 800
    expect(wrong).not_to_contain_text("Step 100 ")
    wrong.get_by_text("Show all").click()
    expect(wrong).to_contain_text("Step 100 ")
    expect(card(page, "copy1").locator(".repeats")).to_contain_text("row right1")
    expect(card(page, "copy1").locator(".repeats")).to_contain_text("Ann has 1 pears")


def test_a_rewrite_has_a_box_for_the_thoughts_and_one_for_the_reply(drop, page, expect):
    row = {"question": "9 + 9?", "answer": "18", "reasoning": " So 26.\r\nYes."}
    drop(as_lines([row := row | {"response": "The answer is 26."}]))
    page.click("text=Review rows")
    page.locator("#cards > li").wait_for()
    keys(page, "e")
    page.locator("textarea:focus").wait_for()
    keys(page, "s")
    expect(page.locator("#notice")).to_contain_text("Nothing was changed")
    expect(page.locator("#counts")).to_contain_text("0 rewritten")
    keys(page, "e")
    for name in ("reasoning", "response"):
        box = page.get_by_label(name)
        box.fill(box.input_value().replace("26", "18"))
    page.reload()
    expect(page.get_by_label("response")).to_have_value("The answer is 18.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#counts")).to_contain_text("1 rewritten")
    assert saved(page, "#export") == [json.loads(json.dumps(row).replace("26", "18"))]


def test_an_upload_keeps_its_notes_and_columns_and_its_reviews_differ(drop, page, expect):
    lines = [f"Café {n}?;{n};{n + 1};So the answer is {n}." for n in range(4)]
    text = "\n".join(["Our sums", "", "question;answer;checked;rationale", *lines])
    server = drop(text.encode("cp1252"), "sums.csv")
    expect(page.locator("#warnings")).to_contain_text("sums.csv is not UTF-8")
    expect(page.locator("#warnings")).to_contain_text("is skipped")
    assert "uploads" not in page.inner_text("#warnings")
    upload = page.url
    page.click("text=Review rows")
    page.wait_for_url("**/review/*")
    page.goto(upload)
    page.select_option("#role-answer", "checked")
    expect(page.locator("#going")).to_have_text("4 of 4 rows would go")
    page.click("text=Review rows")
    page.wait_for_url("**/review/*")

    (run,) = server.client.get("/api/runs").json()
    server.client.delete(f"/api/runs/{run['id']}")
    page.goto(upload)
    expect(page.locator("#role-answer")).to_have_value("checked")

    page.goto(f"{server.url}/review")
    reviews = page.locator(".entry:has([data-delete])")
    expect(reviews.first).to_contain_text("answer: checked")
    page.once("dialog", lambda dialog: dialog.accept())
    reviews.first.get_by_text("Delete").click()
    expect(reviews).to_have_count(1)
    expect(reviews).not_to_contain_text("checked")
