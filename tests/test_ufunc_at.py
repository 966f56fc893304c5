"""The method at of the ufuncs."""

import contextlib
import math

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import measured
from index_keys import random_cases, random_values, respelt
from layouts import in_any_layout, peak_bytes_of
from method_cases import BINARY, UNARY, compare, tame_array, updated
from support import ALL_DTYPES, assert_same, random_array
from ufunc_cases import APPROXIMATE

pytestmark = [
    pytest.mark.filterwarnings("ignore:.* encountered in:RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning"),
]


@pytest.mark.parametrize("name", BINARY)
def test_at_of_every_binary_ufunc_and_dtype(name):
    indices = [0, 3, -5, 2, 3, 0]
    for dtype in ALL_DTYPES:
        a = tame_array(5, dtype)
        for b in (tame_array(6, dtype, seed=1), tame_array((), "int8", seed=2)):
            compare(name, lambda f, array, a=a, b=b: updated(f, array(a), indices, array(b)))


@pytest.mark.parametrize("name", UNARY)
def test_at_of_every_unary_ufunc_and_dtype(name):
    # A second step of an approximate function could magnify the error of the first.
    indices = [0, -2, 2] if name in APPROXIMATE else [0, -2, 2, 0, 3, 0]
    for dtype in ALL_DTYPES:
        a = tame_array(5, dtype)
        if a.dtype.kind in "iu" and name.startswith(("arc", "log")):
            a[:] = 1 if name != "arctanh" else 0  # no dtype of integers holds NaN or infinity
        compare(name, lambda f, array, a=a: updated(f, array(a), array(indices)))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("add", "int8"), ("add", "complex128"), ("maximum", "float32"), ("subtract", "uint64")],
)
def test_at_with_random_keys(name, dtype):
    for rng, a, x, key in random_cases(dtype, 80, seed=4):
        values = random_values(rng, a[key].shape, "uint8").astype(dtype)
        getattr(ga, name).at(x, respelt(rng, key), in_any_layout(rng, values))
        positions = np.arange(a.size).reshape(a.shape)[key]
        values = np.broadcast_to(values, positions.shape)
        getattr(np, name).at(a.reshape(-1), positions.ravel(), values.ravel())
        assert_same(x, a)


@pytest.mark.parametrize(
    "key", [1, (1, 2), slice(1, None), (..., slice(None, None, -2)), (), None, True, []], ids=str
)
def test_at_with_keys_that_hold_no_array(key):
    a = random_array((3, 4), "int32")
    compare("add", lambda f, array: updated(f, array(a), key, 5))
    compare("negative", lambda f, array: updated(f, array(a), key))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        *(("add", dtype) for dtype in ("uint8", "int64", "float32", "float64", "complex64")),
        ("multiply", "int32"),
        ("minimum", "float16"),
        ("bitwise_xor", "int16"),
        ("subtract", "float64"),
        ("copysign", "float32"),
        ("less", "bool"),
    ],
)
@pytest.mark.parametrize(("length", "targets"), [(1, 1), (40, 40), (30_000, 30_000), (10**5, 3)])
def test_at_with_many_repeated_indices(name, dtype, length, targets):
    indices = np.random.default_rng(5).integers(-targets, targets, 40_001)
    a, values = (
        (random_array(size, "int8") | 1).astype(dtype) if dtype != "bool" else tame_array(size, "?")
        for size in (length, len(indices))
    )
    got = updated(getattr(ga, name), ga.asarray(a), ga.asarray(indices), values)
    assert_same(got, updated(getattr(np, name), a, indices, values))


def test_a_unary_ufunc_is_applied_once_for_each_repeat():
    indices = np.random.default_rng(6).integers(50, size=20_001)
    got = updated(ga.negative, ga.ones((50, 3), "int16"), indices)
    assert_same(got, updated(np.negative, np.ones((50, 3), "int16"), indices))


@pytest.mark.parametrize("name", ["add", "multiply", "maximum", "floor_divide"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "complex64"])
def test_at_casts_after_every_step(name, dtype):
    a, indices = np.array([3, 1, 2]).astype(dtype), [0, 0, 1, 0]
    values = [2, 1.5, True, [1.5, 0.75, 2, 2.5], np.array([300, 2, 1, 3]), np.float16(1.5)]
    for b in values:
        compare(name, lambda f, array, b=b: updated(f, array(a), indices, b))


def test_the_operands_of_at_may_overlap_the_destination():
    a = np.random.default_rng(7).integers(20_001, size=20_001)
    x = ga.asarray(a)
    ga.add.at(x, x, x[::-1])
    assert_same(x, updated(np.add, a.copy(), a, a[::-1]))


def test_at_never_updates_a_copy_of_a_numpy_array():
    with pytest.raises(TypeError, match="gpuarr"):
        ga.add.at(np.zeros(3), [0], 1)


def test_at_refuses_a_read_only_array():
    with pytest.raises(ValueError, match="read-only"):
        ga.add.at(ga.broadcast_to(1.0, 3), [0], 1)


