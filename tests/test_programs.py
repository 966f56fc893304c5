"""Whole NumPy programs give NumPy's answers with one import changed, or with none."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same

WORKLOADS = runpy.run_path(str(Path(__file__).parent / "benchmarks" / "analyses.py"))["WORKLOADS"]


@pytest.mark.parametrize("xp", [ga, np], ids=["gpuarr", "numpy"])
@pytest.mark.parametrize("name", WORKLOADS)
def test_programs_stay_on_the_device(name, xp, monkeypatch):
    monkeypatch.setattr(ga.config, "strict", xp is ga)
    make, run, rtol = WORKLOADS[name]
    inputs = make("small")
    for got, want in zip(run(xp, *map(ga.asarray, inputs)), run(np, *inputs), strict=True):
        assert_same(got, want, atol=rtol * np.abs(want).max())
