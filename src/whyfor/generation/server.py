"""A chat model behind an OpenAI-compatible server, such as llama.cpp, vLLM or Ollama."""

import math
import os
import re
import textwrap
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

from whyfor.core.errors import InputError, WhyforError
from whyfor.core.extras import installed, require
from whyfor.generation.protocol import Ending, Prompt, Reply

KEY_VARIABLE = "OPENAI_API_KEY"
TIMEOUT, CONCURRENCY = 120.0, 4
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ENDINGS: dict[str | None, Ending] = {"length": "cut_off", "content_filter": "filtered"}
#: Each server words this its own way.
_PAST_THE_WINDOW = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.I)
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)


class ServerGenerator:
    def __init__(self, name: str, url: str, flag: str, timeout: float, concurrency: int) -> None:
        self.name, self._url, self._flag = name, _checked(url, flag), flag
        self._timeout, self._concurrency = timeout, concurrency
        installed("openai", "openai")
        #: Parameters that this server has said it does not take.
        self._refused: set[str] = set()

    def signature(self) -> str:
        return f"{self.name}@{self._url}"

    def reply_to(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int,
        first_tokens: int,
        deliver: Callable[[int, Reply], None],
    ) -> None:
        openai = require("openai", "openai")
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        client = openai.OpenAI(
            base_url=self._url,
            api_key=key or "none",  # the client insists on one; a local server ignores it
            timeout=self._timeout,
            # A redirect would send the text to an address that nobody named. So would a proxy
            # from the environment, if the server is on this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=urlsplit(self._url).hostname not in _THIS_MACHINE
            ),
        )
        stopped, one_at_a_time = threading.Event(), threading.Lock()

        def ask(number: int) -> None:
            if stopped.is_set():
                return
            try:
                reply = self._reply(client, prompts[number], max_tokens, first_tokens)
            except openai.OpenAIError as error:
                stopped.set()
                raise self._explained(error, key) from None  # its text may quote the key
            with one_at_a_time:
                deliver(number, reply)

        # Requests under way are paid for, so the pool waits for them even after a fault.
        with client, ThreadPoolExecutor(self._concurrency) as pool:
            try:
                for request in as_completed([pool.submit(ask, n) for n in range(len(prompts))]):
                    request.result()
            finally:
                stopped.set()

    def _reply(self, client: Any, prompt: Prompt, max_tokens: int, first_tokens: int) -> Reply:
        from openai import APIStatusError

        refused = set(self._refused)
        # Local servers know the older name, and some hosted models only the newer.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        options: dict[str, Any] = {limit: max_tokens}
        if "temperature" not in refused:
            options["temperature"] = 0
        if first_tokens and refused.isdisjoint({"logprobs", "top_logprobs"}):
            options |= {"logprobs": True, "top_logprobs": first_tokens}
        messages = [message._asdict() for message in prompt]
        try:
            return _read(
                client.chat.completions.create(model=self.name, messages=messages, **options)
            )
        except APIStatusError as error:
            if error.status_code == 413 or _PAST_THE_WINDOW.search(error.message):
                return Reply("", "prompt_too_long")
            if error.code == "content_filter":
                return Reply("", "filtered")
            if error.status_code == 400 and error.param in options.keys() - refused:
                self._refused.add(str(error.param))
                return self._reply(client, prompt, max_tokens, first_tokens)
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{self._url} answered, but not with a chat completion. Check {self._flag}-url, "
                "which usually ends in /v1."
            ) from None

    def _explained(self, error: Exception, key: str) -> WhyforError:
        from openai import APIStatusError, APITimeoutError

        server, flag = f"The server at {self._url}", self._flag
        kept = "The replies so far are cached."
        if isinstance(error, APITimeoutError):
            return WhyforError(
                f"{server} did not answer in {self._timeout:g} s. Raise {flag}-timeout, or lower "
                f"{flag}-concurrency. {kept}"
            )
        if not isinstance(error, APIStatusError):
            return WhyforError(f"{server} cannot be reached. Start it, or check {flag}-url.")
        status, body = error.status_code, error.body
        said = str(body.get("message") or body.get("detail") if isinstance(body, dict) else body)
        said = said.replace(key, "[key]") if key else said
        said = textwrap.shorten("".join(c if c.isprintable() else " " for c in said), 200)
        if status in (401, 403):
            fault = (
                f"refused the key in {KEY_VARIABLE}" if key else f"wants a key in {KEY_VARIABLE}"
            )
            return InputError(f"{server} {fault}.")
        if status == 429:
            return WhyforError(
                f"{server} is over its rate limit or quota. Wait, or lower {flag}-concurrency. "
                f"{kept}"
            )
        if status in (400, 404) and (self.name in said or error.code == "model_not_found"):
            return InputError(f"{server} serves no model {self.name!r}. Check {flag}. ({said})")
        if status in (404, 405) or status < 400:
            return InputError(
                f"{server} takes no chat requests there (HTTP {status}). Check {flag}-url, which "
                "usually ends in /v1."
            )
        return WhyforError(f"{server} failed with HTTP {status} ({said}). {kept}")


def _checked(url: str, flag: str) -> str:
    """The address is shown and stored, so it may hold no secret. Nor is a wrong one quoted."""
    try:
        parts = urlsplit(url := url.strip())
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole or not url.isprintable():
        raise InputError(f"{flag}-url takes an address such as http://localhost:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"{flag}-url takes no user, password or query. Put a key in {KEY_VARIABLE}."
        )
    return url.rstrip("/")


def _read(completion: Any) -> Reply:
    choice = completion.choices[0]
    first_tokens: dict[str, float] = {}
    tokens = choice.logprobs and choice.logprobs.content
    for each in (tokens[0].top_logprobs or ()) if tokens else ():
        first_tokens[each.token] = first_tokens.get(each.token, 0.0) + math.exp(each.logprob)
    text = _THOUGHTS.sub("", choice.message.content or "").strip()
    whole = text.encode(errors="replace").decode()  # JSON can carry half of a character
    return Reply(whole, _ENDINGS.get(choice.finish_reason, "complete"), first_tokens or None)
