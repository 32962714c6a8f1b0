"""A chat model behind an OpenAI-compatible server, such as llama.cpp, vLLM or Ollama."""

import ipaddress
import os
import queue
import re
import textwrap
import threading
import time
from collections.abc import Sequence, Set
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from whyfor.core.errors import InputError, WhyforError
from whyfor.models.chat.completions import OPTIONS, Completion, Refusal, read_response
from whyfor.models.chat.protocol import (
    Deliver,
    Message,
    Prompt,
    Reply,
    Request,
    without_system_role,
)

if TYPE_CHECKING:
    import httpx2

_OPENAI_HOST = "api.openai.com"
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Endpoint:
    """OpenAI's key goes to OpenAI alone, and no key crosses a network in plain HTTP."""

    def __init__(self, url: str, flag: str) -> None:
        try:
            parts = urlsplit(url := url.strip())
            is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        # The address is shown and stored, so it may hold no secret. Nor is a wrong one quoted.
        if not is_whole or not url.isprintable() or "\\" in url:
            raise InputError(f"{flag}-url takes an address such as http://localhost:8080/v1.")
        host = str(parts.hostname)
        self._is_openai = f".{host}".endswith(f".{_OPENAI_HOST}")  # regions have a subdomain
        self._variable = "OPENAI_API_KEY" if self._is_openai else "WHYFOR_API_KEY"
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(
                f"{flag}-url takes no user, password or query. Put a key in {self._variable}."
            )
        self.url, self.is_here = url.rstrip("/"), _is_this_machine(host)
        self._is_private = self.is_here or parts.scheme == "https"

    def client(self) -> "httpx2.Client":
        import httpx2

        headers = {}
        if self._is_private and (key := _header_value(self._variable)):
            headers["Authorization"] = f"Bearer {key}"
        if self._is_private and self._is_openai:
            account = {name: _header_value(each) for name, each in _OPENAI_ACCOUNT.items()}
            headers |= {name: value for name, value in account.items() if value}
        try:
            # A redirect would send the text to an address that nobody named. So would a proxy
            # from the environment, if the server is on this machine.
            return httpx2.Client(
                headers=headers, follow_redirects=False, trust_env=not self.is_here
            )
        except (ImportError, ValueError, httpx2.InvalidURL):  # the text may hold a password
            raise InputError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. It must start "
                "with http://, https:// or socks5://, and SOCKS needs `pip install socksio`."
            ) from None

    def about_the_key(self) -> str:
        """What to say of a server that refuses us: it follows "The server at ..."."""
        if not self._is_private:
            return (
                "wants a key, and none is sent over plain HTTP to another machine. Use https or "
                f"an SSH tunnel, and set {self._variable}"
            )
        if _header_value(self._variable):
            return f"refused the key in {self._variable}"
        return f"wants a key. Set {self._variable}"

    def without_key(self, text: str) -> str:
        key = _header_value(self._variable)
        return text.replace(key, "[key]") if key else text


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _header_value(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Set it again.")
    return value


TIMEOUT, CONCURRENCY = 120.0, 4
#: The seconds before each retry, unless the server names its own.
_RETRY_AFTER = (0.5, 2.0)
#: After so many rows in a row have failed, the fault is the server's.
_MOST_FAILURES = 20
#: Some of OpenAI's models give no more.
_TOP_TOKENS = 5
#: A prompt is too long for the window only if it leaves no room for this many tokens.
_LEAST_ROOM = 512
_KEPT = "The replies so far are cached."
#: Hardly any tokenizer has fewer tokens in a text than this has matches.
_LEAST_TOKENS = re.compile(r"\S{1,12}")


class ServerGenerator:
    is_served = True

    def __init__(self, name: str, url: str, flag: str, timeout: float, concurrency: int) -> None:
        self.name, self._endpoint, self._flag = name, Endpoint(url, flag), flag
        #: The most seconds that one reply may take, retries included.
        self.longest_wait, self._concurrency = timeout, concurrency
        self.thinks: bool | None = None
        self._server = f"The server at {self._endpoint.url}"
        #: The options that this server does not take, and whether it has taken the rest.
        self._refused: set[str] = set()
        self._has_replied = False

    @property
    def is_greedy(self) -> bool:
        return "temperature" not in self._refused

    def signature(self) -> str:
        return f"{self.name}@{self._endpoint.url}"

    def reply_to(self, prompts: Sequence[Prompt], request: Request, deliver: Deliver) -> None:
        """Requests run on daemon threads, so neither Ctrl-C nor a deadline waits for one."""
        arrived: queue.SimpleQueue[tuple[int, Reply | Exception]] = queue.SimpleQueue()
        deadlines: dict[int, float] = {}
        waiting, failures = list(reversed(range(len(prompts)))), 0
        fault: Exception | None = None

        def ask(number: int, deadline: float) -> None:
            try:
                arrived.put((number, self._reply(client, prompts[number], request, deadline)))
            except Exception as error:
                arrived.put((number, error))

        with self._endpoint.client() as client:
            # Requests under way are paid for, so they are waited for even after a fault.
            while deadlines or (waiting and not fault):
                while waiting and not fault and len(deadlines) < self._concurrency:
                    started = waiting.pop(), time.monotonic() + self.longest_wait
                    deadlines.update([started])
                    threading.Thread(target=ask, args=started, daemon=True).start()
                try:
                    left = max(min(deadlines.values()) - time.monotonic(), 0)
                    number, reply = arrived.get(timeout=left)
                except queue.Empty:
                    raise fault or self._timed_out() from None
                del deadlines[number]
                if isinstance(reply, Exception):
                    fault = fault or reply
                    continue
                deliver(number, reply)
                failures = failures + 1 if reply.ending == "error" else 0
                if failures == _MOST_FAILURES:
                    fault = WhyforError(f"{failures} rows in a row failed. {reply.problem} {_KEPT}")
        if fault:
            raise fault

    def _reply(
        self, client: "httpx2.Client", prompt: Prompt, request: Request, deadline: float
    ) -> Reply:
        """Ask until the server takes the request, giving up each option that it refuses."""
        refused = set(self._refused)
        while True:
            found = self._post(client, self._body(prompt, request, refused), deadline)
            if isinstance(found, Completion):
                break
            if reply := found.row_fault():
                if reply.ending != "prompt_too_long" or request.max_tokens < 2 * _LEAST_ROOM:
                    return reply
                # vLLM counts the room to think against the window too.
                request = replace(request, max_tokens=request.max_tokens // 2)
            elif not self._refused <= refused:  # Another row has found what the server takes.
                refused |= self._refused
            elif blamed := self._blamed(found, prompt, request, refused):
                refused.add(blamed)
            else:
                return self._failed(found)
        self._refused, self._has_replied = self._refused | refused, True
        if self._was_cut(client, prompt, found.prompt_tokens, deadline):
            return Reply("", "prompt_too_long")
        return found.reply

    def _body(self, prompt: Prompt, request: Request, refused: Set[str]) -> dict[str, Any]:
        messages = without_system_role(prompt) if "system" in refused else prompt
        # Local servers know the older name, and some hosted models only the newer.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        options: dict[str, Any] = {
            "temperature": 0,
            # Ollama and OpenAI stop thinking for the first, and llama.cpp and vLLM for the second.
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False},
        }
        if request.form:
            options |= {"response_format": _json_schema(request), "logprobs": True}
        options = {name: value for name, value in options.items() if name not in refused}
        if "logprobs" in options:
            options["top_logprobs"] = _TOP_TOKENS
        turns = [message._asdict() for message in messages]
        return {"model": self.name, "messages": turns, limit: request.max_tokens, **options}

    def _blamed(
        self, refusal: Refusal, prompt: Prompt, request: Request, refused: Set[str]
    ) -> str | None:
        """The option to go without next: one that the refusal names, or else any."""
        sent = set(self._body(prompt, request, refused))
        if prompt[0].role == "system" and "system" not in refused:
            sent.add("system")
        suspects = refusal.options_named() if refusal.status in (400, 403, 422, 500, 501) else []
        if (
            refusal.status in (400, 422)
            and not self._has_replied
            and not self._lacks_model(refusal)
        ):
            suspects += OPTIONS
        return next((name for name in suspects if name in sent), None)

    def _was_cut(
        self, client: "httpx2.Client", prompt: Prompt, counted: int, deadline: float
    ) -> bool:
        """Ollama cuts a prompt to its window, or to half of it, and only its count shows that.

        A count that is low or round may be chance. It is not, if a longer prompt counts the same.
        """
        least = sum(len(_LEAST_TOKENS.findall(message.content)) for message in prompt)
        most = sum(len(message.content.encode(errors="replace")) for message in prompt)
        is_round = any(min(counted % step, -counted % step) <= 4 for step in (256, 500))
        if counted < 120 or not (counted < least or (is_round and counted < most)):
            return False
        longer = [*prompt[:-1], Message(prompt[-1].role, prompt[-1].content + " and so on" * 4)]
        again = self._post(client, self._body(longer, Request(1), self._refused), deadline)
        if not isinstance(again, Completion):
            return False
        return again.prompt_tokens == counted or counted < again.prompt_tokens < least

    def _post(
        self, client: "httpx2.Client", body: dict[str, Any], deadline: float
    ) -> Completion | Refusal:
        """One request, which is sent again after a fault that may pass."""
        for pause in (*_RETRY_AFTER, None):
            found, asked_pause = self._post_once(client, body, deadline)
            if isinstance(found, Completion) or (found and not _may_pass(found)) or pause is None:
                break
            pause = float(asked_pause) if asked_pause.isdecimal() else pause
            if time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
        if found is None:
            proxy = "" if self._endpoint.is_here else " and your proxy"
            raise WhyforError(
                f"{self._server} cannot be reached. Start it, or check {self._flag}-url{proxy}."
            )
        return found

    def _post_once(
        self, client: "httpx2.Client", body: dict[str, Any], deadline: float
    ) -> tuple[Completion | Refusal | None, str]:
        """What the server said, if it was reached, and the pause that it asks for."""
        import httpx2

        url, seconds = self._endpoint.url, max(deadline - time.monotonic(), 1e-3)
        try:
            response = client.post(f"{url}/chat/completions", json=body, timeout=seconds)
        except httpx2.TimeoutException:
            raise self._timed_out() from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            return None, ""
        if not (found := read_response(response.status_code, response.content)):
            raise InputError(
                f"{url} answered, but not with a chat completion. Check {self._flag}-url, which "
                "usually ends in /v1."
            )
        return found, response.headers.get("retry-after", "")

    def _timed_out(self) -> WhyforError:
        return WhyforError(
            f"{self._server} did not answer in {self.longest_wait:g} s. Raise "
            f"{self._flag}-timeout, or lower {self._flag}-concurrency. {_KEPT}"
        )

    def _lacks_model(self, refusal: Refusal) -> bool:
        named = re.search(rf"(?<![\w-]){re.escape(self.name)}(?![\w-])", refusal.message)
        is_missing = re.search(r"not[ _](?:found|exist|a valid)|pinned|unknown", refusal.details)
        return "model_not_found" in refusal.details or bool(named and is_missing)

    def _failed(self, refusal: Refusal) -> Reply:
        """Raise where every row would fail alike. Any other fault is this row's alone."""
        server, flag, status = self._server, self._flag, refusal.status
        said = self._endpoint.without_key(refusal.message)
        said = textwrap.shorten("".join(c if c.isprintable() else " " for c in said), 200)
        if status == 401 or (status == 403 and not self._has_replied):
            reason = f" ({said})" if status == 403 and said else ""
            raise InputError(f"{server} {self._endpoint.about_the_key()}.{reason}")
        if status in (402, 429):
            raise WhyforError(
                f"{server} is over its rate limit or quota. Wait, or lower {flag}-concurrency. "
                f"{_KEPT}"
            )
        if status in (400, 404) and self._lacks_model(refusal):
            raise InputError(f"{server} serves no model {self.name!r}. Check {flag}. ({said})")
        if status in (404, 405) or status < 400:
            raise InputError(
                f"{server} takes no chat requests there (HTTP {status}). Check {flag}-url, which "
                "usually ends in /v1."
            )
        return Reply("", "error", problem=f"{server} failed with HTTP {status} ({said}).")


def _may_pass(refusal: Refusal) -> bool:
    is_passing = refusal.status in (408, 409, 429) or refusal.status >= 500
    return is_passing and not refusal.row_fault()


def _json_schema(request: Request) -> dict[str, Any]:
    properties = {
        key: {"type": "integer", "enum": list(values)} if values else {"type": "integer"}
        for key, values in (request.form or {}).items()
    }
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": schema},
    }
