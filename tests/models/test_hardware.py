import pytest
import torch

from whyfor import InputError
from whyfor.models.hardware import Hardware, choose, remembered_precision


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
