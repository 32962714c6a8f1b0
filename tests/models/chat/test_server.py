"""The refusals and replies here are worded as each server's docs or source word them."""

import sys
import threading
import traceback

import httpx2
import pytest
from chat_server import completion, mock_server, refusal, with_tokens

from whyfor.core.errors import InputError, WhyforError
from whyfor.models.chat import server as serving
from whyfor.models.chat.protocol import Message, Request, defused
from whyfor.models.chat.run import generate, open_generator

KEY = "sk-test-0123456789"
FORM = {"score": (1, 2, 3, 4, 5)}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(serving, "_RETRY_AFTER", (0, 0))


def replies(server, *texts, form=None, **options):
    generator = open_generator("smol", getattr(server, "url", server), flag="--writer", **options)
    prompts = [[Message("system", "Be brief."), Message("user", text)] for text in texts]
    return generate(generator, prompts, Request(9, form))


def outcomes(server, *texts, **options):
    return [(reply.text, reply.ending) for reply in replies(server, *texts, **options)]


def asked(request):
    return request["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://eu.api.openai.com/v1", "openai"),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example.test/v1", "ours"),
        ("https://notapi.openai.com/v1", "ours"),
        ("https://example.test/api.openai.com", "ours"),
        ("http://example.test/v1", None),
        ("http://localhost:8080/v1", "ours"),
        ("http://[::1]:8080/v1", "ours"),
    ],
)
def test_each_key_goes_only_where_it_belongs(monkeypatch, url, key):
    secrets = {"OPENAI_API_KEY": "openai", "OPENAI_ORG_ID": "org", "OPENAI_PROJECT_ID": "proj"}
    for variable, value in (secrets | {"WHYFOR_API_KEY": "ours"}).items():
        monkeypatch.setenv(variable, f"secret-{value}")
    sent = []

    def answer(_transport, request):
        sent.extend(value for value in request.headers.values() if "secret" in value)
        return httpx2.Response(401, json={"error": {"message": "Unauthorized"}})

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", answer)  # nothing leaves
    told = {"openai": "key in OPENAI_API_KEY", "ours": "key in WHYFOR_API_KEY", None: "plain HTTP"}
    with pytest.raises(InputError, match=told[key]):
        replies(url, "a")
    account = ["secret-org", "secret-proj"] if key == "openai" else []
    assert sent == ([f"Bearer secret-{key}", *account] if key else [])


def test_a_server_that_wants_a_key_names_the_variable(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat_server.respond = lambda _: refusal(401, "Invalid API Key")
    with pytest.raises(InputError, match=r"wants a key\. Set WHYFOR_API_KEY"):
        replies(chat_server, "a")
    assert chat_server.requests[0]["key"] is None


def test_requests_run_side_by_side_and_each_is_sent_once(chat_server):
    together, echo = threading.Barrier(3, timeout=20), chat_server.respond
    chat_server.respond = lambda request: (together.wait(), echo(request))[1]
    assert [reply.text for reply in replies(chat_server, *"abca")] == [*"abca"]
    assert [(r["model"], r["max_tokens"], r["temperature"]) for r in chat_server.requests] == [
        ("smol", 9, 0)
    ] * 3


def test_a_stopped_run_repeats_only_its_spot_checks(chat_server):
    echo, texts = chat_server.respond, list(map(str, range(20)))
    chat_server.respond = lambda r: echo(r) if len(chat_server.requests) <= 12 else refusal(429)
    with pytest.raises(WhyforError, match="rate limit"):
        replies(chat_server, *texts, concurrency=1)
    chat_server.respond, chat_server.requests = echo, []
    assert [reply.text for reply in replies(chat_server, *texts)] == texts
    assert len(chat_server.requests) == 8 + 4


def reporting(model, response):
    return response[0], response[1] | {"model": model}


@pytest.mark.parametrize(
    "swapped",
    [
        reporting("smol-0301", with_tokens({"4": 0.7, "5": 0.3})),
        reporting("smol", with_tokens({"2": 0.7, "5": 0.3})),
        reporting("smol", with_tokens({"4": 0.95, "5": 0.05})),
    ],
)
def test_no_cached_reply_outlives_its_model(chat_server, swapped):
    texts = list(map(str, range(10)))
    chat_server.respond = lambda _: reporting("smol", with_tokens({"4": 0.7, "5": 0.3}))
    old = replies(chat_server, *texts, form=FORM)
    chat_server.respond = lambda _: swapped
    (new,) = replies(chat_server, texts[0], form=FORM)
    assert new != old[0]
    assert replies(chat_server, *texts, form=FORM) == [new] * 10
    assert set(map(asked, chat_server.requests[10:])) == set(texts)


@pytest.mark.parametrize(
    "fault",
    [
        refusal(503),
        refusal(429),
        (200, {"error": {"code": 502, "message": "Provider returned error"}}),
        (200, {"choices": None}),
        completion("It is", "error"),
    ],
)
def test_a_passing_fault_is_retried(chat_server, fault):
    turns = iter([fault, fault, completion("fine")])
    chat_server.respond = lambda _: next(turns)
    assert outcomes(chat_server, "a") == [("fine", "complete")]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (refusal(401, f"Incorrect API key: {KEY}"), "refused the key in WHYFOR_API_KEY"),
        (refusal(404, "model 'smol' not found, try pulling it"), "serves no model 'smol'"),
        (refusal(404, "File Not Found"), "usually ends in /v1"),
        (refusal(307), "takes no chat requests there"),
        (refusal(429), "rate limit"),
        (refusal(500, f"no memory for {KEY}"), r"HTTP 500 \(no memory for \[key\]\)"),
        (refusal(500, "no\x1b[2J memory"), r"HTTP 500 \(no \[2J memory\)"),
        ((200, b"<html>"), "not with a chat completion"),
        ((200, {"choices": [{"text": "a"}]}), "not with a chat completion"),
    ],
)
def test_each_fault_has_its_message_without_the_key(chat_server, monkeypatch, response, message):
    monkeypatch.setenv("WHYFOR_API_KEY", KEY)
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
    assert len(chat_server.requests) <= 1
    with mock_server() as stopped:
        pass
    with pytest.raises(WhyforError, match="cannot be reached"):
        replies(stopped, "a")


