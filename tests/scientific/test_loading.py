"""What gpuarr imports, and what it does to xarray. Most tests start a process of their own."""

import types

import numpy as np
import pytest
import xarray as xr

import gpuarr as ga
from gpuarr import _xarray
from processes import run_python

pytestmark = pytest.mark.no_device


def test_gpuarr_imports_none_of_the_libraries():
    code = """
import sys
x = ga.ones(3)
x.__array_namespace__().special.erf(x).sum(), x._repr_inline_(40)
print(*{"pandas", "scipy", "sklearn", "xarray"} & set(sys.modules))
"""
    assert run_python(code, GPUARR_DEVICE="cpu").stdout.split() == []


def test_the_very_first_assignment_is_right():
    code = """
x = ga.ones((3, 3))
x.__array_namespace__()  # before there is an xarray to amend
import xarray as xr
xr.DataArray(x, dims=("t", "x"))[{"t": [0, 1], "x": [0, 1]}] = 0
print(int((x == 0).sum()))
"""
    assert run_python(code, GPUARR_DEVICE="cpu").stdout.split() == ["4"]


@pytest.mark.parametrize(("path", "name"), [row[:2] for row in _xarray._AMENDMENTS])
def test_each_amendment_fits_the_installed_xarray(path, name):
    ga.ones(1).__array_namespace__()
    assert getattr(_xarray._find(path), name).__code__.co_filename == _xarray.__file__


def test_a_function_that_has_changed_is_left_alone():
    def to_like_array(array, like, device=None):
        return array

    module = types.SimpleNamespace(to_like_array=to_like_array)
    _xarray._amend(module, "to_like_array", _xarray._leaving_labels)
    _xarray._amend(module, "gone", _xarray._leaving_labels)
    assert vars(module) == {"to_like_array": to_like_array}


def test_indexing_that_cannot_be_corrected_is_announced(monkeypatch):
    monkeypatch.delattr(xr.core.indexing, "NdArrayLikeIndexingAdapter")
    with pytest.warns(UserWarning, match="too few elements"):
        _xarray._redirect_indexing()


def test_other_array_types_keep_their_adapter():
    ga.ones(1).__array_namespace__()
    other = types.SimpleNamespace(__array_namespace__=lambda: np)
    adapter = xr.core.indexing.as_indexable(other)
    assert type(adapter) is xr.core.indexing.ArrayApiIndexingAdapter
    assert adapter.array is other
