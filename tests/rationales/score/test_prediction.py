from dataclasses import replace

import pytest
import torch
from tiny import guessing_game, stock

from whyfor import InputError
from whyfor.data.corpus import load_corpus
from whyfor.data.examples import Example, baseline_prompt, infusion_prompt
from whyfor.models.backbones import Backbone
from whyfor.models.hardware import Hardware
from whyfor.rationales.score import arms
from whyfor.rationales.score.model import predict
from whyfor.rationales.score.settings import ScorerSettings, VerdictSettings
from whyfor.rationales.score.tokens import encode

ROW = Example("7", "which is red", ("apple", "big fig"), "big fig", "it is old", "7")


def test_the_papers_preset_sees_the_prompts_that_convert_prints(folder):
    backbone = Backbone.load(folder)
    items = [*arms.baseline([ROW]), *arms.infusion([ROW]), *arms.self_rationalization([ROW])]
    without, with_rationale, explaining = encode(
        backbone, items, ScorerSettings(model=folder, preset="paper").config()
    )
    sep = "<sep>" if backbone.family.name == "t5" else "<s>"

    def ids(text):  # the space before a control token is no token of its own
        return backbone.tokenizer(text.replace(f" {sep}", sep)).input_ids

    assert without.source == explaining.source == ids(baseline_prompt(ROW))
    assert with_rationale.source == ids(infusion_prompt(ROW, sep))
    assert without.target == with_rationale.target == ids("big fig")
    assert explaining.target == ids(f"{ROW.answer} {sep} because {ROW.rationale}")


def test_by_default_no_untrained_token_follows_the_last_choice(folder):
    backbone = Backbone.load(folder)
    (row,) = encode(backbone, arms.infusion([ROW]), ScorerSettings(model=folder).config())
    text = f"{baseline_prompt(ROW)} explanation: {ROW.rationale}"
    assert row.source == backbone.tokenizer(text).input_ids


@pytest.mark.parametrize(
    ("choices", "text"),
    [
        (("apple", "big fig"), "it is old\nwhich is red\nOPTIONS:\n- apple\n- big fig"),
        (("Yes", "No"), "which is red\nit is old\nOPTIONS:\n- Yes\n- No"),
    ],
)
def test_flan_is_asked_in_the_words_that_it_was_taught(tiny, choices, text):
    backbone, settings = Backbone.load(tiny("flan")), VerdictSettings(model=tiny("flan")).config()
    (row,) = encode(
        backbone, arms.infusion([replace(ROW, choices=choices, answer=choices[0])]), settings
    )
    assert row.source == backbone.tokenizer(text).input_ids


@pytest.mark.parametrize("tokens_a_pass", [1, 150, 10_000])
def test_rank_equals_a_slow_plain_computation(folder, monkeypatch, tmp_path, tokens_a_pass):
    monkeypatch.setattr("whyfor.models.training.loop.TOKENS_A_PASS", tokens_a_pass)
    rows = [ROW, *load_corpus(guessing_game(6), need_rationale=False).rows]
    settings, hardware = ScorerSettings(model=folder).config(), Hardware("cpu", "fp32")
    backbone = Backbone.load(folder)
    found = predict(backbone, arms.baseline(rows), settings, hardware, "x")

    backbone.save(tmp_path / "with_separator")
    model, tokenizer = stock(tmp_path / "with_separator")
    for row, output in zip(rows, found, strict=True):
        prompt, expected = tokenizer(baseline_prompt(row), return_tensors="pt"), []
        for choice in row.choices:
            labels = tokenizer(choice, return_tensors="pt").input_ids
            with torch.no_grad():
                expected.append(-model(**prompt, labels=labels).loss.item() * labels.shape[1])
        assert output["log_probs"] == pytest.approx(expected, abs=1e-3)
        assert output["chosen"] == expected.index(max(expected))


@pytest.mark.parametrize(("truncate", "ending"), [("middle", "plum"), ("end", "old")])
def test_only_the_rationale_is_cut(folder, truncate, ending):
    backbone = Backbone.load(folder)
    items = arms.infusion([replace(ROW, rationale="pear" + " old" * 300 + " plum"), ROW])
    long, short = encode(
        backbone, items, ScorerSettings(model=folder, max_length=60, truncate=truncate).config()
    )
    text = backbone.tokenizer.decode(long.source, skip_special_tokens=True)
    assert (len(long.source), long.cut, short.cut) == (60, True, False)
    assert text.startswith(f"{baseline_prompt(ROW)} explanation: pear old")
    assert text.endswith(ending)


def test_a_long_question_is_kept_whole_or_refused(tiny):
    backbone, settings = (
        Backbone.load(tiny("bart")),
        ScorerSettings(model=tiny("bart"), max_length=20).config(),
    )
    row = replace(ROW, question="old " * 100)
    (kept,) = encode(backbone, arms.infusion([row]), settings)
    whole = f"{baseline_prompt(row)} explanation: {row.rationale}"
    assert backbone.tokenizer.decode(kept.source[1:-1]) == whole
    with pytest.raises(InputError, match=r"Row 7: .* this model reads 256"):
        encode(backbone, arms.baseline([replace(ROW, question="old " * 300)]), settings)
