"""Whether two texts ask the same question.

Both are first spelled alike: "eleven" is 11, and `\\dfrac{1}{2}` is 1/2. Then one must hold the
other word for word, as whole sentences. So an instruction around a question makes no difference,
however long it is, and any word that differs does.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, chain

from text_to_num import alpha2digit

from whyfor.text import words
from whyfor.text.lists import SPELLINGS
from whyfor.text.words import NEGATION, UNSPACED

Tokens = tuple[str, ...]

_SPELLINGS = {each: sign for sign, others in SPELLINGS["signs"].items() for each in others.split()}
_RESPELLED = re.compile(
    "|".join(
        rf"{re.escape(each)}(?![a-z])" if each[1:].isalpha() else re.escape(each)
        for each in sorted(_SPELLINGS, key=len, reverse=True)
    )
)
_SUPERSCRIPT = re.compile("[⁰¹²³⁴-⁹⁻ⁿ]+")
_GROUP = r"\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\w)"
_FRACTION = re.compile(rf"\\[dtc]?frac{_GROUP}{_GROUP}")
_THOUSANDS = re.compile(r"[,{](?<=\d.)(?:(?<=,)(?:\\!)?|(?<=\{),\})(?=\d{3}(?!\d))")
_OPERATOR = re.compile(r"[-+*/^=<>\u2200-\u22ff]")
_PRIME = re.compile(r"(?<=\b[a-z])'+(?=\()")
#: The tokens that count. Others are punctuation.
_COUNTING = re.compile(rf"[^\W_]|{_OPERATOR.pattern}|[{UNSPACED}(){{}}\[\]|%°!′]")
_PLAIN_WORDS = re.compile("[a-z ,]*")
_BRACKETS = set("(){}")
_HYPHEN = re.compile(r"-(?<=[a-z]{2}-)(?=[a-z])")
#: Unlike `sentences`, it marks every place where an instruction could end or begin.
_STOP = re.compile(r"\.(?!\d)|!(?<![\d)]!)|\?|:|\n|。|\"|“|”|<\|?/?[a-z_]{3,}\|?>|\[/?inst\]")
#: These may be added or left out, and once in a question one may stand where a plain word did.
_FILLERS = {"a", "an", "the", "some", "please", "just"}
_QUANTIFIERS = {"all", "every", "most", "only"}

_GRAM = 3
#: A question of fewer tokens turns up in others by chance.
_SHORT = 10
#: A gram in more of the known questions than this is their template, and is not looked up.
_RARE = 3
#: The share of one question's grams that another must have to resemble it.
_RESEMBLING = 0.8


class SpelledQuestion:
    """A question's words, numbers and signs, each in one spelling."""

    __slots__ = ("sentences", "tokens")

    def __init__(self, sentences: Sequence[Tokens]) -> None:
        self.sentences, self.tokens = sentences, tuple(chain.from_iterable(sentences))

    @classmethod
    def of(cls, text: str) -> "SpelledQuestion":
        sentences = map(_tokens, filter(None, _STOP.split(respelled(text))))
        return cls(list(filter(None, sentences)) or [(text,)])

    def grams(self) -> set[int]:
        """Return a hash of each run of three tokens."""
        tokens = self.tokens
        return set(map(hash, zip(tokens, tokens[1:], tokens[2:], strict=False))) or {hash(tokens)}

    def is_same(self, other: "SpelledQuestion") -> bool:
        return self.tokens == other.tokens or self.is_in(other) or other.is_in(self)

    def is_in(self, other: "SpelledQuestion") -> bool:
        """Tell whether some run of the other's sentences says this."""
        if len(self.tokens) < _GRAM:
            return False
        stops = {0, *accumulate(map(len, other.sentences))}
        return any(_end_of_match(self.tokens, other.tokens, start) in stops for start in stops)


def same_question(one: str, other: str) -> bool:
    return one == other or SpelledQuestion.of(one).is_same(SpelledQuestion.of(other))


