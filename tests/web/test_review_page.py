"""Review, with real key presses: no work is lost, and no key does what was not meant."""

import json
import re

import pytest
from web.pressing import keys

import whyfor

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)

CURRENT = "#cards > [aria-current=true]"


@pytest.fixture
def review(site, write, page):
    """An open review of 80 rows, whose ids are their ranks. The first three are `empty`."""
    rows = [
        {"id": f"r{n}", "question": f"What is thing {n}?", "choices": ["x", "y"], "answer": "x"}
        | {"rationale": "" if n <= 3 else f"Things of kind {n} tend to be made in just that way."}
        | {"who": "hurter" if n == 80 else "ann"}
        for n in range(1, 81)
    ]
    whyfor.audit(write("rows.json", json.dumps(rows)), by="who")
    server = site()
    run = server.client.get("/api/runs").json()[0]["id"]
    id = server.client.post("/api/reviews", json={"run": run}).json()["id"]
    server.api, server.address = f"/api/reviews/{id}", f"{server.url}/review/{id}"
    page.goto(server.address)
    at_row(page, 1)
    return server


@pytest.fixture
def other(browser, review):
    with browser.new_page() as window:
        window.set_default_timeout(180_000)
        window.goto(review.address)
        at_row(window, 1)
        yield window


def at_row(page, number):
    expect(page.locator(CURRENT)).to_contain_text(f"What is thing {number}?")


def counted(page, kept=0, dropped=0, rewritten=0):
    text = f"{kept} kept · {dropped} dropped · {rewritten} rewritten"
    expect(page.locator("#counts")).to_contain_text(text)


def told(page, text):
    expect(page.locator("#notice")).to_contain_text(text)


def hold(page, key):
    for _ in range(6):
        page.keyboard.down(key)
    page.keyboard.up(key)


