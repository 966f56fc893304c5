"""where, clip, round and conj."""

import itertools

import numpy as np
import pytest

import gpuarr as ga
from support import (
    ALL_DTYPES,
    COMPLEX_DTYPES,
    REAL_DTYPES,
    assert_same,
    assert_same_layout,
    random_array,
)
from ufunc_cases import on_device, outcome, special_values


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_where_takes_any_condition_and_keeps_special_values(dtype):
    a = special_values(dtype)
    operands = a[:40, None], a, a[::-1]
    assert_same(ga.where(*map(ga.asarray, operands)), np.where(*operands))


def test_where_promotes_its_two_choices():
    choices = [*(np.array([3, 0], dtype) for dtype in ALL_DTYPES), True, 2, 2.5, 2j, np.int16(2)]
    condition = np.array([True, False])
    for a, b in itertools.product(choices, repeat=2):
        assert_same(ga.where(condition, on_device(a), on_device(b)), np.where(condition, a, b))


def test_where_keeps_the_memory_order_and_always_gives_an_array():
    a = random_array((4, 5)).T
    assert_same_layout(ga.where(ga.asarray(a) > 0, a, 0), np.where(a > 0, a, 0))
    assert ga.where(True, 1, 2).flags.writeable


def test_where_refuses_bad_operands():
    with pytest.raises(OverflowError, match="300 out of bounds for uint8"):
        ga.where([True], ga.zeros(1, "uint8"), 300)
    with pytest.raises(ValueError, match="broadcast"):
        ga.where([True, False], ga.zeros(3), 1)


@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_clip_with_special_values_and_crossed_bounds(dtype):
    a = special_values(dtype)
    got, want = ga.clip(a, a[:, None], a[:, None, None]), np.clip(a, a[:, None], a[:, None, None])
    assert got.dtype == want.dtype
    # Which of two zeros NumPy picks depends on how the bounds are stored.
    np.testing.assert_array_equal(got.get(), want)


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_clip_orders_complex_numbers_by_real_part_first(dtype):
    a = np.array([1 + 5j, 1 - 5j, 2j, 3, 3 + 1j, 2 + 9j, np.nan], dtype)
    assert_same(ga.clip(a, 1, 3), np.clip(a, 1, 3))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_clip_with_every_kind_of_bound(dtype):
    a = random_array(50, dtype)
    x = ga.asarray(a)
    for low, high in itertools.product([None, 20, 20.5, np.int16(20), a[::-1]], [None, 60, [70]]):
        want = np.clip(a, low, high)
        assert_same(ga.clip(x, low, high), want)
        assert_same(ga.clip(x, min=low, max=high), want)
        assert_same(x.clip(low, high), want)


def test_clip_drops_python_bounds_beyond_an_integer_dtype():
    x = ga.asarray([0, 100, 255], "uint8")
    assert_same(x.clip(-1, 10**30), x.get())
    assert_same(x.clip(-1, 50), np.uint8([0, 50, 50]))
    with pytest.raises(OverflowError):
        x.clip(300, 400)


def test_clip_takes_the_keywords_of_a_ufunc():
    x = ga.asarray([1.0, 5.0, 9.0])
    assert_same(ga.clip(x, 2, 8, dtype="float32"), np.float32([2, 5, 8]))
    assert ga.clip(x, 2, 8, x, where=[False, True, True]) is x
    assert_same(x, [1.0, 5.0, 8.0])
    with pytest.raises(ValueError, match="not both"):
        ga.clip(x, 2, 8, min=1)


def test_clip_takes_its_bounds_as_the_array_api_standard_does():
    x = ga.asarray([1.0, 5.0, 9.0])
    assert_same(ga.clip(x, 2), [2.0, 5.0, 9.0])
    assert_same(ga.clip(x, 2, max=8), [2.0, 5.0, 8.0])


@pytest.mark.parametrize("dtype", ALL_DTYPES[1:])
@pytest.mark.parametrize("decimals", [-2, -1, 0, 1, 2])
def test_round(dtype, decimals):
    a = np.concatenate(
        [random_array(200, dtype), np.array([0.5, 1.5, 2.5, 0.125, 15, 25]).astype(dtype)]
    )
    x = ga.asarray(a)
    assert_same(ga.round(x, decimals), np.round(a, decimals))
    assert x.round(decimals, out=x) is x
    assert_same(x, np.round(a, decimals))


def test_round_refuses_what_numpy_does():
    for decimals in (0, 1):
        assert outcome(ga.around, [True], decimals) == outcome(np.around, [True], decimals)
    with pytest.raises(TypeError, match="cannot cast"):
        ga.round([1.5], 1, out=ga.empty(1, int))


def test_builtin_round_takes_only_scalars():
    x = ga.asarray([2.5, 0.375])
    assert (round(x[0]), type(round(x[0]))) == (2, int)
    assert_same(round(x[1], 2), 0.38)
    with pytest.raises(TypeError, match="scalar"):
        round(x)


@pytest.mark.parametrize("dtype", ["bool", "float32", "complex64"])
def test_conjugate_methods(dtype):
    a = random_array(5, dtype)
    assert_same(ga.asarray(a).conj(), a.conj())
    assert_same(ga.asarray(a).conjugate(), a.conjugate())


def test_round_refuses_absurd_decimals():
    with pytest.raises(OverflowError):
        ga.round(2.5, 2**40)
