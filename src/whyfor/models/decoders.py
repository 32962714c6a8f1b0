"""Any decoder-only model of Transformers, behind the calls that scoring makes of a `Backbone`."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

from whyfor.core.errors import InputError, is_out_of_memory
from whyfor.models.families import DECODER_ONLY
from whyfor.models.packing import Tokens
from whyfor.models.pretrained import LanguageModel, pretrained, without_stored_decoding
from whyfor.models.sources import ModelSource, has_unlearnt_template
from whyfor.models.vocabulary import Vocabulary

_ASKED, _ANSWERED = "WHYFORQUESTION", "WHYFORANSWER"
#: Rows are padded together only if the shortest has this share of the longest's tokens.
_ALIKE = 0.75
#: Tests hold both shortcuts exact for these, which spares them eight passes at each load.
_PLAIN_TYPES = ("gpt2", "llama", "mistral", "qwen2", "qwen3")
#: Two prompts and two answers.
_TRIED = ("Why does salt melt ice on a road", "What is the sea made of", " It is so", " Of water")


class Conversation(Vocabulary):
    """Frames a prompt with the chat template, if there is one. A user's text never enters it."""

    def __init__(self, tokenizer: Any, use_template: bool = True) -> None:
        self._has_template = use_template and bool(tokenizer.chat_template)
        super().__init__(tokenizer)

    def _ends(self, tokenizer: Any) -> tuple[list[int], int]:
        def ids(text: str) -> list[int]:
            return tokenizer.encode(text, add_special_tokens=False)

        def rendered(*said: str) -> str:
            roles = zip(("user", "assistant"), said, strict=False)
            return tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in roles],
                tokenize=False,
                add_generation_prompt=len(said) == 1,
                enable_thinking=False,
                date_string="1 Jan 2025",  # some templates would write today's
            )

        ends = [tokenizer.eos_token_id]
        if self._has_template:
            self.before, self.after = map(ids, rendered(_ASKED).split(_ASKED))
            closing = ids(rendered(_ASKED, _ANSWERED).partition(_ANSWERED)[2])
            ends = [token for token in closing if token in self._control] + ends
        else:
            self.before = [
                token for token in tokenizer.encode("") if token == tokenizer.bos_token_id
            ]
            self.after, self.indent = ids("\nAnswer:"), " "
        if ends[0] is None:
            raise InputError("This model's tokenizer has no token that ends an answer (eos_token).")
        return [], ends[0]

    def prompt(self, ids: Sequence[int]) -> list[int]:
        return [*self.before, *ids, *self.after]


