"""Relations in plain words, and edges as sentences."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files
from typing import Any

from whyfor.graph.adjacency import Adjacency
from whyfor.text.words import is_common_word, is_filler, lemma, normalise


def read_words(name: str) -> dict[str, Any]:
    """The content of one file of `words/`."""
    return tomllib.loads((files("whyfor.graph") / "words" / f"{name}.toml").read_text("utf-8"))


def word_lists(name: str) -> dict[str, frozenset[str]]:
    """The lists in one file of `words/`."""
    return {key: frozenset(words) for key, words in read_words(name).items()}


RELATION_NAMES = word_lists("relations")
AUXILIARIES, _PREPOSITIONS = RELATION_NAMES["auxiliary"], RELATION_NAMES["preposition"]
_WORDINGS: dict[str, str] = read_words("relations")["wording"]
_CAMEL = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def name_words(name: str) -> list[str]:
    """`ex:hasSideEffect`, `/drug/side_effect` and `drug.SIDE-EFFECT` end in `side`, `effect`."""
    return normalise(_last_part(name)).split() or [name.casefold()]


def _last_part(name: str) -> str:
    return _CAMEL.sub(" ", re.split(r"[/#:.](?=\S)", name.rstrip("/"))[-1])


def is_symmetric(relation: str) -> bool:
    """Whether its name says that it holds both ways, as `married_to` does."""
    words = " ".join(name_words(relation))
    return re.sub(r"^(is|has) (a )?", "", words) in RELATION_NAMES["symmetric"]


@lru_cache(maxsize=10_000)
def wording(relation: str) -> str:
    """What stands between head and tail: `UsedFor` gives "is used for"."""
    words = name_words(relation)
    if known := _WORDINGS.get(" ".join(words)):
        return known
    if not "".join(filter(str.isalpha, _last_part(relation))).isascii():  # its accents stay
        return " ".join(_last_part(relation).replace("_", " ").lower().split())
    if re.fullmatch(r"[a-z]{0,3} ?\d+|\w", " ".join(words)):
        return " ".join(words)  # a code
    owner, dot, _ = relation.rpartition(".")
    if dot and words[1:] and words[-1] == "id" and not _is_own_key(owner, words):
        words.pop()  # Album.ArtistId leads to an artist
    if words[0] in AUXILIARIES and words[1:]:
        verb, rest = words[0], words[1:]
        if verb == "has" and not _is_participle(rest[0]) and rest[0] not in ("a", "an", "the"):
            return " ".join([verb, *_with_article(rest)])
        return " ".join([verb, *(_complement(rest) if verb in ("is", "was") else rest)])
    return " ".join(_with_verb(words, is_column=bool(dot)))


def predicate(head: str, relation: str, tail: str) -> str:
    """What follows the head. The verb is in the plural after one such as "interest rates"."""
    *before, noun = head.split() or [""]
    verb, *rest = wording(relation).split() or [""]
    is_plural = noun.islower() and noun.endswith("s") and lemma(noun) != noun
    if is_plural and _PREPOSITIONS.isdisjoint(before) and verb.endswith("s"):
        verb = {"is": "are", "was": "were"}.get(verb) or lemma(verb)
    if rest[-1:] == tail.split()[:1] and tail[-1:].isdigit():  # has the invoice invoice 5
        rest.pop()
    return " ".join([verb, *rest, *tail.split()])


def fact_text(head: str, relation: str, tail: str) -> str:
    """One edge, given by its labels, as a sentence on one line."""
    text = " ".join(f"{head} {predicate(head, relation, tail)}".split())
    first = text.partition(" ")[0]
    return (text[0].upper() + text[1:] if first.islower() else text).removesuffix(".") + "."


def sentences(graph: Adjacency, edges: Iterable[tuple[str, str, str]]) -> str:
    """Each edge once, in its stored direction."""

    def label(name: str) -> str:
        node = graph.find(name)
        return name if node is None else graph.label(node)

    return " ".join(
        f"{label(head)} {predicate(label(head), relation, label(tail)).removesuffix('.')}."
        for head, relation, tail in dict.fromkeys(edges)
    )


def _is_own_key(table: str, words: list[str]) -> bool:
    """`invoices.invoice_id` is, and `InvoiceLine.InvoiceId` is not."""
    return lemma(name_words(table)[-1]) == lemma(words[-2])


def _with_verb(words: list[str], is_column: bool) -> list[str]:
    """The words of a name that starts with no auxiliary, as a predicate."""
    is_modified = len(words) > 1 and (words[0].endswith("ly") or words[0] == "not")
    first, rest = words[is_modified], words[is_modified + 1 :]
    is_open = words[-1] in _PREPOSITIONS  # the tail completes it
    if _is_present(first) and (is_open or not is_column):
        if len(rest) > 1 and rest[-1] == "of" and rest[0] not in _PREPOSITIONS | {"the", "a"}:
            return [*words[: -len(rest)], "the", *rest]  # increases activity of
        return words
    if _is_participle(first) and (is_open or not is_column):
        if not is_open or (first in RELATION_NAMES["active"] and words[-1] != "by"):
            return words
        return ["was" if first in RELATION_NAMES["once"] else "is", *words]
    if is_open:
        return ["is", *_complement(words)]
    if words[0] in _PREPOSITIONS:
        return ["is", words[0], *_with_article(words[1:])]
    if len(words) > 2 and words[1] == "in" and words[0] != "date":  # city_in_state
        return ["is", *_indefinite(words[:2]), *_with_article(words[2:])]
    return ["has", *_with_article(words)]


def _complement(words: list[str]) -> list[str]:
    """`manifestation of` and `risk factor for` need an article after "is". `part of` does not."""
    is_compound = len(words) > 2 and words[-1] == "for" and not is_filler(words[0])
    is_noun = words[-1] == "of" or (is_compound and lemma(f"{words[-2]}s") == words[-2])
    is_noun = is_noun and words[0] not in RELATION_NAMES["bare"] | {"a", "an", "the"}
    is_noun = is_noun and len(words) > 1 and words[0] not in _PREPOSITIONS
    return _indefinite(words) if is_noun and not _is_participle(words[-2]) else words


def _indefinite(words: list[str]) -> list[str]:
    return ["an" if re.match(r"[aeio]|u(?!ni|s[aeu])", words[0]) else "a", *words]


def _with_article(noun: list[str]) -> list[str]:
    return noun if not noun or noun[-1] in _PREPOSITIONS or noun[0] == "the" else ["the", *noun]


def _is_present(word: str) -> bool:
    """Whether it may be a verb such as `treats`. The dictionary then has `treating` too."""
    base = lemma(word)
    if base in RELATION_NAMES["verb"] and word in (base, f"{base}s"):
        return True
    if not word.endswith("s") or base == word or word in RELATION_NAMES["plural"]:
        # A word that the dictionary lacks, as it does `upregulates`, is taken by its ending.
        return base == word and word.endswith(("ates", "izes", "ises", "ifies"))
    # The dictionary keeps `writing` and `building` as nouns, which lead back to no verb.
    gerunds = (base.removesuffix("e") + "ing", base + base[-1] + "ing")
    if any(lemma(gerund) == gerund and is_common_word(gerund) for gerund in gerunds):
        return True
    stems = (base, base[:-1], base + base[-1], base[:-2] + "y")
    return any(lemma(stem + "ing") == base or lemma(stem + "ed") == base for stem in stems)


def _is_participle(word: str) -> bool:
    if word in RELATION_NAMES["once"] or word in RELATION_NAMES["active"]:
        return True
    if word.endswith("ed"):
        return len(word) > 3 and not word.endswith("eed")
    return lemma(word) != word and not word.endswith(("s", "ing", "a", "i", "men", "er", "est"))
