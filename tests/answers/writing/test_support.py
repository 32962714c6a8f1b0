import pytest

from whyfor.answers.answer import PathStep
from whyfor.answers.writing.facts import Fact
from whyfor.answers.writing.support import SupportChecker, WrittenAnswer
from whyfor.core.errors import InputError
from whyfor.text.sentences import end_of, sentence_spans

FACT = Fact(PathStep(relation="MadeOf"), ("florp", "red zinth"), 0, 0)


@pytest.mark.parametrize(
    ("text", "premise", "supported"),
    [
        ("Florps consist of zinth, which is red.", "Florps consist of zinth, which is red.", [1]),
        ("A florp is not made of red zinth.", "A florp is not made of red zinth.", [0]),
        ("A florp is old. It is made of red zinth.", "florp is made of red zinth.", [0, 1]),
        ("Red zinth.", "What is a florp made of? Red zinth.", [1]),
        ("A jug is old. It is made of red zinth.", None, [0, 0]),
        ("A jug is older than a florp. It is made of red zinth.", None, [0, 0]),
        ("A jug is made of red zinth.", None, [0]),
        ("Red zinth is a soft metal.", None, [0]),
        ("A florp is made of blue zinth [1].", None, [0]),
        ("Is a florp made of red zinth?", None, [0]),
    ],
)
def test_a_sentence_must_name_a_fact_and_entail_it(tiny, premises, text, premise, supported):
    checker = SupportChecker(tiny("nli"), "cpu")
    (stated,) = checker([WrittenAnswer("I like jugs. What is a florp made of?", text, [FACT])])
    assert [len(sentence.facts) for sentence in stated] == supported
    assert premises[:1] == [(premise, "Florp is made of red zinth.")] * bool(premise)


@pytest.mark.parametrize(("relation", "supported"), [("Causes", 0), ("RelatedTo", 1)])
def test_a_fact_is_not_stated_backwards(tiny, monkeypatch, relation, supported):
    def entail(pairs):
        return [0.999 if premise == hypothesis else 0.99 for premise, hypothesis in pairs]

    monkeypatch.setattr(SupportChecker, "_model", staticmethod(entail))
    fact, backwards = (Fact(PathStep(relation=relation), ends, 0, 0) for ends in ("xy", "yx"))
    (stated,) = SupportChecker(tiny("nli"), "cpu")(
        [WrittenAnswer("", f"{fact.text}\n{backwards.text}", [fact])]
    )
    assert [len(sentence.facts) for sentence in stated] == [1, supported]


@pytest.mark.parametrize(
    ("text", "adds"),
    [
        ("The Red has a length of 1,569.", False),
        ("The Red is 1569 long.", False),
        ("The Red is 2,190 long, or 1569.", True),
        ("The Red is 1569 long and muddy.", True),
    ],
)
def test_a_sentence_may_add_nothing_to_its_facts(tiny, monkeypatch, text, adds):
    def entail(pairs):
        return [float(not (h.startswith("1569") or "muddy" in h)) for _, h in pairs]

    monkeypatch.setattr(SupportChecker, "_model", staticmethod(entail))
    fact = Fact(PathStep(relation="length"), ("Red", "1569"), 0, 0)
    ((sentence,),) = SupportChecker(tiny("nli"), "cpu")([WrittenAnswer("", text, [fact])])
    assert (sentence.facts, sentence.adds) == ([fact], adds)


def test_a_model_that_knows_no_entailment_is_refused(tiny):
    with pytest.raises(InputError, match="has no class 'entailment'"):
        SupportChecker(tiny("roberta"), "cpu")


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is 3.5 m long.", "Dr. J. Smith says so!", "Why?"],
        ['He said "no."', "Salt, e.g. NaCl, costs approx. one cent", "\n1. It melts.", "\n2. Ice"],
        ["It boils at 100 °C.", "Then it is gone."],
        [],
    ],
)
def test_sentences_are_told_apart(sentences):
    text = " ".join(sentences)
    assert [text[a:b] for a, b in sentence_spans(text)] == list(map(str.strip, sentences))


def test_the_end_of_a_text_is_in_whole_words():
    assert [end_of("one two three", n) for n in (13, 9, 8, 3)] == [
        *("one two three", "two three", "three", "ree")
    ]
