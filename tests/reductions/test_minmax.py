import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from layouts import LAYOUTS, laid_out
from support import ALL_DTYPES, assert_same, random_array

MODULES = (ga, np) if newest_numpy.IS_INSTALLED else (ga,)


def check(x, host, *arguments, **keywords):
    got = ga.minmax(x, *arguments, **keywords)
    assert type(got) is tuple
    for ours, theirs in zip(got, newest_numpy.minmax(host, *arguments, **keywords), strict=True):
        assert_same(ours, theirs)
        assert ga.isscalar(ours) == np.isscalar(theirs)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_every_dtype_axis_and_layout(dtype, layout):
    host = random_array((4, 5, 6), dtype)
    for axis in (None, 0, -1, (0, 2), ()):
        for keepdims in (False, True):
            check(laid_out(host, layout), host, axis, keepdims=keepdims)


def test_nan_numbers_and_lists():
    for values in ([[1, np.nan], [3, 2]], [[5]]):
        check(values, values, 1)
    check(3, 3)


@pytest.mark.parametrize("initial", [7, (-20, 20), (np.inf, -np.inf)], ids=str)
def test_initial_and_where(initial):
    host = random_array((6, 3))
    check(ga.asarray(host), host, 1, initial=initial)
    check(ga.asarray(host), host, 1, initial=initial, where=host > 0)
    check(ga.asarray(host[:0]), host[:0], 0, initial=initial)


@pytest.mark.parametrize("rows", [(0, 1), (2, None), (None, 0)], ids=str)
def test_out_may_overlap_the_operand(rows):
    host = random_array((3, 40))
    x, want = ga.asarray(host), (host.min(0), host.max(0))
    outs = tuple(None if row is None else x[row] for row in rows)
    for got, out, each in zip(ga.minmax(x, 0, outs), outs, want, strict=True):
        assert out is None or got is out
        assert_same(got, each)


def test_each_out_has_its_own_dtype():
    host, dtypes = random_array((3, 40)), ("float32", "int64")
    got = ga.minmax(host, 1, tuple(ga.empty(3, dtype) for dtype in dtypes))
    want = newest_numpy.minmax(host, 1, tuple(np.empty(3, dtype) for dtype in dtypes))
    for ours, theirs in zip(got, want, strict=True):
        assert_same(ours, theirs)


@pytest.mark.parametrize("module", MODULES)
def test_nothing_is_downloaded(module):
    x = ga.arange(5)
    before = ga.counters()
    low, high = module.minmax(x)
    assert (ga.counters() - before).downloads == 0
    assert_same(ga.stack([low, high]), [0, 4])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m, x: m.minmax(x[:0]), ValueError),
        (lambda m, x: m.minmax(x, 2), np.exceptions.AxisError),
        (lambda m, x: m.minmax(x, where=x > 0), ValueError),
        (lambda m, x: m.minmax(x, initial=(1,)), ValueError),
        (lambda m, x: m.minmax(x, initial=(None, 1)), ValueError),
        (lambda m, x: m.minmax(x, 0, m.zeros(4)), TypeError),
        (lambda m, x: m.minmax(x, 0, (m.zeros(4),)), ValueError),
        (lambda m, x: m.minmax(x, 0, ([0] * 4, None)), TypeError),
        (lambda m, x: m.minmax(x, 0, (m.zeros(3), None)), ValueError),
    ],
)
def test_bad_arguments(call, error):
    for module in MODULES:
        with pytest.raises(error):
            call(module, module.ones((3, 4)))
