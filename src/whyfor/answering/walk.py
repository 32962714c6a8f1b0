"""The walks of one batch, from their roots to their last hop. Each encode makes its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from whyfor.answering.layer import Hop, unit_rms
from whyfor.answering.questions import Question
from whyfor.answering.terrain import Options, Terrain

#: How often, in guided training, a neighbour that the answer names replaces the chosen one.
_TEACHING = 0.5


@dataclass(frozen=True)
class Step:
    edge: int
    node: int
    probability: float


class Walks:
    """`answers`, the nodes that each row's gold answer adds, are given in training alone."""

    def __init__(
        self,
        terrain: Terrain,
        embeddings: Tensor,
        questions: Sequence[Question],
        cap: int,
        answers: Sequence[set[int]] | None = None,
    ) -> None:
        self.terrain, self.embeddings = terrain, embeddings.detach()
        self.questions, self.cap, self.answers = questions, cap, answers
        starts = np.cumsum([0, *(len(question.ids) for question in questions)])
        roots = [
            (row, starts[row] + mark, link.node, question.forced.get(number, -1))
            for row, question in enumerate(questions)
            for number, (link, mark) in enumerate(zip(question.links, question.marks, strict=True))
        ]
        self.owners, marks, nodes, self.forced = np.array(roots, dtype=np.int64).reshape(-1, 4).T
        self.marks = self._tensor(marks)
        self.visited = nodes[:, None]
        self.guide_loss = self.embeddings.new_zeros(())
        self._taken: list[tuple[np.ndarray, np.ndarray]] = []

    def hop(self, layer: Hop, states: Tensor) -> Tensor:
        """Move every walk on by one edge, and give the packed states with what it found."""
        if not len(self.owners):
            return states
        forced = np.full_like(self.forced, -1) if self._taken else self.forced
        options = self.terrain.options(self.visited, self.cap, forced)
        is_open, moving = self._tensor(options.open), options.open.sum(1) > 0
        guided = layer.features is not None
        gold = np.zeros_like(options.open)
        if guided and self.answers is not None:
            gold = self.terrain.among(options, self.owners, self.answers)

        vectors = self._vectors(options.nodes, options.open)
        node_states = states[self.marks + 1]
        features = self._features(options, vectors, gold) if guided else None
        relations = self._tensor(options.relations)
        log_probs = layer(states[self.marks], node_states, vectors, relations, is_open, features)

        allowed = self._allowed(options, forced)
        chosen = log_probs.masked_fill(~self._tensor(allowed), -torch.inf).argmax(1)
        if gold.any():
            chosen = self._guide(log_probs, chosen, gold * self.terrain.idf(options.nodes))
        if guided:
            found = vectors[torch.arange(len(chosen)), chosen]
        else:
            shares = log_probs.masked_fill(~self._tensor(allowed), -1e9).softmax(1)
            found = (shares[:, None] @ vectors).squeeze(1)

        picks = np.arange(len(chosen)), chosen.cpu().numpy()
        reached = np.where(moving, options.nodes[picks], -1)
        self.visited = np.column_stack([self.visited, reached])
        self._taken.append((options.edges[picks], log_probs.detach().exp().cpu().numpy()[picks]))
        added = layer.injection(node_states, found) * self._tensor(moving)[:, None]
        return states.index_add(0, self.marks + 1, added)

    def steps(self) -> list[list[list[Step]]]:
        """For each question, for each of its links, the steps taken."""
        paths: list[list[list[Step]]] = [[] for _ in self.questions]
        for walk, row in enumerate(self.owners):
            taken = zip(self.visited[walk, 1:], self._taken, strict=True)
            paths[row].append(
                [Step(int(e[walk]), int(n), float(p[walk])) for n, (e, p) in taken if n >= 0]
            )
        return paths

    def _allowed(self, options: Options, forced: np.ndarray) -> np.ndarray:
        """A forced walk may take any of its edges to the forced node."""
        wanted = self.terrain.graph.neighbours[forced][:, None]
        return options.open & ((forced < 0)[:, None] | (options.nodes == wanted))

    def _guide(self, log_probs: Tensor, chosen: Tensor, worth: np.ndarray) -> Tensor:
        """Pull toward the neighbours that the answer names, and now and then take one of them."""
        target = F.normalize(self._tensor(worth.astype(np.float32)), p=1)
        self.guide_loss = self.guide_loss - (target * log_probs).sum()
        has_gold = target.sum(1) > 0
        taught = torch.multinomial(target + ~has_gold[:, None], 1).squeeze(1)
        teaching = has_gold & (torch.rand(len(chosen), device=chosen.device) < _TEACHING)
        return torch.where(teaching, taught, chosen)

    def _features(self, options: Options, vectors: Tensor, gold: np.ndarray) -> Tensor:
        """What the graph and the training answers say of a step, and two likenesses of its node:
        to the node that the walk is at, and to the question's keywords together.
        """
        asked = self.terrain.among(options, self.owners, [q.named for q in self.questions])
        known = self._tensor(self.terrain.features(options, asked, gold))
        ends = self.visited[:, [0, -1]]
        roots, here = self._vectors(ends, ends >= 0).unbind(1)
        together = self._tensor(self.owners[:, None] == self.owners).to(roots)
        anchors = torch.stack([here, unit_rms(together @ roots)], dim=-1)
        return torch.cat([known, 4 * (vectors @ anchors).float() / vectors.shape[-1]], dim=-1)

    def _vectors(self, nodes: np.ndarray, wanted: np.ndarray) -> Tensor:
        """The mean of each label's token embeddings, at unit size; zero where not `wanted`."""
        distinct, places = np.unique(nodes[wanted], return_inverse=True)
        tokens = self.terrain.tokens[distinct]
        starts = np.cumsum([0, 0, *(tokens >= 0).sum(1)])[:-1]  # bag 0 is empty
        ids = self._tensor(tokens[tokens >= 0].astype(np.int64))
        table = unit_rms(F.embedding_bag(ids, self.embeddings, self._tensor(starts), mode="mean"))
        rows = np.zeros(nodes.shape, dtype=np.int64)
        rows[wanted] = places + 1
        return F.embedding(self._tensor(rows), table)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.embeddings.device)
