"""The Ask view, and what it saves, driven in a real browser."""

import json
import re
import shutil
import threading
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from chat_server import completion

import whyfor
from whyfor.web import asking, database

pytestmark = pytest.mark.slow


def saved(page, kind):
    with page.expect_download() as started:
        page.click(f".links >> text={kind}")
    return started.value.path()


def check_saved(page, *notices):
    """The view, the SVG and the JSON each say these. Gives the JSON's answer."""
    texts = ElementTree.parse(saved(page, "SVG")).iterfind(".//{*}text")
    drawn = " ".join("".join(text.itertext()) for text in texts)
    answer = whyfor.load(saved(page, "JSON"))
    for notice in notices:
        assert notice in page.inner_text("#found")
        assert notice in drawn
        assert notice in " ".join(answer.notices)
    assert all(notice in drawn for notice in answer.notices)
    assert f"Answered by {answer.model}" in drawn
    return answer


def ask(page, model, question):
    page.select_option("[name=model]", label=model)
    page.fill("[name=question]", question)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_what_the_view_says_is_saved(site, answerers, page, expect, tmp_path):
    # A model whose graph has gained a relation warns only as it loads.
    walker = shutil.copytree(answerers[1], tmp_path / "walker")
    manifest = json.loads((walker / "whyfor.json").read_bytes())
    manifest["graph"]["paths"] = ["../graph"]
    (walker / "whyfor.json").write_text(json.dumps(manifest))
    edges = [("qbbx", "Yields", "fig"), ("qbbx", "Shuns", "plum"), ("tea", "Soothes", "cough")]
    whyfor.graph.build(edges, out=tmp_path / "graph")
    page.goto(site(model=[walker, answerers[3]]).url)
    ask(page, "walker", "what is red qbbx zebra")
    free = check_saved(page, "Not in the graph:", "never saw the relations Soothes")
    assert (free.model, "via" in free) == ("walker", False)

    other = page.get_attribute("button[data-node]", "data-node")
    with page.expect_navigation():
        page.click("button[data-node]")
    steered = check_saved(page, f"Steered from qbbx through {other},", "never saw the relations")
    assert (steered.model, steered.via) == ("walker", {"qbbx": other})
    assert " ".join(words for kind, words in steered.changes if kind != "added") == free.answer
    assert ", steered<" in saved(page, "SVG").read_text("utf-8")

    ask(page, "stayer", "为什么天空是蓝色的")
    check_saved(page, "this model does not walk", "cannot read some characters")
    assert "no keyword" not in page.inner_text("#found")
    assert page.locator(".warning").count() == 1

    page.go_back()
    expect(page.locator("#changes")).to_be_visible()
    page.wait_for_load_state()
    assert page.locator("[name=model] :checked").inner_text() == "walker"
    assert page.input_value("[name=question]") == "what is red qbbx zebra"


@pytest.fixture
def written(site, answerers, chat_server, tiny, page):
    """The Ask view of both models, with a writer behind a server."""
    readers = {"relevance_model": tiny("roberta"), "support_model": tiny("nli")}
    writing = {"writer_url": chat_server.url, "writer_timeout": 600}
    server = site(model=answerers[1:4:2], writer="smol", **writing, **readers)
    page.goto(server.url)
    return server


def test_a_hung_writer_is_shown_holds_up_nobody_and_is_cancelled(
    written, chat_server, page, expect
):
    released = threading.Event()
    chat_server.respond = lambda _: (released.wait(), completion("Too late."))[1]
    try:
        page.fill("[name=question]", "what is red qbbx")
        page.keyboard.press("Enter")
        expect(page.locator("#waiting")).to_contain_text(re.compile("writer smol.*at most 600 s"))
        page.select_option("[name=writer]", "")
        ask(page, "stayer", "what is red qbbx")
        expect(page.locator("#answer")).to_be_visible()
        page.click("#waiting >> text=Cancel")
        expect(page.locator("#waiting")).to_be_empty()
    finally:
        released.set()
    assert [each["model_name"] for each in asking.recent()] == ["stayer"]


