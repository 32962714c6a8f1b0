"""Learn weights from questions whose answers are known, but whose plans are not."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from whyfor.answers.plans import steps as s
from whyfor.answers.plans.marks import NodePair, answer_set, gold_set
from whyfor.answers.plans.operator_moves import Threshold
from whyfor.answers.plans.planner import LEAST_LEARNT, OWN, SIGN, Decision, Planner, Weights
from whyfor.answers.plans.question import Question, covered
from whyfor.answers.plans.search import Candidate
from whyfor.answers.plans.vocabulary import Closeness
from whyfor.core.progress import tracked

#: The weights are fitted after so many pairs, then after twice as many, and so on.
_FIRST_BATCH, _FURTHER_PASSES, _FOLDS = 60, 2, 3
#: How firmly a weight is held to the shipped one: on the user's words, and on all else.
_OWN_PULL, _PULL = 0.15, 1.0
_MOST_WRONG_KEPT, _MOST_GUESSES, _NEAR_RIVALS = 25, 2, 4
#: Less confidence will do where the pairs show such precision, with three more counted as wrong.
_PRECISION, _DOUBTS = 0.92, 3
#: With no other word left over, one of these may name the relation.
_SLIGHT = ("do", "does", "where", "who", "why", "how", "about", "from", "in", "with", "have", "has")
#: A word means a limit, or may be left out, if so many pairs show it.
_LEAST_PAIRS = 2
#: The features of a plan that already has some meaning for an unknown word.
_GUESSES = frozenset({"match none", "threshold"})
_STEPS = 150
_Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Choices:
    """The features of each plan that was found for a question, and whether it gave the answer."""

    features: Sequence[Sequence[str]]
    right: Sequence[bool]


@dataclass
class Lesson:
    """A question, its answers, and all the plans that searches have found for it."""

    planner: Planner
    question: Question
    answers: frozenset[str]
    #: Whether `answers` may be only one of the right answers.
    is_sample: bool = False
    guesses: int = 0
    found: dict[s.Plan, Candidate] = field(default_factory=dict)
    _given: dict[tuple[s.Step, ...], frozenset[str]] = field(default_factory=dict)

    def gives(self, plan: s.Plan) -> frozenset[str]:
        if plan.steps not in self._given:
            # To spell out a list that is far too long would take most of the time.
            outcome, most = self.planner.run(plan), 500 + 5 * len(self.answers)
            fits = outcome and len(outcome.values) <= most
            self._given[plan.steps] = answer_set(outcome.cells if outcome and fits else [])
        return self._given[plan.steps]

    def is_right(self, candidate: Candidate) -> bool:
        given = self.gives(candidate.plan)
        if self.answers < given:  # Pairs often leave out what their own question names.
            is_one_of = self.is_sample and len(given) < 9
            return is_one_of or given - self.answers <= self._names
        return given == self.answers

    @cached_property
    def _names(self) -> frozenset[str]:
        return answer_set(name.mention.text for name in self.question.names)

    @property
    def is_solved(self) -> bool:
        return any(map(self.is_right, self.found.values()))

    def search(self, weights: Weights, guess: int = 0) -> None:
        found = self.planner.with_weights(weights).candidates(self.question, guess)
        wrong = [own for own in found if not self.is_right(own)][:_MOST_WRONG_KEPT]
        self.found |= {own.plan: own for own in (*filter(self.is_right, found), *wrong)}

    def choices(self) -> Choices:
        found = self.found.values()
        return Choices([own.features for own in found], list(map(self.is_right, found)))

    def ranked(self, weights: Weights) -> list[Candidate]:
        scored = (
            replace(own, score=sum(weights.ranking.get(feature, 0.0) for feature in own.features))
            for own in self.found.values()
        )
        return sorted(scored, key=lambda own: -own.score)

    def decision(self, weights: Weights) -> Decision:
        """From the plans found so far, with no new search."""
        return self.planner.with_weights(weights).decide_among(self.question, self.ranked(weights))


def teach(planner: Planner, pairs: Sequence[NodePair]) -> tuple[Weights, list[Lesson]]:
    """Weights that add the words of the pairs to those of `planner`."""
    one_each = all(len(answers) == 1 for _, answers in pairs)
    lessons = [
        Lesson(planner, planner.read(question), gold_set(planner.graph, answers), one_each)
        for question, answers in pairs
    ]
    start = weights = planner.weights
    fit_after = _FIRST_BATCH
    for done, lesson in enumerate(tracked(lessons, "Reading the pairs"), 1):
        _study(lesson, weights)
        if done in (fit_after, len(lessons)):
            weights, fit_after = _fitted(lessons[:done], start), 2 * fit_after
    for _ in range(_FURTHER_PASSES):
        for lesson in tracked(_unsettled(lessons, weights), "Reading the hard pairs again"):
            _study(lesson, weights)
        weights = _fitted(lessons, start)
    weights = replace(weights, skippable=sorted({*start.skippable, *skippable(lessons, weights)}))
    return _calibrated(lessons, weights, start), lessons


def skippable(lessons: Sequence[Lesson], weights: Weights) -> list[str]:
    """The words without which plans are nearly always right."""
    tried: dict[str, list[bool]] = defaultdict(list)
    for lesson in lessons:
        words, known = lesson.question.words, lesson.planner.vocabulary.known(lesson.question)
        known |= covered([*lesson.question.operators, *lesson.question.numbers])
        without: dict[str, Candidate] = {}
        # The best plan may leave out any word, and its near rivals one that names no term.
        for rank, own in enumerate(lesson.ranked(weights)[:_NEAR_RIVALS]):
            for place in own.skipped:
                word = words[place]
                is_spare = not rank or not (known >> place & 1 or word.is_name)
                if is_spare and word.lemma.isalpha() and not word.light:
                    without.setdefault(word.lemma, own)
        for lemma, own in without.items():
            tried[lemma].append(lesson.is_right(own))
    return [word for word, own in tried.items() if sum(own) >= max(_LEAST_PAIRS, 0.75 * len(own))]


def _study(lesson: Lesson, weights: Weights) -> None:
    """If the best plan is wrong, the words that it is least sure of may mean anything."""
    lesson.search(weights)
    best = next(iter(lesson.ranked(weights)), None)
    if lesson.guesses >= _MOST_GUESSES or (best and lesson.is_right(best)):
        return
    question = lesson.question
    loose = sum(1 << place for place in best.skipped) if best else question.content
    for move in best.moves if best else ():
        if move.naming and move.naming.level > Closeness.asks:
            loose |= move.naming.mask
    loose &= question.content
    if not loose and not lesson.is_solved:  # `where is she from`
        loose = sum(1 << n for n, word in enumerate(question.words) if word.lower in _SLIGHT)
    if loose:
        lesson.guesses += 1
        lesson.search(weights, loose)


def _unsettled(lessons: Sequence[Lesson], weights: Weights) -> list[Lesson]:
    """Those whose best plan is wrong or leaves a word out, and those searched before any fit."""
    return [
        lesson
        for number, lesson in enumerate(lessons)
        if number < _FIRST_BATCH
        or not (best := lesson.ranked(weights)[:1])
        or not lesson.is_right(best[0])
        or any(not lesson.question.words[place].light for place in best[0].skipped)
    ]


def _pull(feature: str) -> float:
    return _OWN_PULL if feature.startswith(OWN) else _PULL


def _fitted(lessons: Sequence[Lesson], start: Weights) -> Weights:
    ranking = fit_ranking([lesson.choices() for lesson in lessons], start.ranking, _pull)
    for lesson in lessons:
        for best in filter(lesson.is_right, lesson.ranked(Weights(ranking))[:1]):
            # A guess that wins easily earns little weight, and must still be tried next time.
            guessed = [own for own in best.moves if "match none" in own.features]
            for feature in (own.naming.features[-1] for own in guessed if own.naming):
                ranking[feature] = max(ranking.get(feature, 0), LEAST_LEARNT)
    return replace(start, ranking=ranking, thresholds=list(_thresholds(lessons, start)))


def _calibrated(lessons: Sequence[Lesson], weights: Weights, start: Weights) -> Weights:
    """Confidence is fitted to each pair's answer by weights that were fitted without that pair."""
    signs, right = [], []
    for fold in range(_FOLDS):
        rest = [own.choices() for n, own in enumerate(lessons) if n % _FOLDS != fold]
        without = replace(weights, ranking=fit_ranking(rest, start.ranking, _pull))
        for lesson in lessons[fold::_FOLDS]:
            decision = lesson.decision(without)
            if decision.readings and decision.readings[0].has_answer and not decision.unexplained:
                signs.append(decision.signs)
                right.append(lesson.is_right(decision.readings[0].candidate))
    weights = replace(
        weights, confidence=fit_confidence(signs, right, start.confidence, _sign_pull)
    )
    confidences, hits = np.array(list(map(weights.confidence_of, signs))), np.array(right, bool)
    for level in np.arange(0.5, start.least_confidence, 0.05).round(2).tolist():
        given = confidences >= level
        if hits[given].sum() >= _PRECISION * (given.sum() + _DOUBTS):
            return replace(weights, least_confidence=level)
    return weights


