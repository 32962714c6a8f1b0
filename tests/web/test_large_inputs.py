"""The page at the sizes that it promises, through a real server."""

import json

import pytest
from web.chain_rows import as_lines, chain, uploaded
from web.pressing import keys

from whyfor.web import limits

pytestmark = pytest.mark.slow


def test_a_review_of_100_000_rows(site, page, expect):
    def row(n):
        return {"question": f"{n} + 1?", "answer": n + 1, "solution": f"#### {n + 1 + n % 2}"}

    server = site()
    server.client.timeout = 900
    review = uploaded(server.client, "sums.jsonl", as_lines(map(row, range(100_000))))
    page.goto(server.url + review.replace("/api/reviews", "/review"))
    expect(page.locator("#proposal")).to_contain_text("50,000 rows")
    page.click("#proposal button")
    expect(page.locator("#counts")).to_contain_text("50,000 dropped")
    page.check("[name=undecided]")
    expect(page.locator("#cards > li").first).to_contain_text("0 + 1?")
    keys(page, "d")
    expect(page.locator("#export")).to_have_text("Download 49,999 kept rows")
    kept = server.client.get(f"{review}/export.jsonl").text
    assert kept == as_lines(map(row, range(2, 100_000, 2)))
    keys(page, "uu")
    expect(page.locator("#counts")).to_contain_text("100,000 undecided")


def test_an_upload_just_under_its_limit_is_cleaned(site):
    rows = [chain(n, n % 4 > 0) for n in range(512)]
    filler = "x" * (limits.UPLOAD_BYTES // len(rows) - 300)
    content = as_lines(row | {"note": filler} for row in rows).encode()
    assert 0.999 < len(content) / limits.UPLOAD_BYTES <= 1
    client = site().client
    client.timeout = 900
    review = uploaded(client, "large.jsonl", content)
    del content
    with client.stream("GET", f"{review}/export.jsonl") as file:
        kept = [json.loads(line) | {"note": ""} for line in file.iter_lines()]
    assert kept == [row | {"note": ""} for row in rows if row["id"].startswith("right")]
