"""What words mean, from a frozen sentence encoder that reads each word by itself."""

import json
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from whyfor.core.cache import Entry
from whyfor.core.progress import tracked
from whyfor.models.sources import ModelSource
from whyfor.text.words import is_stop_word, lemma

_COMMON_WORDS = 14_000
_MOST_REMEMBERED = 100_000
_TEXTS_A_PASS, _MOST_TOKENS = 256, 32
#: Each call sets the tokenizer's padding and truncation, so threads must take turns.
_TOKENIZING = threading.Lock()


class Lexicon:
    def __init__(self, source: ModelSource) -> None:
        self.source = source
        self._vectors: dict[str, np.ndarray] = {}

    @cached_property
    def encoder(self) -> tuple[Any, Any]:
        """The model and its tokenizer."""
        from whyfor.models.pretrained import load_encoder

        return load_encoder(self.source, "--model")

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """`[texts, width]`, each of length 1.

        A plural lies near all other plurals, so a word is moved most of the way to its lemma.
        """
        lemmas = [text if " " in text else lemma(text) or text for text in texts]
        both = self._as_written([*texts, *lemmas])
        mixed = both[: len(texts)] + 2 * both[len(texts) :]
        return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)

    def _as_written(self, texts: Sequence[str]) -> np.ndarray:
        known = self._vectors
        if new := sorted({text for text in texts if text not in known}, key=lambda t: (len(t), t)):
            known.update(zip(new, self._encoded(new), strict=True))
        if len(known) > _MOST_REMEMBERED:
            self._vectors = {}
        return np.stack([known[text] for text in texts])

    def is_unknown(self, text: str) -> bool:
        """Whether it holds characters that the encoder has no token for."""
        tokenizer = self.encoder[1]
        with _TOKENIZING:
            return tokenizer.unk_token in tokenizer.tokenize(text)

    @cached_property
    def common(self) -> tuple[list[str], np.ndarray]:
        """The encoder's commonest whole words, and their vectors."""
        folder = Entry.of("common-words", 1, model=self.source.revision()).make(self._write_common)
        words = json.loads((folder / "words.json").read_bytes())
        vectors = load_file(folder / "vectors.safetensors")["vectors"]
        self._vectors.update(zip(words, vectors, strict=True))
        return words, self.vectors(words)

    def _write_common(self, folder: Path, _scratch: Path) -> None:
        numbers = self.encoder[1].get_vocab()
        # Pieces are numbered from the commonest. Ġ and ▁ mark a word's start.
        pieces = dict.fromkeys(piece.lstrip("Ġ▁") for piece in sorted(numbers, key=numbers.get))
        whole = (word for word in pieces if word.isascii() and word.isalpha() and word.islower())
        words = [word for word in whole if len(word) > 2 and not is_stop_word(word)][:_COMMON_WORDS]
        (folder / "words.json").write_text(json.dumps(words))
        save_file({"vectors": self._encoded(words)}, folder / "vectors.safetensors")

    def _encoded(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        model, tokenizer = self.encoder
        starts = range(0, len(texts), _TEXTS_A_PASS)
        found = []
        for start in tracked(starts, "Reading words") if len(starts) > 8 else starts:
            with _TOKENIZING:
                batch = tokenizer(
                    list(texts[start : start + _TEXTS_A_PASS]),
                    padding=True,
                    truncation=True,
                    max_length=_MOST_TOKENS,
                    return_tensors="pt",
                )
            with torch.no_grad():
                states = model(**batch).last_hidden_state * batch["attention_mask"][..., None]
            found.append(torch.nn.functional.normalize(states.sum(1)).numpy())
        return np.concatenate(found)
