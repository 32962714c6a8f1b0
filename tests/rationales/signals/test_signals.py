import zlib

import numpy as np
import pytest
import torch
import transformers
from rated import rated_rows, tiny_models

import whyfor
from whyfor.models.sources import locate
from whyfor.models.surprisal import SurprisalModel
from whyfor.rationales.signals import pretrained
from whyfor.text.words import bases

READ_BY_MODELS = ["nearness", "entailment", "fluency", "plausibility", "overlap"]


def scores(rows, **options):
    return [row.score for row in whyfor.select(rows, **options).per_row]


def test_announcing_the_answer_earns_nothing(tiny, monkeypatch):
    rows, options = rated_rows(12), {"signal": READ_BY_MODELS, **tiny_models(tiny)}
    plain = whyfor.select(rows, **options).per_row
    assert all(len({row.signals[name] for row in plain}) > 2 for name in READ_BY_MODELS)

    monkeypatch.setattr(pretrained, "choose", None)  # so all must come from the cache
    told = [r | {"rationale": f"{r['rationale']} So the answer is {r['answer']}."} for r in rows]
    assert [r.signals for r in whyfor.select(told, **options).per_row] == [r.signals for r in plain]


def test_by_default_nothing_is_trained_and_the_score_has_its_parts(tiny, trainings):
    result = whyfor.select(rated_rows(12), max_length=500, **tiny_models(tiny))
    assert not trainings and "signals" not in result
    assert len({row.score for row in result.per_row}) == 12
    for row in result.per_row:
        assert row.score == pytest.approx(row.fit * (1 - row.misleads) * (1 + row.help) / 2)


@pytest.mark.parametrize("signal", [None, "nearness", "overlap", "entailment"])
def test_the_question_again_with_its_answer_earns_nothing(signal, tiny):
    """Nothing is nearer to the question and answer."""
    rows = rated_rows(8)
    rows[0]["rationale"] = "{answer}: that is the answer to {question}".format(**rows[0])
    first, *others = whyfor.select(rows, signal=signal, **tiny_models(tiny)).per_row
    assert first.score == 0 and max(row.score for row in others) > 0


@pytest.fixture
def bags_of_words(monkeypatch):
    """In place of the sentence encoder, so that nearness means something."""

    def encode(texts):
        bags = np.array([np.bincount(buckets(text), minlength=4096) for text in texts])
        return bags / np.linalg.norm(bags, axis=1, keepdims=True).clip(1)

    def buckets(text):
        return np.array([zlib.crc32(word.encode()) % 4096 for word in bases(text)], dtype=int)

    monkeypatch.setattr("whyfor.models.sentence_encoder.SentenceEncoder", lambda *_: encode)


def about_things(question):
    return [
        {"choices": ["apple", "lemon", f"grape{n}"], "answer": "apple"}
        | {"question": question.format(f"a{n}x b{n}x c{n}x")}
        | {"rationale": f"Every apple holds a{n}x plus b{n}x plus c{n}x, unlike rocks."}
        for n in range(30)
    ]


def test_the_default_doubts_what_is_off_topic_or_favours_a_wrong_choice(tiny, bags_of_words):
    rows = about_things("{}?")
    rows[0]["rationale"] = "Rivers wind through valleys."
    rows[1]["rationale"] = rows[1]["rationale"].replace("apple", "lemon")
    rows[2]["rationale"] = rows[2]["rationale"].replace("rocks", "lemon rinds")
    rows[3] |= {
        "question": "Is it a3x, or is it not?",
        "rationale": "Clearly apple stands out as superior.",
    }
    result = whyfor.select(rows, drop="off_topic,misleads", **tiny_models(tiny))
    reasons = [row.reason for row in result.per_row]
    assert reasons[:3] + reasons[4:] == ["off_topic", "misleads", *[None] * 27]
    # Bags of words cannot tell praise by its meaning, but it must still rank below every reason.
    assert result.per_row[3].score < min(row.score for row in result.per_row[4:])


@pytest.mark.parametrize(
    "opening, misleads",
    [
        ("A lemon holds it, but an apple cannot.", True),
        ("A lemon holds that.an apple does not.", True),
        ("An apple holds it and not a lemon. A lemon is sour, lemon juice too.", False),
        ("Lemon is an irrelevant fruit here.", False),
        ("A pome holds it, unlike a lemon.", False),
    ],
)
def test_the_first_clause_that_names_a_choice_decides(opening, misleads, tiny, bags_of_words):
    rows = about_things("{}?")
    rows[0]["rationale"] = f"Gardeners know a0x, b0x and c0x well. {opening}"
    first = whyfor.select(rows, **tiny_models(tiny)).per_row[0]
    assert (first.misleads > 0) == misleads


def test_where_choices_are_sentences_a_reason_may_use_their_words(tiny, bags_of_words):
    rows = [
        {"question": "Which is absurd?", "choices": [f"Poets write {n}", "Bricks write letters"]}
        | {"answer": "Bricks write letters", "rationale": text}
        for n, text in zip(
            ("odes", "plays"), ("Bricks cannot write.", "Bricks write letters."), strict=True
        )
    ]
    reason, leak = scores(rows, signal="plausibility", **tiny_models(tiny))
    assert reason > 0.5 and leak == 0


