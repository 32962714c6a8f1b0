"""REVELIO's layer, and the walks of one batch from their roots to their last hop."""

import math
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from whyfor.answers.paths import Step
from whyfor.answers.walk.neighbours import FEATURES, NeighbourCandidates, Options
from whyfor.answers.walk.questions import EncodedQuestion

#: Adam moves a weight by about the learning rate a step. Without this gain, the few weights on
#: the features could not grow to matter within one epoch.
_FEATURE_GAIN = 20.0
_SIMILARITIES = 2


def unit_rms(vectors: Tensor) -> Tensor:
    return F.rms_norm(vectors.float(), vectors.shape[-1:], eps=1e-6)


class WalkLayer(nn.Module):
    def __init__(self, width: int, relations: int, guided: bool) -> None:
        super().__init__()
        self.relation = nn.Linear(width, 2 * relations)  # each relation, in both directions
        self.query = nn.Linear(width, width, bias=False)
        self.inject = nn.Linear(width, width, bias=False)
        self.features = nn.Parameter(torch.zeros(FEATURES + _SIMILARITIES)) if guided else None
        # Node vectors are made of the backbone's own token embeddings, so it can read them as is.
        with torch.no_grad():
            self.inject.weight.copy_(torch.eye(width) / 2)
            self.query.weight.mul_(0.1)
            if self.features is not None:  # at first a step is as likely as it is promising
                self.features[0] = 1 / _FEATURE_GAIN

    def forward(
        self,
        relation_state: Tensor,
        node_state: Tensor,
        neighbours: Tensor,
        relations: Tensor,
        is_open: Tensor,
        features: Tensor | None = None,
    ) -> Tensor:
        """Log-probabilities `[walks, options]`: attention over neighbours times P(relation).

        A walk with no open option gets a row that means nothing, but is finite.
        """
        by_relation = self.relation(unit_rms(relation_state)).float().log_softmax(-1)
        average = -math.log(by_relation.shape[1])
        weights = torch.where(relations < 0, average, by_relation.gather(1, relations.clamp(min=0)))
        query = self.query(unit_rms(node_state)) / math.sqrt(node_state.shape[-1])
        scores = (neighbours @ query[:, :, None]).squeeze(-1).float()
        if self.features is not None and features is not None:
            scores = scores + _FEATURE_GAIN * (features * self.features).sum(-1)
        return (scores + weights).masked_fill(~is_open, -1e9).log_softmax(-1)

    def injection(self, node_state: Tensor, vector: Tensor) -> Tensor:
        """Sized to the state that it joins, since T5's states are far larger than BART's."""
        size = node_state.float().square().mean(-1, keepdim=True).sqrt()
        return (self.inject(vector) * size).to(node_state.dtype)


#: How often, in guided training, a neighbour that the answer names replaces the chosen one.
_TEACHER_FORCING = 0.5
#: Brings a hop's gains to about 1 in all, which is what one token of the answer weighs.
_USUAL_GAIN = 16.0
_RUNNERS_UP = 4


