"""A row as the small models read it."""

from typing import NamedTuple

from whyfor.data.examples import Example, abridged
from whyfor.rationales.audit.naming import named_choices
from whyfor.text.checking.closings import calculates
from whyfor.text.sentences import sentences
from whyfor.text.wording import IDLE_WORDS, NEGATION, base, bases, typed_words
from whyfor.text.words import STOP_WORDS

#: About 250 and 150 tokens. Of a longer text, the two ends are read.
RATIONALE_CHARACTERS, _QUESTION_CHARACTERS, _ANSWER_CHARACTERS = 1000, 600, 200
_SENTENCE_WORDS, _NEW_WORDS = 3, 24
_RESTATED = 0.7
_IDLE = IDLE_WORDS | set("abcde")  # the letters of choices


class Passage(NamedTuple):
    #: With the text that it is about, if it has one.
    question: str
    choices: tuple[str, ...]
    group: str
    image: str
    #: The gold one. Without one, "".
    answer: str
    #: The rationale, less each sentence that only announces an answer.
    reasons: str
    is_cut: bool
    #: The first words of the reasons that the question and its choices lack.
    new_words: str

    @property
    def asked(self) -> str:
        return abridged(self.question, _QUESTION_CHARACTERS)

    @property
    def claim(self) -> str:
        """What the reasons should bear out."""
        return f"{self.asked} {self.answer}".strip()

    @property
    def lead_in(self) -> str:
        """What a language model reads before the reasons."""
        answer = f"Answer: {self.answer}\n" if self.answer else ""
        return f"Question: {self.asked}\n{answer}Why?"

    @property
    def says_more(self) -> bool:
        """Whether it does more than say the question and the answer again."""
        if not self.reasons or not _IDLE.issuperset(bases(self.new_words)):
            return bool(self.reasons)
        asked = set(bases(self.question)) - _IDLE
        repeats_it = len(asked.intersection(bases(self.reasons))) >= _RESTATED * len(asked)
        return not repeats_it or bool(NEGATION.search(self.reasons)) or calculates(self.reasons)

    def choices_in(self, text: str) -> set[str]:
        """Those that it names, each cut as the answer is. With no gold answer, none."""
        if not (self.choices and self.answer):
            return set()
        named = named_choices(Example("", self.question, self.choices, self.answer, text, ""))
        return {choice[:_ANSWER_CHARACTERS] for choice in named}


def passage_of(row: Example) -> Passage:
    given = _IDLE.union(bases(" ".join((row.answer, *row.also, *row.choices))))
    said = sentences(abridged(row.rationale, 2 * RATIONALE_CHARACTERS))
    said = [s for s in said if not given.issuperset(bases(s)) or _discusses_answer(s, row)]
    reasons = " ".join(" ".join(said).split())
    return Passage(
        row.asked,
        row.choices,
        row.group,
        row.image,
        row.answer[:_ANSWER_CHARACTERS],
        abridged(reasons, RATIONALE_CHARACTERS),
        len(reasons) > RATIONALE_CHARACTERS,
        _new_words(reasons, row),
    )


def _new_words(reasons: str, row: Example) -> str:
    known = set(bases(" ".join((row.asked, row.answer, *row.choices))))
    said = (word[0].lower() for word in typed_words(abridged(reasons, RATIONALE_CHARACTERS)))
    new = dict.fromkeys(word for word in said if word not in STOP_WORDS and base(word) not in known)
    return " ".join(list(new)[:_NEW_WORDS])


def _discusses_answer(text: str, row: Example) -> bool:
    """Where answers are sentences, a reason needs their words. But it denies, or adds a word."""
    options = [bases(each) for each in row.choices or [row.answer]]
    if sum(map(len, options)) < _SENTENCE_WORDS * len(options):
        return False
    said = bases(text)
    if any(" ".join(option) in " ".join(said) for option in options):
        return False
    own = set(said) - _IDLE
    denies = NEGATION.search(text) and not NEGATION.search(row.answer)
    adds = own.difference(bases(row.asked), *options)
    return bool(own.intersection(bases(row.answer)) and (denies or adds))


def cut_among(passages: list[Passage]) -> list[int]:
    return [number for number, passage in enumerate(passages) if passage.is_cut]
