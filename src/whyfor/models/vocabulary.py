"""Text to token ids and back. Users' text stays text: a typed `</s>` ends nothing."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer

from whyfor.core.cache import fingerprint


class Vocabulary:
    """A private copy of a tokenizer, which no call reconfigures, so that threads can share it."""

    #: What an output's text starts with.
    indent = ""

    def __init__(self, tokenizer: Any) -> None:
        self._plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._plain.no_padding()
        self._plain.no_truncation()
        self._plain.encode_special_tokens = True
        self._control = set(tokenizer.all_special_ids) | {
            index for index, token in tokenizer.added_tokens_decoder.items() if token.special
        }
        self.unknown: int = tokenizer.unk_token_id
        self.opening, self.end = self._ends(tokenizer)

    def _ends(self, tokenizer: Any) -> tuple[list[int], int]:
        *opening, end = self._plain.encode("").ids
        return opening, end

    def fingerprint(self) -> str:
        return fingerprint(self._plain.to_str())

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [ids for ids, _ in self.encode_with_spans(texts)]

    def encode_with_spans(
        self, texts: Sequence[str]
    ) -> list[tuple[list[int], list[tuple[int, int]]]]:
        encodings = self._plain.encode_batch(list(texts), add_special_tokens=False)
        # T5's word pieces include its control tokens, so they can still be spelled out.
        return [
            ([self.unknown if i in self._control else i for i in each.ids], each.offsets)
            for each in encodings
        ]

    def enclose(self, ids: Sequence[int]) -> list[int]:
        """The ids as a whole input or target: `<s>` before them for BART, `</s>` after."""
        return [*self.opening, *ids, self.end]

    def prompt(self, ids: Sequence[int]) -> list[int]:
        return self.enclose(ids)

    def decode(self, ids: Sequence[int]) -> str:
        return self._plain.decode([i for i in ids if i not in self._control]).strip()
