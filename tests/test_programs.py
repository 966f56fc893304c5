"""Whole NumPy programs give NumPy's answers with one import changed, or with none."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same

WORKLOADS = {
    name: workload
    for file in ("analyses.py", "simulations.py")
    for name, workload in runpy.run_path(str(Path(__file__).parent / "benchmarks" / file))[
        "WORKLOADS"
    ].items()
}
# Some of their results start as `np.zeros` or `np.array`, which gives NumPy's own arrays.
CREATE_A_RESULT = {"logistic", "registration", "tomography", "hot_plate", "escape", "deconvolve"}


@pytest.mark.parametrize("xp", [ga, np], ids=["gpuarr", "numpy"])
@pytest.mark.parametrize("name", WORKLOADS)
def test_programs_stay_on_the_device(name, xp, monkeypatch):
    monkeypatch.setattr(ga.config, "strict", xp is ga)
    make, run, rtol = WORKLOADS[name]
    inputs = make("small")
    for got, want in zip(run(xp, *map(ga.asarray, inputs)), run(np, *inputs), strict=True):
        result = ga.asarray(got) if xp is np and name in CREATE_A_RESULT else got
        assert_same(result, want, atol=rtol * np.abs(want).max())
