import numpy as np
import pytest
import torch
import transformers
from rated import rated_rows, tiny_models

import whyfor
from whyfor.models.sources import locate
from whyfor.models.surprisal import SurprisalModel
from whyfor.signals import cached

READ_BY_MODELS = ["nearness", "entailment", "fluency", "plausibility", "overlap"]


def scores(rows, **options):
    return [row.score for row in whyfor.select(rows, **options).per_row]


def test_announcing_the_answer_earns_nothing(tiny, monkeypatch):
    rows, options = rated_rows(12), {"signal": READ_BY_MODELS, **tiny_models(tiny)}
    plain = whyfor.select(rows, **options).per_row
    assert all(len({row.signals[name] for row in plain}) > 2 for name in READ_BY_MODELS)

    monkeypatch.setattr(cached, "choose", None)  # so all must come from the cache
    told = [r | {"rationale": f"{r['rationale']} So the answer is {r['answer']}."} for r in rows]
    assert [r.signals for r in whyfor.select(told, **options).per_row] == [r.signals for r in plain]


@pytest.mark.parametrize("signal", ["length", "reward"])
def test_the_bare_answer_scores_zero_by_any_signal(signal):
    rows = rated_rows(6)
    rows[0] |= {"rationale": f"It is {rows[0]['answer']}.", "reward": 99}
    first, *others = scores(rows, signal=signal)
    assert first == 0 < min(others)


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
    found = whyfor.select(rows, signal="arithmetic").per_row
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