class Decoder(LanguageModel):
    """Rows are padded on the left, so that their answers line up at the end.

    That, and reading a prompt once for all its choices, are tried on a model as it loads. A
    recurrent one may read its padding, or keep a state that cannot be copied.
    """

    family = DECODER_ONLY

    def __init__(self, model: Any, tokenizer: Any, use_template: bool = True) -> None:
        super().__init__(model, tokenizer)
        self.words = Conversation(tokenizer, use_template)
        # Looked up, because a model swallows a keyword that it does not know.
        takes = inspect.signature(model.forward).parameters
        self._cache_keyword = next((k for k in ("cache", "past_key_values") if k in takes), "")
        self._takes_positions = "position_ids" in takes
        is_plain = model.config.model_type in _PLAIN_TYPES
        self._skips_padding, self._shares_prompts = (True, True) if is_plain else self._shortcuts()

    @classmethod
    def load(cls, source: ModelSource | Path) -> "Decoder":
        if isinstance(source, Path):
            source = ModelSource.in_folder(source)
        model, tokenizer = load_causal(source, "--model")
        return cls(model, tokenizer, not has_unlearnt_template(source)).eval()

    @torch.no_grad()
    def _shortcuts(self) -> tuple[bool, bool]:
        """Whether padding on the left, and a shared prompt, give what each row gives alone."""
        long, short, *answers = (ids[:6] for ids in self.words.encode(_TRIED))
        prompts: list[Tokens] = [long, short[:3]]
        targets: list[Sequence[Tokens]] = [[answers[0]], [answers[0], answers[1][:2]]]

        def agrees(score: Callable[..., Tensor]) -> bool:
            try:
                return score(prompts, targets).allclose(alone, 1e-4, 1e-3, equal_nan=True)
            except Exception:  # each family fails in a way of its own
                return False

        refusal = f"{self.model.config.model_type} models cannot be used as decoder-only ones"
        try:
            rows = [(p, t) for p, row in zip(prompts, targets, strict=True) for t in row]
            alone = torch.cat([self._padded_after([p], [[t]]) for p, t in rows])
            # Rows of one shape are rounded alike, even by a model that is quantized.
            one, other = (
                self._read(*self._padded([[*short, last]]), 0, use_cache=False).logits[:, :-1]
                for last in (answers[0][-1], answers[1][-1])
            )
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise InputError(f"{refusal}: plain text raises {error!r}. Choose another.") from error
        if not one.allclose(other, 1e-4, 1e-3, equal_nan=True):
            raise InputError(f"{refusal}: a token's score depends on later ones. Choose another.")
        skips_padding = agrees(self._with_prompts)
        return skips_padding, skips_padding and agrees(self._after_prompts)

    def encode(self, rows: Sequence[Tokens]) -> Sequence[Tokens]:
        """There is no encoder: a prompt is read together with what follows it."""
        return rows

    def log_probs(self, prompts: Sequence[Tokens], targets: Sequence[Sequence[Tokens]]) -> Tensor:
        """The log-probability of each of each row's targets, in one flat tensor."""
        found: dict[int, Tensor] = {}
        for rows in _of_like_length(
            [len(p) + len(t[0]) for p, t in zip(prompts, targets, strict=True)]
        ):
            own = [targets[n] for n in rows]
            score = self._with_prompts if self._skips_padding else self._padded_after
            if self._shares_prompts and max(map(len, own)) > 1:
                score = self._after_prompts
            sums = score([prompts[n] for n in rows], own)
            found.update(zip(rows, sums.split([len(each) for each in own]), strict=True))
        return torch.cat([found[n] for n in range(len(prompts))])

    def _with_prompts(self, prompts: list[Tokens], targets: list[Sequence[Tokens]]) -> Tensor:
        pairs = [(p, target) for p, row in zip(prompts, targets, strict=True) for target in row]
        wanted, counted = self._padded([target for _, target in pairs])
        ids, mask = self._padded([[*prompt, *target[:-1]] for prompt, target in pairs])
        logits = self._read(ids, mask, wanted.shape[1], use_cache=False).logits
        return _summed(logits[:, -wanted.shape[1] :], wanted, counted)

    def _padded_after(self, prompts: list[Tokens], targets: list[Sequence[Tokens]]) -> Tensor:
        """Right for any causal model, at the cost of more logits."""
        pairs = [(p, target) for p, row in zip(prompts, targets, strict=True) for target in row]
        ids, mask = self._padded([[*prompt, *target] for prompt, target in pairs], left=False)
        counted = self._padded([[0] * len(p) + [1] * len(t) for p, t in pairs], left=False)[0]
        last = ids.shape[1] - min(map(len, prompts))
        logits = self._read(
            ids[:, :-1], torch.ones_like(mask[:, :-1]), last, use_cache=False
        ).logits
        return _summed(logits[:, -last:], ids[:, -last:], (counted * mask)[:, -last:])

    def _after_prompts(self, prompts: list[Tokens], targets: list[Sequence[Tokens]]) -> Tensor:
        """A prompt is read once for all its choices."""
        ids, mask = self._padded([prompt[:-1] for prompt in prompts])
        cache = getattr(self._read(ids, mask, 1, use_cache=True), self._cache_keyword)
        owners = [n for n, row in enumerate(targets) for _ in row]
        cache.reorder_cache(torch.tensor(owners, device=self.device))
        flat = list(chain.from_iterable(targets))
        wanted, counted = self._padded(flat, left=False)
        fed = [[prompts[n][-1], *target[:-1]] for n, target in zip(owners, flat, strict=True)]
        ids, mask = self._padded(fed, left=False)[0], torch.cat([mask[owners], counted], 1)
        logits = self._read(ids, mask, 0, use_cache=True, **{self._cache_keyword: cache}).logits
        return _summed(logits, wanted, counted)

    def _read(self, ids: Tensor, mask: Tensor, last: int, **cache: Any) -> Any:
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        return self.model(
            ids, attention_mask=mask, position_ids=positions, logits_to_keep=last, **cache
        )

    def _padded(self, rows: Sequence[Tokens], left: bool = True) -> tuple[Tensor, Tensor]:
        side = "left" if left else "right"
        pad = torch.nn.utils.rnn.pad_sequence
        ids = [torch.tensor(row, device=self.device) for row in rows]
        return pad(ids, True, self.words.end, side), pad(
            list(map(torch.ones_like, ids)), True, 0, side
        )

    def generate(
        self, prompts: Sequence[Tokens], longest: int, *, stops: Sequence[int] = ()
    ) -> list[list[int]]:
        """Greedily."""
        if not self._skips_padding and len(set(map(len, prompts))) > 1:
            return [self.generate([prompt], longest, stops=stops)[0] for prompt in prompts]
        ids, mask = self._padded(prompts)
        output = without_stored_decoding(self.model).generate(
            ids,
            attention_mask=mask,
            max_new_tokens=longest,
            eos_token_id=[self.words.end, *stops],
            pad_token_id=self.words.end,
        )
        return output[:, ids.shape[1] :].tolist()


def load_causal(source: ModelSource, flag: str) -> tuple[Any, Any]:
    """Of one that can also see, Transformers may offer only the whole model."""
    is_listed = source.config()["model_type"] in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    if is_listed or "vision_config" not in source.config():
        return pretrained(transformers.AutoModelForCausalLM, source, flag)
    return pretrained(transformers.AutoModelForImageTextToText, source, flag)


def _summed(logits: Tensor, wanted: Tensor, counted: Tensor) -> Tensor:
    rows, places = counted.nonzero().T
    losses = torch.nn.functional.cross_entropy(
        logits[rows, places].float(), wanted[rows, places], reduction="none"
    )
    return losses.new_zeros(len(wanted)).index_add(0, rows, -losses)


def _of_like_length(lengths: list[int]) -> Iterator[list[int]]:
    taken: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        if taken and lengths[index] < _ALIKE * lengths[taken[0]]:
            yield taken
            taken = []
        taken.append(index)
    yield taken
