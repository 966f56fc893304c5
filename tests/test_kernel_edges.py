"""Each strategy of the algorithms' kernels once, on an operand at either end of its memory.

Next to a whole segment lies nothing, so a stray access faults or shows in a sanitizer. The launches
are few, since a sanitizer makes each of them slow.
"""

import numpy as np
import pytest

import gpuarr as ga
from support import assert_equal, assert_same

SEGMENT_BYTES = 2**21
WIDTHS = ["uint8", "float16", "float32", "int64", "complex128"]
LONG = 70_001


def at_both_ends(host):
    segments = -(-host.nbytes // SEGMENT_BYTES)
    whole = ga.zeros(segments * SEGMENT_BYTES // host.itemsize, host.dtype)
    for part in (whole[: host.size], whole[-host.size :]):
        part[:] = host.ravel()
        yield part.reshape(host.shape)


def check(call, shape, dtype, values=100):
    host = np.random.default_rng(0).integers(0, values, shape).astype(dtype)
    want = call(np, host.copy())
    for array in at_both_ends(host):
        assert_equal(call(ga, array), want)


def positions(size, count=5001):
    return np.r_[0, size - 1, np.random.default_rng(1).integers(-size, size, count)]


def assigned(a, key, values):
    a[key] = values
    return a


def updated(ufunc, a, key, values):
    ufunc.at(a, key, values)
    return a


INDEXING = {
    "gather": lambda xp, a: a[positions(a.size)],
    "scatter": lambda xp, a: assigned(a, positions(a.size), a[:5003].copy()),
    "rows": lambda xp, a: a[1:].reshape(-1, 35)[positions(2000, 70)],
    "mask": lambda xp, a: a[a.real > 40],
    "sparse mask": lambda xp, a: a[a == 7],
    "assign by mask": lambda xp, a: assigned(a, a.real > 40, a[a.real > 40][::-1]),
    "nonzero": lambda xp, a: xp.flatnonzero(a),
    "repeat": lambda xp, a: xp.repeat(a[-999:], np.arange(999) % 4),
    "add.at": lambda xp, a: updated(xp.add, a, positions(a.size), 1),
    "add.at, crowded": lambda xp, a: updated(xp.add, a[-50:], positions(50), 1),
    "reduceat": lambda xp, a: xp.maximum.reduceat(a, [0, 5, 900, 60_000]),
    "searchsorted": lambda xp, a: xp.searchsorted(xp.sort(a), a[-999:]),
    "interp": lambda xp, a: xp.interp(a.real, [0, 4, 8, 72], [0, 2, 1, 17]),
    "roll": lambda xp, a: xp.roll(a[1:].reshape(-1, 35), (3, -2), (0, 1)) + 1,
    "unique": lambda xp, a: xp.unique(a, return_inverse=True)[1],
    "isin": lambda xp, a: xp.isin(a, a[-40:]),
}


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("name", INDEXING)
def test_indexing_and_searching(name, dtype):
    check(INDEXING[name], LONG, dtype)


# (outer, length, inner), with the work along the middle.
ORDER_SHAPES = [(901, 5, 1), (1, 61, 131), (3, 1001, 1), (1, 3001, 3), (7, 5001, 1), (1, LONG, 1)]


@pytest.mark.parametrize("dtype", WIDTHS)
@pytest.mark.parametrize("shape", ORDER_SHAPES, ids=str)
def test_order(shape, dtype):
    check(lambda xp, a: xp.sort(a, 1), shape, dtype)
    check(lambda xp, a: xp.argsort(a, 1, stable=True), shape, dtype)
    check(lambda xp, a: xp.median(a, 1), shape, dtype)


SCAN_SHAPES = [
    (1, LONG, 1),
    (3, 24_001, 1),
    (5, 5001, 1),
    (2001, 3, 1),
    (1, 20_001, 3),
    (1, 1501, 37),
    (3, 50, 101),
    (1, 3, 9001),
    (5, 2, 333),
    (3, 8, 41),
]


@pytest.mark.parametrize("dtype", ["uint8", "float32", "int64", "complex128"])
@pytest.mark.parametrize("shape", SCAN_SHAPES, ids=str)
def test_scans(shape, dtype):
    check(lambda xp, a: xp.add.accumulate(a, 1, dtype, out=a), shape, dtype)
    check(lambda xp, a: xp.cumprod(a, 1, dtype), shape, dtype, values=2)


def test_a_scan_of_several_tiles_for_each_block():
    check(lambda xp, a: xp.cumsum(a, 1), (2, 1_200_001), "int64")


COUNTING = {
    "even bins": lambda xp, a: xp.histogram(a, 64, (0, 128))[0],
    "edges": lambda xp, a: xp.histogram(a, [0, 1, 5, 30, 99])[0],
    "many bins": lambda xp, a: xp.histogram(a, 2**15, (0, 128))[0],
    "weights": lambda xp, a: xp.histogram(a, 16, (0, 128), weights=np.ones(a.size))[0],
    "two dimensions": lambda xp, a: xp.histogram2d(a[1:], a[:-1], 8, [(0, 128)] * 2)[0],
    "bincount": lambda xp, a: xp.bincount(a.astype("int32", copy=False)),
}


@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32", "float64"])
@pytest.mark.parametrize("name", COUNTING)
def test_counting(name, dtype):
    check(COUNTING[name], LONG, dtype)


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64", "complex64"])
@pytest.mark.parametrize("taps", [5, 1101])
def test_sliding_sums(taps, dtype):
    check(lambda xp, a: xp.convolve(a, a[-taps:]), 9001, dtype, values=3)


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64"])
def test_products_of_integers(dtype):
    check(lambda xp, a: a @ a.mT, (2, 67, 131), dtype, values=3)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("method", ["random", "standard_normal", "standard_exponential"])
def test_draws_into_an_array(method, dtype):
    want = getattr(ga.random.default_rng(0), method)(LONG, dtype).get()
    for array in at_both_ends(np.zeros(LONG, dtype)):
        assert_same(getattr(ga.random.default_rng(0), method)(dtype=dtype, out=array), want)
