import threading

import pytest
import torch

from whyfor.models.batches import map_in_passes
from whyfor.models.hardware import Hardware


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_two_workers_keep_the_order_the_precision_and_the_thread_count(two_threads):
    both = threading.Barrier(2, timeout=30)

    def compute(rows):
        both.wait()
        state = torch.get_num_threads(), torch.is_grad_enabled(), torch.is_autocast_enabled("cpu")
        return [(row, *state) for row in rows]

    found = map_in_passes(compute, [3, 9, 5, 7], int, 1, Hardware("cpu", "bf16"), "x")
    assert found == [(row, 1, False, True) for row in (3, 9, 5, 7)]
    assert torch.get_num_threads() == 2


def test_a_workers_error_is_raised(two_threads):
    with pytest.raises(ZeroDivisionError):
        map_in_passes(lambda rows: [1 / rows[0]], [2, 0, 1], int, 0, Hardware("cpu", "fp32"), "x")
