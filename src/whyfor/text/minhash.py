"""MinHash signatures, by which alike texts are found without comparing every pair."""

from collections.abc import Sequence

import numpy as np

from whyfor.text.hashed_words import mixed

_RUN = 4
_END = np.zeros(_RUN - 1, np.uint64)


def signatures(texts: Sequence[np.ndarray], slots: int) -> np.ndarray:
    """A row of `slots` bytes for each text, which is given as its words' hashes.

    The share of slots in which two rows agree estimates the Jaccard index of their runs of four.
    """
    from rensa import RMinHash

    words = np.concatenate([part for text in texts for part in (text, _END)])
    runs = firsts = words[: -len(_END)]
    for shift in range(1, _RUN):
        runs = mixed(runs) + words[shift : shift + len(runs)]
    ends = np.cumsum([0, *map(np.count_nonzero, texts)]).astype(np.uint64)
    digests = RMinHash.digest_matrix_from_flat_token_hashes(runs[firsts > 0], ends, slots, 0)
    # One byte of each minimum is enough: two that differ then agree once in 256 times.
    return np.array(digests.to_rows(), np.uint32).astype(np.uint8).reshape(-1, slots)
