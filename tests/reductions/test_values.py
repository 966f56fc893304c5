"""Every reduction and dtype, in shapes that reach each kernel."""

import itertools

import numpy as np
import pytest

import gpuarr as ga
from reduction_reference import REDUCTIONS, check_reduction
from support import ALL_DTYPES, FLOAT_DTYPES, INEXACT_DTYPES, INTEGER_DTYPES, assert_same

# Shape and axis: short rows, teams within a warp and across warps, a split row, short columns,
# narrow columns, several tiles, long and short middle axes. They come aligned and not.
CASES = [
    ((70, 3), 1),
    ((50, 16), 1),
    ((21, 131), 1),
    ((3, 2053), 1),
    ((150_001,), None),
    ((3, 1100), 0),
    ((9001, 3), 0),
    ((640, 32), 0),
    ((70, 1043), 0),
    ((3, 601, 7), 1),
    ((90, 37, 3), 1),
    ((2, 2500), 0),
]


def sample(shape, dtype, name, seed=0):
    """Data with ties and zeros, near 1 for products, and with some NaN for the nan variants."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < (0.97 if name in ("all", "prod", "min", "argmin") else 0.1)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        return values | dtype.type(1) if "prod" in name else values * (rng.random(shape) < 0.9)
    parts = [rng.standard_normal(shape) * (rng.random(shape) < 0.9) for _ in range(2)]
    values = parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]
    if "prod" in name:
        values = np.exp(values / 200)
    if name.startswith("nan"):
        values = np.where(rng.random(shape) < 0.02, np.nan, values)
    return np.asarray(values).astype(dtype)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", REDUCTIONS)
def test_matches_numpy(name, dtype):
    for shape, axis in CASES:
        host = sample(shape, dtype, name)
        check_reduction(name, host, ga.asarray(host), axis=axis)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_method_is_the_function(name):
    array = ga.asarray(sample((9, 40), "float32", name))
    assert_same(getattr(array, name)(1), getattr(ga, name)(array, 1).get())


@pytest.mark.parametrize("seed", range(12))
def test_random_views_and_axes(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        name, dtype = str(rng.choice(REDUCTIONS)), rng.choice(ALL_DTYPES)
        ndim = rng.integers(1, 5)
        shape = rng.integers(1, 2 + 40_000 ** (1 / ndim) * rng.random(ndim) ** 2 * 2)
        host = sample(shape, dtype, name, seed)
        key = tuple(slice(rng.integers(2), None, rng.choice([1, 1, 1, 2, -1, -3])) for _ in shape)
        key = tuple(slice(None, None, k.step) if k.step < 0 else k for k in key)
        order = rng.permutation(ndim)
        axis = tuple(np.flatnonzero(rng.random(ndim) < 0.5).tolist())
        if "arg" in name:
            axis = axis[0] if axis else None
        array = ga.asarray(host)[key].transpose(order)
        check_reduction(name, host[key].transpose(order), array, axis=axis, keepdims=seed % 2 == 0)


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("shape", [(), (1,), (0,), (0, 4), (4, 0), (2, 0, 3), (1, 1)], ids=str)
def test_empty_and_single_elements(name, shape):
    for dtype, axis in itertools.product(["int16", "float32"], [None, *range(len(shape))]):
        host = np.full(shape, 3, dtype)
        check_reduction(name, host, ga.asarray(host), axis=axis)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("name", REDUCTIONS)
def test_every_mixture_of_special_values(name, dtype):
    specials = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.5, -2.0]
    rows = np.array(list(itertools.product(specials, repeat=3)), dtype)
    if "nanarg" in name:
        rows = rows[~np.isnan(rows).all(axis=1)]
    for repeats in (1, 11):
        host = rows.repeat(repeats, axis=1) if "prod" not in name else rows
        check_reduction(name, host, ga.asarray(host), axis=1)
        check_reduction(name, host.T, ga.asarray(host.T.copy()), axis=0)


@pytest.mark.parametrize("dtype", INEXACT_DTYPES)
@pytest.mark.parametrize("name", ["min", "max", "ptp", "argmin", "argmax", "sum", "var"])
def test_nan_is_found_at_any_position(name, dtype):
    host = sample((6, 4099), dtype, name)
    host[0, 0] = host[1, 2048] = host[2, -1] = host[3, 70] = host[3, 3000] = np.nan
    for axis in (None, 0, 1):
        check_reduction(name, host, ga.asarray(host), axis=axis)


@pytest.mark.parametrize("name", ["nansum", "nanprod", "nanmean", "nanstd", "nanmax", "nanargmin"])
def test_slices_of_nothing_but_nan(name):
    host = sample((300, 300), "float32", name)
    host[7] = host[:, 11] = host[8, :290] = np.nan
    for axis in (0, 1):
        check_reduction(name, host, ga.asarray(host), axis=axis)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "complex64"])
@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_the_first_of_equal_values_wins_in_any_memory_order(name, dtype):
    host = np.random.default_rng(3).integers(0, 3, (23, 31, 200)).astype(dtype)
    host[:2] = host[:, :3] = host[:, :, :5] = 1
    for order in itertools.permutations(range(3)):
        for axis in (None, 0, 2):
            array = ga.asarray(host).transpose(order)
            check_reduction(name, host.transpose(order), array, axis=axis)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax", "mean", "var", "sum"])
def test_integers_at_their_limits(name, dtype):
    for value in (np.iinfo(dtype).min, np.iinfo(dtype).max):
        host = np.full((40, 50), value, dtype)
        check_reduction(name, host, ga.asarray(host), axis=0)
        check_reduction(name, host, ga.asarray(host))


@pytest.mark.parametrize("name", ["sum", "mean", "var", "max", "argmax", "all", "count_nonzero"])
def test_any_nonzero_byte_is_a_true_bool(name):
    host = np.random.default_rng(4).integers(0, 4, (50, 60), np.uint8)
    check_reduction(name, host != 0, ga.asarray(host).view("bool"), axis=1)


@pytest.mark.parametrize("name", ["sum", "var", "argmax"])
def test_broadcast_operands_and_many_separate_axes(name):
    row = sample((700,), "float32", name)
    repeated = ga.broadcast_to(ga.asarray(row), (90, 700))
    deep = sample((3,) * 9, "float32", name)
    key, order = (slice(None, None, 2),) * 9, (3, 1, 4, 0, 5, 8, 2, 6, 7)
    scattered = ga.asarray(deep)[key].transpose(order)
    for axis in (None, 0, 1):
        check_reduction(name, np.broadcast_to(row, (90, 700)), repeated, axis=axis)
        check_reduction(name, deep[key].transpose(order), scattered, axis=axis)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "uint64", "complex128"])
@pytest.mark.parametrize("width", [2, 3, 13, 501])
def test_crops_of_an_image_stack(dtype, width):
    host = np.random.default_rng(9).integers(0, 200, (40, 1200 // width + 3, 2 * width + 5))
    host = host.astype(dtype)
    array = ga.asarray(host)
    for columns in (np.s_[3 : 3 + width], np.s_[2 * width : 0 : -2]):
        crop = np.s_[1:, 1:-1, columns]
        for axis in (None, 0, 1, 2, (0, 1), (0, 2), (1, 2)):
            assert_same(array[crop].sum(axis), host[crop].sum(axis))
        for axis in (None, 0, 1, 2):
            assert_same(array[crop].argmax(axis), host[crop].argmax(axis))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "complex128"])
def test_loads_stay_inside_the_mapped_memory(dtype):
    """Next to a whole segment lies nothing, so a stray load faults or shows in a sanitizer."""
    segment = ga.ones(2**21 // np.dtype(dtype).itemsize, dtype)
    for shape, axis in CASES[:4] + CASES[5:]:
        size = np.prod(shape)
        for view in (segment[:size], segment[-size:], segment[size - 1 :: -1]):
            assert_same(view.reshape(shape).sum(axis), np.ones(shape, dtype).sum(axis))
            crop = view.reshape(shape)[..., 1:]
            assert_same(crop.sum(axis), np.ones(crop.shape, dtype).sum(axis))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64", "complex128"])
def test_aligned_runs_with_gaps_between_them(dtype):
    host = np.random.default_rng(10).integers(0, 200, (37, 5, 9, 112)).astype(dtype)
    array = ga.asarray(host)
    for crop in (np.s_[...], np.s_[::-1, :, 1:, 16:64]):
        for axis in (None, 0, 2, (0, 2, 3), (1, 3), (0, 1, 2)):
            assert_same(array[crop].sum(axis), host[crop].sum(axis))


@pytest.mark.parametrize("size", [2, 3, 8])
def test_binning(size):
    host = sample((5, 30, size, 70, size), "uint16", "sum")
    for axis in ((2, 4), (0, 2, 4), (1, 3)):
        check_reduction("sum", host, ga.asarray(host), axis=axis)


def test_columns_so_many_that_each_gets_one_thread():
    host = sample((19, 300_001), "float32", "nanstd")
    for name in ("nansum", "nanstd", "nanargmax"):
        check_reduction(name, host, ga.asarray(host), axis=0)


@pytest.mark.large
def test_more_than_2_to_the_32_elements():
    array = ga.zeros(2**32 + 100, "int8")
    array[2**31 + 11], array[2**32 + 57] = -3, 5
    assert (int(array.argmin()), int(array.argmax())) == (2**31 + 11, 2**32 + 57)
    assert int(array[1:].argmax()) == 2**32 + 56
    assert (int(array.sum()), int(array.ptp()), int(array.count_nonzero())) == (2, 8, 2)
    assert float(array.var()) == pytest.approx(34 / array.size, rel=1e-9)
    table = array.reshape(-1, 4)
    assert table.argmax(axis=0).tolist() == [0, 2**30 + 14, 0, 0]
    assert int(table.max(axis=1).argmax()) == 2**30 + 14
    assert int(table[:, 1:].sum()) == 2
    assert int(ga.broadcast_to(ga.ones(1024, "bool"), (2**22 + 1, 1024)).sum()) == 2**32 + 1024
