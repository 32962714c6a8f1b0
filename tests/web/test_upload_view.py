"""An upload and its runs, driven in a real browser."""

import json
import re

import pytest
from filelock import FileLock
from tiny import guessing_game

import whyfor
from whyfor.core import history


@pytest.fixture
def drop(serve, page):
    """Drop a file on the page of a new server, which is given back."""

    def drop(file, *flags):
        server = serve(*flags)
        page.goto(f"{server.url}/runs")
        page.set_input_files("#file", file)
        page.wait_for_url("**/uploads/*")
        audited(page)
        return server

    return drop


def audited(page):
    page.locator("#outcome:not([inert])").wait_for(state="attached")


def choose(page, **columns):
    for control, column in columns.items():
        page.select_option(f"#role-{control.replace('_', '-')}", column)
        audited(page)


def test_the_order_of_the_choices_is_shown_and_can_be_changed(drop, write, page, expect):
    header = "Wording,Pick (B),Pick (A),Right,Left,Marked,Because\n"
    rows = "What is wet?,rain,sand,fog,dust,B,It falls.\nWho barks?,cat,dog,hen,fox,A,It guards.\n"
    drop(write("picks.csv", header + rows))
    expect(page.locator("#problem")).to_contain_text("Set it under “Question”.")
    expect(page.locator(".at-fault")).to_contain_text("Question")
    expect(page.locator("#columns")).to_be_visible()
    choose(page, question_0="Wording", answer="Marked", rationale="Because")
    choose(page, choices_0="Pick (B)", choices_1="Pick (A)")
    right = page.locator("#examples strong")
    expect(right).to_have_text(["rain ✓", "dog ✓"])
    expect(page.locator("#role-choices-0")).to_have_value("Pick (A)")

    choose(page, choices_0="Right", choices_1="Left")
    expect(right).to_have_text(["dust ✓", "hen ✓"])
    page.click("[aria-label='Swap Right and Left']")
    expect(right).to_have_text(["fog ✓", "fox ✓"])
    expect(page.locator("#examples ol").first.locator("li")).to_have_text(["dust", "fog ✓"])


def test_a_column_has_two_roles_and_a_role_two_columns(drop, write, page, expect, hostile):
    header = "Ask,Story,Good,Bad,Worse,Note\n"
    quoted = hostile.replace('"', '""')
    rows = f'Who ran?,Ann ran.,Ann,Bo,Cy,"{quoted}"\nWho sat?,Di sat.,Di,Ed,Flo,It says so.\n'
    server = drop(write("stories.csv", header + rows))
    choose(page, question_0="Story", question_1="Ask", answer="Good", rationale="Note")
    choose(page, choices_0="Good", choices_1="Bad", choices_2="Worse")
    first = page.locator("#examples tbody tr").first
    expect(first.locator("li")).to_have_count(3)
    assert sorted(first.locator("li").all_inner_texts()) == ["Ann ✓", "Bo", "Cy"]
    expect(first).to_contain_text("Ann ran. Who ran?")
    expect(first).to_contain_text(hostile)
    expect(page.locator("#columns tr", has_text="Good")).to_contain_text("choices, answer")

    expect(page.locator("#no-score")).to_contain_text("too few rows")
    expect(page.locator("text=Start the score")).to_be_disabled()
    columns = history.entries()[0]["origin"]["columns"] | {"rationale": "Note"}
    route = f"/api/uploads/{page.get_attribute('#reading', 'data-upload')}/score"
    refused = server.client.post(route, json={"columns": columns})
    assert refused.status_code == 400 and "too few rows" in refused.json()["error"]
    assert server.client.get("/api/jobs").json() == []


def test_a_warning_stands_wherever_the_audit_shows(drop, write, page, expect):
    lines = [json.dumps(row | {"rationale": row["noise"]}) for row in guessing_game(6)]
    server = drop(write("cut.jsonl", "\n".join([*lines, '{"id": "cut'])))
    warning = re.compile(r"The first is cut\.jsonl, line 7")
    expect(page.locator("#warnings .warning")).to_have_text(warning)
    page.click("#report")
    expect(page.frame_locator("iframe").locator("header .warning")).to_have_text(warning)
    page.goto(f"{server.url}/runs")
    expect(page.locator("#runs .warning")).to_have_text(warning)
    (run,) = server.client.get("/api/runs").json()
    saved = server.client.get(f"/api/runs/{run['id']}/export.json").json()
    assert warning.search(saved["warnings"][0])


