"""A text's key phrases, best first: by RAKE, YAKE or KeyBERT."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from whyfor.core.errors import InputError
from whyfor.core.extras import how_to_download, require, why_no_model
from whyfor.text.words import Word, is_stop_word, normalise, words

KEYBERT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_MOST_CANDIDATES = 30

#: It turns a text into phrases with their places, best first.
Extractor = Callable[[str], list[Word]]


def rake(text: str) -> list[Word]:
    """RAKE (Rose et al., 2010). A repeated phrase is given once, at its first place."""
    phrases = _phrases(text)
    keys = [tuple(normalise(word.text) for word in phrase) for phrase in phrases]
    frequency: Counter[str] = Counter()
    degree: Counter[str] = Counter()
    first: dict[tuple[str, ...], Word] = {}
    for key, phrase in zip(keys, phrases, strict=True):
        start, end = phrase[0].start, phrase[-1].end
        first.setdefault(key, Word(text[start:end], start, end))
        for word in key:
            frequency[word] += 1
            degree[word] += len(key)
    ranked = sorted(first, key=lambda key: -sum(degree[word] / frequency[word] for word in key))
    return [first[key] for key in ranked]


def _phrases(text: str) -> list[list[Word]]:
    """The runs of words between stop words, punctuation and line ends."""
    phrases: list[list[Word]] = []
    for word in words(text):
        if is_stop_word(word.text):
            continue
        if phrases and not text[phrases[-1][-1].end : word.start].strip(" \t\u00a0"):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    return phrases


def _located(phrases: Iterable[str], text: str) -> list[Word]:
    """Spans for the phrases of a library that returns bare strings."""
    parts = words(text, split_hyphens=True)
    keys = [normalise(part.text) for part in parts]
    found = []
    for phrase in phrases:
        wanted = normalise(phrase).split()
        for index in range(len(keys)):
            stretch = keys[index : index + len(wanted)]
            if wanted and wanted in (stretch, [key.removesuffix("'s") for key in stretch]):
                start, end = parts[index].start, parts[index + len(wanted) - 1].end
                found.append(Word(text[start:end], start, end))
                break
    return list(dict.fromkeys(found))


def _yake() -> Extractor:
    model = require("yake", "yake").KeywordExtractor(lan="en", top=_MOST_CANDIDATES)
    lock = threading.Lock()  # the extractor keeps caches

    def extract(text: str) -> list[Word]:
        with lock:
            return _located((phrase for phrase, _ in model.extract_keywords(text)), text)

    return extract


def _keybert() -> Extractor:
    from huggingface_hub import try_to_load_from_cache

    library = require("keybert", "keybert")
    # Its pooling is the last part to be downloaded. By name, it would wait for an absent network.
    last = try_to_load_from_cache(KEYBERT_MODEL, "1_Pooling/config.json")
    try:
        # It reads one question at a time, so it needs no GPU. Kernels are code from the hub.
        encoder = require("sentence_transformers", "keybert").SentenceTransformer(
            str(Path(last).parents[1]) if isinstance(last, str) else KEYBERT_MODEL,
            device="cpu",
            model_kwargs={"use_kernels": False},
        )
        model = library.KeyBERT(encoder)
    except OSError as error:
        advice = why_no_model(error, KEYBERT_MODEL) or how_to_download(KEYBERT_MODEL)
        raise InputError(f"Cannot load KeyBERT's model, {KEYBERT_MODEL}. {advice}") from error
    lock = threading.Lock()  # a fast tokenizer serves one thread at a time

    def candidates(text: str) -> list[str]:
        # KeyBERT's own n-grams jump over stop words, and so may not occur in the text.
        phrases = [[word.text for word in phrase] for phrase in _phrases(text)]
        return [" ".join(p[i : i + n]) for p in phrases for n in (1, 2) for i in range(len(p))]

    def extract(text: str) -> list[Word]:
        from sklearn.feature_extraction.text import CountVectorizer

        if not candidates(text):  # KeyBERT raises on an empty vocabulary
            return []
        with lock:
            scored = model.extract_keywords(
                text, vectorizer=CountVectorizer(analyzer=candidates), top_n=_MOST_CANDIDATES
            )
        return _located((phrase for phrase, _ in scored), text)

    return extract


EXTRACTORS: dict[str, Callable[[], Extractor]] = {
    "rake": lambda: rake,
    "yake": _yake,
    "keybert": _keybert,
}


def load_extractor(name: str) -> Extractor:
    if name not in EXTRACTORS:
        raise InputError(f"No keyword extractor {name!r}. Choose from {', '.join(EXTRACTORS)}.")
    return EXTRACTORS[name]()