def _sign_pull(sign: str) -> float:
    return 0.1 if sign.startswith(f"{SIGN}always") else 3 if sign[0] in (SIGN, OWN) else 30


def _thresholds(lessons: Sequence[Lesson], weights: Weights) -> Iterator[Threshold]:
    """Where a plan leaves a word out and gives too much, the word may mean a limit."""
    gaps: dict[Threshold, list[tuple[float, float]]] = defaultdict(list)
    tried: Counter[tuple[str, str]] = Counter()
    for lesson in lessons:
        for word, kind, link, values, wanted in _overshoots(lesson, weights):
            name = lesson.planner.index.relations[link >> 1].name
            tried[word, name + kind] += 1
            for operator, low, high in (
                (">", values[~wanted].max(), values[wanted].min()),
                ("<", values[wanted].max(), values[~wanted].min()),
            ):
                if low < high:
                    gaps[Threshold(word, name, kind, operator, 0)].append((low, high))
    for threshold, own in gaps.items():
        shared = max(([gap for gap in own if gap[0] <= low < gap[1]] for low, _ in own), key=len)
        if len(shared) >= max(
            _LEAST_PAIRS, tried[threshold.word, threshold.relation + threshold.kind] / 2
        ):
            low, high = max(low for low, _ in shared), min(high for _, high in shared)
            yield replace(threshold, limit=_round_between(low, high))


