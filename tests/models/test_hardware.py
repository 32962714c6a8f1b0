from contextlib import ExitStack

import pytest
import torch

import whyfor
from whyfor import InputError
from whyfor.models.gpus import without_cudnn_attention
from whyfor.models.hardware import Hardware, _note_once, choose, remembered_precision
from whyfor.models.training.dispatch import settled_precision, visible_gpus
from whyfor.models.training.settings import ExecutorOptions

CUDA_13 = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120"


@pytest.mark.parametrize(
    ("cuda", "mps", "cpu_features", "expected"),
    [
        ((9, 0), False, {}, Hardware("cuda", "bf16")),
        ((7, 0), False, {"amx_bf16": True}, Hardware("cuda", "fp32")),
        (None, True, {}, Hardware("mps", "fp32")),
        (None, False, {"avx512_bf16": True}, Hardware("cpu", "bf16")),
        (None, False, {"avx512_bf16": False}, Hardware("cpu", "fp32")),
    ],
)
def test_bf16_only_where_the_hardware_has_it(monkeypatch, cuda, mps, cpu_features, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: cpu_features)
    assert remembered_precision("auto", "auto") is None
    assert choose() == expected
    assert remembered_precision("auto", "auto") == expected.precision


def test_fp16_and_absent_devices_are_refused():
    with pytest.raises(InputError, match="overflows in fp16"):
        choose(precision="fp16")
    with pytest.raises(InputError, match="no device 'cuda:99'"):
        choose("cuda:99")


@pytest.fixture
def cards(monkeypatch):
    """`cards((7, 0), (9, 0))` simulates GPUs, beside a CPU with no bf16."""

    def plug_in(*capabilities, built=CUDA_13):
        by_name = {f"cuda:{n}": each for n, each in enumerate(capabilities)}
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_arch_list", built.split)
        monkeypatch.setattr(
            torch.cuda, "get_device_capability", lambda name: by_name.get(name, capabilities[0])
        )

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    _note_once.cache_clear()
    return plug_in


@pytest.mark.parametrize(
    ("card", "built", "device"),
    [
        ((7, 0), CUDA_13, "cpu"),
        ((6, 1), CUDA_13, "cpu"),
        ((7, 5), CUDA_13, "cuda"),
        ((8, 9), CUDA_13, "cuda"),
        ((13, 0), CUDA_13, "cuda"),
        ((6, 1), "sm_50 sm_60 sm_70", "cuda"),
        ((12, 0), "sm_80 sm_90", "cpu"),
        ((12, 0), "sm_80 sm_90a compute_90a", "cpu"),
        ((9, 4), "gfx90a gfx942", "cuda"),
    ],
)
def test_only_a_gpu_that_torch_has_code_for_is_taken(card, built, device, cards):
    cards(card, built=built)
    assert choose().device == device


def test_an_old_gpu_is_noted_once_or_refused(cards, caplog):
    cards((7, 0))
    assert choose() == choose() == Hardware("cpu", "fp32")
    assert caplog.text.count("Running on the CPU. The GPU cuda:0 has compute capability 7.0") == 1
    for device in ("cuda", "cuda:0"):
        with pytest.raises(InputError, match=r"is built for 7\.5, 8\.0"):
            choose(device)


def test_an_old_gpu_beside_a_new_one_gets_no_work(cards, monkeypatch):
    cards((6, 1), (8, 6))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,GPU-f00")
    assert choose() == choose("cuda") == Hardware("cuda:1", "bf16")
    assert visible_gpus() == ["GPU-f00"]
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "0")
    with pytest.raises(InputError, match="cuda:0 has compute"):
        choose()
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert choose().device == "cuda:1"


@pytest.mark.parametrize(("gpus", "expected"), [(0, "fp32"), (None, "bf16")])
def test_local_jobs_take_the_precision_of_their_own_device(gpus, expected, cards):
    cards((9, 0))
    choose()  # what is remembered of the GPU must not count
    options = ExecutorOptions(executor="local", gpus=gpus)
    assert settled_precision(options.chosen_executor(), options.device, "auto") == expected


@pytest.mark.parametrize("command", ["score", "compare", "study", "tune"])
def test_every_command_keeps_jobs_with_no_gpu_on_the_cpu(
    command, cards, tiny, rows_file, pairs_file, small_graph, monkeypatch
):
    def settle(*arguments, **options):
        raise KeyboardInterrupt(settled_precision(*arguments, **options))

    for module in ("rationales.score.run", "studies.run", "answers.tune.run"):
        monkeypatch.setattr(f"whyfor.{module}.settled_precision", settle)
    cards((9, 0))
    options = {"model": tiny("t5"), "executor": "local", "gpus": 0}
    calls = {
        "score": lambda: whyfor.score(rows_file, **options),
        "compare": lambda: whyfor.compare(rows_file, rationale=["tells", "noise"], **options),
        "study": lambda: whyfor.study("data-fraction", data=rows_file, **options),
        "tune": lambda: whyfor.tune(pairs_file, graph=small_graph, **options),
    }
    with pytest.raises(KeyboardInterrupt, match="fp32"):
        calls[command]()


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_cudnns_attention_is_off_only_inside_our_calls():
    is_on, first, second = torch.backends.cuda.cudnn_sdp_enabled, ExitStack(), ExitStack()
    with Hardware("cpu", "fp32").autocast():
        assert is_on()
    first.enter_context(without_cudnn_attention(True))
    second.enter_context(without_cudnn_attention(True))
    first.close()  # as two threads may
    assert not is_on()
    second.close()
    with Hardware("cuda", "fp32").autocast():
        assert not is_on() and torch.backends.cuda.flash_sdp_enabled()
    assert is_on()