@pytest.mark.parametrize("bins", [1, 7, 3000])
def test_sums_into_few_elements_are_rounded_once_whatever_their_order(bins):
    rng = np.random.default_rng(bins)
    labels = rng.integers(bins, size=20_000)
    scales = 2.0 ** rng.integers(-1000, 1000, bins)
    weights = rng.integers(-(2**53), 2**53, labels.size) / 2.0 ** rng.integers(53, 90, labels.size)
    weights *= scales[labels]
    exact = np.array([math.fsum(weights[labels == label]) for label in range(bins)])
    for order in (slice(None), rng.permutation(labels.size)):
        totals = ga.zeros(bins)
        ga.add.at(totals, labels[order], weights[order])
        assert_same(totals, exact)


def test_sums_into_few_elements_keep_special_values_in_their_own():
    tiny, huge, inf = 5e-324, np.finfo(float).max, np.inf
    groups = [[], [-0.0], [0.0], [1, -1], [inf, 1], [-inf, huge], [inf, -inf], [np.nan, inf]]
    groups += [[tiny, tiny], [huge, huge], [huge, -huge], [2.0**-1022, -tiny]]
    labels = [label for label, group in enumerate(groups) for _ in group]
    weights = [weight for group in groups for weight in group]
    want, got = np.full(len(groups), -0.0), ga.full(len(groups), -0.0)
    with np.errstate(all="ignore"):
        np.add.at(want, labels, weights)
    ga.add.at(got, labels, weights)
    assert_same(got, want)


@pytest.mark.parametrize("dtype", ["int32", "float32", "float64"])
def test_repeated_sums_into_a_far_larger_array(dtype):
    rng = np.random.default_rng(0)
    labels = rng.choice([0, 5, 999_999, -7], 5000, p=[0.97, 0.01, 0.01, 0.01])
    weights = rng.integers(-9, 9, labels.size).astype(dtype)
    want, got = np.ones(10**6, dtype), ga.ones(10**6, dtype)
    np.add.at(want, labels, weights)
    ga.add.at(got, labels, weights)
    assert_same(got, want)


@pytest.mark.parametrize(
    ("name", "dtype", "values"),
    [
        ("add", "uint64", [1]),
        ("add", "bool", [1, -1]),
        ("add", "int32", [1.5, -0.75]),
        ("logical_xor", "uint8", np.array([3, 0, 1], "uint8")),
        ("left_shift", "int32", [0]),
        ("remainder", "float32", [0.3, 0.1]),
    ],
)
def test_at_casts_after_every_step_without_a_launch_for_each(name, dtype, values):
    values, indices = np.resize(values, 3001), np.zeros(3001, int)
    want, got = np.ones(2, dtype), ga.ones(2, dtype)
    getattr(np, name).at(want, indices, values)
    before = ga.counters()
    getattr(ga, name).at(got, indices, values)
    assert (ga.counters() - before).launches < 50
    assert_same(got, want)


@pytest.mark.parametrize("bins", [1, 5, 700, 2048, 2049])
def test_weights_of_either_sign_add_up_exactly(bins):
    rng = np.random.default_rng(bins)
    labels, numbers = rng.integers(-bins, bins, 50_000), rng.integers(-(2**62), 2**62, 50_000)
    for weights in (numbers, (numbers >> 27) / 2**9):
        got, want = ga.zeros(bins, weights.dtype), np.zeros(bins, weights.dtype)
        ga.add.at(got, labels, weights)
        np.add.at(want, labels, weights)
        assert_same(got, want)


@pytest.mark.parametrize("key", [[0, 4], ([0], [2])], ids=str)
def test_at_on_windows_that_overlap_only_where_nothing_is_picked(key):
    got, want = ga.zeros(8), np.zeros(8)
    for xp, a in ((ga, got), (np, want)):
        xp.add.at(xp.lib.stride_tricks.sliding_window_view(a, 3, writeable=True), key, 1.0)
    assert_same(got, want)


def test_sums_of_rows_take_no_sort():
    rows, values = np.arange(100_000) % 500, np.arange(300_000.0).reshape(-1, 3)
    got, want = ga.zeros((500, 3)), np.zeros((500, 3))
    operands = ga.asarray(rows), ga.asarray(values)
    with measured() as cost:
        ga.add.at(got, *operands)
    np.add.at(want, rows, values)
    assert cost.launches <= 10
    assert_same(got, want)


def test_at_on_rows_takes_little_memory():
    a, indices = ga.zeros((10, 500), "float32"), ga.arange(20_000) % 10
    peak, _ = peak_bytes_of(lambda: ga.add.at(a, indices, 1.0))
    assert peak < 5 * 2**20
    assert_same(a, np.full(a.shape, 2000, "float32"))


@pytest.mark.filterwarnings("ignore:gpuarr ran out of memory")
@pytest.mark.parametrize("mebibytes", range(8, 26, 2))
def test_at_that_runs_out_of_memory_has_written_nothing(mebibytes, monkeypatch):
    count = 2**17
    a, indices = ga.ones((count, 8)), np.concatenate([np.zeros(count, int), np.arange(count)])
    want = np.ones(a.shape)
    with monkeypatch.context() as patch, contextlib.suppress(ga.OutOfMemoryError):
        patch.setattr(ga.config, "memory_limit", mebibytes * 2**20)
        ga.add.at(a, indices, 1.0)
        want += np.bincount(indices)[:, None]
    assert_same(a, want)
