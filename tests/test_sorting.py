"""sort, argsort, lexsort, partition, argpartition, top_k and searchsorted."""

import numpy as np
import pytest
from numpy.exceptions import AxisError

import gpuarr as ga
import newest_numpy
from layouts import LAYOUTS, extra_bytes, in_any_layout, laid_out, peak_bytes_of
from support import ALL_DTYPES, INEXACT_DTYPES, assert_same, random_array
from ufunc_cases import special_values

# A GPU changes its strategy with the length of a line.
LENGTHS = [1, 2, 3, 16, 17, 100, 1000, 2048, 2049, 4096, 4097]
ONE_OF_EACH_KEY = ["int8", "float16", "float32", "uint64", "complex64", "complex128"]


def awkward_array(shape, dtype, seed=0):
    """Numbers from the whole range, among many repeats of the special values and of -NaN."""
    rng, specials = np.random.default_rng(seed), special_values(dtype)
    ordinary = random_array(shape, dtype, seed)
    if specials.dtype.kind in "fc":
        specials = np.concatenate([specials, -specials])
    elif specials.dtype.kind in "iu":
        ordinary = rng.integers(0, 2**64, shape, np.uint64).astype(dtype)
    return np.where(rng.random(shape) < 0.5, rng.choice(specials, shape), ordinary)


def assert_same_bits(got, want):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_array_equal(got.get().ravel().view("uint8"), want.ravel().view("uint8"))


def assert_equivalent(got, want):
    """Compare two host arrays part by part, apart from the signs of zero and NaN."""
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_array_equal(got.real, want.real)
    np.testing.assert_array_equal(got.imag, want.imag)


def check_sort(x, a, axis):
    order = np.argsort(a, axis, stable=True)
    want = np.take_along_axis(a, order, axis)
    assert_same(ga.argsort(x, axis), order)
    assert_same_bits(ga.sort(x, axis, stable=True), want)
    assert_equivalent(ga.sort(x, axis).get(), want)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_every_dtype_axis_and_layout(dtype, layout):
    a = awkward_array((5, 37, 11), dtype)
    for axis in (None, 0, 1, -1):
        check_sort(laid_out(a, layout), a, axis)
    for axis in range(3):
        x = laid_out(a, layout)
        assert x.sort(axis, kind="stable") is None
        assert_same_bits(x, np.sort(a, axis, stable=True))


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("dtype", ONE_OF_EACH_KEY)
def test_every_length_of_line(dtype, length):
    others = (37, 7) if length <= 17 else (3, 7) if length <= 100 else (3, 2)
    for axis in range(3):
        a = awkward_array((*others[:axis], length, *others[axis:]), dtype, axis)
        check_sort(ga.asarray(a), a, axis)


@pytest.mark.parametrize(
    ("shape", "axis", "dtype"),
    [
        *(((200_000,), 0, dtype) for dtype in ("bool", "int16", "float32", "float64", "complex64")),
        *(((40, 5000), 1, dtype) for dtype in ("uint8", "float32", "int64")),
        *(((3, 70_000), 1, dtype) for dtype in ("float16", "int32", "complex128")),
        ((5000, 40), 0, "float64"),
        ((70_000, 3), 0, "float32"),
        ((70_000, 3), 1, "float32"),
    ],
    ids=str,
)
def test_long_lines_and_many_lines(shape, axis, dtype):
    a = awkward_array(shape, dtype)
    check_sort(ga.asarray(a), a, axis)


@pytest.mark.parametrize("length", [17, 1000, 20_001])
def test_constant_sorted_and_reversed_lines(length):
    ramp = np.arange(length, dtype="float32")
    a = np.stack([ramp * 0, ramp, -ramp, ramp % 2, ramp * np.nan, np.full_like(ramp, np.inf)])
    check_sort(ga.asarray(a), a, 1)


@pytest.mark.parametrize("dtype", INEXACT_DTYPES)
def test_nan_is_last_and_zeros_are_equal(dtype):
    a = np.array([-np.nan, 0.0, np.inf, -0.0, np.nan, -np.inf, 0.0, -np.nan], dtype)
    assert_same(ga.argsort(a), [5, 1, 3, 6, 2, 0, 4, 7])


