"""Stock encoder-decoders behind one interface. What differs among them is in `families`.

The models' own blocks do the work. We call them in order on packed rows, and hand them our
attention through Transformers' attention interface. No hook is set and no state is kept between
calls, so threads can share a backbone.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from transformers.modeling_outputs import BaseModelOutput

from whyfor.models.families import ENCODER_DECODERS
from whyfor.models.families.family import EncoderDecoder
from whyfor.models.packing import Attention, Memory, PackedRows, TargetTree, Tokens
from whyfor.models.pretrained import LanguageModel, pretrained, without_stored_decoding
from whyfor.models.sources import ModelSource, check_family
from whyfor.models.vocabulary import Vocabulary


@dataclass
class FixedStates:
    """One pass's packed states after the fixed blocks, which fine-tunes of one model can share.

    The first model that is given it fills it in, and the others start from there.
    """

    encoder: Tensor | None = None
    decoder: Tensor | None = None


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any
) -> tuple[Tensor, None]:
    packed: Attention = options["packed"]
    query, key, value = (part.squeeze(0).transpose(0, 1) for part in (query, key, value))
    scale, dropout = options["scaling"], options["dropout"]
    if module.is_decoder and not module.is_causal:
        keys, values = (getattr(module, name) for name in options["projections"][1:3])
        return packed.to_memory(query, keys, values, scale, dropout)[None], None
    return packed.within_rows(query, key, value, scale, dropout)[None], None


transformers.AttentionInterface.register("whyfor", _attention)


def _with_config(module: Any, config: Any) -> Any:
    """A stand-in for `module`, with the same weights, whose attention reads another config."""
    parts = {name: _with_config(part, config) for name, part in module._modules.items()}
    if parts == module._modules and "config" not in vars(module):
        return module
    stand_in = copy.copy(module)
    vars(stand_in).pop("forward", None)  # Accelerate's wrapper would call the original
    vars(stand_in).update(_modules=parts, config=config)
    return stand_in


class Backbone(LanguageModel):
    """An encoder-decoder, such as T5 or BART."""

    family: EncoderDecoder

    def __init__(self, model: Any, tokenizer: Any) -> None:
        check_family(model.config.model_type, type(model).__name__)
        super().__init__(model, tokenizer)
        self.family = ENCODER_DECODERS[model.config.model_type]
        self.width: int = model.config.d_model
        #: How many of the encoder's and of the decoder's first blocks never learn.
        self._fixed_in_encoder = self._fixed_in_decoder = 0
        # The model may be the user's, so its own attention stays as it is.
        self._packed_config = copy.deepcopy(model.config)
        self._packed_config._attn_implementation = "whyfor"

    @classmethod
    def load(cls, source: ModelSource | Path, flag: str = "--model") -> "Backbone":
        if isinstance(source, Path):
            source = ModelSource.in_folder(source)
        model, tokenizer = pretrained(transformers.AutoModelForSeq2SeqLM, source, flag)
        backbone = cls(model, tokenizer)
        backbone.family.prepare(model)
        return backbone.eval()

    @cached_property
    def words(self) -> Vocabulary:
        return Vocabulary(self.tokenizer)

    @property
    def depth(self) -> int:
        return len(self.family.blocks(self.model.get_encoder()))

    def fix_lower_half(self) -> None:
        """Hold the encoder's lower half fixed, which spares it the backward pass."""
        self._fixed_in_encoder = self.depth // 2
        blocks = self.family.blocks(self.model.get_encoder())
        blocks[: self._fixed_in_encoder].requires_grad_(False)

    def fix_all_but_top(self) -> None:
        """Let only the decoder's top quarter learn. A step then costs little over a pass."""
        blocks = self.family.blocks(self.model.get_decoder())
        self._fixed_in_encoder, self._fixed_in_decoder = self.depth, len(blocks) * 3 // 4
        self.model.requires_grad_(False)
        blocks[self._fixed_in_decoder :].requires_grad_(True)

    def _layers_to_round(self) -> list[nn.Module]:
        encoder, decoder = map(
            self.family.blocks, (self.model.get_encoder(), self.model.get_decoder())
        )
        fixed = nn.ModuleList(
            [*encoder[: self._fixed_in_encoder], *decoder[: self._fixed_in_decoder]]
        )
        linear = [layer for layer in fixed.modules() if isinstance(layer, nn.Linear)]
        return [*super()._layers_to_round(), *linear]

    def add_token(self, token: str) -> int:
        """The token's id. A new one takes a spare row if there is one; no table ever shrinks."""
        if token not in self.tokenizer.added_tokens_encoder:
            self.tokenizer.add_tokens([token], special_tokens=True)
            vars(self).pop("words", None)
        index: int = self.tokenizer.convert_tokens_to_ids(token)
        if index >= len(self.embeddings):
            self._grow_tables(index + 1)
        return index

    def _grow_tables(self, size: int) -> None:
        # In place, because `resize_token_embeddings` may tie a separate output head (Flan-T5).
        tables = [m for m in self.model.modules() if getattr(m, "weight", None) is self.embeddings]
        noise = torch.Generator().manual_seed(size)
        for weight in dict.fromkeys((self.embeddings, self.model.lm_head.weight)):
            old = weight.data
            fresh = torch.randn(size - len(old), self.width, generator=noise).to(old)
            weight.data = torch.cat([old, old.mean(0) + fresh * old.std(0) / 2])
        for table in tables:
            if isinstance(table, nn.Embedding):
                table.num_embeddings = size
        self.model.lm_head.out_features = self.model.config.vocab_size = size
        self.family.grow(self.model, size)

    def encode(
        self,
        rows: Sequence[Tokens],
        after_block: Callable[[int, Tensor], Tensor] | None = None,
        fixed: FixedStates | None = None,
    ) -> Memory:
        """`after_block(number from 1, states)` may replace the packed states between blocks."""
        stack = self.model.get_encoder()
        layout = PackedRows([len(row) for row in rows], self.device)
        longest = max(layout.lengths)
        ids = torch.tensor(list(chain.from_iterable(rows)), device=self.device)
        bias = self.family.position_bias(stack, longest)
        attention = Attention(layout, None if bias is None else bias[None].contiguous())
        if fixed and fixed.encoder is not None:
            states, done = fixed.encoder, self._fixed_in_encoder
        else:
            states, done = self.family.embed(stack, ids, layout.slots % longest), 0
        for number, block in enumerate(self.family.blocks(stack)[done:], start=done + 1):
            states = self._run(block, states, attention)
            if fixed and number == self._fixed_in_encoder:
                fixed.encoder = states
            if after_block:
                states = after_block(number, states)
        return Memory(self.family.finish(stack, states), layout)

    def log_probs(
        self, memory: Memory, targets: Sequence[Sequence[Tokens]], fixed: FixedStates | None = None
    ) -> Tensor:
        """The log-probability of each of each row's targets, in one flat tensor."""
        stack, config = self.model.get_decoder(), self.model.config
        tree = TargetTree(targets, config.decoder_start_token_id, self.device)
        bias: Tensor | float = 0.0
        if (table := self.family.position_bias(stack, max(tree.layout.lengths))) is not None:
            depths = tree.layout.pad(tree.depths)
            bias = table[:, depths[:, :, None], depths[:, None, :]].transpose(0, 1)
        seen = torch.where(tree.visible[:, None], bias, -torch.inf).contiguous()
        attention = Attention(tree.layout, seen, memory)
        if fixed and fixed.decoder is not None:
            states, done = fixed.decoder, self._fixed_in_decoder
        else:
            states, done = self.family.embed(stack, tree.ids, tree.depths), 0
        for number, block in enumerate(self.family.blocks(stack)[done:], start=done + 1):
            states = self._run(block, states, attention)
            if fixed and number == self._fixed_in_decoder:
                fixed.decoder = states
        logits = self.family.logits(self.model, self.family.finish(stack, states))
        chosen = logits.float().log_softmax(-1)[tree.nodes, tree.following]
        return chosen.new_zeros(tree.count).index_add(0, tree.sequences, chosen)

    def generate(
        self,
        memory: Memory,
        longest: int,
        *,
        shortest: int = 0,
        beams: int = 1,
        no_repeat: int = 0,
        stops: Sequence[int] = (),
    ) -> list[list[int]]:
        """Decode from an encoded batch. An output is its opening, and up to `longest` tokens."""
        start = [self.model.config.decoder_start_token_id, *self.words.opening]
        longest = min(longest, self.longest_input - len(start))
        output = without_stored_decoding(self.model).generate(
            # Always a new record: beam search overwrites the one that it is given.
            encoder_outputs=BaseModelOutput(last_hidden_state=memory.padded),
            attention_mask=memory.layout.mask.long(),
            decoder_input_ids=torch.tensor([start] * len(memory.padded), device=self.device),
            decoder_start_token_id=start[0],
            max_new_tokens=longest,
            min_new_tokens=min(shortest, longest),
            num_beams=beams,
            no_repeat_ngram_size=no_repeat,
            early_stopping=beams > 1,
            eos_token_id=[self.tokenizer.eos_token_id, *stops],
            pad_token_id=self.tokenizer.pad_token_id,
        )
        return output[:, 1:].tolist()

    def _run(self, block: nn.Module, states: Tensor, attention: Attention) -> Tensor:
        # Our attention holds the real biases and memory. The block gets stand-ins, or it would
        # work out its own for the whole packed length.
        stand_in = states.new_zeros(1, 1, self.width)
        options: dict[str, Any] = {"attention_mask": None, "packed": attention}
        options |= {"projections": self.family.projections, **self.family.block_options(stand_in)}
        if attention.memory is not None:
            options["encoder_hidden_states"] = stand_in
        block = _with_config(block, self._packed_config)
        if self.checkpointing and torch.is_grad_enabled():
            output = checkpoint(block, states[None], use_reentrant=False, **options)
        else:
            output = block(states[None], **options)
        return self.family.block_states(output).squeeze(0)
