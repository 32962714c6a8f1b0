"""Random models mean nothing, so most tests here put plain rules in their place."""

import zlib

import numpy as np
import pytest
from chat_server import completion

import whyfor
from whyfor.answers.meaning import Meaning
from whyfor.answers.opening import GraphFinder
from whyfor.answers.writing.support import SupportChecker
from whyfor.text.words import is_stop_word, lemma, words

FACTS = [
    ("salt", "UsedFor", "melting_ice"),
    ("salt", "AtLocation", "ocean"),
    ("salt", "Synonym", "sailor"),
    ("ocean", "HasA", "whale"),
    ("florp", "MadeOf", "zinth"),
    ("florp", "AtLocation", "quarn"),
]


def bags_of_words(texts):
    vectors = np.full((len(texts), 4096), 1e-6, dtype=np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in words(text):
            vector[zlib.crc32(lemma(word.text).encode()) % 4096] += not is_stop_word(word.text)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def facts(tmp_path):
    whyfor.graph.build(FACTS, out=tmp_path / "facts")
    return tmp_path / "facts"


@pytest.fixture
def readers(tiny):
    return {"relevance_model": tiny("roberta"), "support_model": tiny("nli")}


@pytest.fixture
def premises(monkeypatch):
    """What the entailment model was shown. It finds a fact in any sentence without a `not`."""
    shown = []

    def entail(pairs):
        shown.extend(pairs)
        return [float(" not " not in premise) for premise, _ in pairs]

    monkeypatch.setattr(SupportChecker, "_model", staticmethod(entail))
    monkeypatch.setattr(Meaning, "_encoder", staticmethod(bags_of_words))
    # These tests are about the lookup, and bags of words cannot tell what kind a question is.
    monkeypatch.setattr(GraphFinder, "_attempt", lambda *_: None)
    return shown


@pytest.fixture
def writing(chat_server, readers, premises):
    """The keywords of a writer that repeats its facts, and adds a sentence that is kept."""

    def respond(request):
        prompt = request["messages"][-1]["content"]
        given = prompt.partition("\n")[0].removeprefix("Facts: ") if "Facts: " in prompt else ""
        return completion(f"{given} That is all.")

    chat_server.respond = respond
    return {"writer": "smol", "writer_url": chat_server.url, "keep_unsupported": True, **readers}
