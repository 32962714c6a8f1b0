"""`make test-gpu`: what runs on the device agrees with the CPU.

Without WHYFOR_TEST_DEVICE the CPU stands in for it, which keeps these tests themselves working.
"""

import logging
import os
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest
import torch
from tiny import families, guessing_game

import whyfor
from whyfor.models.chat.protocol import Request
from whyfor.models.chat.run import Message, generate, open_generator
from whyfor.models.entailment import EntailmentModel
from whyfor.models.hardware import choose
from whyfor.models.sentence_encoder import SentenceEncoder
from whyfor.models.sources import locate
from whyfor.models.surprisal import SurprisalModel
from whyfor.models.training import checkpoints, loop

pytestmark = pytest.mark.usefixtures("offline")
#: In nats. Devices add up in other orders, and AdamW magnifies that.
NEAR = 0.02
TRAINING = {"learning_rate": 1e-3, "batch_size": 4, "epochs": 1}


@pytest.fixture(scope="module")
def device():
    asked = os.environ.get("WHYFOR_TEST_DEVICE", "cpu")
    try:
        if (found := choose(asked, "fp32").device) == "cpu" != asked:
            raise whyfor.InputError(f"{asked} gives the CPU.")
    except whyfor.InputError as error:
        pytest.exit(f"No usable GPU, so nothing was tested. {error}", returncode=1)
    return found


@pytest.fixture
def afresh(tmp_path, monkeypatch):
    """Go on with an empty cache. Its keys hold no device, so it would hand back the CPU's work."""
    numbers = count()
    return lambda: monkeypatch.setenv("WHYFOR_HOME", str(tmp_path / f"home-{next(numbers)}"))


@contextmanager
def running_on(device):
    """Fails unless models ran in the block, and there alone. The CPU would agree with itself."""
    used = set()

    def note(module, _given):
        if isinstance(module, torch.nn.Embedding):
            used.add(module.weight.device.type)

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        yield
    assert used == {torch.device(device).type}


def scores(folder, device, **options):
    """Each gold answer's log-probability, under each of the fine-tunes."""
    options = TRAINING | {"precision": "fp32", "rationale": "tells"} | options
    with running_on(device):
        rows = whyfor.score(guessing_game(15), model=folder, device=device, **options).per_row
    return np.array([each.log_prob for row in rows for each in row.settings.values()])


def stop_at_a_checkpoint(call, monkeypatch):
    save = checkpoints.Checkpoints.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(checkpoints.Checkpoints, "save", save_and_stop)
        call()


@families("t5", slow=["flan", "bart", "gpt2", "chat"])
def test_it_trains_resumes_and_predicts(family, device, tiny, afresh, monkeypatch, caplog):
    expected = scores(tiny(family), "cpu")
    afresh()
    stop_at_a_checkpoint(lambda: scores(tiny(family), device), monkeypatch)
    with caplog.at_level(logging.INFO, "whyfor"):
        assert scores(tiny(family), device) == pytest.approx(expected, abs=NEAR)
    assert "going on from step 1" in caplog.text


@families(slow=["t5", "gpt2"])
def test_training_moves_scores_by_far_more_than_devices_may_differ(family, device, tiny):
    moved = scores(tiny(family), device) - scores(tiny(family), device, learning_rate=1e-9)
    assert np.abs(moved).max() > 10 * NEAR


@families(slow=["t5", "flan", "bart", "gpt2", "chat"])
def test_bf16_stays_near_fp32(family, device, tiny):
    found = scores(tiny(family), device, precision="bf16")
    assert found == pytest.approx(scores(tiny(family), "cpu"), rel=0.05, abs=0.2)


@families(slow=["t5", "bart", "chat"])
def test_adapters_learn_and_answers_are_generated(family, device, tiny, afresh):
    options = {"lora": True, "predict": "generate", "target_length": 8}
    expected = scores(tiny(family), "cpu", **options)
    afresh()
    assert scores(tiny(family), device, **options) == pytest.approx(expected, abs=NEAR)


@pytest.fixture
def train(family, tiny, pairs_file, small_graph, tmp_path):
    """Gives the validation loss of a model that walks."""

    def run(device, **more):
        options = {"model": tiny(family), "graph": small_graph, "out": tmp_path / "model"}
        options |= TRAINING | {"train_rows": 8, "answer_kind": "text", "precision": "fp32"}
        with running_on(device):
            return whyfor.train(pairs_file, device=device, **options | more).validation_loss

    return run


@families("bart", slow=["t5", "flan"])
def test_it_learns_to_walk_resumes_and_answers(train, device, tmp_path, afresh, monkeypatch):
    def ask(device, beams):
        questions = ["why does salt melt ice", "what is water"]
        with running_on(device):
            options = {"device": device, "max_tokens": 4, "beams": beams}
            found = whyfor.ask(tmp_path / "model", questions, **options)
        return [(each.answer, [path["nodes"] for path in each.paths]) for each in found]

    expected = train("cpu")
    afresh()
    stop_at_a_checkpoint(lambda: train(device), monkeypatch)
    assert train(device) == pytest.approx(expected, abs=NEAR)
    for beams in (1, 2):
        assert (answers := ask(device, beams)) == ask("cpu", beams)
        assert all(paths for _, paths in answers)


@families(slow=["t5", "bart"])
@pytest.mark.parametrize("preset", ["guided", "paper"])
def test_it_walks_in_bf16(train, device, preset):
    """Each device draws its own dropout, so the paper's recipe learns too little to show it."""
    options = {"preset": preset} | ({"learning_rate": 1e-6} if preset == "paper" else {})
    found = train(device, precision="bf16", **options)
    assert found == pytest.approx(train("cpu", **options), rel=0.05)


def test_a_chat_model_writes(device, tiny, afresh):
    def replies(device):
        afresh()
        prompts = [[Message("user", text)] for text in ("why does ice melt", "why")]
        with running_on(device):
            writer = open_generator(tiny("chat"), flag="--writer", device=device)
            return generate(writer, prompts, Request(4))

    assert replies(device) == replies("cpu")


def test_the_models_that_only_read(device, tiny):
    def readings(device):
        pairs = [("salt is in the ocean", " it is wet"), ("why", " ice is old water")]
        encoder, nli, gpt2 = (locate(tiny(f), families=None) for f in ("roberta", "nli", "gpt2"))
        with running_on(device):
            return [
                *SentenceEncoder(encoder, "--model", device)([text for text, _ in pairs]).ravel(),
                *EntailmentModel(nli, 1, "--model", device)(pairs),
                *np.concatenate(SurprisalModel(gpt2, "--model", device)(pairs)),
            ]

    assert readings(device) == pytest.approx(readings("cpu"), abs=1e-3)
