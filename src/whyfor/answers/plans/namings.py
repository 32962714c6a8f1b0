"""The spans of a question that may name a kind or a relation, and which way each is read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from whyfor.answers.plans.index import members
from whyfor.answers.plans.lexicon import SYNONYM
from whyfor.answers.plans.question import Question, Span, covered
from whyfor.answers.plans.steps import Link
from whyfor.answers.plans.vocabulary import PREPOSITIONS, Closeness, Glossary, Term, is_other_unit
from whyfor.text.words import is_common_word, is_stop_word, lemma

_LONGEST_SPAN, _MOST_TERMS_A_WORD, _MOST_TERMS_TO_GUESS = 5, 10, 60


@dataclass(frozen=True)
class Naming(Span):
    term: Term
    features: tuple[str, ...]
    #: That of its best word.
    level: Closeness
    #: Whether it has all the words of the term, and each matches well.
    is_whole: bool = False
    #: Whether it is a noun for the relation's head. Other nouns are for its tail.
    is_head: bool = False


def namings(
    question: Question, vocabulary: Glossary, learnt: Mapping[str, Sequence[str]], guess: int
) -> list[Naming]:
    """`learnt` has the terms that pairs gave each word. Those in `guess` may name any term."""
    reader = _Reader(question, vocabulary)
    found: list[Naming] = []
    for place, word in enumerate(question.words):
        meant = learnt.get(word.lemma, ())
        # A word whose meaning has left the graph must not pass to a relation that sounds like it.
        is_bereft = bool(meant) and vocabulary.keys.isdisjoint(meant) and not word.light
        terms = reader.likeliest(place, Closeness.stem if is_bereft else Closeness.c3)
        for term in terms:
            found += reader.spans(term, place, term is terms[0])
        if guess >> place & 1:
            others = vocabulary.terms[:_MOST_TERMS_TO_GUESS]
        else:
            others = [term for term in vocabulary.terms if term.key in meant] if meant else []
        found += [
            Naming(place, place, term, ("match none", f"~{word.lemma}~{term.key}"), Closeness.none)
            for term in others
            if term not in terms
        ]
    # Where `first name` names a term word for word, neither word names anything by itself. In
    # `highest point`, the superlative may also rank.
    graded = {own.first for own in question.operators if own.phrase == "-est"}
    whole = [own for own in found if own.is_whole and own.last > own.first]
    whole = [own for own in whole if own.first not in graded or "name" in own.term.words]
    return [
        own
        for own in found
        if not any(own.is_inside(o) and (o.term is own.term or not own.is_whole) for o in whole)
    ]


class _Reader:
    def __init__(self, question: Question, vocabulary: Glossary) -> None:
        self.question, self.vocabulary, self.index = question, vocabulary, vocabulary.index
        self.levels = [vocabulary.levels(word.lower, word.lemma) for word in question.words]
        #: The words of terms that the question has anywhere.
        self.said = {own for each in self.levels for own, level in each.items() if level.is_strong}
        self._taken = covered([*question.operators, *question.numbers, *question.quotes])
        self._unknown = covered(name for name in question.names if not name.mention.nodes)
        self._inflected = covered(own for own in question.names if own.mention.how == "inflected")
        self._labels = covered(name for name in question.names if name.mention.how == "exact")

    def likeliest(self, place: int, weakest: Closeness) -> list[Term]:
        ranks: dict[Term, float] = {}
        for own, level in self.levels[place].items():
            if level > weakest or (level != Closeness.asks and is_stop_word(own)):
                continue
            for term in self.vocabulary.terms_with[own]:
                if level <= self._weakest(place, term) and not self._lacks_its_of(place, term):
                    unsaid = len(set(term.words) - self.said - {own, *term.owner})
                    rank = (
                        level + unsaid * 0.7 - bool(term.owner and self.said >= {*term.owner}) * 0.5
                    )
                    ranks[term] = min(rank, ranks.get(term, rank))
        last = min(max(min(ranks.values(), default=0) + 2, Closeness.asks + 0.6), Closeness.none)
        near = [term for term in ranks if ranks[term] <= last]
        return sorted(near, key=ranks.__getitem__)[:_MOST_TERMS_A_WORD]

    def _weakest(self, place: int, term: Term) -> Closeness:
        """A word that has another job must match a term the better."""
        word = self.question.words[place]
        if is_other_unit(word.lemma, term):
            return Closeness.same
        if word.is_name and self._unknown >> place & 1:
            return Closeness.asks  # A name that the graph lacks is no loose word for a relation.
        if word.light == "thing":
            return Closeness.c5 if term.kind or term.owner else Closeness.asks
        if term.kind and not word.light:  # `Dog` is near `pet`, and narrows it.
            is_a_label = (self._labels | self._inflected) >> place & 1
            return Closeness.asks if is_a_label else Closeness.synonym
        if self._labels >> place & 1 and not word.light and not is_common_word(word.lower):
            return Closeness.asks  # `Texas` is near `state` in meaning, and is no word for it.
        return Closeness.c4 if word.light == "frame" or self._taken >> place & 1 else Closeness.c3

    def _lacks_its_of(self, place: int, term: Term) -> bool:
        """A thing's maker, and where it is made, are not what it is `made_of`."""
        if not term.verb or term.words[-1] != "of":
            return False
        word = self.question.words[place]
        if word.light == "link":
            return self.question.lower(place + 1) not in ("of", "from", "with", "out", "up")
        return self.vocabulary.names_head(word.lemma, term)

    def _adds_nothing(self, place: int) -> bool:
        """Whether a noun only says the one before it again, as in `email address`."""
        if place == len(self.levels) or (word := self.question.words[place]).light:
            return False
        if word.lemma in ("number", "code"):
            return True
        if self._taken >> place & 1 or any(own.is_strong for own in self.levels[place].values()):
            return False
        first = self.question.words[place - 1].lemma
        one, both = self.vocabulary.lexicon.vectors([first, f"{first} {word.lemma}"])
        return bool(one @ both >= SYNONYM)

    def spans(self, term: Term, first: int, is_best: bool) -> Iterator[Naming]:
        """The spans from one word on, in which each word matches another word of the term."""
        left, matched, features = list(term.words), [], [f"best {is_best}"]
        is_head = self.vocabulary.names_head(self.question.words[first].lemma, term)
        is_head &= not self._is_verb(first, term)
        for place in range(first, min(first + _LONGEST_SPAN, len(self.levels))):
            word, levels = self.question.words[place], self.levels[place]
            own = min(left, key=lambda each: levels.get(each, Closeness.none), default="")
            level = levels.get(own, Closeness.none)
            has_a_job = word.is_name or word.light or self._labels >> place & 1
            if place > first and level > (Closeness.asks if has_a_job else Closeness.c5):
                if word.lower in ("of", "the", "in", "to"):
                    continue
                return
            left.remove(own)
            matched.append(level)
            features += [f"match {level.name}", f"~{word.lemma}~{term.key}"]
            if word.light:
                features.append(
                    f"match {word.light} {'weak' if level > Closeness.asks else 'strong'}"
                )
            if not self._is_misnamed(term, left):
                is_whole = max(matched) <= Closeness.short and not self._telling(term, left)
                rest = self._features(term, Span(first, place), left)
                after, last = self.question.lower(place + 1), term.words[-1]
                if word.light and after != last and {after, last} <= {*PREPOSITIONS}:
                    is_whole, rest = False, [*rest, "other preposition"]  # `work in`, `works_on`
                rest = [*features, *rest]
                naming = Naming(first, place, term, tuple(rest), min(matched), is_whole, is_head)
                yield naming
                is_value = is_whole and term.links and self.index.holds_values(term.links[-1])
                if is_value and self._adds_nothing(place + 1):
                    yield replace(naming, last=place + 1)
            if word.light and level > Closeness.asks:
                return

    def _is_verb(self, place: int, term: Term) -> bool:
        """Whether a word that may be a noun is none, as in `who heads it` or `what it causes`."""
        question = self.question
        before, after = question.lower(place - 1), question.lower(place + 1)
        if question.words[place].lemma == term.verb:
            return after not in ("of", "for") and before != "'s"
        return before in ("who", "that")

    def _telling(self, term: Term, words: Sequence[str]) -> list[str]:
        """Those that are neither stop words nor the name of the term's own table."""
        owner = set(map(lemma, term.owner))
        return [word for word in words if not is_stop_word(word) and lemma(word) not in owner]

    def _features(self, term: Term, span: Span, left: Sequence[str]) -> list[str]:
        missing = [word for word in self._telling(term, left) if word not in self.said]
        what = "kind" if term.kind else "column" if term.owner else "relation"
        features = [f"unsaid {what} {min(len(missing), 2)}"]
        if term.owner and (kinds := self._kinds_beside(span)):
            features.append(f"owner beside {bool(kinds & {*term.owner})} {kinds >= {*term.owner}}")
        return features

    def _is_misnamed(self, term: Term, left: Sequence[str]) -> bool:
        """`student` alone does not name `student_id`, nor does `city` name `city_in_state`."""
        if term.kind or not left:
            return False
        if term.words[-1] == "id" and "id" in left:
            return True
        named = {lemma(word) for word in term.words if word not in left and not is_stop_word(word)}
        if not named and term.words[-1] == "in" and not self.said >= {*left}:
            # In `where does she work`, the place is not where anything was founded.
            return bool(self.vocabulary.verbs(self.question))
        is_of_kinds = bool(named) and named <= set(map(lemma, self.vocabulary.kind_words))
        return is_of_kinds and not self.index.holds_values(term.links[-1])

    def _kinds_beside(self, span: Span) -> set[str]:
        """The words of kinds that stand as in `student ids` or in `ids of all the students`."""
        question, places = self.question, []
        if question.cue(span.first - 1) in ("word", "thing", "link", "'s"):
            places = [place for place in (span.first - 1, span.first - 2) if place >= 0]
        elif question.lower(span.last + 1) in ("of", "for"):
            places = [place for place in members(question.content) if place > span.last][:2]
        return {
            own
            for place in places
            for own, level in self.levels[place].items()
            if level <= Closeness.short and own in self.vocabulary.kind_words
        }


