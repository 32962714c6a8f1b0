"""MinHash signatures, by which alike texts are found without comparing every pair."""

from collections.abc import Sequence

import numpy as np

#: A shingle is this many bytes from the start of a word: about three words, in any script.
_SHINGLE_BYTES = 16
_FIRST_UNSPACED_BYTE = 0xE0
_ODD = np.uint64(0x9E3779B97F4A7C15)


def signatures(texts: Sequence[bytes], slots: int) -> np.ndarray:
    """A row of `slots` bytes for each UTF-8 text, whose words have one space between them.

    The share of slots in which two rows agree estimates the Jaccard index of their shingles.
    """
    from rensa import RMinHash

    padded = [b" " + text + bytes(_SHINGLE_BYTES) for text in texts]
    data = np.frombuffer(b"".join(padded), np.uint8)
    starts = np.flatnonzero((data[:-1] == ord(" ")) | (data[1:] >= _FIRST_UNSPACED_BYTE)) + 1
    eight_from = np.ndarray(max(len(data) - 7, 0), "<u8", data, strides=(1,))
    shingles = _mixed(_mixed(eight_from[starts]) + eight_from[starts + 8])
    ends = np.searchsorted(starts, np.cumsum([0, *map(len, padded)])).astype(np.uint64)
    digests = RMinHash.digest_matrix_from_flat_token_hashes(shingles, ends, slots, 0)
    # One byte of each minimum is enough: two that differ then agree once in 256 times.
    return np.array(digests.to_rows(), np.uint32).astype(np.uint8).reshape(-1, slots)


def _mixed(values: np.ndarray) -> np.ndarray:
    values = values * _ODD
    return values ^ (values >> np.uint64(32))
