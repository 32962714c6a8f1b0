"""The words of a batch of texts as one array of hashes, to find loops and copies in.

Here a word is any run of letters and digits. The pattern in `words` tells them apart more finely,
but it would take twenty times as long over the whole of a long chain.
"""

import struct
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise, starmap

import numpy as np

#: ASCII letters and digits in lower case, with other bytes of UTF-8 as they are, and else zero.
_FOLDED = bytes(b if b > 127 else ord(chr(b).lower()) * chr(b).isalnum() for b in range(256))
#: It starts a character of a script without spaces, or a sign. Each starts a word.
_WIDE = 0xE0
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_RUN = 4
#: These blank words follow each text, so that no run reaches into the next.
_BLANKS = b"\xff" * (_RUN - 1) + b"\0"


class HashedWords:
    """Case and punctuation are left out. NumPy's calls cost more than its work on one text."""

    def __init__(self, texts: Sequence[str]) -> None:
        parts = list(map(_encoded, texts))
        ended = chain.from_iterable((part, _BLANKS) for part in parts)
        self._bytes = b"".join([b"\0", *ended, bytes(8)]).translate(_FOLDED)
        data = np.frombuffer(self._bytes, np.uint8)
        in_word, is_wide = data > 0, data[1:] >= _WIDE
        self._starts = np.flatnonzero((in_word[1:] > in_word[:-1]) | is_wide) + 1
        self._ends = np.flatnonzero(in_word[:-1] & (~in_word[1:] | is_wide)) + 1
        #: Of all the texts' words, end to end, with zeros for the blanks.
        self.hashes = _hashes(data, self._starts, self._ends)
        offsets = accumulate((len(part) + len(_BLANKS) for part in parts), initial=1)
        #: Where each text starts in `hashes`, and where the last one ends.
        self.bounds = np.searchsorted(self._starts, list(offsets))
        self.hashes[self.bounds[1:, None] - np.arange(1, _RUN)] = 0
        #: A hash of the run of four words that starts at each place.
        self.runs = mixed(doubled(doubled(self.hashes, 1), 2))
        #: Where each text's own words stand in `hashes`.
        self.spans = [slice(a, b - _RUN + 1) for a, b in pairwise(self.bounds.tolist())]

    def spelled(self, start: int, end: int) -> list[str]:
        spans = zip(self._starts[start:end].tolist(), self._ends[start:end].tolist(), strict=True)
        return [self._bytes[first:last].decode() for first, last in spans]

    def checksum(self, span: slice) -> bytes:
        """It is equal for texts with the same runs of words, and empty for one with no words."""
        return self.runs[span].sum().tobytes() if span.stop > span.start else b""

    def signatures(self, slots: int) -> list[bytes]:
        """Return a MinHash signature of `slots` bytes for each text.

        The share of slots in which two agree estimates the Jaccard index of their runs of four.
        """
        if not self.spans:
            return []
        from rensa import RMinHash

        own = self.runs[self.hashes[: len(self.runs)] > 0]
        ends = (self.bounds - (_RUN - 1) * np.arange(len(self.bounds))).astype(np.uint64)
        digests = RMinHash.digest_matrix_from_flat_token_hashes(own, ends, slots, 0)
        # One byte of each minimum is enough: two that differ then agree once in 256 times.
        return [row[::4] for row in starmap(struct.Struct(f"<{slots}I").pack, digests.to_rows())]


def _encoded(text: str) -> bytes:
    plain = text.encode(errors="replace")
    is_latin = len(plain) <= 1.1 * len(text)
    return plain if is_latin else text.casefold().encode(errors="replace")


def _hashes(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A word is known by its length, and by its first and last eight bytes."""
    lengths = ends - starts
    eight_from = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    hashes = eight_from[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    long = np.flatnonzero(lengths > 8)
    hashes[long] = (
        mixed(hashes[long] + lengths[long].astype(np.uint64)) + eight_from[ends[long] - 8]
    )
    return mixed(hashes)


def doubled(runs: np.ndarray, width: int) -> np.ndarray:
    """From the hashes of runs of so many words, make those of runs twice as long."""
    longer = runs[:-width] * np.uint64(1_000_003 + 2 * width)
    longer += runs[width:]
    return longer


def mixed(values: np.ndarray) -> np.ndarray:
    values = values * _ODD
    values ^= values >> np.uint64(32)
    return values


def repeats_in(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the places at which a hash comes again, after those at which it last came."""
    # With its place in the low bits, a plain sort does the work of a far slower stable one.
    places = np.uint64(2 ** len(hashes).bit_length() - 1)
    ordered = np.arange(len(hashes), dtype=np.uint64)
    ordered |= hashes & ~places
    ordered.sort()
    same = np.flatnonzero(ordered[1:] ^ ordered[:-1] <= places)
    return (ordered[same] & places).view(np.int64), (ordered[same + 1] & places).view(np.int64)
