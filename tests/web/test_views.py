"""Each view, driven in a real browser."""

import csv
import re

from web.pressing import keys

import whyfor


def downloaded(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    return started.value.path()


def test_each_empty_view_says_what_to_run(serve, page):
    url = serve().url
    commands = {"ask": "train", "runs": "score", "review": "audit", "judge": "train"}
    for view, command in commands.items():
        page.goto(f"{url}/{view}")
        assert f"whyfor {command}" in page.inner_text("pre")


def test_ask_and_steer(serve, answerers, page, expect, hostile):
    page.goto(serve(*answerers).url)
    page.fill("[name=question]", "what is red qbbx")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_have_text("it is fig")
    assert page.inner_text("h1 mark") == "qbbx"
    assert re.fullmatch(r"Yields\s+[01]\.\d\d\s+fig", page.inner_text(".hop li"))
    assert hostile in page.inner_text(".hop")
    page.hover(".hop .node")
    assert page.inner_text("#answer .lit") == "fig"
    link = page.url

    with page.expect_navigation():
        page.click("button[data-node=plum]")
    expect(page.locator("#answer")).to_have_text("it is plum")
    assert (page.inner_text("del"), page.inner_text("ins")) == ("fig", "plum")
    assert whyfor.load(downloaded(page, "text=JSON")).paths[0]["nodes"] == ["qbbx", "plum"]
    assert downloaded(page, "text=SVG").read_text().startswith("<svg")

    page.goto(serve().url + link[link.index("/ask/") :])  # a server that lacks the model
    assert page.inner_text("#answer").strip() == "it is fig"


def test_review_from_the_keyboard(serve, rationales, page, expect, hostile):
    before = rationales.read_bytes()
    whyfor.audit(rationales, by="who")
    page.goto(f"{serve().url}/review")
    page.click("text=Review rows")
    for place, finding in enumerate(("no_answer", "empty")):
        expect(page.locator("#cards > li").nth(place)).to_contain_text(finding)
    assert hostile in page.locator("#cards > li").nth(2).inner_text()
    keys(page, "kdkdue")  # q0 kept, q5 dropped, q1 kept, q2 dropped and brought back
    page.fill("textarea", "a dull kind, kept")
    keys(page, "s")
    expect(page.locator("#counts")).to_have_text("2 kept · 1 dropped · 1 rewritten · 36 undecided")

    page.select_option("[name=finding]", "boilerplate")
    page.select_option("[name=by]", "b")
    page.check("[name=undecided]")
    expect(page.locator("#cards > li")).to_have_count(1)
    page.reload()
    expect(page.locator("#cards")).to_contain_text("b · q3")

    with downloaded(page, "#export").open(encoding="utf-8-sig") as file, rationales.open() as own:
        cleaned, rows = list(csv.DictReader(file)), list(csv.DictReader(own))
    rows[2]["rationale"] = "a dull kind, kept"
    assert cleaned == rows[:5] + rows[6:]
    assert rationales.read_bytes() == before


def test_judge_blind_stop_and_go_on(serve, answerers, page, expect, hostile):
    server = serve(*answerers)
    page.goto(f"{server.url}/judge")
    assert page.input_value("[name=questions]") == "40"
    page.fill("[name=questions]", "4")
    page.click("text=Draw a study")
    link, study = page.inner_text("#link:has-text('http')"), page.url  # once its script has run
    assert server.client.get("/api/runs").json() == []  # its report would unblind

    ties = 0
    for name, key in (("Judge A", "tie"), (hostile[:60], "tie"), ("judge  a", "left")):
        page.goto(link)
        page.fill("[name=judge]", name)
        page.click("text=Start")
        if key == "left":
            page.click("text=Yes, go on")
        for voted in (2, 3) if key == "left" else (0, 1):
            expect(page.locator("#voted")).to_contain_text(f"{voted} of 4")
            assert page.inner_text("#gold").startswith("it is")
            assert not re.search("walker|stayer", page.content())
            ties += key == "tie" or page.is_visible("#identical")
            page.click(f"[data-choice={key}]")
        expect(page.locator("#voted")).to_contain_text(f"{voted + 1} of 4")
        assert page.is_visible("#done") == (key == "left")
        page.click("#back")
        expect(page.locator("#step")).to_contain_text("you chose")
        expect(page.locator("[aria-pressed=true]")).to_have_attribute("data-choice", key)
        page.click("#leave")

    page.goto(study)
    assert page.locator("#judges tr").count() == 2
    page.click("text=Show the results")
    expect(page.locator("#results")).to_contain_text("walker wins")
    with downloaded(page, "a:text('Votes')").open(encoding="utf-8-sig") as file:
        votes = list(csv.DictReader(file))
    assert [vote["better"] for vote in votes].count("tie") == ties
    assert {vote["judge"] for vote in votes} >= {f"'{hostile[:60].strip()}"}
