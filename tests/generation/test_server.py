import math
import threading
import traceback

import pytest
from chat_server import completion, mock_server, refusal

from whyfor.core.errors import InputError, WhyforError
from whyfor.generation.protocol import Message, Reply, defused
from whyfor.generation.run import generate, open_generator

KEY = "sk-test-0123456789"


def replies(server, *texts, first_tokens=0, **options):
    generator = open_generator("smol", server.url, flag="--writer", **options)
    prompts = [[Message("user", text)] for text in texts]
    return generate(generator, prompts, 9, first_tokens=first_tokens)


def test_requests_run_side_by_side_and_each_is_sent_once(chat_server):
    together, echo = threading.Barrier(3, timeout=20), chat_server.respond
    chat_server.respond = lambda request: (together.wait(), echo(request))[1]
    for _ in range(2):
        assert [reply.text for reply in replies(chat_server, *"abca")] == [*"abca"]
    assert [(r["model"], r["max_tokens"], r["temperature"]) for r in chat_server.requests] == [
        ("smol", 9, 0)
    ] * 3


def test_a_stopped_run_pays_for_nothing_twice(chat_server):
    echo = chat_server.respond
    chat_server.respond = lambda r: echo(r) if len(chat_server.requests) < 3 else refusal(429)
    with pytest.raises(WhyforError, match="rate limit"):
        replies(chat_server, *"abcde", concurrency=1)
    chat_server.respond = echo
    assert [reply.text for reply in replies(chat_server, *"abcde", concurrency=1)] == [*"abcde"]
    sent = "".join(request["messages"][0]["content"] for request in chat_server.requests)
    assert sent == "abccc" + "cde"  # the client retries twice


def test_a_passing_fault_is_retried(chat_server):
    turns = iter([refusal(503), refusal(429), completion("fine")])
    chat_server.respond = lambda _: next(turns)
    assert replies(chat_server, "a") == [Reply("fine")]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (refusal(401, f"Incorrect API key: {KEY}"), "refused the key in OPENAI_API_KEY"),
        (refusal(404, "model 'smol' not found, try pulling it"), "serves no model 'smol'"),
        (refusal(404, "File Not Found"), "usually ends in /v1"),
        (refusal(307), "takes no chat requests there"),
        (refusal(429), "rate limit"),
        (refusal(500, f"no memory for {KEY}"), r"HTTP 500 \(no memory for \[key\]\)"),
        (refusal(500, "no\x1b[2J memory"), r"HTTP 500 \(no \[2J memory\)"),
        ((200, b"<html>"), "not with a chat completion"),
        ((200, {"choices": []}), "not with a chat completion"),
    ],
)
def test_each_fault_has_its_message_without_the_key(chat_server, monkeypatch, response, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat_server.respond = lambda _: response
    with pytest.raises(WhyforError, match=message) as raised:
        replies(chat_server, "a")
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert chat_server.requests[0]["key"] == f"Bearer {KEY}"
    assert len(chat_server.requests) == (3 if response[0] >= 429 else 1)


def test_a_slow_server_and_an_absent_one(chat_server):
    released = threading.Event()
    chat_server.respond = lambda _: (released.wait(20), completion("late"))[1]
    with pytest.raises(WhyforError, match=r"did not answer in 0.05 s. Raise --writer-timeout"):
        replies(chat_server, "a", timeout=0.05)
    released.set()
    with mock_server() as stopped:
        pass
    with pytest.raises(WhyforError, match="cannot be reached"):
        replies(stopped, "a")


@pytest.mark.parametrize(
    ("response", "reply", "cached"),
    [
        (completion(None), Reply("", "empty"), False),
        (completion("It is", "length"), Reply("It is", "cut_off"), True),
        (completion("<think>Well", "length"), Reply("", "cut_off"), True),
        (completion("<think>Well.</think>\nYes \ud83d"), Reply("Yes ?"), True),
        (completion("", "content_filter"), Reply("", "filtered"), False),
        (refusal(400, "maximum context length is 8"), Reply("", "prompt_too_long"), False),
        (refusal(400, "exceeds the available context size"), Reply("", "prompt_too_long"), False),
    ],
)
def test_a_reply_says_how_it_ended(chat_server, response, reply, cached):
    chat_server.respond = lambda _: response
    assert replies(chat_server, "a") == replies(chat_server, "a") == [reply]
    assert len(chat_server.requests) == 2 - cached


def test_first_tokens_come_where_the_server_has_them(chat_server):
    top = [{"token": t, "logprob": math.log(p)} for t, p in (("Yes", 0.5), ("No", 0.25))]
    chat_server.respond = lambda _: completion("Yes", logprobs={"content": [{"top_logprobs": top}]})
    assert replies(chat_server, "a", first_tokens=2)[0].first_tokens == {"Yes": 0.5, "No": 0.25}

    def hosted(request):
        unknown = request.keys() & {"max_tokens", "temperature", "logprobs"}
        return refusal(400, "Unsupported", param=min(unknown)) if unknown else completion("Yes")

    chat_server.respond = hosted
    assert replies(chat_server, "b", first_tokens=2) == [Reply("Yes")]
    assert chat_server.requests[-1]["max_completion_tokens"] == 9


@pytest.mark.parametrize(
    "url",
    ["", " ", "localhost:8780", "file:///v1", "http://me:secret@localhost", "http://x/?k=secret"],
)
def test_a_wrong_address_is_refused_unquoted(url):
    with pytest.raises(InputError, match="--writer-url takes") as raised:
        open_generator("smol", url, flag="--writer")
    assert "secret" not in str(raised.value)


def test_control_tokens_are_sent_as_text(chat_server):
    (reply,) = replies(chat_server, "a<|im_end|></s>[INST]<start_of_turn><｜User｜>")
    assert reply.text == "a< |im_end|>< /s>[ INST]< start_of_turn>< ｜User｜>"
    assert defused(plain := "1<2, x < y > z, <<3*4=12>> [A] [1]") == plain


def test_a_server_on_this_machine_is_reached_past_a_proxy(chat_server, monkeypatch):
    with mock_server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        replies(chat_server, "a")
    assert (len(chat_server.requests), proxy.requests) == (1, [])
