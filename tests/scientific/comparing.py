"""Running the same source on NumPy's arrays and on ours, and checking where the work was done.

A source is statements and then an expression, separated by "; ". Its names come from a function of
`samples`. Nothing here imports SciPy, so that a fresh process can switch it on first.
"""

import warnings

import numpy as np
import pytest

import gpuarr as ga
from scientific.exits import watching
from support import assert_same

# Room for flags and small results. Every sample of data has twice as many elements, or more.
FEW = 150


def cases(*sources):
    return pytest.mark.parametrize("source", sources)


def _evaluate(source, names):
    *statements, expression = source.split("; ")
    exec("\n".join(statements), names)
    return eval(expression, names)


def _arrays_in(result):
    if isinstance(result, tuple | list):
        return [array for item in result for array in _arrays_in(item)]
    if hasattr(result, "data_vars"):
        return _arrays_in(list(result.data_vars.values()))
    return [result.data if hasattr(result, "dims") else result]


def _compare(samples, source, strict):
    """Return each of our results beside NumPy's, and what left the device meanwhile."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        want = _evaluate(source, samples(np))
        names, was_strict = samples(ga), ga.config.strict
        ga.config.strict = strict
        try:
            with watching() as exits:
                got = _evaluate(source, names)
        finally:
            ga.config.strict = was_strict
    if hasattr(want, "dims"):
        assert got.sizes == want.sizes
        assert got.coords.equals(want.coords)
    pairs = list(zip(_arrays_in(got), _arrays_in(want), strict=True))
    assert pairs
    return pairs, exits


def _assert_close(got, want):
    want = np.asarray(want)
    assert got.shape == want.shape, f"shape {got.shape}, expected {want.shape}"
    assert got.dtype == want.dtype, f"dtype {got.dtype}, expected {want.dtype}"
    if want.dtype.kind in "fc":
        tolerance = 2e-4 if want.real.dtype == np.float32 else 1e-9
        scale = np.abs(want[np.isfinite(want)]).max(initial=0)
        assert_same(ga.asarray(got), want, tolerance, tolerance * scale)
    else:
        np.testing.assert_equal(ga.asnumpy(got).astype(str), want.astype(str))


def _assert_ours(pairs):
    for got, want in pairs:
        assert isinstance(got, ga.ndarray), f"a result is a {type(got)}"
        assert got.device == ga.default_device(), f"a result is on {got.device}"
        _assert_close(got, want)


def stays(samples, source):
    """The results are ours, next to nothing leaves the device, and strict mode has no objection."""
    pairs, exits = _compare(samples, source, strict=True)
    _assert_ours(pairs)
    assert not exits.implicit, exits
    assert exits.elements < FEW, exits


def stays_but_for_a_summary(samples, source):
    """The results are ours and the data stay, but something small, such as an index, may not."""
    pairs, exits = _compare(samples, source, strict=False)
    _assert_ours(pairs)
    assert exits.elements < FEW, exits


def gives_labels(samples, source):
    """The data stay, and only what selects among dates or strings goes to the host."""
    pairs, exits = _compare(samples, source, strict=False)
    for got, want in pairs:
        assert isinstance(got, np.ndarray), f"a result is a {type(got)}"
        _assert_close(got, want)
    assert exits.elements < FEW, exits


def agrees(samples, source):
    """The results are right, wherever they were computed and whichever kind of array they are."""
    for got, want in _compare(samples, source, strict=False)[0]:
        _assert_close(ga.asnumpy(got), want)
