"""Errors no larger than NumPy's, and bits that depend on nothing but the values."""

import numpy as np
import pytest

import gpuarr as ga
from support import assert_same

DISTRIBUTIONS = {
    "uniform": lambda rng, shape, eps: rng.random(shape),
    "offset": lambda rng, shape, eps: eps**-0.6 + rng.standard_normal(shape),
    "heavy tail": lambda rng, shape, eps: rng.lognormal(0, 4, shape),
    "outlier first": lambda rng, shape, eps: rng.random(shape) + 1e4 * (np.arange(shape[1]) == 0),
}


def relative_errors(got, exact):
    return np.abs((got - exact) / exact).astype(np.float64)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "nanstd"])
def test_at_least_as_accurate_as_numpy(name, dtype, distribution):
    eps = float(np.finfo(dtype).eps)
    host = DISTRIBUTIONS[distribution](np.random.default_rng(5), (40, 20_000), eps).astype(dtype)
    precise = host.astype(np.longdouble)
    # Centred, the reference has no cancellation of its own.
    precise -= precise.mean() if name in ("var", "nanstd") and distribution == "offset" else 0
    exact = getattr(np, name)(precise, axis=1)
    for stored in (host, np.asfortranarray(host)):
        ours = relative_errors(getattr(ga, name)(stored, axis=1).get(), exact)
        numpys = relative_errors(getattr(np, name)(stored, axis=1), exact)
        # Below one rounding of the result, which of the two is closer is a matter of luck.
        assert ours.mean() <= max(numpys.mean(), eps / 2)


def test_long_float32_sums_do_not_stall():
    ones = ga.ones((2**24 + 64, 2), "float32")
    assert ones.sum(axis=0).tolist() == [2**24 + 64] * 2


def test_float16_mean_is_finite_when_the_sum_is_not():
    host = np.full((3000, 4), 300, np.float16)
    assert_same(ga.mean(host, axis=0), host[0])
    assert_same(ga.mean(host, axis=0, where=host > 0), host[0])
    assert_same(ga.var(host, axis=0), np.zeros(4, np.float16))


@pytest.mark.parametrize("dtype", ["uint16", "float32", "float64", "complex64"])
def test_constant_data_has_no_variance(dtype):
    array = ga.full((300, 1001), 60_000.1 if dtype != "uint16" else 60_001, dtype)
    for axis in (None, 0, 1):
        assert not array.var(axis).any()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_product_survives_parts_that_overflow(dtype):
    assert float(ga.arange(100_000, dtype=dtype).prod()) == 0
    balanced = np.repeat(np.array([2.0**100, 2.0**-100], dtype), 20_000)
    assert float(ga.prod(balanced)) == 1
    assert float(ga.prod(balanced[:20_000])) == np.inf
    assert float(ga.prod(balanced[20_000:])) == 0


def test_the_ends_of_the_float64_range():
    assert float(ga.prod([1.0, 5e-324])) == 5e-324
    assert float(ga.prod([1e300, 1.5e-323])) == 1e300 * 1.5e-323
    assert float(ga.prod([2.0**1023, 2.0**1023, 2.0**-1023])) == 2.0**1023
    assert float(ga.sum([1e308, -1e308, 1e308, -1e308])) == 0


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", ["var", "std", "nanvar"])
@pytest.mark.parametrize("length", [3, 100, 70_001])
def test_a_variance_that_overflows_is_infinite(name, dtype, length):
    largest = np.finfo("float64").max
    rows = np.ones((5, length), dtype)
    rows[0] = np.arange(length) * 1e170
    rows[1, -1] = rows[2, 0] = -largest
    rows[3, 0], rows[3, -1] = largest, -largest
    rows[4] = largest * np.linspace(0.5, 1, length)
    for array, axis in ((ga.asarray(rows), 1), (ga.asarray(rows.T.copy()), 0)):
        assert getattr(ga, name)(array, axis).tolist() == [np.inf] * 5
    rows[:, 1] = np.inf
    assert np.isnan(getattr(ga, name)(rows, 1).get()).all()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "int64"])
@pytest.mark.parametrize("name", ["sum", "prod", "var"])
@pytest.mark.parametrize("shape", [(512, 256), (257, 1031), (40_000, 3), (5, 9000)], ids=str)
def test_bits_do_not_depend_on_alignment_gaps_or_the_run(name, dtype, shape):
    noise = np.random.default_rng(6).standard_normal(shape)
    host = (noise * 1e9 if dtype == "int64" else np.exp(noise / 100)).astype(dtype)
    rows, columns = shape
    dense = ga.asarray(host)
    views = [
        dense,
        ga.empty(host.size + 3, dtype)[3:].reshape(shape),
        ga.empty((rows + 2, columns + 3), dtype)[1:-1, 1:-2],
        ga.empty((rows, 2 * columns + 1), dtype)[::-1, 1::2],
    ]
    # Double precision shows differences that rounding to the dtype would hide.
    wide = {"float16": "float32", "complex64": "complex128"}.get(dtype, "float64")
    for view in views:
        view[...] = host
        for axis in (None, 0, 1):
            want = getattr(dense, name)(axis, wide).get()
            assert getattr(view, name)(axis, wide).get().tobytes() == want.tobytes()


@pytest.mark.parametrize("name", ["sum", "var", "nanstd", "ptp", "argmax"])
def test_no_temporary_of_the_operands_size(name):
    array = ga.ones((4096, 4096), "float32")
    for operand, axis in [(array, None), (array, 0), (array.T, None), (array[1:-1, 1:-1], 1)]:
        ga.memory.reset_peak()
        before = ga.memory.info().resident_bytes
        getattr(operand, name)(axis)
        assert ga.memory.info().peak_bytes - before < array.nbytes / 8