def test_a_writer_is_credited_only_with_what_it_wrote(written, chat_server, page, expect):
    chat_server.respond = lambda _: completion("It is a fig. " * 2)
    ask(page, "stayer", "what is red qbbx")
    expect(page.locator("#found")).to_contain_text("written by smol")
    expect(page.locator("#found")).not_to_contain_text("The graph gave")
    sentence, citation = (page.locator(f"#answer > {tag}").first for tag in ("span", "small"))
    assert citation.bounding_box()["y"] < sentence.bounding_box()["y"] + 10

    page.select_option("[name=writer]", "")
    ask(page, "stayer", "what is red qbbx")
    expect(page.locator(".list .soft")).to_have_text(["stayer", "stayer, with smol"])
    chat_server.respond = lambda _: completion("")
    page.select_option("[name=writer]", label="smol")
    ask(page, "stayer", "what is red qccx")
    expect(page.locator("#found")).to_contain_text("The writer wrote nothing")
    expect(page.locator("#found")).not_to_contain_text("written by")


def test_an_old_answer_is_steered_after_its_model_was_retrained(
    site, answerers, tiny, page, tmp_path
):
    def train(edges):
        graph = whyfor.graph.build(edges, out=tmp_path / "graph")
        whyfor.train(answerers[5], graph=graph, out=tmp_path / "m", model=tiny("t5"), **recipe)

    recipe = {"layers": 1, "epochs": 1, "train_rows": 16}
    edges = [("qbbx", "Yields", fruit) for fruit in ("fig", "plum", "lime")]
    train(edges)
    page.goto(site(model=[tmp_path / "m"]).url)
    ask(page, "m", "what is red qbbx")
    link, buttons = page.url, page.locator("button[data-node]").all()
    gone, stays = (button.get_attribute("data-node") for button in buttons)
    train([(head, "Bears", tail) for head, _, tail in edges if tail != gone])

    page.click(f"[data-node={gone}]")
    page.locator("#notice.failure", has_text=gone).wait_for()
    assert page.url == link and "--via" not in page.inner_text("#notice")
    with page.expect_navigation():
        page.click(f"[data-node={stays}]")
    assert re.fullmatch(rf"Bears\s+[\d.]+\s+{stays}", page.inner_text(".hop li"))
    page.goto(link)
    assert "Yields" in page.inner_text(".hop li")


#: The gap between each item's stem and the next one's, and between a list and its node.
GAPS = """tree => [...tree.querySelectorAll("li")].map((item) => {
  const above = item.previousElementSibling ?? item.parentNode.previousElementSibling;
  const [own, other] = [item, above].map((each) => each.getBoundingClientRect());
  const below = own.top - other.bottom, beside = own.left - other.right - 15;
  return item.previousElementSibling ? below : Math.min(below, beside);
})"""