class Walks:
    """`answers`, the nodes that each row's gold answer adds, are given in training alone."""

    def __init__(
        self,
        candidates: NeighbourCandidates,
        embeddings: Tensor,
        questions: Sequence[EncodedQuestion],
        cap: int,
        hops: int,
        answers: Sequence[set[int]] | None = None,
    ) -> None:
        self.candidates, self.embeddings = candidates, embeddings.detach()
        self.questions, self.cap, self.answers = questions, cap, answers
        starts = np.cumsum([0, *(len(question.ids) for question in questions)])
        roots = [
            (
                row,
                starts[row] + mark,
                link.node,
                *[*question.forced.get(n, ()), *[-1] * hops][:hops],
            )
            for row, question in enumerate(questions)
            for n, (link, mark) in enumerate(zip(question.links, question.marks, strict=True))
        ]
        table = np.array(roots, dtype=np.int64).reshape(-1, 3 + hops)
        self.owners, self.visited, self.forced = table[:, 0], table[:, 2:3], table[:, 3:]
        self.marks = self._tensor(table[:, 1])
        self.guide_loss = self.embeddings.new_zeros(())
        self._taken: list[tuple[Options, np.ndarray, np.ndarray]] = []

    def hop(self, layer: WalkLayer, states: Tensor) -> Tensor:
        """Move every walk on by one edge, and give the packed states with what it found."""
        if not len(self.owners):
            return states
        forced, later = self.forced[:, len(self._taken)], self.forced[:, len(self._taken) + 1 :]
        expected = [self.questions[row].expected for row in self.owners]
        options = self.candidates.options(self.visited, forced, expected, self.cap, later.size > 0)
        is_open, moving = self._tensor(options.open), options.open.any(1)
        guided = layer.features is not None
        teacher_forcing = guided and self.answers is not None
        gold = (
            self._named(options.nodes, options) if teacher_forcing else np.zeros_like(options.open)
        )

        vectors = node_vectors(self.candidates, self.embeddings, options.nodes, options.open)
        node_states = states[self.marks + 1]
        features = self._features(options, vectors, gold) if guided else None
        relations = self._tensor(options.relations)
        log_probs = layer(states[self.marks], node_states, vectors, relations, is_open, features)

        # A forced walk may take any of its edges to the forced node.
        free = (forced < 0)[:, None]
        allowed = self._tensor(options.open & (free | (options.nodes == forced[:, None])))
        chosen = log_probs.masked_fill(~allowed, -torch.inf).argmax(1)
        if teacher_forcing:
            chosen = self._guide(log_probs, chosen, options, gold)
        if guided:
            found = vectors[torch.arange(len(chosen)), chosen]
        else:
            found = (log_probs.masked_fill(~allowed, -1e9).softmax(1)[:, None] @ vectors).squeeze(1)

        picks = chosen.cpu().numpy()
        reached = np.where(moving, options.nodes[np.arange(len(picks)), picks], -1)
        self.visited = np.column_stack([self.visited, reached])
        self._taken.append((options, picks, log_probs.detach().exp().cpu().numpy()))
        added = layer.injection(node_states, found) * self._tensor(np.asarray(moving))[:, None]
        return states.index_add(0, self.marks + 1, added)

    def steps(self) -> list[list[list[Step]]]:
        """For each question, for each of its links, the steps taken."""
        paths: list[list[list[Step]]] = [[] for _ in self.questions]
        for walk, row in enumerate(self.owners):
            paths[row].append(
                [
                    step_among(
                        o.edges[walk], o.nodes[walk], o.open[walk], chances[walk], picks[walk]
                    )
                    for o, picks, chances in self._taken
                    if o.open[walk].any()
                ]
            )
        return paths

    def _named(self, nodes: np.ndarray, options: Options) -> np.ndarray:
        return self.candidates.among(nodes, self.owners, self.answers or ()) & options.open

    def _guide(
        self, log_probs: Tensor, chosen: Tensor, options: Options, gold: np.ndarray
    ) -> Tensor:
        """Pull toward the steps that lead to what the answer names, and now and then take one."""
        gains = self.candidates.gains(options, gold, self._named(options.beyond, options))
        target = torch.from_numpy(gains.astype(np.float32)) / _USUAL_GAIN
        self.guide_loss = self.guide_loss - (target.to(chosen.device) * log_probs).sum()
        # Drawn on the CPU, so that a seed teaches the same steps on every device.
        named = target * torch.from_numpy(gold)
        has_gold = named.sum(1) > 0
        taught = torch.multinomial(named + ~has_gold[:, None], 1).squeeze(1)
        forced = has_gold & (torch.rand(len(chosen)) < _TEACHER_FORCING)
        return torch.where(forced.to(chosen.device), taught.to(chosen.device), chosen)

    def _features(self, options: Options, vectors: Tensor, gold: np.ndarray) -> Tensor:
        """What the graph and the training answers say of a step, and two likenesses of its node:
        to the node that the walk is at, and to the question's keywords together.
        """
        asked = self.candidates.among(options.nodes, self.owners, [q.named for q in self.questions])
        known = self._tensor(self.candidates.features(options, asked, gold))
        ends = self.visited[:, [0, -1]]
        roots, here = node_vectors(self.candidates, self.embeddings, ends, ends >= 0).unbind(1)
        together = self._tensor(self.owners[:, None] == self.owners).to(roots)
        anchors = torch.stack([here, unit_rms(together @ roots)], dim=-1)
        return torch.cat([known, 4 * (vectors @ anchors).float() / vectors.shape[-1]], dim=-1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.embeddings.device)


def node_vectors(
    candidates: NeighbourCandidates, embeddings: Tensor, nodes: np.ndarray, wanted: np.ndarray
) -> Tensor:
    """The mean of each label's token embeddings, at unit size; zero where not `wanted`."""
    distinct, places = np.unique(nodes[wanted], return_inverse=True)
    tokens = candidates.tokens[distinct]
    starts = np.cumsum([0, 0, *(tokens >= 0).sum(1)])[:-1]  # Bag 0 is empty.
    rows = np.zeros(nodes.shape, dtype=np.int64)
    rows[wanted] = places + 1
    ids, offsets, indices = (
        torch.from_numpy(array.astype(np.int64)).to(embeddings.device)
        for array in (tokens[tokens >= 0], starts, rows)
    )
    return F.embedding(indices, unit_rms(F.embedding_bag(ids, embeddings, offsets, mode="mean")))


def step_among(
    edges: np.ndarray, nodes: np.ndarray, is_open: np.ndarray, chances: np.ndarray, pick: int
) -> Step:
    """The option that was picked, with the likeliest steps to other nodes."""

    def at(place: int, runners_up: Sequence[Step] = ()) -> Step:
        return Step(int(edges[place]), int(nodes[place]), float(chances[place]), runners_up)

    places = np.flatnonzero(is_open & (nodes != nodes[pick]))
    places = places[np.argsort(-chances[places], kind="stable")]
    _, firsts = np.unique(nodes[places], return_index=True)
    return at(pick, [at(place) for place in places[np.sort(firsts)[:_RUNNERS_UP]]])
