"""Between one page and the next, nothing can be pressed that would not work."""

from pathlib import Path

import pytest

import whyfor
from whyfor.web import judging

CONTROLS = "main :is(button, input, select):visible"
#: What a click in the middle of a control would land on.
IS_PRESSABLE = """control => {
  const { x, y, width, height } = control.getBoundingClientRect();
  return control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


@pytest.fixture
def server(site, write):
    stored = Path(__file__).parents[1] / "promises" / "stored"
    models = [stored / name / "model" for name in ("1", "2-router")]
    return site(model=models, data=[write("pairs.csv", "question,answer\nwhy,so\n")])


@pytest.fixture
def study(server):
    id = judging.create("a", "b", "pairs")
    row = {"question": "q", "gold": "g", "answer": "x", "against": "y"}
    judging.fill(id, [row | {"id": n} for n in "12"])
    return judging.find(id)


def without_blocking(route):
    """As a browser has it that does not know the attribute."""
    response = route.fetch()
    route.fulfill(response=response, body=response.text().replace(' blocking="render"', ""))


def test_no_view_shows_a_control_before_its_script_has_run(server, study, rationales, page, expect):
    def made(route, **request):
        return server.client.post(f"/api/{route}", **request).json()["id"]

    upload = made("uploads?name=rows.csv", content=rationales.read_bytes())
    whyfor.audit(rationales)
    run = server.client.get("/api/runs").json()[0]["id"]
    views = [f"runs/{run}", f"review/{made('reviews', json={'run': run})}", f"uploads/{upload}"]
    views += [f"judge/{study['id']}", f"j/{study['key']}", "runs", "review", "judge", "ask"]
    held = []
    page.route("**/static/page.js", lambda route: held.append(route))
    for view in views:
        page.route(f"{server.url}/{view}", without_blocking, times=1)
        page.goto(f"{server.url}/{view}", wait_until="commit")
        while not held:
            page.wait_for_timeout(20)
        page.locator("#notice").wait_for(state="attached")  # the last element
        expect(page.locator("body")).to_have_css("padding-top", "0px")  # the last style
        assert page.locator(CONTROLS).count() == 0, view
        held.pop().continue_()
        expect(page.locator(CONTROLS).first).to_be_visible()
    expect(page.locator("[name=question]")).to_be_focused()


def test_a_page_that_is_leaving_takes_no_press(server, study, page, expect):
    page.goto(f"{server.url}/judge/{study['id']}")
    # Called off, the reload leaves the stale page there to be looked at.
    page.route(page.url, lambda route: route.fulfill(status=204), times=1)
    with page.expect_response(page.url):
        page.click("text=Close the study")
    assert not page.locator("#delete").evaluate(IS_PRESSABLE)
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.press("#delete", "Enter")
    assert not asked

    page.reload()
    assert page.locator("#delete").evaluate(IS_PRESSABLE)
    page.click("text=Reopen the study")
    expect(page.locator("#link")).to_contain_text("http")