MODERATED = {"reasons": ["violence"], "flagged_input": "context length", "provider_name": "Meta"}
PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Maybe 2."}]},
    {"type": "text", "text": "Yes"},
]


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (completion(None), ("", "empty")),
        (completion("It is", "length"), ("It is", "cut_off")),
        (completion("<think>Well", "length"), ("", "cut_off")),
        (completion("<think>Well.</think>\nYes \ud83d"), ("Yes ?", "complete")),
        (completion("Maybe a 2...\n</think>\n\n5"), ("5", "complete")),
        (completion("[THINK]No.[/THINK]Yes"), ("Yes", "complete")),
        (completion(PARTS), ("Yes", "complete")),
        (completion("It is", "error"), ("", "error")),
        ((200, {"error": {"code": 502, "message": "Provider returned error"}}), ("", "error")),
        (refusal(400, "Invalid prompt"), ("", "error")),
        (completion("", "content_filter"), ("", "filtered")),
        (refusal(400, "Filtered", code="content_filter", param="prompt"), ("", "filtered")),
        (refusal(403, "Not allowed", code=403, metadata=MODERATED), ("", "filtered")),
        (refusal(400, "maximum context length is 8"), ("", "prompt_too_long")),
        (refusal(400, "exceeds the available context size"), ("", "prompt_too_long")),
        (
            (400, {"error": "Cannot truncate prompt with n_keep (13575) >= n_ctx (4096)"}),
            ("", "prompt_too_long"),
        ),
        (
            refusal(400, "Could not finish the message because max_tokens was reached."),
            ("", "cut_off"),
        ),
    ],
)
def test_one_rows_ending_is_counted_and_a_failure_is_not_cached(chat_server, response, outcome):
    echo = chat_server.respond
    chat_server.respond = lambda request: response if asked(request)[-1] == "b" else echo(request)
    assert outcomes(chat_server, *"abc") == [("a", "complete"), outcome, ("c", "complete")]
    if outcome[1] not in ("complete", "cut_off"):
        chat_server.respond = echo
        assert outcomes(chat_server, *"abc")[1] == ("b", "complete")


def test_a_server_that_starts_to_fail_every_row_ends_the_run(chat_server):
    echo = chat_server.respond
    chat_server.respond = lambda r: echo(r) if len(chat_server.requests) < 9 else refusal(400, "No")
    with pytest.raises(WhyforError, match="20 rows in a row failed"):
        replies(chat_server, *map(str, range(99)))
    assert len(chat_server.requests) < 40


