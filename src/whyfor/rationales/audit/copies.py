"""Rows that repeat another: the same question, the same ending, and nearly the same words.

MinHash finds each row's likeliest original among the earlier rows. That pair is then compared.
"""

import hashlib
import re
from collections.abc import Sequence

import numpy as np

from whyfor.data.examples import passage_key
from whyfor.rationales.audit.facts import RowFacts
from whyfor.rationales.audit.workers import Workers
from whyfor.text.checking.numbers import number_of
from whyfor.text.hashed_words import HashedWords, mixed, repeats_in
from whyfor.text.overlap import respelled, same_question
from whyfor.text.words import folded

#: A sketch is a signature of the rationale, one of the question, a digest of all that copies
#: have in common, and a byte for each word of a short text.
_SLOTS, _BANDS, _COMMON = 128, 32, 8
_SIGNED = _SLOTS + _BANDS
_WORDS = _SIGNED + _COMMON
#: Longer texts are compared by their signatures, which is too rough for a few sentences.
_SHORT_CHARACTERS = 1500
_JACCARD = 0.6
_PAIRS_AT_ONCE = 50_000
_NO_DIGITS = re.compile(r"\D+")

#: A row's place, sketch, numerals and question.
_Sketched = tuple[int, bytes, str, str]


def add_sketches(rows: Sequence[RowFacts], texts: Sequence[str], words: HashedWords) -> None:
    """Give each row what is compared of it. `words` are those of the rows' `texts`."""
    questions = [respelled(row.question) for row in rows]
    signatures = words.signatures(_SLOTS), HashedWords(questions).signatures(_BANDS)
    short = HashedWords([t if len(t) <= _SHORT_CHARACTERS else "" for t in texts], at_spaces=True)
    in_brief = short.hashes.astype(np.uint8).tobytes()
    for row, question, span, said, asked in zip(
        rows, questions, short.spans, *signatures, strict=True
    ):
        row.sketch = said + asked + _in_common(row) + in_brief[span]
        row.numerals = _NO_DIGITS.sub(" ", f" {question} ")


def _in_common(row: RowFacts) -> bytes:
    """Chains that end on different answers are no copies, however alike their words are."""
    ending = (number_of(row.stated) or folded(row.stated)) if row.is_chain and row.stated else ""
    parts = row.split, row.answer, str(ending), passage_key(row), *sorted(set(row.choices))
    return hashlib.blake2s("\0".join(parts).encode(), digest_size=_COMMON).digest()


def copy_groups(rows: Sequence[RowFacts], workers: Workers) -> list[list[RowFacts]]:
    """Return each row that has copies, followed by them."""
    sketched = [(n, r.sketch, r.numerals, r.question) for n, r in enumerate(rows) if r.wording]
    pairs = workers.share("copies", _copies, sketched, lambda row: row[1][_SIGNED:_WORDS])
    first_of: dict[int, int] = {}
    groups: dict[int, list[RowFacts]] = {}
    for later, earlier in sorted(pairs):
        first = first_of[later] = first_of.get(earlier, earlier)
        groups.setdefault(first, [rows[first]]).append(rows[later])
    return list(groups.values())


def _copies(rows: list[_Sketched]) -> list[tuple[int, int]]:
    """Return the place of each copy, with that of the row which it repeats."""
    found = []
    for pair in _likeliest_originals([row[1] for row in rows]):
        (later, sketch, numerals, question), (earlier, other, its_numerals, asked) = (
            rows[pair[0]],
            rows[pair[1]],
        )
        # The cheapest test goes first: a question that holds another holds its numbers too.
        may_be_same = numerals in its_numerals or its_numerals in numerals
        if may_be_same and _are_alike(other, sketch) and same_question(asked, question):
            found.append((later, earlier))
    return found


def _likeliest_originals(sketches: list[bytes]) -> list[list[int]]:
    """Return pairs of places. Rows meet where two slots agree, and one of the question's."""
    signed = np.frombuffer(b"".join([each[:_WORDS] for each in sketches]), np.uint8)
    signed = signed.reshape(-1, _WORDS)
    common = signed[:, _SIGNED:].copy().view(np.uint64).ravel()
    rows = np.unique(np.concatenate(repeats_in(common)))
    signed, common = signed[rows, :_SIGNED], common[rows]
    best, likeness = np.full(len(rows), -1), np.zeros(len(rows), np.int64)
    for band in range(_BANDS):
        slots = signed.view(np.uint16)[:, band].astype(np.uint64) << 8 | signed[:, _SLOTS + band]
        pairs = np.stack(repeats_in(mixed(common + slots)))
        pairs = pairs[:, (best[pairs[1]] != pairs[0]) & (common[pairs[0]] == common[pairs[1]])]
        for start in range(0, pairs.shape[1], _PAIRS_AT_ONCE):
            earlier, later = pairs[:, start : start + _PAIRS_AT_ONCE]
            agree = signed[earlier] == signed[later]
            alike = agree[:, :_SLOTS].sum(1) + 2 * agree[:, _SLOTS:].sum(1)
            better = alike > likeness[later]
            best[later[better]], likeness[later[better]] = earlier[better], alike[better]
    return np.c_[rows[best >= 0], rows[best[best >= 0]]].tolist()


def _are_alike(one: bytes, other: bytes) -> bool:
    """Short texts may differ by a tenth of their words or two, or by one added passage."""
    from rapidfuzz.distance import LCSseq, Postfix, Prefix

    short, long = sorted((one[_WORDS:], other[_WORDS:]), key=len)
    if not short:
        return sum(map(int.__eq__, one[:_SLOTS], other)) >= _JACCARD * _SLOTS
    if len(long) - LCSseq.similarity(short, long) <= max(len(long) / 10, min(2, len(long) // 12)):
        return True
    is_whole = Prefix.similarity(short, long) + Postfix.similarity(short, long) >= len(short)
    return is_whole and len(short) >= max(8, len(long) / 2)
