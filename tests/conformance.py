"""Runs one piece of NumPy code on NumPy and on gpuarr, and compares all that comes of it."""

import warnings

import numpy as np
import pytest

import gpuarr as ga
from layouts import laid_out
from support import assert_same, random_array

KINDS = ["bool", "int8", "uint16", "int64", "float16", "float32", "float64", "complex64"]


def cases(*sources):
    """Parametrise `source` with expressions in `np` and the names of a test's arrays."""
    return pytest.mark.parametrize("source", sources)


def random_arrays(shapes, dtype):
    return {name: random_array(shapes[name], dtype, seed) for seed, name in enumerate(shapes)}


def _outcome(source, namespace):
    *statements, last = source.split("; ")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.filterwarnings("error", ".*on the host")
            exec("\n".join(statements), namespace)
            return eval(last, namespace)
    except (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError) as error:
        return error


def _compare(got, want, roundings):
    if isinstance(got, Exception) and not isinstance(got, type(want)):
        raise AssertionError(f"NumPy gives {want!r}") from got
    if isinstance(want, Exception):
        assert isinstance(got, Exception), f"NumPy raises {want!r}"
    elif isinstance(want, list | tuple):
        assert type(got) is type(want)
        for ours, theirs in zip(got, want, strict=True):
            _compare(ours, theirs, roundings)
    elif isinstance(got, ga.ndarray) or isinstance(want, np.ndarray):
        dtype = np.asarray(want).dtype
        if roundings and dtype.kind in "fc":
            rtol = roundings * float(np.finfo(dtype).eps)
            scale = np.abs(want, where=np.isfinite(want), out=np.zeros(np.shape(want)))
            assert_same(got, want, rtol=rtol, atol=rtol * scale.max(initial=0))
        else:
            assert_same(got, want)
        assert ga.isscalar(got) == np.isscalar(want), "one is a scalar and the other is not"
    else:
        assert got == want


def _builtin_class(error):
    """NumPy's private subclasses stand for their public bases."""
    public = ("builtins", "numpy.exceptions", "numpy.linalg")
    return next(kind for kind in type(error).__mro__ if kind.__module__ in public)


def check(source, *, roundings=0, layout="C", **arrays):
    """Compare results, or the classes of exceptions, and what becomes of the arrays.

    Returns whether NumPy ran the source without an exception.
    """
    theirs = {name: np.array(a, order="F" if layout == "F" else "C") for name, a in arrays.items()}
    ours = {name: laid_out(np.asarray(a), layout) for name, a in arrays.items()}
    want = _outcome(source, {"np": np, **theirs})
    got = _outcome(source, {"np": ga, **ours})
    failed = isinstance(want, Exception)
    try:
        _compare(got, _builtin_class(want)(want) if failed else want, roundings)
        if not failed:
            _compare(list(ours.values()), list(theirs.values()), roundings)
    except AssertionError as error:
        described = {name: f"{a.dtype}{a.shape}" for name, a in theirs.items()}
        error.add_note(f"in {source} with {described}, laid out as {layout}")
        raise
    return not failed


def check_kinds(source, make, *, kinds=KINDS, roundings=0, layouts=("C", "reversed", "pending")):
    """`make` gives the arrays for a dtype. NumPy may refuse some dtypes, but not all."""
    ran = [
        check(source, roundings=roundings, layout=layout, **make(kind))
        for kind in kinds
        for layout in layouts
    ]
    assert any(ran), "NumPy refuses every dtype"


def check_refused(source, **arrays):
    assert not check(source, **arrays), "NumPy accepts this"