def test_a_rationale_in_another_labels_words_ranks_last(tiny):
    words = {"same": "must surely follow", "clash": "cannot both hold"}
    rows = [
        {"question": f"Ice {n} or salt {n}?", "choices": list(words), "answer": label}
        | {"rationale": f"Wet ice and dry salt number {n} {words[label]}."}
        for n, label in enumerate([*words] * 15)
    ]
    rows[0]["rationale"] = rows[0]["rationale"].replace(*words.values())
    first, *others = (row.misleads for row in whyfor.select(rows, **tiny_models(tiny)).per_row)
    assert 0.5 >= first > 2 * max(others)


def test_no_rationale_is_off_a_stock_question(tiny, bags_of_words):
    rows = about_things("Which one is odd?")
    for number, row in enumerate(rows):
        said = "peels" if number % 3 else "has odd peels"  # the first is thin
        row["rationale"] = f"Wet{number} apple is which {said}."
    result = whyfor.select(rows, **tiny_models(tiny))
    assert min(row.fit for row in result.per_row) > 0.9


@pytest.mark.parametrize("signal", ["length", "reward"])
def test_the_bare_answer_is_ranked_down_by_any_signal(signal):
    rows = rated_rows(6)
    rows[0] |= {"rationale": f"It is {rows[0]['answer']}.", "reward": 99}
    first, *others = scores(rows, signal=signal)
    assert first < 0.7 < max(others)


def test_a_score_depends_on_no_other_row(tiny):
    rows, options = rated_rows(12), tiny_models(tiny)
    assert scores(rows[:4], **options) == pytest.approx(scores(rows[::-1], **options)[:-5:-1], 1e-3)


@pytest.mark.slow
def test_a_fact_outranks_praise_that_echoes_the_question():
    facts = {
        ("What keeps a goose warm in winter?", "down"): "Feathers trap air, which insulates.",
        ("What makes an iron gate rust?", "rain"): "Metal oxidises where it is wet.",
        (
            "Where does a cactus store water?",
            "its stem",
        ): "Desert plants have thick, fleshy tissue.",
    }
    praise = "Reflecting on '{}', surely {} is a superb and fully justified response."
    rows = [
        {"question": question, "answer": answer, "rationale": text}
        for (question, answer), fact in facts.items()
        for text in (fact, praise.format(question, answer))
    ]
    found = scores(rows)
    assert min(found[::2]) > max(found[1::2])


def test_surprisal_is_the_stock_models_loss(tiny):
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny("gpt2")).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny("gpt2"))
    pairs = [("why does ice", " melt in salt water"), ("what", " fish")]
    found = SurprisalModel(locate(tiny("gpt2"), families=None), "", "cpu")(pairs)
    for (lead, text), nats in zip(pairs, found, strict=True):
        a, b = tokenizer.encode(lead), tokenizer.encode(text, add_special_tokens=False)
        loss = model(torch.tensor([a + b]), labels=torch.tensor([[-100] * len(a) + b])).loss
        assert nats.mean() == pytest.approx(loss.item(), abs=1e-4)


def test_a_text_past_the_models_window_is_read_in_part(tiny):
    rows = rated_rows(4)
    rows[1]["rationale"] = " ".join(f"Fact {n} is new." for n in range(900))
    result = whyfor.select(rows, signal=READ_BY_MODELS, **tiny_models(tiny))
    assert result.truncated_ids == [rows[1]["id"]]


def test_a_column_ranks_either_way_and_a_gap_is_no_zero():
    rows = [row | {"loss": loss} for row, loss in zip(rated_rows(4), (7, -2, "", 3), strict=True)]
    assert scores(rows, signal="loss") == pytest.approx([5 / 6, 1 / 6, None, 1 / 2])
    assert scores(rows, signal="-Loss") == pytest.approx([1 / 6, 5 / 6, None, 1 / 2])
    chances = [row | {"length": n / 4} for n, row in enumerate(rows)]
    assert scores(chances, signal="column:length") == [0, 0.25, 0.5, 0.75]


def test_a_wrong_sum_is_dropped_and_named():
    rows = [
        {"question": f"Q{n}?", "answer": 50, "rationale": f"We get 6 * 8 = {n}, and more. #### 50"}
        for n in (48, 46)
    ]
    found = whyfor.select(rows, signal="arithmetic", threshold=0.25).per_row
    assert [(row.kept, row.wrong_sum) for row in found] == [(True, None), (False, "6 * 8 = 46")]


@pytest.mark.parametrize(
    "options, problem",
    [
        ({"signal": "fluent"}, "no column 'fluent'.* Our own signals are length"),
        ({"signal": "answer"}, "row 1: 'answer' is .* takes a column of numbers"),
        ({"signal": "judge"}, "Name one with --judge"),
        ({"signal": "learned"}, "cannot be used here"),
        ({"rubric": "Be fair."}, "--rubric needs --judge"),
        ({"signal": "usefulness", "audit_only": True}, "trains no model"),
    ],
)
def test_a_wrong_signal_is_refused(options, problem):
    with pytest.raises(whyfor.InputError, match=problem):
        whyfor.select(rated_rows(4), **options)


def test_entailment_needs_a_model_that_knows_it(tiny):
    with pytest.raises(whyfor.InputError, match="no class 'entailment'"):
        whyfor.select(rated_rows(4), signal="entailment", entailment_model=tiny("roberta"))
    assert np.isfinite(scores(rated_rows(4), signal="entailment", **tiny_models(tiny))).all()