def reading_features(
    question: Question, naming: Naming, source: Span, link: Link, is_loop: bool
) -> list[str]:
    """Whether English lets a relation be read this way from the words of its `source`.

    `is_loop` says that the relation joins nodes of one type, so that only words can tell.
    """
    form = "noun" if naming.is_head else _form(question, naming)
    if form == "unclear":
        return ["read unclear"]
    use = _use(question, naming, source, form)
    is_noun = naming.level not in (Closeness.same, Closeness.asks) or bool(naming.term.head_nouns)
    is_owned = is_noun and use in ("owner", "of right")
    is_oblique = use == "object" and question.lower(naming.last + 1) in ("for", "in", "to")
    if is_loop and form == "verb" and (is_owned or is_oblique):
        return ["read unclear"]  # Its `replacement` replaces it, and its `import` is imported.
    from_head = ("object", "by left") if form in ("passive", "agent") else ("subject", "by right")
    is_forward = use in ("owner", "of right", "fronted", "within", *from_head)
    agrees = is_forward != bool(link & 1 ^ naming.is_head)
    return [
        f"read {agrees}",
        f"read {agrees} {form} {naming.level.is_strong}",
        f"read {agrees} {form} {use}",
        f"~{question.lower(naming.first)} {use} {link & 1}~{naming.term.key}",
    ]


