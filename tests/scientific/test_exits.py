"""The proof that work stays on the device fails when it does not."""

import numpy as np
import pytest

import gpuarr as ga
from scientific.comparing import cases, stays, stays_but_for_a_summary


def vector(xp):
    return {"x": xp.arange(300.0), "xp": xp, "np": np}


@cases(
    "np.asarray(x)",
    "np.from_dlpack(x, device='cpu')",
    "x.tolist()",
    "[float(element) for element in x]",
    "getattr(x, 'get', x.copy)()",
    "getattr(x, 'to_numpy', x.copy)()",
)
def test_a_round_trip_is_noticed(source):
    get = ga.ndarray.get
    with pytest.raises(AssertionError, match="Exits"):
        stays_but_for_a_summary(vector, f"xp.asarray({source})")
    assert ga.ndarray.get is get


def test_what_strict_mode_refuses_on_a_gpu_is_noticed(device):
    with pytest.raises(AssertionError if device == "cpu" else TypeError, match="implicit"):
        stays(vector, "x + np.asarray(x[0])")


def test_a_result_on_the_host_is_noticed():
    with pytest.raises(AssertionError, match=r"numpy\.ndarray"):
        stays(vector, "np.ones(3)")
