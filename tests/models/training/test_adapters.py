import pytest
import torch
from safetensors.torch import load_file, save_file

from whyfor import WhyforError
from whyfor.models.backbones import Backbone
from whyfor.models.training.adapters import add_adapters, load_adapters, save_adapters


@pytest.fixture
def saved(tiny, tmp_path):
    backbone = Backbone.load(tiny("t5"))
    add_adapters(backbone, seed=1)
    save_adapters(backbone, tmp_path)
    return backbone


def test_saved_adapters_load_exactly(saved, tiny, tmp_path):
    load_adapters(loaded := Backbone.load(tiny("t5")), tmp_path)
    torch.testing.assert_close(loaded.state_dict(), saved.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("fault", ["missing", "unknown", "shape"])
def test_adapters_that_do_not_fit_are_refused(fault, saved, tiny, tmp_path):
    weights = load_file(file := tmp_path / "adapters.safetensors")
    name, weight = weights.popitem()
    wrong = {
        "missing": {},
        "unknown": {name: weight, f"other.{name}": weight.clone()},
        "shape": {name: weight[1:]},
    }
    save_file({k: v.clone() for k, v in (weights | wrong[fault]).items()}, file)
    with pytest.raises(WhyforError, match="do not fit this model"):
        load_adapters(Backbone.load(tiny("t5")), tmp_path)