def test_a_draft_outlives_all_but_its_discarding(review, page):
    draft, first = "dull <img src=x>, but unkept", page.locator("#cards > li").first
    keys(page, "e")
    page.keyboard.type(f"{draft}")
    page.reload()
    expect(page.locator("textarea:focus")).to_have_value(draft)
    page.click("#next")
    at_row(page, 26)
    page.click("#previous")
    expect(first).to_contain_text(draft)
    page.select_option("[name=by]", "hurter")
    at_row(page, 80)
    page.click("nav >> text=Review")
    expect(page.locator(".entry").first).to_contain_text("1 draft")
    page.go_back()
    at_row(page, 80)
    page.select_option("[name=by]", "")
    page.click("#cards >> text=Go on")
    page.locator("textarea:focus").wait_for()
    page.keyboard.type("!")
    page.click("[data-do=keep]")
    told(page, "Its draft stays")
    expect(first).to_contain_text(f"{draft}!")

    with page.expect_download() as started:
        page.click("#export")
    told(page, "1 draft of a rewrite is not in the export")
    assert json.loads(started.value.path().read_bytes())[0]["rationale"] == ""
    page.check("[name=drafted]")
    expect(page.locator("#cards > li")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("text=Discard")
    expect(page.locator("#drafts")).to_be_hidden()
    assert review.client.get(review.api).json()["drafts"] == 0


def test_a_draft_that_the_server_missed_is_sent_later(review, page):
    page.route("**/draft", lambda route: route.abort())
    keys(page, "e")
    page.keyboard.type("not sent")
    told(page, "This browser still holds the draft")
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    expect(page.locator("textarea")).to_have_value("not sent")
    assert review.client.get(f"{review.api}/rows").json()["rows"][0]["draft"] == "not sent"
    keys(page, "s")
    counted(page, rewritten=1)
    expect(page.locator("#drafts")).to_be_hidden()


def test_typing_decides_nothing_and_takes_nothing_back(review, page):
    keys(page, "kdk")
    page.focus("[data-do=drop]")
    page.keyboard.type("x keep, drop, undo 2021")
    told(page, "Typing decides nothing")
    page.focus("[name=by]")
    page.keyboard.type("hurt")
    at_row(page, 80)
    page.keyboard.press("Escape")
    page.keyboard.type("dark\nduck\nkeep\n")
    page.click("h1")
    page.keyboard.type("more")
    expect(page.locator("textarea")).to_have_value(re.compile("duck\nkeep\nmore$"))
    with page.expect_download():  # which waits its turn behind the keys
        page.click("#export")
    counted(page, kept=2, dropped=1)


def test_a_rewrite_is_neither_guarded_nor_replaced_in_silence(review, page):
    expect(page.locator("#guarded")).to_be_hidden()
    keys(page, "e")
    page.keyboard.type("=> so")
    keys(page, "s")
    at_row(page, 2)
    page.select_option("#format", "csv")
    with page.expect_download():
        page.click("#export")
    told(page, "1 cell starts like a formula, and got a '")
    with page.expect_download() as exact:
        page.click("text=exact CSV")
    assert ",=> so," in exact.value.path().read_text("utf-8-sig")

    page.keyboard.press("ArrowUp")
    keys(page, "k")
    told(page, "without its rewrite")


def test_a_button_is_pressed_once(review, page):
    page.click("[data-do=drop]")
    page.keyboard.press("Space")
    hold(page, "ArrowRight")
    page.focus("[data-do=keep]")
    hold(page, "Enter")
    keys(page, "d")
    counted(page, kept=2, dropped=2)
    at_row(page, 5)


def test_redo_brings_back_what_was_undone_even_after_a_reload(review, page):
    keys(page, "de")
    page.keyboard.type("better")
    expect(page.locator("textarea:focus")).to_have_value("better")
    keys(page, "s")
    at_row(page, 3)
    keys(page, "uu")
    told(page, "Undone: row r1 was dropped")
    expect(page.locator(".draft")).to_contain_text("better")
    page.reload()
    at_row(page, 1)
    keys(page, "rrr")
    told(page, "nothing to redo")
    counted(page, dropped=1, rewritten=1)
    expect(page.locator(".draft")).to_have_count(0)


def test_a_window_undoes_its_own_and_asks_before_anothers(review, page, other):
    keys(page, "k")
    counted(page, kept=1)
    other.keyboard.press("ArrowDown")
    keys(other, "d")
    counted(other, kept=1, dropped=1)
    keys(page, "u")
    counted(page, dropped=1)

    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    with page.expect_event("dialog"):
        keys(page, "u")
    page.evaluate("0")  # waits for the dialog to close, which would swallow the next keys
    page.keyboard.press("ArrowDown")
    keys(page, "k")
    told(page, "Another window had dropped row r2")
    assert "r2 was dropped in another window" in asked[0]
    keys(other, "u")
    told(other, "another window has since kept row r2")

    other.once("dialog", lambda dialog: dialog.accept())
    keys(other, "u")
    counted(other)
    keys(other, "d")
    counted(other, dropped=1)
    keys(page, "u")
    told(page, "undone that already")
    counted(page, dropped=1)


def test_a_draft_is_not_written_over_in_silence(review, page, other):
    keys(other, "e")
    other.keyboard.type("theirs")
    other.keyboard.press("Escape")
    expect(other.locator(".draft")).to_contain_text("theirs")
    other.wait_for_function("() => !localStorage.length")
    keys(page, "e")
    page.keyboard.type("mine")
    told(page, "another window's draft on row r1: theirs")


def test_undo_under_a_filter_that_hides_its_row(review, page):
    page.click("#next")
    at_row(page, 26)
    keys(page, "d")
    counted(page, dropped=1)
    page.select_option("[name=finding]", "empty")
    at_row(page, 1)
    keys(page, "u")
    told(page, "row r26 was dropped. This filter hides it.")
    expect(page.locator("#cards > li")).to_have_count(3)


def test_a_reload_goes_to_where_the_work_is(review, page):
    keys(page, "kdk")
    at_row(page, 4)
    page.reload()
    at_row(page, 4)
    for rank in range(4, 61):
        review.client.put(f"{review.api}/rows/{rank}", json={"action": "keep"})
    page.reload()
    at_row(page, 61)
    page.keyboard.press("ArrowUp")
    at_row(page, 60)
