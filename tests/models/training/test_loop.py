import copy
from contextlib import nullcontext

import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from tiny import stock
from torch.testing import assert_close

from whyfor import WhyforError
from whyfor.models.backbones import Backbone
from whyfor.models.hardware import Hardware
from whyfor.models.training import loop
from whyfor.models.training.settings import Recipe
from whyfor.rationales.score.model import ChoiceTask
from whyfor.rationales.score.tokens import Encoded

ROWS = [Encoded([5 + n, *range(6, 9 + n), 1], [7 + n % 3, 1], [], False, False) for n in range(12)]


class Interrupted(ChoiceTask):
    def __init__(self, backbone, passes):
        super().__init__(backbone)
        self.passes = passes

    def forward(self, rows):
        self.passes -= 1
        if self.passes < 0:
            raise KeyboardInterrupt
        return super().forward(rows)


def train(task, recipe, scratch, precision="fp32", **options):
    hardware = Hardware("cpu", precision)
    loop.fine_tune(
        task, ROWS, recipe, seed=3, hardware=hardware, scratch=scratch, label="x", **options
    )
    return task.backbone.model.state_dict()


def test_the_loop_equals_a_plain_one_on_the_stock_model(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "TOKENS_A_PASS", 40)
    monkeypatch.setattr("whyfor.models.sparse._MOST_FIRING", 1)
    recipe = Recipe(1e-3, epochs=3, batch_size=12, train_tables=True)
    ours = train(ChoiceTask(Backbone.load(tiny("t5"))), recipe, tmp_path)

    model, _ = stock(tiny("t5"))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 3)
    for _ in range(3):
        for row in ROWS:
            (
                model(torch.tensor([row.source]), labels=torch.tensor([row.target])).loss / 12
            ).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    assert_close(ours, model.state_dict(), atol=1e-4, rtol=0)


def test_a_stopped_run_goes_on_to_the_same_weights(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    recipe = Recipe(1e-3, epochs=2, batch_size=4, dropout=True, train_tables=True)
    whole = train(ChoiceTask(Backbone.load(folder)), recipe, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(Interrupted(Backbone.load(folder), 4), recipe, tmp_path / "stopped")
    resumed = train(Interrupted(Backbone.load(folder), 2), recipe, tmp_path / "stopped")
    assert_close(resumed, whole, atol=0, rtol=0)


def test_a_damaged_checkpoint_starts_again(tiny, tmp_path):
    clean = train(ChoiceTask(Backbone.load(tiny("t5"))), Recipe(1e-3), tmp_path / "clean")
    (tmp_path / "checkpoint.safetensors").write_bytes(b"cut off")
    assert_close(train(ChoiceTask(Backbone.load(tiny("t5"))), Recipe(1e-3), tmp_path), clean)


@pytest.mark.parametrize("name", ["checkpoint", "best"])
def test_one_changed_bit_in_a_checkpoint_is_noticed(name, tiny, tmp_path, monkeypatch, caplog):
    def run(task):
        return train(task, Recipe(1e-3, epochs=3, batch_size=6), tmp_path, validation=ROWS)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    clean = run(ChoiceTask(Backbone.load(tiny("t5"))))
    content = bytearray((file := tmp_path / f"{name}.safetensors").read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert_close(run(ChoiceTask(Backbone.load(tiny("t5")))), clean, atol=0, rtol=0)
    assert "is damaged" in caplog.text


def test_the_best_epoch_is_kept(tiny, tmp_path, monkeypatch):
    seen, losses = [], iter([3.0, 1.0, 2.0])

    def mean_loss(task, *_):
        seen.append(copy.deepcopy(task.backbone.model.state_dict()))
        return next(losses)

    monkeypatch.setattr(loop, "mean_loss", mean_loss)
    kept = train(ChoiceTask(Backbone.load(tiny("t5"))), Recipe(1e-3, 3), tmp_path, validation=ROWS)
    assert_close(kept, seen[1], atol=0, rtol=0)
    assert any(not torch.equal(kept[name], seen[2][name]) for name in kept)


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_loss_falls_and_the_tables_stay_fixed(folder, tmp_path, precision):
    task = ChoiceTask(Backbone.load(folder))
    table, before = task.backbone.embeddings.clone(), task(ROWS).item()
    train(task, Recipe(3e-3, epochs=4, batch_size=4), tmp_path, precision)
    assert task(ROWS).item() < before * 0.85
    assert torch.equal(task.backbone.embeddings, table)


def test_rounding_the_fixed_head_once_changes_no_weight(folder, tmp_path, monkeypatch):
    recipe = Recipe(3e-3, epochs=2, batch_size=4)
    once = train(ChoiceTask(Backbone.load(folder)), recipe, tmp_path, "bf16")
    monkeypatch.setattr(Backbone, "rounded_weights", lambda *_: nullcontext())
    every_pass = train(ChoiceTask(Backbone.load(folder)), recipe, tmp_path, "bf16")
    assert_close(once, every_pass, atol=0, rtol=0)


def test_a_rounded_head_is_given_back(folder):
    backbone = Backbone.load(folder)
    backbone.freeze_tables()
    exact = backbone.model.lm_head.weight
    with pytest.raises(KeyboardInterrupt), backbone.rounded_weights("bf16"):
        assert backbone.model.lm_head.weight.dtype == torch.bfloat16
        raise KeyboardInterrupt
    assert backbone.model.lm_head.weight is exact


def test_a_nan_loss_stops_the_run(folder, tmp_path):
    task = ChoiceTask(Backbone.load(folder))
    task.backbone.embeddings.data[6] = torch.nan
    with pytest.raises(WhyforError, match=r"NaN or infinite at step 1"):
        train(task, Recipe(1e-3), tmp_path)


def test_a_users_own_accelerator_does_not_change_the_precision(tiny, tmp_path):
    plain = train(ChoiceTask(Backbone.load(tiny("t5"))), Recipe(1e-3, 2), tmp_path)
    AcceleratorState._reset_state(reset_partial_state=True)
    Accelerator(mixed_precision="bf16", cpu=True)
    try:
        beside = train(ChoiceTask(Backbone.load(tiny("t5"))), Recipe(1e-3, 2), tmp_path)
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    assert_close(beside, plain, atol=0, rtol=0)
