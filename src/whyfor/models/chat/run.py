"""Choose a text generator, and get its replies through the cache."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, TypeVar

from whyfor.core.cache import Entry
from whyfor.core.errors import WhyforError
from whyfor.core.progress import log, progress
from whyfor.models.chat.protocol import (
    Deliver,
    Message,
    Prompt,
    Reply,
    Request,
    TextGenerator,
    defused,
)
from whyfor.models.chat.server import CONCURRENCY, TIMEOUT, ServerGenerator
from whyfor.models.hardware import choose, remembered_precision
from whyfor.models.sources import DECODER, locate

if TYPE_CHECKING:
    from whyfor.models.chat.chat_model import ChatModel

_VERSION = 2
#: So many prompts go first, and show whether the rest are worth paying for.
_TRIAL = 8
#: So many cached replies are asked for again, to see whether a served model is still the same.
_SPOT_CHECKS = 4
#: A model that thinks gets so many tokens more.
_THINKING_TOKENS = 4096
#: Greedy replies drift apart as they go on, when a server batches them differently.
_STABLE_CHARACTERS, _STABLE_LOG_CHANCE = 60, 0.5

Item = TypeVar("Item")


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
    request: Request,
    *,
    label: str = "Writing",
    check_trial: Callable[[list[Reply]], None] | None = None,
) -> list[Reply]:
    """A reply to each prompt. Each is cached as it arrives, so a stopped run goes on from there.

    `check_trial` sees the first few replies, and may raise before the rest are asked for.
    """
    safe = [tuple(Message(role, defused(text)) for role, text in prompt) for prompt in prompts]
    distinct: list[Prompt] = list(dict.fromkeys(safe))
    cache = _ReplyCache(generator, request)
    replies = cache.read(distinct)
    if generator.is_served and replies:
        replies = _checked_against_the_server(generator, request, cache, replies)

    trial = _spread(distinct, _TRIAL) if generator.is_served or check_trial else distinct
    if waiting := [prompt for prompt in distinct if prompt not in replies]:
        with progress(label, len(waiting)) as advance:

            def keep(prompt: Prompt, reply: Reply) -> None:
                replies[prompt] = reply
                cache.write(prompt, reply)
                advance(1)

            _ask(generator, [prompt for prompt in trial if prompt not in replies], request, keep)
            _check_some_came(generator, [replies[prompt] for prompt in trial])
            if rest := [prompt for prompt in waiting if prompt not in replies]:
                if check_trial:
                    check_trial([replies[prompt] for prompt in trial])
                _ask(generator, rest, request, keep)
    return [replies[prompt] for prompt in safe]


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    """Pick items from all over a list, since a file may be sorted by length or by topic."""
    most = min(most, len(items))
    return [items[number * len(items) // most] for number in range(most)]


def _check_some_came(generator: TextGenerator, replies: Sequence[Reply]) -> None:
    if all(reply.ending == "error" for reply in replies):
        raise WhyforError(f"{generator.name} gave no reply. {replies[0].problem}")


def _ask(
    generator: TextGenerator,
    prompts: Sequence[Prompt],
    request: Request,
    keep: Callable[[Prompt, Reply], None],
) -> None:
    """Ask, and ask again with more room where thoughts have used up the tokens."""
    roomy = replace(request, max_tokens=request.max_tokens + _THINKING_TOKENS)
    cut: dict[Prompt, Reply] = {}
    whole: list[Reply] = []

    def keep_unless_cut(number: int, reply: Reply) -> None:
        if reply.ending == "cut_off" and (reply.thought or generator.thinks is None):
            cut[prompts[number]] = reply
        else:
            if reply.ending == "complete":
                whole.append(reply)
            keep(prompts[number], reply)

    if prompts and not generator.thinks:
        generator.reply_to(prompts, request, keep_unless_cut)
        if any(reply.thought for reply in (*whole, *cut.values())):
            generator.thinks = True
        elif cut:
            # Some templates open the thoughts themselves. Cut off, those look like any other text.
            generator.thinks = _shows_thoughts(generator, next(iter(cut)), roomy)
        elif whole:
            generator.thinks = False
        prompts = list(cut)
    if not generator.thinks:
        for prompt, reply in cut.items():
            keep(prompt, reply)
    elif prompts:

        def keep_finished(number: int, reply: Reply) -> None:
            is_mid_thought = reply.ending == "cut_off" and not reply.thought
            keep(prompts[number], replace(reply, text="") if is_mid_thought else reply)

        generator.reply_to(prompts, roomy, keep_finished)


def _shows_thoughts(generator: TextGenerator, prompt: Prompt, roomy: Request) -> bool:
    """Asked to be brief, a model that does not think ends at once, and costs little."""
    *earlier, (role, text) = prompt
    found: dict[int, Reply] = {}
    brief = [*earlier, Message(role, f"{text}\n\nReply with one word.")]
    generator.reply_to([brief], roomy, found.__setitem__)
    return found[0].thought


class _ReplyCache:
    """Replies are kept under the number of the model that stood behind a server's name."""

    def __init__(self, generator: TextGenerator, request: Request) -> None:
        self._asked = {"by": generator.signature(), "request": asdict(request)}
        self._model = next(number for number in count() if not self._retired(number).is_whole())

    def _retired(self, model: int) -> Entry:
        return Entry.of("retired-model", _VERSION, model=model, **self._asked)

    def _entry(self, prompt: Prompt) -> Entry:
        return Entry.of("reply", _VERSION, prompt=prompt, model=self._model, **self._asked)

    def retire_model(self) -> None:
        self._retired(self._model).value(lambda: True)
        self._model += 1

    def read(self, prompts: Sequence[Prompt]) -> dict[Prompt, Reply]:
        entries = {prompt: self._entry(prompt) for prompt in prompts}
        stored = {prompt: entry.read() for prompt, entry in entries.items() if entry.is_whole()}
        for each in stored.values():  # JSON's keys are texts
            each["digit_chances"] = {int(at): p for at, p in each["digit_chances"].items()}
        return {prompt: Reply(**each) for prompt, each in stored.items()}

    def write(self, prompt: Prompt, reply: Reply) -> None:
        """A failure or a blank may not recur, so it is asked for again."""
        if reply.ending in ("complete", "cut_off"):
            self._entry(prompt).value(lambda: asdict(reply))


