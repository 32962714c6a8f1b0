"""Greedy decoding with a Transformers chat model, many prompts at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
import torch.nn.functional as F
from jinja2 import TemplateError
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from whyfor.core.errors import InputError
from whyfor.core.progress import log
from whyfor.data.chats import untagged
from whyfor.models.batches import passes
from whyfor.models.chat.protocol import (
    DIGIT_TOKEN,
    Deliver,
    Ending,
    Message,
    Prompt,
    Reply,
    Request,
    without_system_role,
)
from whyfor.models.decoders import Decoder, load_causal
from whyfor.models.hardware import Hardware, keeping_freed_memory
from whyfor.models.sources import ModelSource, has_unlearnt_template

#: Decoding is bound by reading the weights, so many prompts share each read.
_TOKENS_A_PASS = 12_000
_PLACEHOLDER = re.compile(r"WHYFORMESSAGE(\d+)X")
_LAST_TAG = re.compile(r"<([\w:]+)>\s*\Z")
#: A prompt is too long if it leaves fewer tokens than this, or than were asked for.
_LEAST_ROOM = 256
_TOP_TOKENS = 10
_ATTENTION = "whyfor_grouped_sdpa"


class ChatModel(Decoder):
    def __init__(self, source: ModelSource, flag: str, hardware: Hardware) -> None:
        model, tokenizer = load_causal(source, flag)
        if not tokenizer.chat_template:
            raise InputError(
                f"{source.name} has no chat template. Give {flag} a chat model, such as "
                "HuggingFaceTB/SmolLM2-360M-Instruct."
            )
        super().__init__(model, tokenizer)
        if has_unlearnt_template(source):
            log.warning(
                f"{source.name} is a base model: it has a chat template, but never learnt to "
                f"follow it. Give {flag} its instruction-tuned sibling."
            )
        self.eval().to(hardware.device)
        _share_keys(model)
        self._hardware = hardware
        stated = model.generation_config.eos_token_id
        self._ends = {self.words.end, *(stated if isinstance(stated, list) else [stated])}

    def reply_to(self, prompts: Sequence[Prompt], request: Request, deliver: Deliver) -> None:
        """A reply in a form is begun for the model, which then has only the numbers to write."""
        start = f'{{"{next(iter(request.form))}":' if request.form else ""
        rows = {}
        for number, prompt in enumerate(prompts):
            ids = self.token_ids(prompt, start)
            if len(ids) + min(request.max_tokens, _LEAST_ROOM) > self.longest_input:
                deliver(number, Reply("", "prompt_too_long"))
            else:
                rows[number] = ids
        by_length = sorted(rows, key=lambda number: len(rows[number]))
        decode = self._decode if self._shares_prompts else self._decode_each
        with torch.inference_mode(), self._hardware.autocast(), keeping_freed_memory():
            for batch in passes(
                by_length, lambda n: len(rows[n]) + request.max_tokens, _TOKENS_A_PASS
            ):
                room = min(
                    request.max_tokens, self.longest_input - max(len(rows[n]) for n in batch)
                )
                for row, draft in decode([rows[n] for n in batch], room, bool(request.form)):
                    deliver(batch[row], self._reply(start, draft))

    def _reply(self, start: str, draft: "_PartialReply") -> Reply:
        """The tags of thoughts may be control tokens, which plain decoding leaves out."""
        ending: Ending = "complete" if draft.is_finished else "cut_off"
        marked = self.tokenizer.decode(draft.ids)
        if start:
            pieces = [self.tokenizer.decode([token]) for token in draft.ids]
            tokens = [(start, {}), *zip(pieces, draft.likeliest, strict=True)]
            return Reply.of(start + "".join(pieces), ending, tokens)
        has_thoughts = untagged(marked).reply is not None
        return Reply.of(marked if has_thoughts else self.words.decode(draft.ids), ending)

    def token_ids(self, prompt: Prompt, start: str = "") -> list[int]:
        """The template sees only placeholders, so no message can spell a control token."""
        held = [Message(role, f"WHYFORMESSAGE{n}X") for n, (role, _) in enumerate(prompt)]
        try:
            framed = self._framed(held)
        except TemplateError:
            framed = self._framed(without_system_role(held))
        # R1's and QwQ's templates open the thoughts whatever they are told. We close them.
        if untagged(framed).flaw == "unclosed_think" and (opened := _LAST_TAG.search(framed)):
            framed = f"{framed.rstrip()}\n\n</{opened[1]}>\n\n"
        ids: list[int] = []
        for place, piece in enumerate(_PLACEHOLDER.split(framed + start)):
            if place % 2:
                ids += self.words.encode([prompt[int(piece)].content])[0]
            else:
                ids += self.tokenizer.encode(piece, add_special_tokens=False)
        return ids

    def _framed(self, prompt: Prompt) -> str:
        return self.tokenizer.apply_chat_template(
            [message._asdict() for message in prompt],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            date_string="1 Jan 2025",  # some templates would write today's
        )

    def _decode(
        self, prompts: list[list[int]], max_tokens: int, is_form: bool
    ) -> Iterator[tuple[int, "_PartialReply"]]:
        """A row leaves the batch when its reply ends."""
        ids, mask, cache = self._after_shared_start(prompts)
        rows, drafts = list(range(len(prompts))), [_PartialReply() for _ in prompts]
        while True:
            output = self._read(ids, mask, 1, use_cache=True, **{self._cache_keyword: cache})
            cache, logits = getattr(output, self._cache_keyword), output.logits[:, -1].float()
            chosen, going_on = logits.argmax(1), []
            for place, (row, token) in enumerate(zip(rows, chosen.tolist(), strict=True)):
                self._extend(drafts[row], token, logits[place] if is_form else None)
                if drafts[row].is_finished or len(drafts[row].ids) == max_tokens:
                    yield row, drafts[row]
                else:
                    going_on.append(place)
            if not going_on:
                return
            if len(going_on) < len(rows):
                cache.reorder_cache(torch.tensor(going_on, device=self.device))
            rows, ids = [rows[place] for place in going_on], chosen[going_on, None]
            mask = torch.cat([mask[going_on], torch.ones_like(ids)], 1)

    def _decode_each(
        self, prompts: list[list[int]], max_tokens: int, is_form: bool
    ) -> Iterator[tuple[int, "_PartialReply"]]:
        """Decode one prompt at a time, since only Transformers can carry a recurrent state on."""
        for row, prompt in enumerate(prompts):
            (ids,) = self.generate([prompt], max_tokens, stops=list(self._ends - {None}))
            read = self._read(*self._padded([prompt + ids[:-1]]), len(ids), use_cache=False)
            draft = _PartialReply()
            for token, logits in zip(ids, read.logits[0, -len(ids) :].float(), strict=True):
                if not draft.is_finished:
                    self._extend(draft, token, logits if is_form else None)
            yield row, draft

    def _extend(self, draft: "_PartialReply", token: int, logits: Tensor | None) -> None:
        """`logits` are given for a reply in a form, which ends at its closing brace."""
        draft.is_finished = token in self._ends
        if not draft.is_finished:
            draft.ids.append(token)
            if logits is not None:
                piece = self.tokenizer.decode([token])
                draft.is_finished = "}" in piece
                draft.likeliest.append(self._likeliest(logits) if DIGIT_TOKEN.match(piece) else {})

    def _after_shared_start(self, prompts: list[list[int]]) -> tuple[Tensor, Tensor, Any]:
        """Read the instructions that all prompts start with once. Gives what is left to read."""
        config = self.model.config.get_text_config()
        layers = getattr(config, "layer_types", None)
        windowed = getattr(config, "sliding_window", None) or getattr(config, "window_size", None)
        # The padding then lies in the middle. Only full attention, told the positions, can skip it.
        attends_fully = set(layers) == {"full_attention"} if layers else not windowed
        shared: list[int] = []
        if attends_fully and self._takes_positions and len(prompts) > 1:
            columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
            shared = [ids[0] for ids in takewhile(lambda ids: len(set(ids)) == 1, columns)]
        ids, mask = self._padded([prompt[len(shared) :] for prompt in prompts])
        if not shared:
            return ids, mask, None
        start, seen = self._padded([shared])
        cache = getattr(self._read(start, seen, 1, use_cache=True), self._cache_keyword)
        cache.reorder_cache(torch.zeros(len(prompts), dtype=torch.long, device=self.device))
        return ids, torch.cat([seen.expand(len(prompts), -1), mask], 1), cache

    def _likeliest(self, logits: Tensor) -> dict[str, float]:
        found: dict[str, float] = {}
        chances, tokens = logits.softmax(0).topk(_TOP_TOKENS)
        for token, chance in zip(tokens.tolist(), chances.tolist(), strict=True):
            text = self.tokenizer.decode([token])
            found[text] = found.get(text, 0.0) + chance
        return found


@dataclass
class _PartialReply:
    """A reply while it is written."""

    ids: list[int] = field(default_factory=list)
    #: Of a reply in a form: for each token that is a digit, its rivals' probabilities.
    likeliest: list[dict[str, float]] = field(default_factory=list)
    is_finished: bool = False


def _share_keys(model: Any) -> None:
    """Under a mask, Transformers copies the cached keys and values for each head that shares them.

    It does so at every token. On a CPU those heads go in as further queries instead.
    """
    if model.device.type == "cpu" and model.config._attn_implementation == "sdpa":
        AttentionInterface.register(_ATTENTION, _attend)
        AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
        model.set_attn_implementation(_ATTENTION)


def _attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    rows, heads, length, width = query.shape
    if length > 1 or mask is None or mask.shape[1] > 1:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    grouped = query.reshape(rows, key.shape[1], -1, width)
    found = F.scaled_dot_product_attention(grouped, key, value, mask, scale=options.get("scaling"))
    return found.reshape(rows, 1, heads, -1), None
