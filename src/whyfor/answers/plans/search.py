"""A beam search for the plans that best account for a question's words.

It reads the graph's types and never its facts, so a missing fact cannot change which plan wins.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from whyfor.answers.plans import features
from whyfor.answers.plans.drafts import COLUMNS, Draft, Position, Way, plan_of, ways
from whyfor.answers.plans.index import members
from whyfor.answers.plans.moves import Move, Parts
from whyfor.answers.plans.question import Span, covered
from whyfor.answers.plans.steps import Plan

BEAM, MOST_MOVES, _MOST_CANDIDATES = 24, 10, 60
#: A move is dropped if it earns this much less than the best use of its words would.
_HOPELESS = 9.0
#: These ways are open only to words in some places.
_PLACED_WAYS = ("lacking", "within", "among", "tested", "rows")


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    score: float
    features: Sequence[str]
    moves: Sequence[Move]
    #: The places of the words that no step accounts for.
    skipped: Sequence[int]


class _Scored(NamedTuple):
    score: float
    features: Sequence[str]


class _Continuation(NamedTuple):
    move: Move
    way: Way
    #: Its score is that of the move and of the way. Its features are the way's.
    scored: _Scored
    echo: int


class _Finish(NamedTuple):
    gain: float
    draft: Draft
    features: Sequence[str]
    #: The words that only say something again.
    echo: int


class Search:
    def __init__(self, parts: Parts, moves: Sequence[Move], weights: Mapping[str, float]) -> None:
        self.parts, self.question, self._weights = parts, parts.question, weights
        places = range(len(self.question.words))
        self._skips = [self._scored(features.of_skipping(parts, place)) for place in places]
        echo = ["echo", f"echo {parts.index.is_tables}"]
        self._echoes = [self._scored(echo * (self.question.content >> n & 1)) for n in places]
        self._gains: dict[Move, float] = {}
        #: The most that each word can earn in any move, and in a column.
        self._best, self._best_late = [0.0] * len(places), [0.0] * len(places)
        for move in moves:
            own = members(move.mask)
            gain = self._scored(move.features).score - sum(self._skips[n].score for n in own)
            self._gains[move] = gain
            for best in (self._best, self._best_late) if move.sort in COLUMNS else (self._best,):
                for place in own:
                    best[place] = max(best[place], gain / len(own))
        self._worth, self._stranded = cache(self._worth_of), cache(self._stranded_by)
        self._moves = [m for m in moves if self._gains[m] > self._worth(m.mask) - _HOPELESS]
        self._counts = any(move.counts and move.sort != "each" for move in self._moves)
        self._term_echoes = parts.vocabulary.echoes(self.question)
        self._options, self._option = cache(self._options_at), cache(self._option_of)
        self._place = cache(self._placed)

    def candidates(self, beam: int = BEAM) -> list[Candidate]:
        """The best plans, best first."""
        drafts, endings = [Draft()], []
        for _ in range(MOST_MOVES):
            drafts = self._advanced(drafts, beam)
            endings += [ending for draft in drafts for ending in self._endings(draft)]
        best = heapq.nlargest(_MOST_CANDIDATES, endings, key=lambda ending: ending.gain)
        return list(map(self._candidate, best))

    def _scored(self, own: Sequence[str]) -> _Scored:
        weight = self._weights.get
        return _Scored(sum([weight(feature, 0.0) for feature in own]), own)

    def _worth_of(self, mask: int) -> float:
        return sum(self._best[place] for place in members(mask))

    def _stranded_by(self, mask: int) -> float:
        """What is lost for good once a plan with these words has begun its columns."""
        left = members(~mask & (1 << len(self._best)) - 1)
        return sum(self._best[place] - self._best_late[place] for place in left)

    def _options_at(self, at: Position) -> list[_Continuation]:
        index, asks_whether = self.parts.index, bool(self.question.with_role("whether"))
        found = ((move, way) for move in self._moves for way in ways(index, move, at, asks_whether))
        return [self._option(*both) for both in found]

    def _option_of(self, move: Move, way: Way) -> _Continuation:
        score, own = self._scored(features.of_way(self.parts, move, way))
        echo = features.echo_of(self.parts, self._term_echoes, move, way)
        return _Continuation(move, way, _Scored(score + self._gains[move], own), echo)

    def _placed(
        self, last: Move | None, anchor: Span | None, move: Move, way: str, gap: int, crosses: bool
    ) -> _Scored | None:
        own = features.of_place(self.parts, last, anchor, move, way, gap, crosses)
        return None if own is None else self._scored(own)

    def _advanced(self, drafts: Sequence[Draft], beam: int) -> list[Draft]:
        """Drafts are compared by how far they fall short of the most that their words can earn."""
        found = [each for draft in drafts for each in self._continuations(draft)]
        kept: dict[tuple[int, int, int], Draft] = {}
        for _, gain, draft, option, placed in heapq.nlargest(4 * beam, found, key=lambda f: f[0]):
            own = option.scored.features, placed.features
            after = draft.after(option.move, option.way, own, gain, option.echo)
            kept.setdefault((after.key, after.mask, after.position.types), after)
            if len(kept) == beam:
                break
        return list(kept.values())

    def _continuations(
        self, draft: Draft
    ) -> Iterator[tuple[float, float, Draft, _Continuation, _Scored]]:
        last, used = draft.move, draft.mask
        # A plan starts from a name, unless it must first gather what it is to count.
        may_narrow = draft.from_name or (self._counts and bool(draft.position.came))
        for option in self._options(draft.position):
            move, way = option.move, option.way
            if move.mask & used or (move.is_second and not may_narrow):
                continue
            if move.sort == "not" and not features.may_deny(self.parts, draft, move):
                continue
            anchor = draft.origin if move.counts else draft.head
            if last and move.sort in ("not", "or") and last.sort in ("filter", "or"):
                anchor = last.span
            gap = anchor.gap(move.span) & self.question.content & ~move.mask if anchor else 0
            how = way.note if way.note in _PLACED_WAYS else "silent" if way.path else ""
            between = min((gap & ~used).bit_count(), 2)
            if placed := self._place(last, anchor, move, how, between, bool(gap & used)):
                gain = draft.gain + option.scored.score + placed.score
                outlook = gain - self._worth(used | move.mask)
                if move.sort in COLUMNS or move.sort == "sort":
                    outlook -= self._stranded(used | move.mask)
                yield outlook, gain, draft, option, placed

    def _endings(self, draft: Draft) -> Iterator[_Finish]:
        moves = [move for _, move, _ in draft.history()]
        if (own := features.of_ending(self.parts, draft, moves)) is None:
            return
        sorts, echo = {move.sort for move in moves}, draft.echo
        if "each" in sorts or sorts.isdisjoint(("top", "total")):
            # `The name of each` is a plain list, but `the cheapest of each` is not the cheapest.
            echo |= covered(self.question.with_role("each"))
        echo &= ~draft.mask
        gain = draft.gain + sum(self._echoes[n].score - self._skips[n].score for n in members(echo))
        yield _Finish(gain + self._scored(own).score, draft, own, echo)

    def _candidate(self, ending: _Finish) -> Candidate:
        history, own = ending.draft.history(), list(ending.features)
        for _, move, after in history:
            own += [*move.features, *(each for part in after.features for each in part)]
        left = members(~ending.draft.mask & (1 << len(self._skips)) - 1)
        for place in left:
            own += (self._echoes if ending.echo >> place & 1 else self._skips)[place].features
        skipped = [place for place in left if not ending.echo >> place & 1]
        plan, moves = plan_of(ending.draft), [move for _, move, _ in history]
        return Candidate(plan, self._scored(own).score, own, moves, skipped)
