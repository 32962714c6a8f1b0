"""Answers in words, and literal strings such as `O-`, `C++` or `] )`."""

import re
import unicodedata

from whyfor.text import words
from whyfor.text.checking.comparison import Comparison, all_of
from whyfor.text.checking.notation import bare
from whyfor.text.words import (
    ARTICLES,
    RUN_TOGETHER,
    WordCache,
    bases,
    is_coined,
    is_stop_word,
    lemma,
    normalise,
    typed_words,
)

#: Each verdict, and its other spelling.
VERDICTS = {"true": "yes", "false": "no", "yes": "true", "no": "false"}

#: Word processors curl quotes and lengthen dashes, in some cells and not in others.
AS_TYPED = str.maketrans('‘’“”‐‑–—"', "''''----'")
_PROSE = re.compile(r"[^\W_](?:[^\W_]|[ ,.:'&]|(?<=\w)-(?=\w))*")
_PUNCTUATION = {",", ".", ":", "'", "-", "&", "and"}
_SCRIPT = re.compile(r"(?<=[A-Za-z)]) ?[_^](?:\{([\d+-]+)\}|(?=\d+(?![\w])|[+-]|\d[A-Z]))")
_ASKED_FOR = re.compile(r"\b(?:which|what)(?: is the(?: \w+est)?)? ([a-z]+)", re.IGNORECASE)
_ASKS_TO_SORT = re.compile(r"\bsort (?!of)|\balphabeti", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`)""")
_WORD_BEFORE = re.compile(r"([^\W_]+)( of | and |, |[ /-])\**\Z")
_WORD_AFTER = re.compile(r"\**( of | and |, | - |[ /-])(?:(?<=and )the |(?<=of )the )?([^\W_]+)")
_SIGN_BEFORE = re.compile(r"[-+/\\^_.#@=]\Z|[+/^] \Z")
_SIGN_AFTER = re.compile(r"[-+#^_(\[=]| ?[+/^]|\.\w| \([IV]+\)")
_INFLECTED = re.compile(r"[^su]s\Z|ed\Z|ly\Z")
#: Chinese, Japanese and Korean set a name off by a copula or a particle.
_SET_OFF_WITHOUT_SPACES = re.compile(r"[\W是为為在选は]? [\W是でだ입이]?")

Span = tuple[int, int]


def _tokens(text: str, are_items: bool) -> list[str]:
    """Spacing and typography never count, nor does punctuation between plain words."""
    text = unicodedata.normalize("NFC", text).translate(AS_TYPED)
    text = _SCRIPT.sub(lambda found: found[1] or "", text.replace(r"\{", "{").replace(r"\}", "}"))
    tokens = words.tokens(text)
    if are_items:  # In a list to be sorted, "a" and "and" are words like any other.
        if "," in tokens and tokens[-2:-1] == ["and"]:
            del tokens[-2]
        return [token for token in tokens if token not in ",[]'"] or tokens
    if _PROSE.fullmatch(text) and not re.search(r"\d[,:-]\d", text):
        tokens = [token for token in tokens if token not in _PUNCTUATION] or tokens
        if len(tokens) > 1 and tokens[0].lower() in ARTICLES and len(tokens[1]) > 1:
            return tokens[1:]
    return tokens


def compare_phrases(gold: str, answer: str, question: str = "") -> Comparison:
    are_items = bool(_ASKS_TO_SORT.search(question[:200])) and is_prose(gold) and "," not in gold
    wanted, said = _tokens(gold, are_items), _tokens(answer, are_items)
    if not (wanted and said):
        return "unclear"
    if len(wanted) != len(said) and (asked := _ASKED_FOR.search(question)):
        # "Which river?" makes "the Nile River" the Nile.
        wanted, said = (_without(asked[1].lower(), each) for each in (wanted, said))
    one, other = ([normalise(token) or token for token in each] for each in (wanted, said))
    if one == other:
        # A lone letter is a symbol, but not the x of "x-ray".
        pairs = [pair for pair in zip(wanted, said, strict=True) if len(pair[0]) > 1]
        pairs = (
            pairs if any(len(word) > 2 for word in wanted) else list(zip(wanted, said, strict=True))
        )
        return all_of(_compare_case(*pair, question) for pair in pairs)
    if len(one) == len(other) == 1 and VERDICTS.get(one[0]) == other[0]:
        return "equal"
    if (first := list(filter(str.isalnum, one))) == (second := list(filter(str.isalnum, other))):
        return "different"  # They differ in signs alone.
    if "".join(one) == "".join(other):
        return "unclear"
    if sorted(one) == sorted(other):
        return "unclear" if "," in gold or " and " in gold else "different"
    # One may be a longer name or another form of the other, and may as well be something else.
    first, second = list(map(lemma, first)), list(map(lemma, second))
    shorter, longer = sorted((" ".join(first), " ".join(second)), key=len)
    is_within = shorter in longer if RUN_TOGETHER.search(shorter) else _is_within(first, second)
    return "unclear" if shorter and is_within else "different"


def _without(word: str, tokens: list[str]) -> list[str]:
    if len(tokens) > 1 and tokens[-1].lower() == word:
        return tokens[:-1]
    if len(tokens) > 1 and tokens[0].lower() == word:
        return tokens[2:] if tokens[1] == "of" and len(tokens) > 2 else tokens[1:]
    return tokens


def _is_within(one: list[str], other: list[str]) -> bool:
    return set(one) <= set(other) or set(other) <= set(one)


def _compare_case(gold: str, said: str, question: str) -> Comparison:
    """Case counts where the gold answer shows that it does, or the question quotes the word."""
    if gold.lower() != said.lower() or gold == said:
        return "equal"  # They differ in an accent at most.
    if "(" in question and any(gold.lower() in each.lower() for each in _QUOTED.findall(question)):
        return "different"
    if gold.lower() in VERDICTS or (is_stop_word(gold) and len(gold) > 1 and gold.lower() == said):
        return "equal"
    if len(gold) <= 2:
        is_a_word = is_stop_word(gold.lower()) and not (gold.isupper() or len(gold) == 1)
        return "equal" if is_a_word else "different"
    if gold[1:] != gold[1:].lower():  # NaCl, DNA
        return "unclear"
    is_capitalised = said[1:] == said[1:].lower()
    return "unclear" if not is_capitalised and len(gold) <= 4 and is_coined(gold) else "equal"


def is_prose(text: str) -> bool:
    """Whether it is plain words, with no sign that could count."""
    return bool(_PROSE.fullmatch(text.translate(AS_TYPED)))


def spans_of(phrase: str, text: str) -> list[Span]:
    """Where a text has the phrase: its words in any case or inflection, and its signs as typed."""
    phrase = bare(phrase)
    if RUN_TOGETHER.search(phrase):
        return [found.span() for found in re.finditer(re.escape(phrase), text, re.IGNORECASE)]
    if not is_prose(phrase):
        typed = " ?".join(map(re.escape, words.tokens(phrase)))
        found = re.finditer(rf"(?<![^\s(*$]){typed}(?=[)*$,.;]*(?: |\Z))", text) if typed else ()
        return [each.span() for each in found]
    wanted, lemmas = PHRASES[phrase].split(), bases(text)
    if not wanted or wanted[0] not in lemmas:
        return []
    said, more = typed_words(text), len(wanted) - 1
    starts = (n for n in range(len(said) - more) if lemmas[n : n + more + 1] == wanted)
    return [(said[start].start(), said[start + more].end()) for start in starts]


def spaced(lemmas: list[str]) -> str:
    """Give each lemma a space of its own on both sides, so that a phrase is found as a string."""
    return f" {'  '.join(lemmas)} " if lemmas else ""


def _spaced_phrase(phrase: str) -> str:
    found = bases(phrase)
    return spaced(found[1:] if len(found) > 1 and found[0] in ARTICLES else found)


#: A phrase's lemmas, `spaced`, without an article in front.
PHRASES = WordCache(_spaced_phrase)


def stands_alone(span: Span, text: str, question: str = "") -> bool:
    """Whether the words at `span` are a whole name, as "carbon" in "carbon dioxide" is not."""
    before, name, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
    if RUN_TOGETHER.search(name):
        return bool(_SET_OFF_WITHOUT_SPACES.fullmatch(f"{before[-1:]} {after[:1]}"))
    if _SIGN_AFTER.match(after) or _SIGN_BEFORE.search(before):
        return False
    asked = _ASKED_FOR.search(question)
    is_sentence = len(f"{before} {after}".split()) > 2

    def is_frame(word: str, joint: str) -> bool:
        """Whether a neighbour belongs to the sentence, as the verb in "plants release oxygen"."""
        if joint != "-" and (is_stop_word(word) or (asked and word.lower() == asked[1].lower())):
            return True
        if joint not in (" ", " of ") or not (word.islower() and (is_sentence or joint == " of ")):
            return False
        return bool(_INFLECTED.search(word) or spans_of(word, question[-1000:]))

    if left := _WORD_BEFORE.search(before):
        ends_a_clause = left[2] == ", " and any(map(str.isalpha, after))
        if not (ends_a_clause or is_frame(left[1], left[2])):
            return False
    if not (right := _WORD_AFTER.match(after)):
        return True
    ends_a_list = (
        name.islower() and " " in name and right.end() == len(after) and is_stop_word(right[2])
    )
    return not ends_a_list and is_frame(right[2], right[1])
