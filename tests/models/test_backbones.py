import pytest
import torch
from tiny import stock
from torch.testing import assert_close

from whyfor.models.backbones import Backbone
from whyfor.models.packing import Attention, Memory, PackedRows
from whyfor.models.sparse import SparseFeedForward
from whyfor.models.vocabulary import Vocabulary

SOURCES = [[5, 9, 30, 7, 1], [8, 1], list(range(5, 45))]
SHORT = [[[6, 7, 1], [6, 8, 1], [6, 7, 1], [9, 1]], [[10, 1]], [[6, 1], [11, 12, 13, 1]]]
LONG = [[list(range(40, 10, -1))], [[10, 1]], [list(range(6, 26)), [6, 7, 9]]]


def plain_log_probs(model, targets):
    losses = [
        model(torch.tensor([source]), labels=torch.tensor([target])).loss * len(target)
        for source, row in zip(SOURCES, targets, strict=True)
        for target in row
    ]
    return -torch.stack(losses)


@pytest.mark.parametrize("targets", [SHORT, LONG], ids=["short", "long"])
def test_packed_rows_give_the_stock_models_values_and_gradients(folder, targets):
    backbone, (model, _) = Backbone.load(folder), stock(folder)
    ours = backbone.log_probs(backbone.encode(SOURCES), targets)
    theirs = plain_log_probs(model, targets)
    assert_close(ours, theirs, atol=1e-4, rtol=1e-5)

    ours.sum().backward()
    theirs.sum().backward()
    expected = dict(model.named_parameters())
    for name, weight in backbone.model.named_parameters():
        gradient = torch.zeros_like(weight) if weight.grad is None else weight.grad
        assert_close(gradient, expected[name].grad, atol=2e-3, rtol=1e-3, msg=name)


@pytest.mark.parametrize("targets", [SHORT, LONG], ids=["short", "long"])
def test_gradients_in_bf16_point_the_way_of_those_in_fp32(folder, targets):
    def gradient(bf16):
        backbone = Backbone.load(folder)
        with torch.autocast("cpu", enabled=bf16):
            backbone.log_probs(backbone.encode(SOURCES), targets).sum().backward()
        parts = [weight.grad for weight in backbone.model.parameters() if weight.grad is not None]
        return torch.cat([part.flatten() for part in parts])

    rounded, exact = gradient(True), gradient(False)
    assert 0 < (rounded - exact).norm() < 0.1 * exact.norm()


def test_the_padded_attention_of_accelerators_gives_the_same(folder, monkeypatch):
    backbone = Backbone.load(folder)
    row_by_row = backbone.encode(SOURCES).states
    monkeypatch.setattr("whyfor.models.packing._ROW_BY_ROW_ON", ())
    assert_close(backbone.encode(SOURCES).states, row_by_row, atol=1e-5, rtol=1e-5)


def test_generation_equals_the_stock_models(folder):
    backbone, (model, _) = Backbone.load(folder), stock(folder)
    with torch.no_grad():
        ours = backbone.generate(backbone.encode(SOURCES), 6, shortest=6, beams=2, no_repeat=2)
    settings = {"max_new_tokens": 6, "min_new_tokens": 6, "num_beams": 2, "no_repeat_ngram_size": 2}
    start = [model.config.decoder_start_token_id, *backbone.words.opening]
    settings |= {"decoder_input_ids": torch.tensor([start]), "forced_eos_token_id": None}
    theirs = [model.generate(torch.tensor([row]), **settings)[0, 1:].tolist() for row in SOURCES]
    assert ours == theirs


