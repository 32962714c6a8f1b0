"""The words that questions about a graph may use, guessed from its names by the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyfor.routing.lexicon import Lexicon
from whyfor.routing.names import (
    PREPOSITIONS,
    Inflections,
    Phrasing,
    gist,
    is_past,
    name_words,
    phrasing,
    plural,
    verb_phrasing,
)
from whyfor.routing.schema import Schema, is_forward, reverse
from whyfor.text.words import is_stop_word, lemma

#: Cosines with a name, once the mean word is taken away: of a word that may stand for it, a verb
#: that may, a noun that sometimes does, and a word that has nothing to do with it.
_SYNONYM, _NEAR_VERB, _LOOSE, _UNRELATED = 0.5, 0.42, 0.28, 0.22
_MOST_VERBS, _MOST_LOOSE = 6, 80
_MOST_SYNONYMS, _KIND_NOUNS, _LABELS_READ = 24, 5, 24
#: These ask for whichever relation is nearest to them.
_SORTS = ("type", "kind", "category")
_WH_WORDS = {"who": ("john smith", "mary johnson"), "where": ("city", "country"), "when": ("year",)}


@dataclass(frozen=True)
class GraphVocabulary:
    #: For each relation: its name read as English, and the same with a word swapped for a near one.
    phrasings: list[Phrasing]
    paraphrases: list[list[Phrasing]]
    #: For each relation: by nouns that are only loosely near it, with a weight for each.
    loose_phrasings: list[tuple[list[Phrasing], list[float]]]
    #: For each step: nouns for the kind of node that it reaches, and the word that asks for one.
    kind_nouns: list[list[str]]
    wh_words: list[str]
    #: Common words that name no relation.
    unrelated: list[str]
    forms: Inflections


def vocabulary_of(schema: Schema, lexicon: Lexicon) -> GraphVocabulary:
    words = _Words(schema, lexicon)
    steps = range(schema.steps)
    labels = [words.label_meaning(step) for step in steps]
    described = [words.described(step) for step in steps]
    general = {noun for nouns in described for noun in nouns}
    kind_nouns = [described[step] + words.like(labels[step], step) for step in steps]
    taken = {noun for nouns in kind_nouns for noun in nouns}
    return GraphVocabulary(
        words.phrasings,
        [words.paraphrases(number, general) for number in range(len(schema.relations))],
        [words.loose(number, general) for number in range(len(schema.relations))],
        kind_nouns,
        [words.wh_word(meaning) for meaning in labels],
        [word for word in words.unrelated() if word not in taken],
        words.forms,
    )


class _Words:
    """The encoder's common words, and how near each lies to each relation."""

    def __init__(self, schema: Schema, lexicon: Lexicon) -> None:
        self._schema, self._lexicon = schema, lexicon
        self._words, vectors = lexicon.common
        self._places = {word: place for place, word in enumerate(self._words)}
        self._centre, self.forms = vectors.mean(0), Inflections(self._words)
        self._common = _unit(vectors - self._centre)
        self._names = [name_words(relation) for relation in schema.relations]
        self.phrasings = [phrasing(name, self.forms) for name in self._names]
        gists = [gist(relation) for relation in schema.relations]
        self._gists = self._meaning(gists)
        anchors = [
            [own, *self._single_nouns(said)]
            for own, said in zip(gists, self.phrasings, strict=True)
        ]
        lexicon.vectors([text for own in anchors for text in own] + " ".join(gists).split())
        self._nearness = np.stack([self._cosines(own).max(1) for own in anchors], axis=1)
        self._nearest = self._nearness.max(1)
        self._is_noun = np.array(
            [lemma(w) == w != plural(w) and self.forms.has_plural(w) for w in self._words]
        )
        self._is_verb = np.array([lemma(w) == w and self.forms.is_verb(w) for w in self._words])

    def unrelated(self) -> list[str]:
        limit = max(_UNRELATED, np.quantile(self._nearest, 0.1))
        return [self._words[place] for place in np.flatnonzero(self._nearest <= limit)]

    def paraphrases(self, relation: int, general: set[str]) -> list[Phrasing]:
        name, said = self._names[relation], self.phrasings[relation]
        own = self._nearness[:, relation] >= self._nearest - 0.02
        found = []
        for noun in (noun for noun in self._single_nouns(said) if noun not in name):
            near = self._near(self._cosines([noun])[:, 0] * own * self._is_noun, relation, general)
            noun_name = ["has", "{}"] if noun in said.tail_nouns else ["{}", "of"]
            found += [phrasing([w.format(word) for w in noun_name], self.forms) for word in near]
        acts = [p for p in said.predicates if p.auxiliary == "did" and " " not in p.bare.strip()]
        for act in {act.bare: act for act in acts}.values():
            cosines = self._cosines([act.finite.strip()])[:, 0] * self._is_verb
            cosines *= self._nearest < np.maximum(cosines, self._nearness[:, relation]) + 0.02
            for verb in self._near(cosines, relation, general, _MOST_VERBS, _NEAR_VERB):
                found.append(verb_phrasing(verb, act.head_is_subject, self.forms))
        for place, word in enumerate(name):
            if not is_stop_word(word):
                for near_word in self._near(self._cosines([word])[:, 0] * own, relation, general):
                    found += _swapped(name, place, near_word, self.forms)
        sorting = self._meaning(_SORTS).mean(0) @ self._gists.T
        if relation == sorting.argmax() and sorting.max() > _UNRELATED:
            found += [phrasing(["has", word], self.forms) for word in _SORTS]
        return found

    def loose(self, relation: int, general: set[str]) -> tuple[list[Phrasing], list[float]]:
        if not self.phrasings[relation].tail_nouns:
            return [], []
        cosines = self._nearness[:, relation] * self._is_noun
        nouns = self._near(cosines, relation, general, _MOST_LOOSE, _LOOSE)
        places = [self._places[noun] for noun in nouns]
        # Common words count for more, and so do those that no other relation is nearer to.
        lead = cosines[places] - self._nearest[places]
        weights = np.exp(3 * cosines[places] + 15 * lead) / np.sqrt(np.add(places, 500))
        return [phrasing(["has", noun], self.forms) for noun in nouns], weights.tolist()

    def label_meaning(self, step: int) -> np.ndarray:
        nodes = self._schema.sources(reverse(step))
        count = max(2, min(_LABELS_READ, 2000 // self._schema.steps))
        sample = nodes[np.linspace(0, len(nodes) - 1, count).astype(int)]
        return _unit(self._meaning([self._schema.graph.label(node) for node in sample]).mean(0))

    def like(self, labels: np.ndarray, step: int) -> list[str]:
        """Nouns near the labels that the step reaches, such as `city`."""
        own = (self._nearness[:, step // 2] == self._nearest) & is_forward(step)
        free = self._is_noun & ((self._nearest < _SYNONYM) | own)
        return self._near((self._common @ labels) * free, step // 2, set(), _KIND_NOUNS, 0.4)

    def described(self, step: int) -> list[str]:
        """Nouns nearer to all the relations of the nodes that it reaches than to any one."""
        has = self._schema.follows[step, ::2]
        cosines = self._common @ _unit(has @ self._gists)
        free = self._is_noun & (cosines > self._nearest + 0.05) & (has.max() == 1)
        return _best(self._words, cosines * free, _KIND_NOUNS, 0.4)

    def wh_word(self, labels: np.ndarray) -> str:
        cosine, word = max(
            (float(self._meaning(examples).mean(0) @ labels), word)
            for word, examples in _WH_WORDS.items()
        )
        return word if cosine > 0.25 else "what"

    def _near(
        self,
        cosines: np.ndarray,
        relation: int,
        general: set[str],
        count: int = _MOST_SYNONYMS,
        least: float = _SYNONYM,
    ) -> list[str]:
        found = _best(self._words, cosines, count, least)
        return [
            w for w in found if lemma(w) not in general and not _is_value(self._schema, w, relation)
        ]

    def _single_nouns(self, said: Phrasing) -> list[str]:
        return sorted(self.forms.words.intersection(said.tail_nouns + said.head_nouns))

    def _cosines(self, texts: Sequence[str]) -> np.ndarray:
        return self._common @ self._meaning(texts).T

    def _meaning(self, texts: Sequence[str]) -> np.ndarray:
        return _unit(self._lexicon.vectors(texts) - self._centre)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6)


def _best(words: list[str], cosines: np.ndarray, count: int, least: float) -> list[str]:
    return [words[place] for place in np.argsort(-cosines)[:count] if cosines[place] >= least]


def _is_value(schema: Schema, word: str, relation: int) -> bool:
    """`red` is near `colour`, but in a question it is a topic."""
    graph = schema.graph
    return any(
        2 * relation + 1 in schema.edge_steps[graph.offsets[node] : graph.offsets[node + 1]]
        for node in graph.find_all(word)
    )


def _swapped(name: list[str], place: int, near: str, forms: Inflections) -> list[Phrasing]:
    """The name with `near` for one of its words, as the same part of speech where that can be."""
    word, verb = name[place], lemma(near)
    acts = forms.is_verb(verb) and (is_past(near) or near.endswith("ing"))
    if is_past(word) or (place == 0 and word != lemma(word) and forms.is_verb(lemma(word))):
        if not forms.is_verb(verb) or (not is_past(word) and not acts):
            return [] if is_stop_word(name[-1]) else [phrasing(["has", near], forms)]
        near = forms.pasts(verb)[-1] if is_past(word) else plural(verb)
    elif acts:
        return [phrasing([forms.pasts(verb)[-1], end], forms) for end in ("in", "to")]
    elif len(name) > 1 and place == len(name) - 1 and name[-2] in ("has", *PREPOSITIONS):
        return [phrasing([*name[:place], near], forms)]
    elif len(name) == 1:
        return [phrasing(["has", near], forms)]
    return [phrasing([*name[:place], near, *name[place + 1 :]], forms)]
