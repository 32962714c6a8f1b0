"""Judge, with real key presses: no stray vote, and every mistake can be put right."""

import csv
import shutil
from pathlib import Path

import pytest

from whyfor.web import database, judging

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)

STORED = Path(__file__).parents[1] / "promises" / "stored"


def made(first="good", second="bad"):
    database.migrate()
    id = judging.create("walker", "stayer", "pairs")
    row = {"gold": "long gold\n" * 40, "answer": first, "against": second}
    judging.fill(id, [row | {"id": str(n), "question": f"q{n} " * 200} for n in range(6)])
    return judging.find(id)


def enter(page, name):
    page.fill("[name=judge]", name)
    page.keyboard.press("Enter")


def id_of(page):
    return page.evaluate("Object.values(sessionStorage)[0]")


def hold(page, key):
    for _ in range(3):
        page.keyboard.down(key)


def at_question(page, step):
    expect(page.locator("#step")).to_contain_text(f"Question {step} of 6")


def test_one_press_is_one_vote_and_is_confirmed(site, page, clock):
    def goes_on_to(step):
        clock.run_for(1000)
        at_question(page, step)

    study = made()
    page.goto(f"{site().url}/j/{study['key']}")
    enter(page, "Ann")
    at_question(page, 1)
    page.click("[data-choice=left]")
    goes_on_to(2)
    expect(page.locator("#saved")).to_have_text("Saved: Answer 1 on question 1.")
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    expect(page.locator("nav")).not_to_be_in_viewport()
    page.keyboard.press("ArrowRight")
    hold(page, "Enter")
    goes_on_to(3)
    hold(page, "Enter")
    page.keyboard.up("Enter")
    for key in ("ArrowLeft", "ArrowRight", "Enter", "Enter"):
        page.keyboard.press(key)
    goes_on_to(4)
    page.focus("[data-choice=right]")
    hold(page, "Enter")
    goes_on_to(5)
    page.focus("[data-choice=right]")
    hold(page, "Enter")
    page.keyboard.up("Enter")
    for words in ("what 12", "2021\n", "t\n", "1"):
        page.keyboard.press("ArrowLeft")
        page.keyboard.type(words)
        clock.run_for(1000)
        expect(page.locator("#notice")).to_contain_text("Typing casts no vote")
    expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    notice, votes = (page.locator(each).bounding_box() for each in ("#notice", ".votes"))
    assert notice["y"] + notice["height"] < votes["y"]
    choices = [judging.ballot(study, id_of(page), step)["choice"] for step in range(1, 7)]
    assert choices == ["left", "right", "tie", "right", None, None]


def test_a_known_name_is_asked_about_and_can_go_back_and_forward(site, page):
    study = made()
    for step in (1, 2):
        judging.vote(study, "Bob", step, "right")
    page.goto(f"{site().url}/j/{study['key']}")
    page.fill("[name=judge]", "bob")
    hold(page, "Enter")
    page.keyboard.up("Enter")
    expect(page.locator("#known")).to_contain_text("go on as Bob (2 judged)")
    page.click("text=Yes, go on")
    at_question(page, 3)
    expect(page.locator("#forward")).to_be_disabled()
    for button, step in (("#back", 2), ("#back", 1), ("#forward", 2)):
        page.click(button)
        expect(page.locator("#step")).to_have_text(f"Question {step} of 6: you chose Answer 2")
    page.click("#forward")
    at_question(page, 3)
    page.reload()
    at_question(page, 3)
    assert judging.ballot(study, "Bob", None)["voted"] == 2


def test_two_people_of_one_name_keep_their_own_votes(site, page):
    study, server = made(), site()
    with page.context.browser.new_page() as other, page.context.browser.new_page() as third:
        for window, name in ((page, "Sam"), (other, "sam")):
            window.goto(f"{server.url}/j/{study['key']}")
            enter(window, name)
            at_question(window, 1)
        for step in range(2, 5):
            for window, answer in ((page, "good"), (other, "bad")):
                side = "left" if window.inner_text("#left") == answer else "right"
                window.click(f"[data-choice={side}]")
                at_question(window, step)
        expect(other.locator("#name")).to_have_text("sam (2)")

        # Someone who only claims to be Sam changes no vote that the owner cannot bring back.
        before = judging.vote_sheet(study).rows
        third.goto(page.url)
        enter(third, "SAM")
        third.click("text=go on as Sam (3 judged)")
        at_question(third, 4)
        third.click("#back")
        at_question(third, 3)
        third.click("[data-choice=tie]")
        at_question(third, 4)
    route = f"/api/studies/{study['id']}/judges"
    assert judging.vote_sheet(study).rows != before
    server.client.put(route, json={"judge": "SAM (3)", "set_aside": True}).raise_for_status()
    assert judging.vote_sheet(study).rows == before
    assert (
        sorted(row[2:4] for row in before) == [["Sam", "walker"]] * 3 + [["sam (2)", "stayer"]] * 3
    )


