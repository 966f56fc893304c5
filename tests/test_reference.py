"""docs/reference.md is current, and has every name that NumPy lacks."""

import inspect

import numpy as np
import pytest

import gpuarr as ga
import gpuarr.dask
from coverage_page import BEYOND_NUMPY
from reference_page import FUNCTIONS_AS_METHODS, METHODS_OF_NUMBERS, SECTIONS, public

pytestmark = pytest.mark.no_device

LISTED = {path for _, _, paths in SECTIONS for path in paths}


@pytest.mark.parametrize("name", sorted({*BEYOND_NUMPY, "dask"} - {"config"}))
def test_lists_each_name_beyond_numpys(name):
    thing = getattr(gpuarr, name)
    members = [f".{member}" for member in thing.__all__] if inspect.ismodule(thing) else [""]
    assert {f"ga.{name}{member}" for member in members} <= LISTED


@pytest.mark.parametrize("name", ["emath", "fft", "linalg", "random", "testing"])
def test_lists_what_numpys_submodules_lack(name):
    extra = set(getattr(ga, name).__all__) - set(dir(getattr(np, name)))
    assert {f"ga.{name}.{member}" for member in extra} <= LISTED


def test_lists_the_arrays_own_members():
    extra = set(public(ga.ndarray)) - set(dir(np.ndarray))
    in_tables = {path.removeprefix("x.") for path in LISTED if path.startswith("x.")}
    # Not an equality, since some releases of NumPy keep a stub for `ptp`.
    assert extra <= {*in_tables, *FUNCTIONS_AS_METHODS, *METHODS_OF_NUMBERS} <= set(dir(ga.ndarray))