@lru_cache(maxsize=2**15)  # Copies and leaks ask for the same questions.
def respelled(text: str) -> str:
    """Return the text in lower case, with its numbers and signs in one spelling."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _SUPERSCRIPT.sub(r"^(\g<0>)", text))
        text = text.encode(errors="replace").decode()
    text = _THOUSANDS.sub("", alpha2digit(text, "en", 0)).casefold()
    while "frac" in text and _FRACTION.search(text):
        text = _FRACTION.sub(r" \1/\2 ", text)
    return _RESPELLED.sub(_in_one_spelling, _HYPHEN.sub(" ", text))


def _in_one_spelling(sign: re.Match[str]) -> str:
    return _SPELLINGS[sign[0]]


def _tokens(sentence: str) -> Tokens:
    """Return its tokens, less the brackets that say nothing: (A) is A, but (2 + 3) stays."""
    if _PLAIN_WORDS.fullmatch(sentence):  # This is the usual case, and far quicker.
        return tuple(sentence.replace(",", " ").split())
    if "'(" in sentence:
        sentence = _PRIME.sub(lambda primes: "′" * len(primes[0]), sentence)
    found = list(filter(_COUNTING.match, words.tokens(sentence)))
    if _BRACKETS.isdisjoint(found):
        return tuple(found)
    tokens: list[str] = []
    opened: list[int] = []
    for token in found:
        if token in "({":
            opened.append(len(tokens))
        elif token in ")}" and opened:
            start = opened.pop()
            if any(map(str.isalnum, inner := tokens[start + 1 :])):
                tokens[start:] = ["(", *inner, ")"] if any(map(_OPERATOR.match, inner)) else inner
                continue
        elif token == ")" and tokens and tokens[-1].isalnum():
            continue
        tokens.append(token)
    return tuple(tokens)


def _end_of_match(part: Tokens, whole: Tokens, start: int) -> int | None:
    """Return where `part` ends in `whole`, if it stands there from `start` on."""
    here, there, may_blur = 0, start, len(part) >= _SHORT
    while here < len(part):
        if there >= len(whole):
            return None
        own, other = part[here], whole[there]
        own_fills, other_fills = _is_filler(part, here), _is_filler(whole, there)
        if own == other or (own_fills and other_fills):
            here, there = here + 1, there + 1
        elif own_fills and part[here + 1 : here + 3] == whole[there : there + 2]:
            here += 1
        elif other_fills and whole[there + 1 : there + 3] == part[here : here + 2]:
            there += 1
        elif may_blur and (own_fills or other_fills) and _is_plain(other if own_fills else own):
            here, there, may_blur = here + 1, there + 1, False
        else:
            return None
    return there


def _is_filler(tokens: Tokens, place: int) -> bool:
    if tokens[place] != "a":
        return tokens[place] in _FILLERS
    # Before anything but a word, it is a variable or a choice's letter.
    return any(map(_is_plain, tokens[place + 1 : place + 2]))


def _is_plain(token: str) -> bool:
    is_word = token.isalpha() and len(token) > 1
    return is_word and token not in _QUANTIFIERS and not NEGATION.fullmatch(token)


class QuestionIndex:
    """Known questions, such as a benchmark's, among which to find the one that a text asks."""

    def __init__(self, questions: Iterable[str], have_passages: bool = False) -> None:
        self._known = list(map(SpelledQuestion.of, questions))
        # What rows with passages share may be the passage or the question, and both count.
        self._cores = self._known if have_passages else _without_instruction(self._known)
        self._grams = [each.grams() for each in self._known]
        self._counts = counts = Counter(chain.from_iterable(self._grams))
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._indexed: list[int] = []
        for place, grams in enumerate(self._grams):
            most = max(_RARE, min(map(counts.__getitem__, grams)))
            rare = [gram for gram in grams if counts[gram] <= most]
            self._indexed.append(len(rare))
            for gram in rare:
                self._holders[gram].append(place)

    def matches(self, text: str) -> tuple[list[int], list[int]]:
        """Return the places of the questions that it asks, and of those that it only resembles.

        The closest comes first.
        """
        asked = SpelledQuestion.of(text)
        grams = asked.grams()
        hits: dict[int, int] = {}
        for gram in grams & self._holders.keys():
            for place in self._holders[gram]:
                hits[place] = hits.get(place, 0) + 1
        close = [p for p, n in hits.items() if 3 * n >= self._indexed[p] or 3 * n >= len(grams)]
        if not close:
            return [], []
        close.sort(key=lambda place: (len(self._grams[place] ^ grams), place))
        same = [p for p in close if self._known[p].is_same(asked) or self._cores[p].is_in(asked)]
        others = (p for p in close if p not in same and len(self._known[p].tokens) >= _SHORT)
        is_long = len(asked.tokens) >= _SHORT
        return same, [p for p in others if is_long and self._resembles(self._grams[p], grams)]

    def _resembles(self, one: set[int], other: set[int]) -> bool:
        def weight(grams: set[int]) -> float:
            # An instruction that many questions share says little about which one this is.
            return math.fsum([1 / self._counts.get(gram, 1) ** 2 for gram in grams])

        return weight(one & other) >= _RESEMBLING * min(weight(one), weight(other))


def _without_instruction(questions: list[SpelledQuestion]) -> list[SpelledQuestion]:
    """Leave out the sentences that most of them share, where enough of a question remains."""
    counts = Counter(sentence for each in questions for sentence in set(each.sentences))
    shared = {sentence for sentence, n in counts.items() if n > max(len(questions) / 2, _RARE - 1)}
    if not shared:
        return questions
    cores = (SpelledQuestion([s for s in each.sentences if s not in shared]) for each in questions)
    return [c if len(c.tokens) >= _SHORT else q for c, q in zip(cores, questions, strict=True)]
