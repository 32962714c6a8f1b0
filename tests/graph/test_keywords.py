import sys
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyfor.core.errors import InputError
from whyfor.graph.keywords import load_extractor, rake
from whyfor.text.words import lemma


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Why is the S&P 500 up?", ["S&P 500"]),
        ("Why don't cats swim, and why don’t dogs?", ["cats swim", "dogs"]),
        (
            "Is an X-ray tube—hot or cold - or warm--cool?",
            ["X-ray tube", "hot", "cold", "warm", "cool"],
        ),
        ("ELI5: C++ in the US", ["C++", "US"]),
        ("Ice, ice\nwater", ["Ice", "water"]),
        ("İstanbul's 1,000 cafe\u0301s", ["İstanbul's 1,000 cafe\u0301s"]),
        ("Why is it?", []),
    ],
)
def test_rake_phrases_best_first(text, phrases):
    assert [keyword.text for keyword in rake(text)] == phrases


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*" ,-—'’&.\nİß", "the", "cat", "S&P"]) | st.text(max_size=3)))
def test_rake_spans_are_exact_and_apart(pieces):
    text, end = "".join(pieces), 0
    for keyword in sorted(rake(text), key=lambda keyword: keyword.start):
        assert end <= keyword.start < keyword.end
        assert text[keyword.start : keyword.end] == keyword.text == keyword.text.strip()
        end = keyword.end


def test_lemmas():
    assert [lemma(word) for word in ("Mice", "batteries", "Earth’s")] == [
        "mouse",
        "battery",
        "earth",
    ]


def test_yake_gives_spans():
    text = "Why do Solar Panels lose power?"
    keywords = load_extractor("yake")(text)
    assert ("Solar Panels", 7, 19) in keywords
    assert all(text[start:end] == phrase for phrase, start, end in keywords)


def test_keybert_is_offered_only_phrases_of_the_text(monkeypatch):
    def extract_keywords(text, vectorizer, top_n):
        return [(phrase, 1.0) for phrase in vectorizer.fit([text]).vocabulary_]

    model, loaded = SimpleNamespace(extract_keywords=extract_keywords), {}
    monkeypatch.setitem(sys.modules, "keybert", SimpleNamespace(KeyBERT=lambda _: model))
    encoders = SimpleNamespace(SentenceTransformer=lambda _, **options: loaded.update(options))
    monkeypatch.setitem(sys.modules, "sentence_transformers", encoders)
    keywords = load_extractor("keybert")("Is Sea ice in danger?")
    assert loaded == {"device": "cpu", "model_kwargs": {"use_kernels": False}}
    assert keywords == [("Sea", 3, 6), ("ice", 7, 10), ("Sea ice", 3, 10), ("danger", 14, 20)]
    assert load_extractor("keybert")("Why is it?") == []


def test_a_missing_extractor_names_the_fix(monkeypatch):
    monkeypatch.setitem(sys.modules, "yake", None)
    with pytest.raises(InputError, match='pip install "yake'):
        load_extractor("yake")
    with pytest.raises(InputError, match="rake, yake, keybert"):
        load_extractor("jake")