def test_corrections_keep_the_focus_and_leave_one_audit(drop, rationales, page, expect):
    server = drop(rationales)
    expect(page.locator("#findings")).to_contain_text("boilerplate")
    page.focus("#role-rationale")
    page.keyboard.press("o")
    expect(page.locator("#verdict")).to_contain_text("names the answer in 39 rows")
    expect(page.locator("#role-rationale")).to_be_focused()
    page.focus("#swap-choices-1")
    held = []  # so that the next correction is made meanwhile
    page.route("**/audit", lambda route: held.append(route), times=1)
    page.keyboard.press("Enter")
    page.select_option("#role-by", "who")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#columns tr", has_text="who")).to_contain_text("annotator")
    expect(page.locator("#swap-choices-1")).to_be_focused()
    assert len(server.client.get("/api/runs").json()) == 1

    page.click("#report")
    page.click("#upload")
    expect(page.locator("#role-by")).to_have_value("who")
    page.goto(f"{server.url}/runs")
    page.click("#uploads a")
    expect(page.locator("#role-rationale")).to_have_value("other")
    page.click("text=Undo all corrections")
    expect(page.locator("#role-rationale")).to_have_value("")
    expect(page.locator("#findings")).to_contain_text("boilerplate")
    page.click("text=Review rows")
    page.wait_for_url("**/review/*")

    page.goto(f"{server.url}/runs")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#uploads >> text=Remove")
    expect(page.locator("#uploads")).to_have_count(0)
    assert not list(whyfor.core.files.uploads_folder().iterdir())
    page.click("#runs a")
    expect(page.frame_locator("iframe").locator("header")).to_contain_text("rows.csv")
    expect(page.locator("#upload, [data-review]")).to_have_count(0)
    assert len(server.client.get("/api/reviews").json()) == 1


def test_a_score_of_rows_that_the_model_cannot_read_says_so(drop, write, tiny, home, page, expect):
    rows = [row | {"rationale": f"因为 {row['noise']}"} for row in guessing_game(20)]
    file = write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    drop(file, "--backbone", tiny("t5"))
    page.uncheck("[name=controls]")
    with FileLock(home / "jobs" / "turn.lock"):  # so that the score cannot end too soon
        page.click("text=Start the score")
        expect(page.locator(".job")).to_contain_text("Waiting for another run")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#uploads >> text=Remove")
        expect(page.locator("#notice")).to_contain_text("A score of rows.jsonl is running")
        page.click(".job >> text=Cancel")
        expect(page.locator(".job")).to_contain_text("Cancelled")
        page.click(".job >> text=Go on")
        expect(page.locator(".job progress")).to_be_visible()
        page.reload()

    entry = page.locator("#runs li:has(.chip:text('score'))")
    entry.wait_for()
    expect(entry.locator("a")).to_contain_text("The model cannot read")
    expect(entry.locator(".warning")).to_contain_text("no token for")
    entry.locator("a").click()
    report = page.frame_locator("iframe")
    expect(report.locator("header .warning")).to_contain_text("bart-base")
    expect(report.locator("#rows tbody tr").first).to_contain_text("因为")


def test_a_selection_and_a_study_are_among_the_runs(serve, rows_file, tiny, page, expect):
    whyfor.select(rows_file, audit_only=True)
    small = {"data": rows_file, "model": tiny("t5"), "train_rows": 4, "eval_rows": 4, "seeds": 1}
    whyfor.study("negation", **small, dry_run=True)
    whyfor.study("negation", **small)
    url = serve().url
    assert len(history.entries()) == 2
    for kind in ("select", "study"):
        page.goto(f"{url}/runs")
        page.click(f"#runs li:has(.chip:text('{kind}')) a")
        expect(page.frame_locator("iframe").locator("header")).to_contain_text(f"whyfor {kind}")
