"""Rows that repeat another: the same question, the same ending, and nearly the same words.

MinHash finds each row's likeliest original among the earlier rows. That pair is then compared.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from whyfor.data.examples import passage_key
from whyfor.rationales.audit.facts import RowFacts
from whyfor.text.checking.numbers import number_of
from whyfor.text.hashed_words import HashedWords, hashes_of, signatures
from whyfor.text.overlap import respelled, same_question, words_in
from whyfor.text.wording import WordCache
from whyfor.text.words import folded

#: A sketch is a signature of the rationale, one of the question, and a short text's words.
_SLOTS, _BANDS = 128, 32
_SIGNED = _SLOTS + _BANDS
#: Longer texts are compared by their signatures, which is too rough for a few sentences.
_SHORT_CHARACTERS = 1500
_JACCARD = 0.6
_PAIRS_AT_ONCE = 50_000
_BYTES = WordCache(
    lambda word: bytes([zlib.crc32(bare.encode()) % 256] if (bare := word.strip(".,;:!?*")) else [])
)


def sketches(
    questions: Sequence[str], texts: Sequence[str], words: Sequence[HashedWords]
) -> list[bytes]:
    """Return what is compared of each row. `words` are those of each text."""
    said = signatures(hashes_of(words), _SLOTS)
    asked = signatures(hashes_of([HashedWords(respelled(each)) for each in questions]), _BANDS)
    return [
        signed.tobytes() + _words(text)
        for signed, text in zip(np.hstack([said, asked]), texts, strict=True)
    ]


def _words(text: str) -> bytes:
    """Return a byte for each word of a short text."""
    if len(text) > _SHORT_CHARACTERS:
        return b""
    return b"".join(map(_BYTES.__getitem__, words_in(text.casefold())))


def copy_groups(rows: Sequence[RowFacts]) -> list[list[RowFacts]]:
    """Return each row that has copies, followed by them."""
    rows = [row for row in rows if row.wording]
    first_of: dict[int, int] = {}
    groups: dict[int, list[RowFacts]] = {}
    for later, earlier in _likeliest_originals(rows):
        one, other = rows[earlier], rows[later]
        if _are_alike(one.sketch, other.sketch) and same_question(one.question, other.question):
            first = first_of[later] = first_of.get(earlier, earlier)
            groups.setdefault(first, [rows[first]]).append(other)
    return list(groups.values())


def _likeliest_originals(rows: Sequence[RowFacts]) -> list[list[int]]:
    """Return pairs of places. Rows meet where two slots agree, and one of the question's."""
    signed = np.frombuffer(b"".join(row.sketch[:_SIGNED] for row in rows), np.uint8)
    signed = signed.reshape(-1, _SIGNED)
    kinds: dict[object, int] = {}
    marks = ((r.split, r.answer, _ending(r), frozenset(r.choices), passage_key(r)) for r in rows)
    blocks = np.array([kinds.setdefault(mark, len(kinds)) for mark in marks], np.int64)
    best, likeness = np.full(len(rows), -1), np.zeros(len(rows), np.int64)
    for band in range(_BANDS):
        keys = blocks
        for slot in (2 * band, 2 * band + 1, _SLOTS + band):
            keys = keys * 256 + signed[:, slot]
        order = np.argsort(keys, kind="stable")
        met = np.flatnonzero(np.diff(keys[order]) == 0)
        for start in range(0, len(met), _PAIRS_AT_ONCE):
            part = met[start : start + _PAIRS_AT_ONCE]
            earlier, later = order[part], order[part + 1]
            agree = signed[earlier] == signed[later]
            alike = agree[:, :_SLOTS].sum(1) + 2 * agree[:, _SLOTS:].sum(1)
            better = alike > likeness[later]
            best[later[better]], likeness[later[better]] = earlier[better], alike[better]
    found = np.flatnonzero(best >= 0)
    return np.c_[found, best[found]].tolist()


def _are_alike(one: bytes, other: bytes) -> bool:
    """Short texts may differ by a tenth of their words or two, or by one added passage."""
    from rapidfuzz.distance import LCSseq, Postfix, Prefix

    short, long = sorted((one[_SIGNED:], other[_SIGNED:]), key=len)
    if not short:
        return sum(map(int.__eq__, one[:_SLOTS], other)) >= _JACCARD * _SLOTS
    if len(long) - LCSseq.similarity(short, long) <= max(len(long) / 10, min(2, len(long) // 12)):
        return True
    is_whole = Prefix.similarity(short, long) + Postfix.similarity(short, long) >= len(short)
    return is_whole and len(short) >= max(8, len(long) / 2)


def _ending(row: RowFacts) -> object:
    """Chains that end on different answers are no copies, however alike their words are."""
    return row.is_chain and (number_of(row.stated) or folded(row.stated))