def test_bools_are_ordered_by_their_bytes_as_in_numpy():
    a = np.array([255, 0, 2, 1, 0], "uint8")
    assert_same(ga.argsort(ga.asarray(a).view(bool)), np.argsort(a.view(bool), stable=True))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_descending_keeps_ties_in_order_and_nan_last(dtype):
    a = awkward_array(300, dtype)
    classes = 2 * np.isnan(a.real) + np.isnan(a.imag)
    ranks = [np.unique(part, return_inverse=True)[1] for part in (a.imag, a.real)]
    order = np.lexsort([-ranks[0], -ranks[1], classes])
    assert_same(ga.argsort(a, descending=True), order)
    assert_same(ga.sort(a, stable=True, descending=True), a[order])
    assert_same(ga.argsort(a, descending=False), np.argsort(a, stable=True))
    with pytest.raises(ValueError, match="not both"):
        ga.sort(a, kind="stable", descending=True)


@pytest.mark.parametrize("kind", ["quicksort", "heapsort", "mergesort", "stable"])
def test_every_kind_of_argsort_is_stable(kind):
    a = random_array(500, "int8")
    assert_same(ga.argsort(a, kind=kind), np.argsort(a, stable=True))
    assert_same(ga.sort(a, kind=kind), np.sort(a))


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (1, 1)], ids=str)
def test_nothing_to_sort(shape):
    a = np.zeros(shape)
    for axis in (None, 0, -1):
        check_sort(ga.asarray(a), a, axis)
    assert_same(ga.lexsort([a, a]), np.lexsort([a, a]))
    assert_same(ga.partition(a, 0), np.partition(a, 0))
    assert_same(ga.argpartition(a, 0), np.argpartition(a, 0))


def test_0d_arrays():
    assert_same(ga.sort(3, None), [3])
    assert_same(ga.argsort(3), [0])
    assert_same(ga.partition(3, 0, None), [3])
    assert_same(ga.argpartition(3, 0), [0])
    assert_same(ga.lexsort(ga.asarray([3, 1])), np.intp(0))


def test_the_functions_leave_their_operand_alone():
    for a in (np.array([3, 1, 2]), np.array([5])):
        x = ga.asarray(a)
        for result in (ga.sort(x), ga.sort(x, None), ga.partition(x, 0), ga.partition(x, 0, None)):
            result[...] = 0
        assert_same(x, a)


def test_a_broadcast_array_can_be_sorted_into_a_copy():
    a = np.broadcast_to(awkward_array(50, "float32"), (7, 50))
    for axis in (None, 0, 1):
        check_sort(ga.broadcast_to(a[0], a.shape), a, axis)


@pytest.mark.parametrize("axis", [0, 1])
def test_sorting_a_view_changes_nothing_around_it(axis):
    a = random_array((41, 60), "int16")
    x = ga.asarray(a)
    for array in (a, x):
        array[3:-2, 50:4:-3].sort(axis)
    assert_same(x, a)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_lexsort(dtype):
    rng = np.random.default_rng(ALL_DTYPES.index(dtype))
    for shape in [(1,), (90,), (5003,), (7, 40), (3, 17, 5), (2, 2100)]:
        dtypes = [*rng.choice(ALL_DTYPES, rng.integers(4)), dtype]
        # Few different values, so that every key gets its say.
        keys = [rng.choice(awkward_array(5, d, rng.integers(99)), shape) for d in dtypes]
        for axis in range(-1, len(shape) - 1):
            ours = tuple(key if rng.random() < 0.2 else in_any_layout(rng, key) for key in keys)
            assert_same(ga.lexsort(ours, axis), np.lexsort(keys, axis))


def test_lexsort_takes_the_rows_of_an_array_as_its_keys():
    a = random_array((3, 4, 50), "int8") // 40
    for keys in (a, a.tolist(), ga.asarray(a), laid_out(a, "F")):
        assert_same(ga.lexsort(keys), np.lexsort(a))
    assert_same(ga.lexsort(ga.asarray(a), axis=0), np.lexsort(a, axis=0))


def assert_partitioned(got, a, kth, axis):
    if axis is None:
        a, axis = a.ravel(), 0
    got, want = np.moveaxis(got, axis, -1), np.moveaxis(np.sort(a, axis), axis, -1)
    cuts = np.atleast_1d(kth) % want.shape[-1]
    pieces = np.split(got, np.unique([cuts, cuts + 1]), axis=-1)
    assert_equivalent(np.concatenate([np.sort(piece) for piece in pieces], axis=-1), want)


