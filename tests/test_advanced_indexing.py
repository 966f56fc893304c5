"""Reading and writing through masks and integer arrays."""

import numpy as np
import pytest

import gpuarr as ga
from index_keys import (
    assign_in_order,
    random_cases,
    random_values,
    respelt,
)
from layouts import ONE_OF_EACH_SIZE, in_any_layout, laid_out, peak_bytes_of
from support import ALL_DTYPES, INTEGER_DTYPES, assert_same, random_array
from ufunc_cases import on_device


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_random_reads(dtype):
    for rng, a, x, key in random_cases(dtype, 120, seed=0):
        got = x[respelt(rng, key)]
        assert_same(got, a[key])
        assert not ga.may_share_memory(got, x)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_random_writes(dtype):
    for rng, a, x, key in random_cases(dtype, 100, seed=1):
        source = rng.choice([dtype, dtype, "int8", "uint32", "float64"])
        values = random_values(rng, a[key].shape, source)
        x[respelt(rng, key)] = in_any_layout(rng, values) if rng.random() < 0.7 else values
        assign_in_order(a, key, values)
        assert_same(x, a)


@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
def test_random_updates_in_place(dtype):
    for rng, a, x, key in random_cases(dtype, 60, seed=2):
        values = random_values(rng, a[key].shape, dtype)
        x[respelt(rng, key)] += in_any_layout(rng, values)
        assign_in_order(a, key, a[key] + values)
        assert_same(x, a)


def test_a_random_index_out_of_range_raises_and_writes_nothing():
    spoilt = 0
    for rng, a, x, key in random_cases("int32", 150, seed=3):
        arrays = [part for part in key if isinstance(part, np.ndarray) and part.dtype != bool]
        if not arrays or not a[key].size:
            continue
        indices = arrays[rng.integers(len(arrays))]
        limits = np.iinfo(indices.dtype)
        beyond = [7, limits.max // 2] + ([-8, limits.min] if limits.min else [])
        indices.flat[rng.integers(indices.size)] = rng.choice(beyond)
        with pytest.raises(IndexError, match="out of bounds"):
            x[respelt(rng, key)]
        with pytest.raises(IndexError, match="out of bounds"):
            x[respelt(rng, key)] = 101
        assert_same(x, a)
        spoilt += 1
    assert spoilt > 50


@pytest.mark.parametrize("bad", [1000, -1001, 2**32, 2**32 + 5, -(2**32), 2**63 - 1, -(2**63)])
def test_one_bad_index_among_many_is_found_and_named(bad):
    x = ga.zeros(1000, "int16")
    for position in (0, 54_321, -1):
        indices = ga.arange(100_003) % 2000 - 1000
        indices[position] = bad
        with pytest.raises(IndexError, match=f"index {bad} is out of bounds"):
            x[indices]
        with pytest.raises(IndexError, match=f"index {bad} is out of bounds"):
            x[indices] = 1
    assert not x.any()


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_a_narrow_index_reaches_into_a_long_axis(dtype):
    a = np.arange(70_000 * 3, dtype="int32").reshape(-1, 3)
    limits = np.iinfo(dtype)
    indices = np.array([max(limits.min, -70_000), min(limits.max, 69_999), 0], dtype)
    assert_same(ga.asarray(a)[ga.asarray(indices)], a[indices])


@pytest.mark.parametrize(
    "key",
    [
        True,
        False,
        np.True_,
        np.array(False),
        (True, True),
        (0, True, slice(None), False),
        (..., np.array(True), None),
        [],
        [[]],
        ([], []),
        (slice(None), []),
        (0, (1, 2)),
        (range(2), range(1, 3)),
        [True, False, True],
        [True, 2],
        [np.array(1), np.array(0)],
        [np.array([1, 2]), np.array([0, 0])],
        (np.array(1), [0, 1]),
        (0, slice(None), [0, 1]),
        (slice(None), 0, [0, 1]),
        (slice(None), [0, 1], ..., [0, 1]),
        (slice(None), [0, 1], None, [0, 1]),
        (slice(0), [0, 1]),
        np.array([2, 0], ">i2"),
    ],
    ids=repr,
)
def test_unusual_keys(key):
    a = random_array((3, 4, 5), "int16")
    x = ga.asarray(a)
    assert_same(x[key], a[key])
    assert_same(x[tuple(map(on_device, key)) if type(key) is tuple else on_device(key)], a[key])
    a[key] = x[key] = 101
    assert_same(x, a)


@pytest.mark.parametrize("condition", [False, True])
def test_a_0d_array_takes_a_0d_mask(condition):
    a, x = np.array(2.5), ga.asarray(2.5)
    assert_same(x[ga.asarray(condition)], a[condition])
    a[condition] = x[ga.asarray(condition)] = 7
    assert_same(x, a)


def test_empty_arrays():
    a, x = np.zeros((0, 3)), ga.zeros((0, 3))
    for key in ([], np.zeros(0, bool), np.zeros((0, 3), bool), (slice(None), [2, 0]), ([], [1])):
        assert_same(x[key], a[key])
        x[key] = 1
    with pytest.raises(IndexError):
        x[[0]]


@pytest.mark.parametrize(
    "key",
    [
        [3],
        [-4],
        [1.0],
        ["a"],
        [None],
        [slice(None)],
        np.zeros(0),
        np.array([1j]),
        ([0], 4),
        ([0], [0], [0]),
        ([0, 1], [0, 1, 2]),
        ([0, 1], False),
        [True, False],
        np.ones((3, 3), bool),
        np.ones((3, 4, 1), bool),
        (slice(None), np.ones(3, bool)),
        (np.ones(3, bool), np.ones(4, bool)),
        (np.ones((3, 4), bool), 0),
        (..., [0], ...),
    ],
    ids=str,
)
def test_bad_keys_raise_index_error(key):
    ours = tuple(map(on_device, key)) if type(key) is tuple else on_device(key)
    for a, spelling in ((np.zeros((3, 4)), key), *((ga.zeros((3, 4)), k) for k in (key, ours))):
        with pytest.raises(IndexError):
            a[spelling]
        with pytest.raises(IndexError):
            a[spelling] = 1
        assert not a.any()


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ([0, 1], [1, 2, 3], ValueError),
        ([0, 1], np.ones((2, 2)), ValueError),
        ([0, 1], 300, OverflowError),
        ([0, 1], 1j, TypeError),
        ([True, False, True], [1, 2, 3], ValueError),
        ([True, False, True], [], ValueError),
        ([True, False, True], 300, OverflowError),
        ([True, False, True], np.ones((2, 2)), TypeError),
    ],
)
def test_bad_values_raise_and_write_nothing(key, value, error):
    for a in (np.zeros(3, "int8"), ga.zeros(3, "int8")):
        with pytest.raises(error):
            a[key] = value
        assert not a.any()