def _checked_against_the_server(
    generator: TextGenerator, request: Request, cache: _ReplyCache, cached: dict[Prompt, Reply]
) -> dict[Prompt, Reply]:
    """The cached replies, if the model is still the same. If not, only the few that show it.

    A server's own report is not enough: most say nothing new when a checkpoint is overwritten.
    """
    with_each_text = {reply.text: prompt for prompt, reply in cached.items()}
    varied = _spread([with_each_text[text] for text in sorted(with_each_text)], _SPOT_CHECKS)
    asked = list(dict.fromkeys([*varied, *_spread(list(cached), _SPOT_CHECKS)]))[:_SPOT_CHECKS]
    fresh: dict[Prompt, Reply] = {}
    _ask(generator, asked, request, fresh.__setitem__)
    _check_some_came(generator, list(fresh.values()))
    pairs = [(cached[prompt], new) for prompt, new in fresh.items() if new.ending != "error"]
    reported = {reply.served_by for reply in cached.values()}
    is_reported = any(new.served_by in reported for _, new in pairs)
    differing = sum(not _are_alike(*pair) for pair in pairs) if generator.is_greedy else 0
    if is_reported and 2 * differing < len(pairs):
        return cached
    if len(cached) > len(fresh):
        log.info("%s replies differently now, so its cached replies are not used.", generator.name)
    cache.retire_model()
    for prompt, reply in fresh.items():
        cache.write(prompt, reply)
    return fresh


def _are_alike(old: Reply, new: Reply) -> bool:
    """Two models often give the same score, but hardly ever with the same probabilities."""
    if old.text[:_STABLE_CHARACTERS] != new.text[:_STABLE_CHARACTERS]:
        return False
    for place in sorted(old.digit_chances.keys() & new.digit_chances)[:1]:
        before, now = old.digit_chances[place], new.digit_chances[place]
        for digit in sorted(before, key=before.__getitem__)[-2:]:
            ratio = max(now.get(digit, 0.0), 1e-6) / max(before[digit], 1e-6)
            if abs(math.log(ratio)) > _STABLE_LOG_CHANCE:
                return False
    return True


class LocalGenerator:
    is_served, is_greedy = False, True

    def __init__(
        self, model: str | os.PathLike[str], flag: str, device: str, precision: str
    ) -> None:
        self._source, self._flag, self._device = locate(model, flag, (DECODER,)), flag, device
        self._precision = (
            remembered_precision(device, precision) or choose(device, precision).precision
        )
        self.name = self._source.short_name
        self._revision = self._source.revision()
        # We see the template, so no thoughts can begin unmarked.
        self.thinks: bool | None = False

    def signature(self) -> str:
        return f"{self.name}@{self._revision[:12]},{self._precision}"

    def reply_to(self, prompts: Sequence[Prompt], request: Request, deliver: Deliver) -> None:
        self._model.reply_to(prompts, request, deliver)

    @cached_property
    def _model(self) -> "ChatModel":
        from whyfor.models.chat.chat_model import ChatModel

        return ChatModel(self._source, self._flag, choose(self._device, self._precision))
