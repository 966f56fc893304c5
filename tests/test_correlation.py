import itertools

import numpy as np
import pytest

import gpuarr as ga
from layouts import LAYOUTS, extra_bytes, laid_out
from matrices import assert_close
from support import ALL_DTYPES, assert_equal, random_array, small_numbers

CALLS = list(itertools.product(["convolve", "correlate"], ["valid", "same", "full"]))


@pytest.mark.parametrize(("name", "mode"), CALLS)
def test_every_pair_of_lengths(name, mode):
    for m, n in itertools.product([1, 2, 3, 4, 7, 8, 9, 40], repeat=2):
        a, v = small_numbers(m, complex, 1), small_numbers(n, complex, 2)
        assert_equal(getattr(ga, name)(a, v, mode), getattr(np, name)(a, v, mode))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("taps", [3, 20])
def test_every_dtype(dtype, taps):
    for other in (dtype, "bool", "int8", "float32"):
        a, v = small_numbers(50, dtype, 1), small_numbers(taps, other, 2)
        assert_equal(ga.convolve(a, v), np.convolve(a, v))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(layout):
    a, v = random_array(300, "float32"), random_array(31, "float32", 1)
    assert_close(
        ga.correlate(laid_out(a, layout), laid_out(v, layout), "full"), np.correlate(a, v, "full")
    )


@pytest.mark.parametrize("dtype", ["bool", "int16", "int64", "float32", "float64", "complex64"])
@pytest.mark.parametrize("lengths", [(9001, 5), (9001, 257), (4000, 1000), (4200, 4100)], ids=str)
def test_long_operands(lengths, dtype):
    a, v = (small_numbers(length, dtype, length) for length in lengths)
    for mode in ("valid", "same", "full"):
        assert_equal(ga.convolve(a, v, mode), np.convolve(a, v, mode))


def test_a_long_kernel_loses_no_precision():
    a, v = np.full(23_000, 0.1, "float32"), np.ones(20_000, "float32")
    np.testing.assert_allclose(ga.convolve(a, v, "valid").get(), 2000, rtol=5e-6)


@pytest.mark.parametrize(("length", "taps"), [(19, 4), (3000, 600)])
def test_an_infinity_reaches_only_its_own_sums(length, taps):
    a, v = np.arange(1.0, length + 1), np.ones(taps)
    for spoilt in (v, a):
        spoilt[taps // 2] = np.inf
        assert_equal(ga.convolve(a, v), np.convolve(a, v))


@pytest.mark.parametrize("mode", [0, 1, np.int64(2)])
def test_modes_have_numbers_too(mode):
    a, v = np.arange(7), np.arange(4)
    assert_equal(ga.correlate(a, v, mode), np.correlate(a, v, mode))


def test_scalars_and_the_default_modes():
    assert_equal(ga.convolve(3, [1, 2]), np.convolve(3, [1, 2]))
    assert_equal(ga.correlate([1, 2, 3], [0, 1]), np.correlate([1, 2, 3], [0, 1]))


def test_the_products_are_not_stored():
    a, v = ga.asarray(np.ones(50_000)), ga.asarray(np.ones(400))
    assert extra_bytes(lambda: ga.convolve(a, v)) < a.nbytes * v.size / 8


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("arguments", [([], [1]), ([1], []), ([[1]], [1]), ([1], [1], "circular")])
def test_errors_are_numpys(name, arguments):
    for xp in (np, ga):
        with pytest.raises(ValueError, match=r"empty|deep|dimension|mode"):
            getattr(xp, name)(*arguments)


@pytest.mark.parametrize("fuses", [False, True])
def test_neither_a_shared_operand_nor_no_fusion_stores_them_all(fuses, monkeypatch):
    monkeypatch.setattr(ga.config, "fuse", fuses)
    a, v = ga.ones(30_000), ga.ones(29_500)
    capsules = a.__dlpack__(), v.__dlpack__()
    assert extra_bytes(lambda: ga.convolve(a, v, "valid")) < 16 * 2**20
    del capsules
