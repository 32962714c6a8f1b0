"""What a server's response says: a reply, a fault of one row, or a refusal of an option."""

import json
import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from whyfor.models.chat.protocol import Ending, Reply

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("length", "model_length", "max_tokens"), "cut_off"),
    **dict.fromkeys(("content_filter", "safety", "recitation", "prohibited_content"), "filtered"),
}
#: The model's output is not whole: OpenRouter's and Mistral's word, vLLM's, and DeepSeek's.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
#: Faults of one row, which each server words in its own way.
_ROW_FAULTS: dict[Ending, re.Pattern[str]] = {
    "prompt_too_long": re.compile(
        r"context[ _](?:length|size|window)|prompt is too long|truncate prompt|token count.*exceeds"
        r"|reduce the length",
        re.I,
    ),
    "cut_off": re.compile(r"could not finish the message|max completion tokens reached", re.I),
    "filtered": re.compile(
        r"moderation|flagged|guardrail|content[ _](?:filter|policy|management)|request blocked",
        re.I,
    ),
}
#: What we ask for and can do without, with the words in which servers refuse it. Where a refusal
#: names none of them, they are given up in this order.
OPTIONS = {
    "chat_template_kwargs": re.compile(r"chat_?template_?kwargs|enable_thinking", re.I),
    "reasoning_effort": re.compile(r"reasoning|thinking", re.I),
    "response_format": re.compile(r"response_?format|json[_ ]?(?:schema|mode|valid)|grammar", re.I),
    "logprobs": re.compile(r"logprobs", re.I),
    "system": re.compile(
        r"system.{0,3}(?:role|message|prompt)|'system'|developer instr|roles must alternate", re.I
    ),
    "temperature": re.compile(r"temperature", re.I),
    "max_tokens": re.compile(r"max_completion_tokens|unsupported.*max_tokens", re.I),
}


class Refusal(NamedTuple):
    status: int
    #: The server's message, and with it the error's code and parameter.
    message: str
    details: str

    def row_fault(self) -> Reply | None:
        """The reply to count, if the fault lies in this row and asking again cannot help."""
        if self.status in (401, 402, 404, 429):
            return None
        if self.status == 413:
            return Reply("", "prompt_too_long")
        endings = (ending for ending, words in _ROW_FAULTS.items() if words.search(self.details))
        return Reply.of("", ending) if (ending := next(endings, None)) else None

    def options_named(self) -> list[str]:
        return [name for name, words in OPTIONS.items() if words.search(self.details)]


class Completion(NamedTuple):
    reply: Reply
    #: As the server counted them; 0 if it did not.
    prompt_tokens: int


def read_response(status: int, content: bytes) -> Completion | Refusal | None:
    """`None` if the server answered, but not as a chat server does."""
    try:
        body = json.loads(content)
    except ValueError:
        body = content.decode(errors="replace")
    if isinstance(body, list) and body:  # Gemini wraps an error in a list
        body = body[0]
    if status != 200:
        return _refusal(status, body)
    try:
        if body.get("error"):
            return _refusal(None, body)
        if not body["choices"]:
            return _refusal(None, "The reply has no choices")
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") in _BROKEN_OFF:
            return _refusal(None, choice.get("error") or "The reply broke off")
        return _completion(body, choice)
    except (AttributeError, LookupError, TypeError):
        return None


def _refusal(status: int | None, body: Any) -> Refusal:
    """An error inside a 200 has no status, but may have one as its code."""
    error = (body.get("error") or body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error}
    code, metadata = error.get("code"), error.get("metadata")
    if status is None:
        status = code if isinstance(code, int) and 400 <= code < 600 else 502
    message = str(error.get("message") or error.get("detail") or "")
    details = [message, code, error.get("param")]
    if isinstance(metadata, dict):  # OpenRouter's, which also quotes the user's own text
        details += [metadata.get("raw"), "flagged" if "flagged_input" in metadata else None]
    return Refusal(status, message, " ".join(str(each) for each in details if each))


def _completion(body: Any, choice: Any) -> Completion:
    # Gemini sends no message with a row that it blocks, and adds why to the reason after a colon.
    reason = str(choice.get("finish_reason")).lower().partition(":")[0]
    ending, usage = _ENDINGS.get(reason, "complete"), body.get("usage") or {}
    message = choice["message"] if ending == "complete" else choice.get("message") or {}
    parts = message.get("content") or ""
    if isinstance(parts, str):
        parts = [{"text": parts}]
    said = [part for part in parts if part.get("type", "text") in ("text", "output_text")]
    hidden = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    thoughts = message.get("reasoning_content") or message.get("reasoning") or hidden
    tokens = [
        (
            each["token"],
            {t["token"]: math.exp(t["logprob"]) for t in each.get("top_logprobs") or ()},
        )
        for each in (choice.get("logprobs") or {}).get("content") or ()
    ]
    reply = Reply.of(
        "".join(part["text"] for part in said),
        "filtered" if message.get("refusal") else ending,
        tokens,
        thought=bool(thoughts) or len(said) < len(parts),
    )
    served_by = f"{body.get('model')} {body.get('system_fingerprint')}"
    return Completion(replace(reply, served_by=served_by), usage.get("prompt_tokens") or 0)