def test_every_answer_can_be_read_and_its_tree_fits_a_phone(site, page, expect, tmp_path):
    parts = [f"part {n} of a rather long name, which needs more than one line" for n in range(14)]
    stored = Path(__file__).parents[1] / "promises" / "stored" / "2-router" / "answers.json"
    record = next(each for each in json.loads(stored.read_bytes())["answers"] if each["paths"])
    first = record["paths"][0]
    step = {"head": first["nodes"][0], "relation": "is_made_of_the_part", "probability": 1}
    record |= {"answers": parts, "answer": "; ".join(parts[:10])}
    record["paths"] = [
        first
        | {"steps": [step | {"tail": part}], "marks": []}
        | {key: [first[key][0], part] for key in ("nodes", "labels")}
        for part in parts[:10]
    ]
    url = site().url
    asking.keep("0", "gone", "old", record, None)
    for width in (1200, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{url}/ask/0")
        assert page.eval_on_selector(".tree", "tree => tree.scrollWidth <= tree.clientWidth")
        gaps = page.eval_on_selector(".tree", GAPS)
        assert len(gaps) == 10 and max(gaps) < 1
    page.click("text=All 14 answers")
    expect(page.locator("#all-answers li").last).to_have_text(parts[-1])
    expect(page.locator("#all-answers li").last).to_be_visible()


def store(id, question):
    """As the first release stored an answer."""
    path = {"keyword": "w", "span": [0, 1], "nodes": ["a", "b"], "marks": [], "runners_up": [[]]}
    path["labels"] = ["W" * 40, "蓝色的天空" * 6]
    path["steps"] = [{"head": "a", "relation": "Is", "tail": "b", "probability": 1.0}]
    record = {"question": question, "answer": "it is blue", "paths": [path], "unmatched": []}
    record |= {"truncated": True, "unknown_tokens": False}
    with database.writing() as connection:
        connection.execute(
            "insert into answers values (?, 0, 'gone', 'old', ?, '{}', ?, null)",
            (id, question, json.dumps(record)),
        )


OVERFLOWING = """svg => [...svg.querySelectorAll("text")].filter((text) => {
  const box = text.getBBox(), room = text.parentNode.querySelector("rect").getBBox();
  return box.x < room.x || box.x + box.width > room.x + room.width;
}).map((text) => text.textContent)"""


def test_long_questions_and_ways_back(site, page, expect, browser, tmp_path):
    graph = whyfor.graph.build([("tea", "IsA", "drink")], out=tmp_path / "graph")
    url, picture = site(model=[graph.path]).url, browser.new_page()
    words = (
        "why is the sky blue ",
        "WHY WOULD WE MOW ",
        "为什么天空是蓝色的",
        "mw",
        "Почему ЖЖЁШЬ ",
    )
    for number, word in enumerate(words):
        store(str(number), question := (word * 999)[:1990] + " end")
        page.goto(f"{url}/ask/{number}")
        expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
        picture.set_content(saved(page, "SVG").read_text("utf-8"))
        assert picture.eval_on_selector("svg", OVERFLOWING) == []
        drawn = "".join(picture.locator(".question").all_text_contents())
        assert re.sub(" ", "", drawn) == re.sub(" ", "", question)
    picture.close()
    check_saved(page, "was read only in part")
    assert page.locator("[name=model] :checked").inner_text() == "old (not offered now)"
    page.click("text=Show the whole question")
    expect(page.locator("#answer")).not_to_be_in_viewport()

    for missing, view in (("ask", "ask"), ("uploads", "runs"), ("nowhere", "ask")):
        page.goto(f"{url}/{missing}/0123456789abcdef")
        page.click("#back")
        expect(page).to_have_url(f"{url}/{view}")
    page.goto(f"{url}/j/0123")  # a judge has no key to the views
    assert not page.locator("a").count()


def test_a_citation_lights_up_its_steps_and_a_path_reads_on_a_phone(
    site, tiny, page, expect, hostile, tmp_path
):
    nodes = ["zorin", hostile, "kelmide", "swelling", "gout"]
    edges = [(a, "decreases activity of", b) for a, b in pairwise(nodes)]
    graph = whyfor.graph.build(edges, out=tmp_path / "graph")
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(site(model=[graph.path], relevance_model=tiny("roberta")).url)
    ask(page, "graph", "How does zorin treat gout?")
    expect(page.locator(".citation")).to_have_text(["[1, 2]", "[3, 4]"])
    expect(page.locator("#found")).not_to_contain_text("runners-up")
    is_whole = (
        "each => each.scrollWidth <= each.clientWidth && each.scrollHeight < each.clientHeight + 3"
    )
    assert all(each.evaluate(is_whole) for each in page.locator(".edge > :first-child").all())

    page.locator(".citation").first.hover()
    expect(page.locator(".hop .lit .node")).to_have_text(nodes[1:3])
    page.locator(".citation").last.click()
    page.mouse.move(0, 0)
    expect(page.locator(".hop .lit .node")).to_have_text(nodes[3:])
    expect(page.locator(".hop .node").last).to_be_in_viewport()