@pytest.mark.parametrize("shift", [0.0, -0.3, -9.0], ids=["half fire", "few fire", "none fire"])
def test_the_sparse_layer_is_exact(shift):
    torch.manual_seed(0)
    wi, wo = torch.nn.Linear(16, 300, bias=False), torch.nn.Linear(300, 16, bias=False)
    states = torch.randn(2, 20, 16)
    states[..., 0], wi.weight.data[:, 0] = 3, shift
    inputs = (states.requires_grad_(), wi.weight, wo.weight)
    dense = wo(wi(states).relu())
    expected = torch.autograd.grad(dense.sin().sum(), inputs)
    assert ((wi(states) > 0).float().mean() < 0.25) == (shift < 0)

    sparse = SparseFeedForward(wi, wo, torch.nn.Dropout(0))(states)
    assert_close(sparse, dense)
    assert_close(torch.autograd.grad(sparse.sin().sum(), inputs), expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("shift", [0.0, -1.0], ids=["half fire", "few fire"])
def test_the_sparse_layer_drops_units_as_dropout_does(shift):
    torch.manual_seed(0)
    wi, wo = torch.nn.Linear(64, 64, bias=False), torch.nn.Linear(64, 64, bias=False)
    states = torch.randn(200, 64)
    states[:, 0], wi.weight.data[:, 0] = 0.6, shift
    wo.weight.data = torch.eye(64)  # so that the output shows which units were kept
    inputs = (states.requires_grad_(), wi.weight, wo.weight)
    layer, firing = SparseFeedForward(wi, wo, torch.nn.Dropout(0.2)), wi(states) > 0
    assert (firing.float().mean() < 0.25) == (shift < 0)

    sparse = layer(states)
    kept = sparse > 0
    assert kept[firing].float().mean() == pytest.approx(0.8, abs=0.03)
    dense = wo(wi(states).relu() * kept / 0.8)
    assert_close(sparse, dense)
    gradients = [torch.autograd.grad(out.sin().sum(), inputs) for out in (sparse, dense)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)
    assert_close(layer.eval()(states), wi(states).relu())


def test_a_short_answer_attends_to_its_prompt_with_dropout(monkeypatch):
    def dropping_the_weak(weights, share):
        return weights * (weights > 0.2) / (1 - share)

    monkeypatch.setattr("torch.nn.functional.dropout", dropping_the_weak)
    torch.manual_seed(0)
    keys, values = torch.nn.Linear(32, 32), torch.nn.Linear(32, 32)
    asked, read = (PackedRows(lengths, torch.device("cpu")) for lengths in ([2, 3], [6, 4]))
    query, states = torch.randn(5, 2, 16), torch.randn(10, 32)
    found = Attention(asked, None, Memory(states, read)).to_memory(query, keys, values, 0.5, 0.2)

    for row, prompt, ours in zip(
        query.split([2, 3]), states.split([6, 4]), found.split([2, 3]), strict=True
    ):
        key, value = (project(prompt).view(-1, 2, 16) for project in (keys, values))
        weights = (torch.einsum("thw,shw->ths", row, key) * 0.5).softmax(-1)
        assert_close(ours, torch.einsum("ths,shw->thw", dropping_the_weak(weights, 0.2), value))


def test_added_tokens_survive_a_save_and_a_load(folder, tmp_path):
    backbone = Backbone.load(folder)
    table, head = backbone.embeddings.clone(), backbone.model.lm_head.weight.clone()
    ids = [backbone.add_token(token) for token in ("<sep>", "<other>")]
    backbone.save(tmp_path / "saved")

    again = Backbone.load(tmp_path / "saved")
    assert [again.add_token(token) for token in ("<sep>", "<other>")] == ids
    assert again.tokenizer("a <sep>", add_special_tokens=False).input_ids[-1] == ids[0]
    assert len(again.embeddings) == max(len(table), ids[1] + 1)
    assert torch.equal(again.embeddings, backbone.embeddings)
    assert torch.equal(again.embeddings[: len(table)], table)
    assert torch.equal(again.model.lm_head.weight[: len(head)], head)
    assert torch.equal(head, table) == (not folder.name.startswith("flan"))


def test_typed_control_tokens_stay_text(folder):
    backbone = Backbone.load(folder)
    control = {backbone.add_token("<sep>"), backbone.tokenizer.eos_token_id, 0}
    (ids,) = Vocabulary(backbone.tokenizer).encode(["a </s> b <sep> c <pad> <s>"])
    assert len(ids) > 8
    assert not control & set(ids)
