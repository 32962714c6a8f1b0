"""Rows that repeat another: the same question, the same ending, and nearly the same words.

Rows are put in blocks by all else that copies have in common, and most are alone in theirs. In a
small block, every pair is compared. In a large one, MinHash finds each row's likeliest original.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations

import msgspec
import numpy as np

from whyfor.data.examples import passage_key
from whyfor.rationales.audit.facts import RowFacts, digest
from whyfor.rationales.audit.workers import Workers
from whyfor.text.checking.numbers import number_of
from whyfor.text.hashed_words import HashedWords, mixed, repeats_in
from whyfor.text.overlap import respelled, same_question
from whyfor.text.words import folded, spaced_words

#: The slots of a rationale's signature, and those of its question's, each of which makes a band.
SLOTS, _BANDS = 128, 32
#: Longer texts are compared by their signatures, which is too rough for a few sentences.
SHORT_CHARACTERS = 1500
_JACCARD = 0.6
_FEW_ROWS = 16
_ROWS_AT_ONCE, _PAIRS_AT_ONCE = 1000, 20_000
_NO_DIGITS = re.compile(r"\D+")


class _Row(msgspec.Struct, gc=False):
    """No more of a row than another process needs."""

    place: int
    question: str
    text: str
    signature: bytes
    numbers: str = ""


def add_sketches(rows: Sequence[RowFacts], texts: Sequence[str], long_ones: HashedWords) -> None:
    """Give each row what is compared of it. `long_ones` has the texts that are not short."""
    signatures = iter(long_ones.signatures(SLOTS))
    for row, text in zip(rows, texts, strict=True):
        if len(text) <= SHORT_CHARACTERS:
            row.short_text = text
        else:
            row.signature = next(signatures)
        # Chains that end on different answers are no copies, however alike their words are.
        ending = row.stated and row.is_chain and (number_of(row.stated) or folded(row.stated))
        shared = f"{row.split}\0{row.answer}\0{ending or ''}\0{passage_key(row)}"
        row.block = digest("\0".join([shared, *sorted(set(row.choices))]).encode())


def copy_groups(rows: Sequence[RowFacts], workers: Workers) -> list[list[RowFacts]]:
    """Return each row that has copies, followed by them."""
    blocks: dict[int, list[_Row]] = defaultdict(list)
    for place, row in enumerate(rows):
        if row.wording:
            blocks[row.block].append(_Row(place, row.question, row.short_text, row.signature))
    rivals = [block for block in blocks.values() if len(block) > 1]
    first_of: dict[int, int] = {}
    groups: dict[int, list[RowFacts]] = {}
    for later, earlier in sorted(workers.share("copies", _copies, rivals, sum(map(len, rivals)))):
        first = first_of[later] = first_of.get(earlier, earlier)
        groups.setdefault(first, [rows[first]]).append(rows[later])
    return list(groups.values())


def _copies(blocks: list[list[_Row]]) -> list[tuple[int, int]]:
    """Return the place of each copy, with that of the first row which it is found to repeat."""
    found: dict[int, int] = {}
    for earlier, later in _pairs(blocks):
        if later.place not in found and _repeats(later, earlier):
            found[later.place] = earlier.place
    return list(found.items())


def _pairs(blocks: list[list[_Row]]) -> Iterator[tuple[_Row, _Row]]:
    """Large blocks are signed some at a time, to bound the memory that it takes."""
    large, size = [], 0
    for block in blocks:
        if len(block) <= _FEW_ROWS:
            yield from combinations(block, 2)
            continue
        large.append(block)
        if (size := size + len(block)) >= _PAIRS_AT_ONCE:
            yield from _likeliest_pairs(large)
            large, size = [], 0
    yield from _likeliest_pairs(large)


def _repeats(row: _Row, other: _Row) -> bool:
    """The cheapest tests go first."""
    if row.text and other.text and not 1 / 3 < len(row.text) / len(other.text) < 3:
        return False
    if row.question == other.question:
        return _are_alike(row, other)
    # A question that holds another holds its numbers too.
    numbers, its_numbers = row.numbers or _numbers(row), other.numbers or _numbers(other)
    if not (numbers in its_numbers or its_numbers in numbers):
        return False
    return _are_alike(row, other) and same_question(other.question, row.question)


def _numbers(row: _Row) -> str:
    row.numbers = _NO_DIGITS.sub(" ", f" {respelled(row.question)} ")
    return row.numbers


def _likeliest_pairs(blocks: list[list[_Row]]) -> list[tuple[_Row, _Row]]:
    rows = list(chain.from_iterable(blocks))
    parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    signed = np.frombuffer(b"".join(map(_signed, parts)), np.uint8).reshape(-1, SLOTS + _BANDS)
    block_of = np.repeat(np.arange(len(blocks), dtype=np.uint64), list(map(len, blocks)))
    return [(rows[earlier], rows[later]) for later, earlier in _likeliest(signed, block_of)]


def _signed(rows: list[_Row]) -> bytes:
    """Return the signatures of each row's rationale and question, end to end."""
    asked = HashedWords([respelled(row.question) for row in rows]).signatures(_BANDS)
    return b"".join(chain.from_iterable(zip(_signatures(rows), asked, strict=True)))


def _signatures(rows: list[_Row]) -> list[bytes]:
    short = [row.text for row in rows if row.text]
    made = iter(HashedWords(short).signatures(SLOTS) if short else ())
    return [row.signature or next(made) for row in rows]


def _likeliest(signed: np.ndarray, block_of: np.ndarray) -> list[list[int]]:
    """Pair rows with their likeliest originals. They meet where a band's three slots agree."""
    best, likeness = np.full(len(signed), -1), np.zeros(len(signed), np.int64)
    for band in range(_BANDS):
        keys = (block_of << 16 | signed.view(np.uint16)[:, band]) << 8 | signed[:, SLOTS + band]
        met = np.stack(repeats_in(mixed(keys)))
        met = met[:, (best[met[1]] != met[0]) & (block_of[met[0]] == block_of[met[1]])]
        for start in range(0, met.shape[1], _PAIRS_AT_ONCE):
            earlier, later = met[:, start : start + _PAIRS_AT_ONCE]
            agree = (signed[earlier] == signed[later]).view(np.uint8)
            alike = agree.sum(1, np.uint8) + agree[:, SLOTS:].sum(1, np.uint8)
            better = alike > likeness[later]
            best[later[better]], likeness[later[better]] = earlier[better], alike[better]
    found = np.flatnonzero(best >= 0)
    return np.c_[found, best[found]].tolist()


def _are_alike(one: _Row, other: _Row) -> bool:
    """Short texts may differ by a tenth of their words or two, or by one added passage."""
    from rapidfuzz import distance

    if not (one.text and other.text):
        return sum(map(operator.eq, *_signatures([one, other]))) >= _JACCARD * SLOTS
    short, long = sorted((_words(one.text), _words(other.text)), key=len)
    if len(long) - distance.LCSseq.similarity(short, long) <= max(
        len(long) / 10, min(2, len(long) // 12)
    ):
        return True
    ends = distance.Prefix.similarity(short, long) + distance.Postfix.similarity(short, long)
    return ends >= len(short) and len(short) >= max(8, len(long) / 2)


@lru_cache(maxsize=_FEW_ROWS)
def _words(text: str) -> list[str]:
    """Spaces part them, so that a sum such as `2+3=5` does not outweigh the prose around it."""
    return [bare for word in spaced_words(text.casefold()) if (bare := word.strip(".,;:!?*"))]