def test_read_only_arrays_can_be_read_but_not_written():
    x = ga.broadcast_to(ga.arange(3), (2, 3))
    assert_same(x[[1, 0], [2, 1]], [2, 1])
    assert_same(x[x > 0], [1, 2, 1, 2])
    for key in ([0], x > 0):
        with pytest.raises(ValueError, match="read-only"):
            x[key] = 1


def test_values_may_have_leading_axes_of_length_one():
    x = ga.zeros(4, int)
    x[[3, 1]] = ga.asarray([[[5, 6]]])
    assert_same(x, [0, 6, 0, 5])


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 1])
@pytest.mark.parametrize("shape", [(200_003,), (301, 257), (41, 3, 530)], ids=str)
def test_masks_of_long_arrays(shape, share):
    rng = np.random.default_rng(4)
    for dtype in ONE_OF_EACH_SIZE:
        a, mask = random_array(shape, dtype), rng.random(shape[: rng.integers(1, 4)]) < share
        x, ours = in_any_layout(rng, a), in_any_layout(rng, mask)
        assert_same(x[ours], a[mask])
        a[mask] = x[ours] = random_array(a[mask].shape, dtype, seed=1)
        assert_same(x, a)
        a[~mask] = x[~ours] = 101
        assert_same(x, a)


def test_a_few_values_go_through_a_mask_of_a_view_without_a_copy_of_it():
    a = random_array((1000, 1000))
    mask = np.random.default_rng(0).random((998, 998)) < 0.001
    values = np.arange(mask.sum(), dtype=float)
    x, ours, given = map(ga.asarray, (a, mask, values))
    peak, _ = peak_bytes_of(lambda: x[1:-1, 1:-1].__setitem__(ours, given))
    a[1:-1, 1:-1][mask] = values
    assert_same(x, a)
    assert peak < a.nbytes / 8


def test_any_nonzero_byte_of_a_mask_is_true():
    flags = np.tile(np.array([0, 1, 2, 128, 0, 255], np.uint8), 500)
    x, mask = ga.arange(3000), ga.asarray(flags).view(bool)
    assert_same(x[mask], np.flatnonzero(flags))
    x[mask] = ga.full(2000, -1)
    assert_same(x, np.where(flags, -1, np.arange(3000)))


@pytest.mark.parametrize("dtype", ONE_OF_EACH_SIZE)
@pytest.mark.parametrize(("length", "targets"), [(1, 1), (50, 50), (60_000, 60_000), (10**6, 9)])
def test_the_last_value_wins(length, targets, dtype):
    rng = np.random.default_rng(5)
    indices = rng.integers(targets, size=50_001) - length * rng.integers(2, size=50_001)
    for row in [(), (3,)][: 1 + (length < 10**6)]:
        a, x = np.zeros((length, *row), dtype), ga.zeros((length, *row), dtype)
        a[indices] = x[indices] = random_array((len(indices), *row), dtype)
        assert_same(x, a)


def test_a_repeated_index_is_updated_once():
    x = ga.zeros(3, int)
    x[[1, 1, 1, 2]] += ga.asarray([1, 2, 3, 4])
    assert_same(x, [0, 3, 4])


