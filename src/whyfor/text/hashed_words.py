"""A text's words as an array of hashes, and MinHash signatures of those.

On long chains this is far quicker than the list of strings that `words` gives.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

#: ASCII letters and digits in lower case, with other bytes of UTF-8 as they are, and else zero.
_FOLDED = bytes(b if b > 127 else ord(chr(b).lower()) * chr(b).isalnum() for b in range(256))
#: It starts a character of a script without spaces, or a sign. Each starts a word.
_WIDE = 0xE0
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_RUN = 4
_END = np.zeros(_RUN - 1, np.uint64)


class _WordSpans(NamedTuple):
    starts: np.ndarray
    ends: np.ndarray
    hashes: np.ndarray


class HashedWords(Sequence[str]):
    """Case and punctuation are left out. A word is spelled only when it is asked for."""

    def __init__(self, text: str) -> None:
        plain = text.encode(errors="replace")
        #: Whether it is in the Latin script, but for a few signs.
        self.is_latin = len(plain) < 1.1 * len(text)
        if not self.is_latin:
            plain = text.casefold().encode(errors="replace")
        self._bytes = b"\0" + plain.translate(_FOLDED) + bytes(8)
        self._words: _WordSpans | None = None

    @property
    def words(self) -> _WordSpans:
        if self._words is None:
            self._words = _words_in(self._bytes)
        return self._words

    @property
    def hashes(self) -> np.ndarray:
        return self.words.hashes

    def __len__(self) -> int:
        return len(self.hashes)

    def __contains__(self, word: object) -> bool:
        return f"\0{word}\0".encode() in self._bytes

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return self._bytes[self.words.starts[place] : self.words.ends[place]].decode()


def hashes_of(texts: Sequence[HashedWords]) -> list[np.ndarray]:
    """Hash short texts together, since NumPy's calls cost more than its work."""
    waiting = [text._bytes for text in texts if text._words is None]
    starts, _, hashes = _words_in(b"".join(waiting) or bytes(9))
    cuts = np.searchsorted(starts, np.cumsum([0, *map(len, waiting)])).tolist()
    parts = (hashes[start:end] for start, end in pairwise(cuts))
    return [next(parts) if text._words is None else text.hashes for text in texts]


def _words_in(folded: bytes) -> _WordSpans:
    data = np.frombuffer(folded, np.uint8)
    in_word = data > 0
    cuts = np.flatnonzero((in_word[1:] != in_word[:-1]) | (data[1:] >= _WIDE)) + 1
    opening = np.flatnonzero(in_word[cuts])
    starts, ends = cuts[opening], cuts[opening + 1]
    # A word is known by its length, and its first and last eight bytes.
    lengths = ends - starts
    eight_from = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    hashes = eight_from[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
    long = np.flatnonzero(lengths > 8)
    hashes[long] = _mixed(hashes[long] + lengths[long].astype(np.uint64))
    hashes[long] += eight_from[ends[long] - 8]
    return _WordSpans(starts, ends, _mixed(hashes))


def _mixed(values: np.ndarray) -> np.ndarray:
    values = values * _ODD
    return values ^ (values >> np.uint64(32))


def signatures(texts: Sequence[np.ndarray], slots: int) -> np.ndarray:
    """Return a row of `slots` bytes for each text, which is given as its words' hashes.

    The share of slots in which two rows agree estimates the Jaccard index of their runs of four.
    """
    from rensa import RMinHash

    words = np.concatenate([part for text in texts for part in (text, _END)])
    runs = firsts = words[: -len(_END)]
    for shift in range(1, _RUN):
        runs = _mixed(runs) + words[shift : shift + len(runs)]
    ends = np.cumsum([0, *map(np.count_nonzero, texts)]).astype(np.uint64)
    digests = RMinHash.digest_matrix_from_flat_token_hashes(runs[firsts > 0], ends, slots, 0)
    # One byte of each minimum is enough: two that differ then agree once in 256 times.
    return np.array(digests.to_rows(), np.uint32).astype(np.uint8).reshape(-1, slots)
