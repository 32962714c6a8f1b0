"""Choose a text generator, and get its replies through the cache."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace

from whyfor.core.cache import Entry
from whyfor.core.progress import progress
from whyfor.generation.local import LocalGenerator
from whyfor.generation.protocol import Message, Prompt, Reply, TextGenerator, defused
from whyfor.generation.server import CONCURRENCY, TIMEOUT, ServerGenerator

_VERSION = 1


def open_generator(
    model: str | os.PathLike[str],
    url: str | None = None,
    *,
    flag: str,
    device: str = "auto",
    precision: str = "fp32",
    timeout: float = TIMEOUT,
    concurrency: int = CONCURRENCY,
) -> TextGenerator:
    """The server at `url`, or else a local model. Nothing is loaded or sent yet.

    Messages name `flag` as the model's, and `{flag}-url`, `-timeout` and `-concurrency`.
    """
    if url is None:
        return LocalGenerator(model, flag, device, precision)
    return ServerGenerator(os.fspath(model), url, flag, timeout, concurrency)


def generate(
    generator: TextGenerator,
    prompts: Sequence[Prompt],
    max_tokens: int,
    *,
    first_tokens: int = 0,
    label: str = "Writing",
) -> list[Reply]:
    """A reply to each prompt. Each is cached as it arrives, so a stopped run repeats none."""
    safe = [tuple(Message(role, defused(text)) for role, text in prompt) for prompt in prompts]
    asked = {"by": generator.signature(), "max_tokens": max_tokens, "first_tokens": first_tokens}
    entries = {prompt: Entry.of("reply", _VERSION, prompt=prompt, **asked) for prompt in safe}
    replies = {prompt: Reply(**e.read()) for prompt, e in entries.items() if e.is_whole()}
    if waiting := [prompt for prompt in entries if prompt not in replies]:
        with progress(label, len(waiting)) as advance:

            def keep(number: int, reply: Reply) -> None:
                if not reply.text and reply.ending == "complete":
                    reply = replace(reply, ending="empty")
                replies[waiting[number]] = reply
                # A refusal or a blank may not recur. A blank that used up its tokens was paid for.
                if reply.text or reply.ending == "cut_off":
                    entries[waiting[number]].value(lambda: asdict(reply))
                advance(1)

            generator.reply_to(waiting, max_tokens, first_tokens, keep)
    return [replies[prompt] for prompt in safe]
