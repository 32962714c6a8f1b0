"""`--share` behind a TLS proxy, all on loopback."""

import http.client
import shutil
import ssl
import subprocess
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from whyfor.web import judging

NAME, TOKEN = "lab.localhost", "a-token-of-some-length"  # browsers take the name for loopback


class Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        headers = dict(self.headers) | {"X-Forwarded-Proto": "https"}
        if not self.server.keeps_host:
            headers["Host"] = f"127.0.0.1:{self.server.behind}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.behind)) as connection:
            connection.request(self.command, self.path, body, headers)
            reply = connection.getresponse()
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.read())

    do_GET = do_POST = forward


@pytest.fixture
def proxy(serve, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("the proxy's certificate is made by openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME}".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    behind = serve("--share", NAME, "--host", "127.0.0.1", "--token", TOKEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, True, do_handshake_on_connect=False)
        proxy.behind, proxy.keeps_host = behind.client.base_url.port, True
        proxy.url = f"https://{NAME}:{proxy.server_port}"
        Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()


def test_the_owner_works_and_a_judge_votes_through_it(proxy, browser, rationales):
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    owner, judge = (browser.new_page(ignore_https_errors=True) for _ in range(2))
    for each in (owner, judge):
        each.set_default_timeout(180_000)
    owner.goto(f"{proxy.url}/?token={TOKEN}")
    assert owner.url == f"{proxy.url}/runs"
    owner.set_input_files("#file", rationales)
    expect(owner.locator("#findings")).to_contain_text("boilerplate")
    owner.click("#report")
    expect(owner.frame_locator("iframe").locator("header")).to_contain_text("rows.csv")

    id = judging.create("a", "b", "data")
    rows = [{"id": n, "question": "q", "gold": "g", "answer": "x", "against": "y"} for n in "12"]
    judging.fill(id, rows)
    owner.goto(f"{proxy.url}/judge/{id}")
    link = owner.inner_text("#link:has-text('http')")
    assert link.startswith(f"{proxy.url}/j/")
    assert judge.goto(f"{proxy.url}/runs").status == 401
    judge.goto(link)
    judge.fill("[name=judge]", "A")
    judge.click("text=Start")
    judge.click("[data-choice=tie]")
    expect(judge.locator("#voted")).to_contain_text("1 of 2")

    owner.goto(f"{proxy.url}/runs")
    proxy.keeps_host = False
    owner.set_input_files("#file", rationales)
    expect(owner.locator("#notice")).to_contain_text("A proxy must pass the Host header on")