def check_partition(x, a, kth, axis):
    assert_partitioned(ga.partition(x, kth, axis).get(), a, kth, axis)
    order = ga.argpartition(x, kth, axis).get()
    assert order.dtype == np.intp
    assert (np.diff(np.sort(order, axis or 0), axis=axis or 0) == 1).all()
    assert_partitioned(np.take_along_axis(a, order, axis), a, kth, axis)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_partition(dtype):
    rng, a = np.random.default_rng(1), awkward_array((6, 37, 11), dtype)
    for axis in (None, 0, 1, -1):
        length = np.size(a, axis)
        for kth in (0, -1, length // 2, rng.integers(-length, length, 3), [1, 1]):
            check_partition(in_any_layout(rng, a), a, kth, axis)


@pytest.mark.parametrize("length", [*LENGTHS, 70_000])
def test_partition_of_every_length_of_line(length):
    a = awkward_array((3, length), "float32")
    check_partition(ga.asarray(a), a, length // 3, 1)
    check_partition(ga.asarray(a.T, order="C"), a.T, [length // 2, -1], 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_partition_in_place_at_positions_on_the_device(layout):
    a = awkward_array((30, 7), "float64")
    x = laid_out(a, layout)
    assert x.partition(ga.asarray([20, 4], "uint8"), axis=0) is None
    assert_partitioned(x.get(), a, [20, 4], 0)


def mirrored(a):
    """In the opposite order, but for NaN."""
    return -a if a.dtype.kind in "fc" else ~a


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_descending_partition(dtype):
    rng, a = np.random.default_rng(1), awkward_array((6, 37, 11), dtype)
    for axis in (None, 0, 1, -1):
        for kth in (0, -1, [4, 2]):
            got = ga.partition(in_any_layout(rng, a), kth, axis, descending=True).get()
            order = ga.argpartition(in_any_layout(rng, a), kth, axis, descending=True).get()
            for each in (got, np.take_along_axis(a, order, axis)):
                assert_partitioned(mirrored(each), mirrored(a), kth, axis)
            if newest_numpy.IS_INSTALLED:
                want = np.partition(a, kth, axis, descending=True)
                assert_equivalent(got.take(kth, axis), want.take(kth, axis))
    x = ga.asarray(a)
    assert x.partition(3, descending=True) is None
    assert_partitioned(mirrored(x.get()), mirrored(a), 3, -1)
    assert_partitioned(ga.partition(a, 3, descending=False).get(), a, 3, -1)


def check_top_k(x, a, k, axis):
    for mode, key in (("largest", mirrored(a)), ("smallest", a)):
        values, indices = ga.top_k(x, k, axis=axis, mode=mode)
        order = np.argsort(key, axis, stable=True)[(slice(None),) * (axis or 0) + (slice(k),)]
        assert_same(indices, order)
        assert_same_bits(values, np.take_along_axis(a, order, axis))
        if newest_numpy.IS_INSTALLED:
            assert_equivalent(values.get(), np.top_k(a, k, axis=axis, mode=mode)[0])


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_top_k(dtype):
    rng, a = np.random.default_rng(3), awkward_array((6, 37, 11), dtype)
    for axis in (None, 0, 1, 2):
        for k in (0, 1, 5, np.size(a, axis)):
            check_top_k(in_any_layout(rng, a), a, k, axis)


@pytest.mark.parametrize(
    ("shape", "axis"), [((70_000,), 0), ((9000, 70), 1), ((3, 40, 9000), 1)], ids=str
)
def test_top_k_of_long_lines_and_many_lines(shape, axis):
    a = awkward_array(shape, "float16")
    check_top_k(ga.asarray(a), a, 7, axis)


def test_top_k_of_lists_numbers_and_nothing():
    values, indices = ga.top_k([[1, 7, np.nan, 3]], ga.asarray(2), sorted=False)
    assert_same(values, [[7.0, 3.0]])
    assert_same(indices, [[1, 3]])
    check_top_k(3, np.array(3), 1, None)
    for shape in ((0,), (0, 3), (3, 0)):
        check_top_k(ga.zeros(shape), np.zeros(shape), 5, len(shape) - 1)


def test_top_k_stays_on_the_device_of_its_operand(monkeypatch):
    x = ga.arange(9.0)
    monkeypatch.setattr(ga.config, "device", "cuda:63")
    monkeypatch.setattr(ga.config, "strict", True)
    for module in (ga, np) if newest_numpy.IS_INSTALLED else (ga,):
        assert [result.device for result in module.top_k(x, 2)] == [x.device] * 2


@pytest.mark.parametrize("axis", [0, 1])
def test_top_k_of_many_lines_takes_at_most_twice_the_input(axis):
    x = ga.asarray(random_array((2048, 2048), "uint8"))
    peak, _ = peak_bytes_of(lambda: ga.top_k(x, 3, axis=axis))
    assert peak <= 2 * x.nbytes + 2**22


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m, x: m.top_k(x, -1), ValueError),
        (lambda m, x: m.top_k(x, 5), ValueError),
        (lambda m, x: m.top_k(x, 1.0), TypeError),
        (lambda m, x: m.top_k(x, 1, mode="middle"), ValueError),
        (lambda m, x: m.top_k(x, 1, axis=2), AxisError),
        (lambda m, x: m.top_k(x[0, 0], 1), AxisError),
        (lambda m, x: m.partition(x, 1, kind="introselect", descending=True), ValueError),
        (lambda m, x: m.argpartition(x, 1, kind="introselect", descending=False), ValueError),
    ],
)
def test_bad_arguments_of_top_k_and_descending(call, error):
    for module in (ga, np) if newest_numpy.IS_INSTALLED else (ga,):
        with pytest.raises(error):
            call(module, module.ones((3, 4)))


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_searchsorted(dtype, side):
    rng = np.random.default_rng(2)
    for length in (0, 1, 2, 100, 5003):
        shuffled = awkward_array(length, dtype)
        sorter = np.argsort(shuffled).astype(rng.choice(["int16", "uint32", "int64"]))
        a, values = shuffled[sorter], awkward_array((3, 5, 41), dtype, seed=1)
        want = np.searchsorted(a, values, side)
        assert_same(ga.searchsorted(in_any_layout(rng, a), in_any_layout(rng, values), side), want)
        x = in_any_layout(rng, shuffled)
        assert_same(x.searchsorted(values, side, in_any_layout(rng, sorter)), want)


def test_searchsorted_of_many_values_in_a_long_array():
    a, values = np.sort(random_array(200_000, "float32")), random_array(100_003, "float32")
    for side in ("left", "right"):
        assert_same(ga.searchsorted(a, values, side), np.searchsorted(a, values, side))


@pytest.mark.filterwarnings("ignore:overflow encountered")
@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_searchsorted_compares_in_the_common_dtype(dtype):
    a = np.sort(awkward_array(60, dtype))
    x = ga.asarray(a)
    arrays = [awkward_array(40, other, seed=1) for other in ALL_DTYPES]
    scalars = [True, -1, 300, 2**40, 2**63, 0.1, 1e300, np.nan, 2 + 1j, np.float32(0.1)]
    for values in (*arrays, *scalars, [], [[0.5], [2]]):
        for side in ("left", "right"):
            assert_same(x.searchsorted(values, side), a.searchsorted(values, side))


def test_the_place_of_one_value_is_a_value():
    place = kept = ga.searchsorted([1, 2, 3], ga.asarray(2.5))
    place += 1
    assert (int(place), int(kept)) == (3, 2)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m, x: m.sort(x, 2), AxisError),
        (lambda m, x: m.sort(x[0, 0]), AxisError),
        (lambda m, x: m.sort(x, (0, 1)), TypeError),
        (lambda m, x: m.sort(x, kind="bubble"), ValueError),
        (lambda m, x: m.sort(x, kind="stable", stable=True), ValueError),
        (lambda m, x: m.sort(x, order="field"), ValueError),
        (lambda m, x: x.sort(None), TypeError),
        (lambda m, x: m.broadcast_to(x, (2, 3, 4)).sort(), ValueError),
        (lambda m, x: m.argsort(x, -3), AxisError),
        (lambda m, x: m.argsort(x, kind="bubble"), ValueError),
        (lambda m, x: m.argsort(x, order="field"), ValueError),
        (lambda m, x: m.lexsort([]), TypeError),
        (lambda m, x: m.lexsort(3), TypeError),
        (lambda m, x: m.lexsort([x, x.T]), ValueError),
        (lambda m, x: m.lexsort([x, x[0]]), ValueError),
        (lambda m, x: m.lexsort([x, x], 2), AxisError),
        (lambda m, x: m.partition(x, 4), ValueError),
        (lambda m, x: m.partition(x, [0, -5]), ValueError),
        (lambda m, x: m.partition(x, [[1]]), ValueError),
        (lambda m, x: m.partition(x, True), ValueError),
        (lambda m, x: m.partition(x, 1.0), TypeError),
        (lambda m, x: m.partition(x, 1, 2), AxisError),
        (lambda m, x: m.partition(x, 1, kind="stable"), ValueError),
        (lambda m, x: m.partition(x, 1, order="field"), ValueError),
        (lambda m, x: m.broadcast_to(x, (2, 3, 4)).partition(1), ValueError),
        (lambda m, x: m.argpartition(x, 3, 0), ValueError),
        (lambda m, x: m.argpartition(x, 1, kind="stable"), ValueError),
        (lambda m, x: m.searchsorted(x, 1), ValueError),
        (lambda m, x: m.searchsorted(x[0, 0], 1), ValueError),
        (lambda m, x: m.searchsorted(x[0], 1, "middle"), ValueError),
        (lambda m, x: m.searchsorted(x[0], 1, sorter=[0, 1]), ValueError),
        (lambda m, x: m.searchsorted(x[0], 1, sorter=m.zeros(4)), TypeError),
        (lambda m, x: m.searchsorted(x[0], 1, sorter=m.full(4, 4)), ValueError),
        (lambda m, x: m.searchsorted(x[0], 1, sorter=m.full(4, -1)), ValueError),
    ],
)
def test_bad_arguments_raise_what_numpy_raises(call, error):
    for module in (np, ga):
        with pytest.raises(error):
            call(module, module.ones((3, 4)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["sort", "argsort"])
@pytest.mark.parametrize(("shape", "axis"), [(-1, 0), ((-1, 4), 0), ((-1, 64), 1)], ids=str)
def test_extra_memory_is_within_twice_the_input(shape, axis, name, dtype):
    x = ga.asarray(np.arange(2**21, dtype=dtype).reshape(shape))
    peak, result = peak_bytes_of(lambda: getattr(ga, name)(x, axis))
    assert peak - result.nbytes <= 2 * x.nbytes + 2**22


# One line, a few long ones either way, and many short ones: each large enough to be done in parts.
LARGE_LINES = [
    ((300_001,), 0),
    ((1, 150_002), 1),
    ((3, 140_003), 1),
    ((20_001, 17), 0),
    ((2, 5000, 30), 1),
    ((40_000, 9), 1),
]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64", "complex64"])
@pytest.mark.parametrize(("shape", "axis"), LARGE_LINES)
def test_stable_orders_of_large_arrays(shape, axis, dtype):
    a, ties = awkward_array(shape, dtype), awkward_array(shape, "int8", 1)
    for layout in ("C", "F", "strided", "reversed"):
        x = laid_out(a, layout)
        for descending, key in [(False, a), (True, mirrored(a))]:
            order = key.argsort(axis, kind="stable")
            assert_same(ga.argsort(x, axis, descending=descending), order)
            got = ga.sort(x, axis, stable=True, descending=descending)
            assert_same_bits(got, np.take_along_axis(a, order, axis))
        assert_same(ga.lexsort([ties, x], axis), np.lexsort([ties, a], axis))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "complex64"])
@pytest.mark.parametrize(("shape", "axis"), [((-1,), 0), ((-1, 8), 0), ((-1, 8), 1)])
@pytest.mark.parametrize(
    ("inputs", "work"),
    [
        (1, lambda x, axis: ga.sort(x, axis, stable=True)),
        (1, lambda x, axis: ga.argsort(x, axis, descending=True)),
        (2, lambda x, axis: ga.lexsort([x, x], axis)),
    ],
    ids=["sort", "argsort", "lexsort"],
)
def test_stable_orders_take_at_most_twice_the_input(inputs, work, shape, axis, dtype):
    x = ga.asarray(random_array(2**21, dtype)).reshape(shape)
    # The rest is for CUB's own counts.
    assert extra_bytes(lambda: work(x, axis)) <= 2.15 * inputs * x.nbytes + 2**20