@pytest.mark.parametrize(
    ("option", "response"),
    [
        ("logprobs", refusal(403, "You are not allowed to request logprobs from this model")),
        ("logprobs", refusal(400, "`logprobs` is not supported with this model")),
        ("logprobs", (400, [refusal(400, "Logprobs is not enabled for models/smol")[1]])),
        ("logprobs", (422, {"detail": "Unexpected fields in the request: {'logprobs'}"})),
        ("temperature", refusal(400, "Unsupported value", param="temperature")),
        ("max_tokens", refusal(400, "Use 'max_completion_tokens' instead.", param="max_tokens")),
        ("response_format", refusal(400, "This response_format type is unavailable now")),
        ("reasoning_effort", refusal(400, "Reasoning is mandatory for this endpoint")),
        ("chat_template_kwargs", refusal(400, "Request contains an invalid argument.")),
        ("system", refusal(400, "Developer instruction is not enabled for models/smol")),
        ("system", refusal(400, "System role not supported")),
        ("system", refusal(400, "Conversation roles must alternate user/assistant/user")),
    ],
)
def test_a_refused_option_is_given_up_and_no_other(chat_server, option, response):
    def sent(request):
        return {*request, request["messages"][0]["role"]} - {"user", "max_completion_tokens"}

    chat_server.respond = lambda r: response if option in sent(r) else completion("Yes")
    assert outcomes(chat_server, "a", "b", form=FORM, concurrency=1) == [("Yes", "complete")] * 2
    first, _, last = chat_server.requests
    assert sent(first) - sent(last) - {"top_logprobs"} == {option}
    assert "Be brief." in last["messages"][0]["content"]
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 9


@pytest.mark.parametrize(
    "cut_off",
    [
        completion("<think>Maybe 2", "length"),
        completion("Maybe 2", "length"),
        completion("", "length"),
        refusal(400, "Could not finish the message because max_tokens was reached."),
    ],
)
def test_a_model_that_thinks_anyway_is_left_room(chat_server, cut_off):
    def respond(request):
        assert request["reasoning_effort"] == "none"
        assert request["chat_template_kwargs"] == {"enable_thinking": False}
        return completion("Maybe 2.</think>5") if request["max_tokens"] > 1000 else cut_off

    chat_server.respond = respond
    assert set(outcomes(chat_server, *map(str, range(12)))) == {("5", "complete")}
    assert sum(request["max_tokens"] == 9 for request in chat_server.requests) == 8


@pytest.mark.parametrize("kept", [2048, 1026])
def test_a_prompt_that_the_server_cuts_gets_no_reply(chat_server, kept):
    def ollama(request):
        tokens = round(1.25 * len(asked(request).split())) + 23
        status, body = completion("5")
        return status, body | {"usage": {"prompt_tokens": tokens if tokens <= 2048 else kept}}

    chat_server.respond = ollama
    endings = [reply.ending for reply in replies(chat_server, *("a " * n for n in LENGTHS))]
    assert endings == ["complete", "complete", "complete", "prompt_too_long", "prompt_too_long"]


@pytest.mark.parametrize(("window", "text"), [(4096, "字" * 4800), (5000, "a " * 4500)], ids="ab")
def test_a_cut_is_seen_in_any_script_and_at_a_window_of_round_thousands(chat_server, window, text):
    chat_server.respond = lambda _: (200, completion("5")[1] | {"usage": {"prompt_tokens": window}})
    assert outcomes(chat_server, text) == [("", "prompt_too_long")]


def test_the_room_to_think_shrinks_to_fit_the_window(chat_server):
    def vllm(request):
        if request["max_tokens"] > 4000:
            return refusal(400, "'max_tokens' is too large. The maximum context length is 4096")
        if request["max_tokens"] < 100:
            return completion("<|channel>thought\nHm", "length")
        return completion("<|channel>thought\nHm, 2.<channel|>5")

    chat_server.respond = vllm
    assert outcomes(chat_server, "a") == [("5", "complete")]


def test_a_row_that_is_blocked_without_a_message_is_counted(chat_server):
    blocked = 200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}
    chat_server.respond = lambda request: blocked if asked(request) == "a" else completion("5")
    assert outcomes(chat_server, "a", "b") == [("", "filtered"), ("5", "complete")]


def test_a_row_under_way_learns_what_another_found_refused(chat_server):
    third_row = threading.Event()

    def respond(request):
        if asked(request) == "c":
            third_row.set()
        if "chat_template_kwargs" not in request:
            return completion("5")
        if asked(request) == "b":
            third_row.wait(10)
        return refusal(400, "Bad request")

    chat_server.respond = respond
    assert outcomes(chat_server, "a", "b", "c", concurrency=2) == [("5", "complete")] * 3


#: In words. The second happens to be 1,024 tokens, and the fourth has fewer words than the window.
LENGTHS = (10, 801, 1500, 1700, 9000)


@pytest.mark.parametrize("proxy", ["socks5://127.0.0.1:1", "socks://me:secret@127.0.0.1:1"])
def test_a_proxy_that_cannot_be_used_is_named(monkeypatch, proxy):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", None)  # nothing leaves
    monkeypatch.setenv("all_proxy", proxy)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(InputError, match="ALL_PROXY cannot be used") as raised:
        replies("https://example.test/v1", "a")
    assert "secret" not in str(raised.value)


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