def test_a_name_must_show_and_a_long_one_moves_no_button(site, page):
    url = site().url
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"{url}/j/{made()['key']}")
    for name in ("\u200b\u200d", "\u3164", "\u2800 \u0301"):
        page.reload()
        enter(page, name)
        expect(page.locator("#notice")).to_have_text("Give a name that can be seen.")
    enter(page, "W" * 60)
    at_question(page, 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    for button in page.locator(".votes button").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.goto(f"{url}/judge")
    assert len({link.bounding_box()["height"] for link in page.locator("nav a").all()}) == 1


def test_the_owner_puts_judges_right_and_closes_and_deletes(site, page, hostile):
    study, server = made(), site()
    for name in ("Ann", "Anm", hostile[:60].strip()):
        judging.vote(study, name, 1, "tie")
    judging.vote(study, "Anm", 2, "tie")
    page.goto(f"{server.url}/judge/{study['id']}?show=results")
    typo, stranger = page.locator("[data-judge=Anm]"), page.locator("#judges tr").first
    stranger.get_by_text("Set aside").click()
    expect(page.locator("main")).to_contain_text("leaves out 1 judge whom you set aside")
    typo.locator("select").select_option("Ann")
    typo.get_by_role("button", name="Merge").click()
    expect(typo).to_contain_text("merged into Ann")
    with page.expect_download() as started:
        page.click("a:text('Votes')")
    with started.value.path().open(encoding="utf-8-sig") as file:
        assert {vote["judge"] for vote in csv.DictReader(file)} == {"Ann"}
    for row in (typo, stranger):
        row.get_by_text("Restore").click()
        row.get_by_role("button", name="Set aside").wait_for()
    expect(page.locator("main")).to_contain_text("and 4 votes")

    link = f"/j/{study['key']}"
    page.click("text=Close the study")
    page.get_by_text("This study is closed").wait_for()
    assert "This study is closed" in server.client.get(link).text
    page.click("text=Reopen the study")
    page.locator("#link:has-text('http')").wait_for()
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.click("#delete")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    assert server.client.get(link).status_code == 200
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#delete")
    page.wait_for_url("**/judge")
    assert server.client.get(link).status_code == 404


def test_identical_answers_win_nothing(site, page):
    study, url = made("the  same", "the same\n"), site().url
    page.goto(f"{url}/j/{study['key']}")
    enter(page, "Ann")
    expect(page.locator("#identical")).to_be_visible()
    page.click("[data-choice=left]")
    at_question(page, 2)
    page.goto(f"{url}/judge/{study['id']}?show=results")
    assert page.locator("#results td:nth-child(2)").all_inner_texts()[:3] == ["0", "1", "0"]
    assert "1 question with two identical answers" in page.inner_text("main")


def test_a_study_that_cannot_be_judged_is_refused_by_the_form(site, page, write, tmp_path):
    models = [STORED / name / "model" for name in ("1", "2-router")]
    models.append(shutil.copytree(models[0], tmp_path / "twin"))
    server = site(model=models, data=[write("pairs.csv", "question,answer\nwhy,so\n")])
    for count in ("1", "", "2.5", "1001"):
        page.goto(f"{server.url}/judge")
        page.fill("[name=questions]", count)
        page.click("text=Draw a study")
        expect(page.locator("#notice")).to_have_text("A study needs from 2 to 1,000 questions.")
    page.fill("[name=questions]", "40")
    page.click("text=Draw a study")
    expect(page.locator("#notice")).to_contain_text("Choose two of a kind")
    page.select_option("[name=second]", label="twin")
    page.click("text=Draw a study")
    expect(page.locator("#notice")).to_contain_text("pairs.csv has one question")
    assert judging.studies() == []