def _overshoots(
    lesson: Lesson, weights: Weights
) -> Iterator[tuple[str, str, s.Link, np.ndarray, np.ndarray]]:
    """A word left out, a kind, a link to numbers, each node's number, and whether it is wanted."""
    index, graph = lesson.planner.index, lesson.planner.graph
    for best in [own for own in lesson.ranked(weights) if _GUESSES.isdisjoint(own.features)][:1]:
        words = [lesson.question.words[place] for place in best.skipped]
        words = [word for word in words if not word.light and word.lemma.isalpha()]
        if len(words) != 1 or not lesson.answers < lesson.gives(best.plan):
            return
        outcome = lesson.planner.run(best.plan)
        nodes = outcome.stages[-1].nodes if outcome else np.empty(0, int)
        kinds = index.kinds_of(index.types_of(int(nodes[0])))
        for link in filter(index.is_numeric, index.sources):
            places, ends = index.follow(link, nodes)
            labels = map(graph.label, nodes[places].tolist())
            wanted = np.array([answer_set([label]) <= lesson.answers for label in labels], bool)
            if wanted.any() and not wanted.all():
                yield words[0].lemma, "".join(kinds), link, graph.schema.numbers[ends], wanted


def _round_between(low: float, high: float) -> float:
    """The middle of a gap, with no more digits than it needs."""
    middle = (low + high) / 2
    digits = range(-math.ceil(math.log10(abs(middle) + 1)), 12)
    return float(next((own for n in digits if low < (own := round(middle, n)) < high), middle))


def fit_ranking(
    questions: Sequence[Choices], prior: Mapping[str, float], pull: Callable[[str], float]
) -> dict[str, float]:
    """Raise the summed chance of each question's right plans. `pull` holds a weight to `prior`."""
    questions = [own for own in questions if any(own.right) and not all(own.right)]
    if not questions:
        return dict(prior)
    sizes = [len(own.right) for own in questions]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    right = np.concatenate([own.right for own in questions])

    def chances(scores: np.ndarray) -> tuple[np.ndarray, float]:
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - tops[owner])
        totals = np.add.reduceat(odds, starts)
        return odds / totals[owner], float((np.log(totals) + tops).sum())

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        (every, total), (good, total_good) = chances(scores), chances(np.where(right, scores, -1e9))
        return total - total_good, every - good

    return _minimised([row for own in questions for row in own.features], loss, prior, pull)


def fit_confidence(
    signs: Sequence[Sequence[str]],
    right: Sequence[bool],
    prior: Mapping[str, float],
    pull: Callable[[str], float],
) -> dict[str, float]:
    """A logistic regression of whether an answer was right."""
    labels = np.array(right, float)

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        return float((np.logaddexp(0, scores) - labels * scores).sum()), expit(scores) - labels

    return _minimised(signs, loss, prior, pull) if signs else dict(prior)


def _minimised(
    rows: Sequence[Sequence[str]],
    loss: _Loss,
    prior: Mapping[str, float],
    pull: Callable[[str], float],
) -> dict[str, float]:
    """A feature whose pull is infinite keeps its prior weight."""
    numbers = {name: n for n, name in enumerate(Counter(name for row in rows for name in row))}
    columns = np.fromiter((numbers[name] for row in rows for name in row), np.int32)
    offsets = np.cumsum([0, *map(len, rows)])
    table = csr_array((np.ones(len(columns)), columns, offsets), (len(rows), len(numbers)))
    start = np.array([prior.get(name, 0.0) for name in numbers])
    # The search is over scaled changes, so that every one has the same penalty.
    scale = np.array([pull(name) for name in numbers]) ** -0.5

    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = loss(table @ (start + scale * change))
        return value + change @ change / 2, scale * (slope @ table) + change

    options = {"maxiter": _STEPS, "ftol": 1e-6}
    best = minimize(objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    fitted = dict(prior) | dict(zip(numbers, (start + scale * best.x).tolist(), strict=True))
    return {name: round(weight, 2) for name, weight in fitted.items() if abs(weight) >= 0.02}