def _form(question: Question, naming: Naming) -> str:
    """What part of speech the relation's name is, as far as its spelling and use show."""
    words, said = naming.term.words, question.words[naming.first]
    if words[-1] in PREPOSITIONS:
        return "passive" if words[-1] == "by" else "preposition"
    verbs = [lemma(word) for word in words[:-1] if word.endswith("ed")]
    if said.lemma in verbs and naming.first == naming.last:
        return "unclear"  # Of `featured_artists`, both a song and an artist may be the subject.
    is_third_person = words[0].endswith("s") and not words[0].endswith(("ers", "ors"))
    if len(words) == 1 and (is_third_person or (naming.term.verb and naming.term.head_nouns)):
        return "verb"
    is_verb = naming.level == Closeness.stem and not said.lemma.endswith(("er", "or"))
    # In `who published it`, the verb's subject is the tail of `publisher`.
    return "agent" if is_verb or said.lower.endswith("ed") else "noun"


def _use(question: Question, naming: Naming, source: Span, form: str) -> str:
    """What the source is to the relation's word: its subject, its object, its owner and so on."""
    said, follows = question.words[naming.first], source.first > naming.first
    last = naming.last - (question.lower(naming.last) in PREPOSITIONS)
    before, after = question.lower(naming.first - 1), question.lower(last + 1)
    is_noun = said.lemma.endswith(("er", "or")) or (
        form == "noun" and naming.level == Closeness.same
    )
    is_compound = is_noun and not source.gap(naming) and form != "verb"  # `the Acme supplier`
    side = "right" if follows else "left"
    if after == "of" and (naming.is_head or (not follows and before != "'s" and is_noun)):
        return f"of {side}"  # In `what is Corve part of`, it is not Corve's part.
    if not follows and (is_compound or before == "'s"):
        return "owner"
    if is_noun and before in ("which", "what") and form in ("noun", "passive", "agent"):
        return "fronted"  # `by which editor`
    if "by" in (after, question.lower(naming.last + 1)):
        return f"by {side}"
    if after == "of" and (naming.term.words[-1] != "of" or said.lemma == said.lower):
        return f"of {side}"
    if not follows and before in ("a", "an", "the") and after in PREPOSITIONS:
        return "of left"  # `what is she an editor for`
    if follows and form == "noun" and after in (PREPOSITIONS if naming.is_head else ("in", "for")):
        return "within"
    if follows and before != "whose" and question.cue(naming.last + 1) in ("be", "do"):
        return "fronted"  # `what colour is it`
    return "object" if follows else "subject"
