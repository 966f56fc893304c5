"""What the package makes public."""

import ast
import inspect
import operator
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
import gpuarr.dask
import newest_numpy
from coverage_page import ABSENT_METHODS, BEYOND_NUMPY, SUBMODULES

pytestmark = pytest.mark.no_device

MODULES = [ga, ga.memory, ga.nn, ga.nvtx, ga.special, ga.lib, gpuarr.dask, *SUBMODULES.values()]
MODULES += [ga.cuda, ga.distributed]


def public_names(module):
    return [name for name in dir(module) if not name.startswith("_")]


@pytest.mark.parametrize("module", MODULES)
def test_all_lists_every_public_name(module):
    # `from gpuarr import *` must not rebind a program's own `dask`.
    imported_apart = ["dask"] if module is ga else []
    assert sorted([*module.__all__, *imported_apart]) == public_names(module)


def test_nothing_is_public_by_accident():
    newest = set() if newest_numpy.IS_INSTALLED else {"minmax", "top_k"}
    assert set(ga.__all__) - set(dir(np)) == BEYOND_NUMPY | newest


@pytest.mark.parametrize("name", ["emath", "fft", "linalg", "random"])
def test_numpys_submodules_are_complete(name):
    assert set(getattr(np, name).__all__) <= set(getattr(ga, name).__all__)


def test_every_row_of_the_table_is_public():
    for name, function in ga._core.UFUNCS.items():
        assert getattr(ga, name) is function


def test_each_of_numpys_names_is_there_or_explained():
    for name in set(np.__all__) - set(dir(ga)):
        with pytest.raises(AttributeError, match=rf"no attribute '{name}'\. \w"):
            getattr(ga, name)


def test_the_array_has_numpys_methods():
    assert sorted(set(public_names(np.ndarray)) - set(dir(ga.ndarray))) == ABSENT_METHODS


def our_callables():
    for module in [*MODULES, ga.ndarray]:
        for name in public_names(module):
            member = getattr(module, name)
            origin = getattr(member, "__module__", None) or "gpuarr"
            if origin.startswith("gpuarr") and (callable(member) or module is ga.ndarray):
                yield module, name, member


def test_everything_has_a_docstring():
    assert [name for _, name, member in our_callables() if not inspect.getdoc(member)] == []


# Deprecated, for NumPy's internal use, or for classes and dtypes that gpuarr lacks.
KEYWORDS_LEFT_OUT = {"interpolation", "newshape", "fix_imports", "einsum_call", "ndmax"}


def test_functions_take_numpys_arguments_in_numpys_order():
    compared, mismatches = 0, []
    for module, name, member in our_callables():
        path = f"{module.__name__}.{name}".removeprefix("gpuarr.")
        if not inspect.isroutine(member) or module in (ga.ndarray, ga.random, ga.testing):
            continue
        if member is ga.show_config:  # describes gpuarr, and shares only its name
            continue
        try:
            theirs = inspect.signature(operator.attrgetter(path)(np)).parameters
        except (AttributeError, ValueError):  # not NumPy's, or written in C
            continue
        ours = inspect.signature(member).parameters
        compared += 1
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in ours.values()):
            continue
        for position, (key, p) in enumerate(theirs.items()):
            if p.kind == p.POSITIONAL_ONLY or p.kind == p.VAR_KEYWORD:
                fits = position < len(ours)
            elif key in KEYWORDS_LEFT_OUT or p.kind == p.KEYWORD_ONLY:
                fits = key in ours or key in KEYWORDS_LEFT_OUT
            else:
                fits = list(ours)[position : position + 1] == [key]
            if not fits:
                mismatches.append(f"{path}({key})")
    assert mismatches == []
    assert compared > 200


def test_ufuncs_show_their_signatures():
    assert str(inspect.signature(ga.add)).startswith("(x1, x2, /, out=None, *, where=True, ")
    assert "axis" in inspect.signature(ga.vecdot).parameters


def test_the_stub_has_every_member_of_the_array():
    stub = ast.parse(Path(ga.__file__).with_name("_core.pyi").read_text())
    (described,) = (node for node in stub.body if getattr(node, "name", "") == "ndarray")
    names = {node.name for node in described.body if isinstance(node, ast.FunctionDef)}
    assert set(public_names(ga.ndarray)) <= names <= set(dir(ga.ndarray))