@pytest.mark.parametrize("length", [10, 50_001])
def test_values_and_indices_may_overlap_the_destination(length):
    shuffle = np.random.default_rng(6).permutation(length)
    everything = np.ones(length, bool)
    for operands in (
        lambda m: (shuffle, m),
        lambda m: (shuffle[1:], m[:-1]),
        lambda m: (shuffle, m[3:4]),
        lambda m: (m, shuffle[::-1]),
        lambda m: (m[::-1], m),
        lambda m: (m[: length // 2], 0),
        lambda m: (everything, m[::-1]),
        lambda m: (m > 4, m[5:]),
    ):
        a, x = shuffle.copy(), ga.asarray(shuffle)
        key, values = operands(x)
        x[key] = values
        key, values = operands(shuffle)
        a[key] = values
        assert_same(x, a)


def test_a_mask_may_overlap_the_destination():
    a = random_array(50_001, "bool")
    for values in (False, np.zeros(a.sum(), bool)):
        x = ga.asarray(a)
        x[x[::-1]] = values
        assert_same(x, a & ~a[::-1])


@pytest.mark.parametrize("key", [lambda m: m > 0, lambda m: m[:, 0] > 0, lambda m: (..., m[0] > 0)])
def test_assigning_a_scalar_through_a_mask_downloads_nothing(key):
    a = random_array((300, 70), "float32")
    x = ga.asarray(a)
    before = ga.counters().downloads
    x[key(x)] = -1.5
    x[key(-x)] = x.max()
    assert ga.counters().downloads == before
    a[key(a)] = -1.5
    a[key(-a)] = a.max()
    assert_same(x, a)


@pytest.mark.parametrize("length", [10, 100_000])
@pytest.mark.parametrize(
    "write",
    [
        lambda x: x.__setitem__([1, 2], -1),
        lambda x: x.__setitem__(x > 3, -1),
        lambda x: x.__setitem__(x < 2, [-1, -2]),
        lambda x: x[::-1].__setitem__(ga.arange(3), ga.arange(3)),
        lambda x: x.put([1], -1),
        lambda x: ga.put_along_axis(x, ga.arange(2), -1, 0),
        lambda x: ga.add.at(x, [1, 1], 5),
        lambda x: x[::-1].sort(),
        lambda x: x[::-1].partition(2),
        lambda x: x.cumsum(out=x),
    ],
)
def test_earlier_results_do_not_see_a_later_write(write, length):
    a = np.arange(length)
    x = ga.asarray(a)
    doubled, picked, masked = x * 2, x[ga.asarray([2, 1])], x[x > 0]
    write(x)
    assert (x.get() != a).any()
    assert_same(doubled, a * 2)
    assert_same(picked, [2, 1])
    assert_same(masked, a[1:])


def test_a_write_does_not_see_later_changes_to_its_operands():
    x, mask, indices, value = ga.zeros(100_000), ga.ones(100_000, bool), ga.arange(2), ga.ones(())
    x[mask] = value
    value += 1
    x[indices] = value
    mask[:], indices[:], value[...] = False, 5, 9
    assert_same(x, np.where(np.arange(100_000) < 2, 2.0, 1.0))


def test_keys_and_values_may_come_from_the_cpu_device():
    x = ga.zeros(4, int)
    x[ga.asarray([3, 0], device="cpu")] = ga.asarray([5, 6], device="cpu")
    assert_same(x, [6, 0, 0, 5])


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "complex64"])
@pytest.mark.parametrize("shape", [(0,), (9,), (4, 0), (3, 4, 5)], ids=str)
def test_where_with_one_argument(shape, dtype):
    a = random_array(shape, dtype) * random_array(shape, "bool", seed=1)
    for condition in (a, ga.asarray(a), laid_out(a, "F")):
        got = ga.where(condition)
        assert isinstance(got, tuple)
        for got_indices, want in zip(got, np.where(a), strict=True):
            assert_same(got_indices, want)


def test_where_needs_both_choices_or_neither():
    with pytest.raises(ValueError, match="both x and y, or neither"):
        ga.where([True], 1)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("operation", ["mask", "masked write", "gather", "scatter", "add.at"])
def test_extra_memory_is_within_twice_the_input(operation, dtype):
    size = 2**22
    x, values = ga.ones(size, dtype), ga.ones(size, dtype)
    mask = ga.asarray(np.arange(size) % 8 != 0)
    indices = ga.asarray(np.random.default_rng(7).integers(size, size=size, dtype="int32"))
    kept = values[: size // 8 * 7]
    work, *inputs = {
        "mask": (lambda: x[mask], mask),
        "masked write": (lambda: x.__setitem__(mask, kept), mask, kept),
        "gather": (lambda: x[indices], indices),
        "scatter": (lambda: x.__setitem__(indices, values), indices, values),
        "add.at": (lambda: ga.add.at(x, indices, values), indices, values),
    }[operation]
    peak, result = peak_bytes_of(work)
    extra = peak - (0 if result is None else result.nbytes)
    assert extra <= 2 * sum(array.nbytes for array in (x, *inputs)) + 2**22
