"""What the tests of the methods of ufuncs share."""

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from support import assert_same
from ufunc_cases import APPROXIMATE, UFUNCS, as_tuple, assert_close

BINARY = [name for name in UFUNCS if getattr(np, name).nin == 2]
UNARY = [name for name in UFUNCS if name not in BINARY]
# One of each way to combine: in any order, by choosing, and strictly from left to right.
TYPICAL = ["add", "multiply", "maximum", "fmin", "bitwise_xor", "logical_or", "subtract"]
# Where a few steps may round otherwise than NumPy's do.
ROUNDED = APPROXIMATE | {"add", "subtract", "multiply", "divide"}


def tame_array(shape, dtype, seed=0):
    """Positive numbers of which a few steps of any ufunc neither overflow nor amplify errors."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.6)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(1, 7, shape), dtype)
    real, imag = rng.choice([0.5, 0.75, 1, 1.25], (2, *np.empty(shape).shape))
    return np.asarray(real + 0.25j * imag if dtype.kind == "c" else real, dtype)


def compare(name, call):
    """Check that ``call(ufunc, convert)`` gives what it does with NumPy, or raises as it does."""
    try:
        wanted = call(getattr(newest_numpy, name), np.array)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        with pytest.raises(next(c for c in type(error).__mro__ if c.__module__ == "builtins")):
            call(getattr(ga, name), ga.array)
        return
    results = call(getattr(ga, name), ga.array)
    for got, want in zip(as_tuple(results), as_tuple(wanted), strict=True):
        if want.dtype.kind == "c" or (want.dtype.kind == "f" and name in ROUNDED):
            assert_close(got, want, ulps=32, atol=4 * float(np.finfo(want.dtype).eps))
        else:
            assert_same(got, want)


def updated(function, a, *arguments):
    assert function.at(a, *arguments) is None
    return a
