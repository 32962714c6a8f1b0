"""The route scorer: from a masked question to a distribution over the schema's routes.

It never sees the topic or its edges, so no missing fact can change what it thinks is asked.
"""

import copy
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from whyfor.models.hardware import Hardware
from whyfor.routing.examples import FORMS, RouteExample
from whyfor.routing.lexicon import Lexicon
from whyfor.routing.names import gist
from whyfor.routing.schema import MOST_HOPS, Schema
from whyfor.routing.topics import OTHER, TOPIC, Masked
from whyfor.training.loop import Task
from whyfor.training.recipe import Recipe

_WIDTH, _DROPOUT, _WORD_DROPOUT = 128, 0.15, 0.04
#: Each hop of each length of route has its own query. This is where a length's queries start.
FIRST_QUERY = [hops * (hops + 1) // 2 for hops in range(MOST_HOPS + 1)]
_MARKERS = {TOPIC: 1, OTHER: 2}
_DROPPED = 3


@dataclass(frozen=True)
class RouteScores:
    """Log probabilities, for a batch of questions."""

    #: `[questions, FORMS]`
    forms: Tensor
    #: `[questions, queries, steps]`. Those of a route's steps, and of each following the last,
    #: add up to its log probability among the routes of its length.
    steps: Tensor
    #: `[questions]`: the log odds that the route may return to its topic.
    returns: Tensor


class RouteScorer(nn.Module):
    """A two-way LSTM reads frozen word vectors, and a query for each hop attends to its words."""

    centre: Tensor

    def __init__(self, word_width: int, relations: int, width: int = _WIDTH) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(word_width))
        self.project = nn.Linear(word_width, width)
        self.nearness = nn.Linear(3, width)
        self.markers = nn.Embedding(4, width, padding_idx=0)
        self.layers = nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(4))
        self.queries = nn.Linear(width, FIRST_QUERY[-1])
        self.form = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, FORMS + 1))
        self.direction = nn.Linear(width, 2)
        #: What was learnt of each relation, forward and backward, beyond its name.
        self.learnt = nn.Parameter(torch.zeros(relations, 2, width))
        self.sharpness = nn.Parameter(torch.tensor(1.0))
        self.dropout = nn.Dropout(_DROPOUT)

    def for_relations(self, trained: Sequence[str], wanted: Sequence[str]) -> "RouteScorer":
        """A copy for other relations. Of a new one, it knows the name alone."""
        other, numbers = copy.deepcopy(self), {name: n for n, name in enumerate(trained)}
        rows = torch.cat([self.learnt.detach(), torch.zeros_like(self.learnt[:1])])
        other.learnt = nn.Parameter(rows[[numbers.get(name, -1) for name in wanted]])
        return other

    def forward(
        self, words: Tensor, markers: Tensor, lengths: Tensor, cosines: Tensor, named: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`cosines` are of each word and relation. `named` is 0 for a relation renamed."""
        places = torch.arange(words.shape[1], device=words.device)
        real = places < lengths[:, None]
        nearest = cosines.amax(-1, keepdim=True)
        levels = torch.cat([(nearest - level).relu() for level in (0.0, 0.3, 0.6)], -1)
        states = self.project(words * 8) + self.nearness(levels * 2) + self.markers(markers)
        # Reversing each row by hand keeps padding out, and is far faster than packing.
        mirror = torch.where(real, lengths[:, None] - 1 - places, places)[..., None].expand_as(
            states
        )
        states = self.dropout(states)
        for ahead, behind in zip(self.layers[::2], self.layers[1::2], strict=True):
            back = behind(states.gather(1, mirror))[0]
            context = torch.cat(
                [ahead(states)[0], back.gather(1, mirror[..., : back.shape[-1]])], -1
            )
            states = states + 2 * context
        outside = ~real[..., None]
        attention = self.queries(states).masked_fill(outside, -1e4).softmax(1).mT
        pooled = attention @ states
        learnt = torch.einsum("bqw,rdw->bqrd", pooled, self.learnt) * named[:, None, :, None]
        by_name = 12 * self.sharpness * (attention @ cosines)
        steps = by_name[..., None] + learnt + self.direction(pooled)[:, :, None]
        return self.form(context.masked_fill(outside, -1).amax(1) * 2), steps.flatten(2)


class RouteTask(Task[Sequence[RouteExample]]):
    """A scorer, set to the schema of one graph. To the loop, a batch of examples is one row."""

    follows: Tensor
    names: Tensor

    def __init__(self, scorer: RouteScorer, lexicon: Lexicon, schema: Schema) -> None:
        super().__init__()
        self.scorer, self._lexicon = scorer, lexicon
        self.register_buffer("follows", torch.from_numpy(schema.follows).to(scorer.centre.device))
        self.register_buffer("names", self._meanings([gist(name) for name in schema.relations]))

    def prepare(self, recipe: Recipe) -> None:
        """All of it learns."""

    def while_training(self, hardware: Hardware) -> AbstractContextManager[None]:
        return nullcontext()

    def size(self, row: Sequence[RouteExample]) -> int:
        return 1

    def weight(self, row: Sequence[RouteExample]) -> int:
        return len(row)

    def forward(self, batches: Sequence[Sequence[RouteExample]]) -> Tensor:
        """The marginal likelihood of each example's targets: no gold route is needed."""
        rows = [row for batch in batches for row in batch]
        scores = self.scores([row.words for row in rows], [row.renamed for row in rows])
        device, most = scores.forms.device, max(1, *(len(row.targets) for row in rows))
        steps = np.zeros((len(rows), most, MOST_HOPS), np.int64)
        forms = np.zeros((len(rows), most), np.int64)
        signs, weights = np.zeros((2, len(rows), most), np.float32)
        for number, row in enumerate(rows):
            forms[number, 0], weights[number, 0] = row.declined, 1
            for place, (route, returns, share) in enumerate(row.targets):
                steps[number, place, : len(route)] = route
                forms[number, place], weights[number, place] = len(route) - 1, share
                signs[number, place] = 0 if returns is None else 2 * returns - 1
        step, form, sign, weight = (
            torch.from_numpy(a).to(device) for a in (steps, forms, signs, weights)
        )
        hops = torch.arange(MOST_HOPS, device=device)
        used = (hops <= form[..., None]) & (form[..., None] < MOST_HOPS)
        query = ((form * (form + 1) // 2)[..., None] + hops) * used
        row_numbers = torch.arange(len(rows), device=device)[:, None, None]
        likelihood = (
            scores.forms.gather(1, form)
            + (scores.steps[row_numbers, query, step] * used).sum(-1)
            + (self.follows[step[..., :-1], step[..., 1:]].log() * used[..., 1:]).sum(-1)
            + nn.functional.logsigmoid(sign * scores.returns[:, None]) * sign.abs()
            + weight.clamp(min=1e-30).log()
        )
        return -likelihood.logsumexp(1).sum()

    def scores(
        self, questions: Sequence[Masked], renamed: Sequence[tuple[int, str] | None] = ()
    ) -> RouteScores:
        device, longest = self.names.device, max(map(len, questions))
        numbers = {"": 0}
        ids = np.zeros((len(questions), longest), np.int64)
        for row, question in zip(ids, questions, strict=True):
            row[: len(question)] = [numbers.setdefault(word, len(numbers)) for word in question]
        index = torch.from_numpy(ids).to(device)
        markers = torch.tensor([_MARKERS.get(word, 0) for word in numbers], device=device)[index]
        if self.training:
            dropped = (torch.rand(index.shape, device=device) < _WORD_DROPOUT) & (markers == 0)
            markers = markers.masked_fill(dropped, _DROPPED)
        words = self._meanings(list(numbers))[index] * (markers == 0)[..., None]
        cosines = words @ self.names.T
        named = torch.ones(len(questions), len(self.names), device=device)
        if changes := [(row, *change) for row, change in enumerate(renamed) if change]:
            rows, relations, names = map(list, zip(*changes, strict=True))
            cosines[rows, :, relations] = (words[rows] @ self._meanings(names)[..., None])[..., 0]
            named[rows, relations] = 0
        lengths = torch.tensor(list(map(len, questions)), device=device)
        form, steps = self.scorer(words, markers, lengths, cosines, named)
        return RouteScores(form[:, :FORMS].log_softmax(1), self._normalised(steps), form[:, FORMS])

    def _normalised(self, steps: Tensor) -> Tensor:
        """Divide by the sum over all routes of each length, found by the forward algorithm."""
        steps, parts = steps.log_softmax(-1), []
        for first, end in pairwise(FIRST_QUERY):
            mass = steps[:, first].exp()
            for query in range(first + 1, end):
                mass = (mass @ self.follows) * steps[:, query].exp()
            parts += [
                steps[:, first : first + 1] - mass.sum(1).log()[:, None, None],
                steps[:, first + 1 : end],
            ]
        return torch.cat(parts, 1)

    def _meanings(self, texts: Sequence[str]) -> Tensor:
        centre = self.scorer.centre
        vectors = torch.from_numpy(self._lexicon.vectors(texts)).to(centre.device)
        return nn.functional.normalize(vectors - centre)
