import warnings

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from layouts import extra_bytes
from support import (
    ALL_DTYPES,
    FLOAT_DTYPES,
    INTEGER_DTYPES,
    REAL_DTYPES,
    assert_same,
    random_array,
)

NUMBER_DTYPES = INTEGER_DTYPES + FLOAT_DTYPES
ESTIMATORS = ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]

current_numpy = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="older NumPy estimates otherwise"
)


def assert_all_same(got, want, rtol=0):
    if not isinstance(want, tuple | list):
        assert_same(got, want, rtol)
        return
    assert type(got) is type(want)
    for got_item, want_item in zip(got, want, strict=True):
        assert_all_same(got_item, want_item, rtol)


def check(name, *arguments, rtol=0, **keywords):
    with warnings.catch_warnings(action="ignore"):
        want = getattr(np, name)(*arguments, **keywords)
    assert_all_same(getattr(ga, name)(*arguments, **keywords), want, rtol)


def around(edges, dtype):
    """The numbers of `dtype` nearest to each edge, and their neighbours."""
    with np.errstate(all="ignore"):
        near = np.asarray(edges).astype(dtype)
        return np.concatenate([near, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)])


def small_weights(shape, dtype="float64"):
    """Whole numbers, whose sums do not depend on the order."""
    return np.random.default_rng(9).integers(0, 4, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["bool", *INTEGER_DTYPES])
def test_bincount(dtype):
    labels = np.random.default_rng(0).integers(0, 100, 1000).astype(dtype)
    for minlength in (0, 5, 300):
        assert_same(
            ga.bincount(labels, None, minlength), np.bincount(labels.astype(int), None, minlength)
        )
    weights = small_weights(1000)
    assert_same(ga.bincount(labels, weights), np.bincount(labels.astype(int), weights))


@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_bincount_sums_weights_in_float64(dtype):
    check("bincount", np.arange(3000) % 7, small_weights(3000, dtype))


@pytest.mark.parametrize("bins", [1, 11_000, 13_000, 200_000])
def test_bincount_of_many_labels(bins):
    rng = np.random.default_rng(1)
    for labels in (rng.integers(0, bins, 300_000), np.minimum(rng.zipf(2, 300_000), bins)):
        check("bincount", labels.astype("int32"))
    check("bincount", labels, small_weights(300_000))


def test_bincount_of_views_and_of_nothing():
    array = ga.arange(50)
    assert_same(ga.bincount(array[::-3] % 5), np.bincount(np.arange(50)[::-3] % 5))
    assert_same(ga.bincount(ga.broadcast_to(2, 9)), [0, 0, 9])
    check("bincount", [])
    check("bincount", np.zeros(0, "int8"), minlength=3)


@pytest.mark.parametrize("edge_dtype", ["int8", "uint64", "float32", "float64"])
@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_digitize(dtype, edge_dtype):
    host = np.round(random_array((20, 9))).astype(int).astype(dtype)
    for edges in ([0, 1, 1, 20, 77], [77, 20, 20, 1, 0], [5], [5, 5], []):
        for right in (False, True):
            check("digitize", host, np.array(edges, edge_dtype), right)


def test_digitize_special_values_scalars_and_large_arrays():
    edges = [-np.inf, -0.1, 0, 0.1, np.inf]
    values = np.append(around(edges, "float32"), np.float32("nan"))
    with_nan = [[0, 1, np.nan], [np.nan, 1, 0]]
    # The installed NumPy says which edges are in order, and from 2.6 on these are not.
    for bins in with_nan if newest_numpy.IS_INSTALLED else ():
        for module in (np, ga):
            with pytest.raises(ValueError, match="monotonic"):
                module.digitize(values, bins)
    for bins in (edges, edges[::-1], [np.nan], *([] if newest_numpy.IS_INSTALLED else with_nan)):
        check("digitize", values, bins)
        check("digitize", values, bins, right=True)
        check("digitize", 0.05, bins)
    check("digitize", random_array((3, 100_000), "int8").T, [50.5, 0, -3])
    assert_same(ga.digitize([1, 5], ga.asarray([0, 2])), [1, 2])


@pytest.mark.parametrize("dtype", NUMBER_DTYPES)
def test_histogram_of_each_dtype(dtype):
    host = random_array((30, 40), dtype)
    for keywords in (
        {},
        {"bins": 1},
        {"bins": 7, "range": (3, 45)},
        {"bins": 8, "range": (-0.3, 61.7)},
        {"bins": 5, "range": (np.float32(1), np.float32(9.9))},
        {"bins": 3, "range": (4, 4)},
        {"bins": [-20, 0, 0, 3, 50]},
        {"bins": [-np.inf, 0.1, 7.7, np.inf]},
        {"bins": np.uint8([1, 5, 80])},
    ):
        check("histogram", host, **keywords)
        check("histogram", host, **keywords, weights=small_weights(host.shape))
        check("histogram_bin_edges", host, **keywords)
    check("histogram", host, 9, density=True)


def test_bools_are_binned_as_integers():
    with pytest.warns(RuntimeWarning, match="uint8"):
        check("histogram", np.array([True, False, True]), 3)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize(
    "edges",
    [
        np.linspace(-0.7, 1.3, 31),
        np.linspace(0, 1, 11, dtype="float32"),
        np.geomspace(1e-50, 1e50, 21),
        [-1e300, -0.0, 1e300],
        [-np.inf, 0.1, np.inf],
        [0, 0.1, 0.1 + 1e-12, 0.1 + 2e-12],
        [0.5, 1, 1],
        [2**24 + 1, 2**24 + 3, 2**24 + 5],
    ],
    ids=["even", "float32", "wide", "huge", "infinite", "close", "repeated", "integers"],
)
def test_values_at_and_beside_the_edges(edges, dtype):
    values = np.append(around(edges, dtype), np.array([np.nan, np.inf, -np.inf], dtype))
    check("histogram", values, edges)
    check("histogram", values, edges, weights=small_weights(values.shape))
    check("histogramdd", values, [edges])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("bins", [3, 256, 3900, 4200, 50_000])
def test_equal_bins_are_exact(bins, dtype):
    rng = np.random.default_rng(2)
    for limits in ((-0.7, 1.3), (np.float64(0.1), np.float64(0.9))):
        edges = np.histogram_bin_edges(np.zeros(0, dtype), bins, limits)
        values = np.append(around(edges, dtype), rng.normal(size=100_000).astype(dtype))
        check("histogram", values, bins, limits)
    check("histogram", values, bins)
    check("histogram", np.full(100_000, 0.5, dtype), bins, limits)
    check("histogram", values, np.sort(rng.normal(size=bins + 1)))


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_integers_beyond_the_precision_of_float64(dtype):
    host = (2**60 + np.arange(-5, 12)).astype(dtype)
    edges = (2**60 + np.array([-1, 0, 3, 9])).astype(dtype)
    check("histogram", host, edges)
    check("histogram", host, edges, weights=small_weights(host.shape))
    check("histogram", host, [0.0, 2.0**60])
    check("histogram", host, 4, (0, 2**60))
    check("digitize", host, edges)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_the_counts_have_the_dtype_of_the_weights(dtype):
    host, weights = random_array(200), small_weights(200, dtype)
    check("histogram", host, 6, weights=weights * 1j if dtype.startswith("c") else weights)


def test_density_with_weights_and_unequal_bins():
    host, weights = random_array(500), abs(random_array(500, seed=1))
    check("histogram", host, [-90, 0, 1, 50], density=True, weights=weights, rtol=1e-12)
    check("histogram", host, 3, (200, 300), density=True)


def test_weighted_counts_are_the_same_on_every_run():
    host, weights = random_array(200_000, "float32"), random_array(200_000, seed=1) ** 2
    first = ga.histogram(host, 5, weights=weights)[0]
    assert_same(first, np.histogram(host, 5, weights=weights)[0], rtol=1e-11)
    assert_same(ga.histogram(host, 5, weights=weights)[0], first.get())


@pytest.mark.parametrize(
    "view",
    [
        lambda xp, x: x[::-1, 1::3],
        lambda xp, x: x.T,
        lambda xp, x: xp.broadcast_to(x[:, :1], (12, 5)),
        lambda xp, x: x * 2 - x[0],
        lambda xp, x: x[:0],
        lambda xp, x: x[3, 4, ...],
    ],
    ids=["strided", "fortran", "broadcast", "pending", "empty", "0-d"],
)
def test_layouts(view):
    source = random_array((12, 20), "float32")
    host = view(np, source)
    for weights in (None, small_weights(host.shape)):
        got = ga.histogram(view(ga, ga.asarray(source)), 7, weights=weights)
        assert_all_same(got, np.histogram(host, 7, weights=weights))
    assert_same(ga.digitize(view(ga, ga.asarray(source)), [9, 0]), np.digitize(host, [9, 0]))


def test_a_last_edge_of_nan_is_beyond_every_number():
    check("histogram", [0.5, 2, np.inf, np.nan], [0, 1, np.nan])


def test_too_few_edges_make_no_bins():
    check("histogram", [1, 2], [1])
    check("histogram", [1, 2], [])


def test_bins_and_range_may_be_on_the_device():
    host = random_array(100, "float32")
    array = ga.asarray(host)
    assert_all_same(ga.histogram(array, 5, (array.min(), array.max())), np.histogram(host, 5))
    assert_all_same(ga.histogram(host, ga.arange(9)), np.histogram(host, np.arange(9)))
    assert_all_same(ga.histogram(host, ga.asarray(4)), np.histogram(host, 4))
    got = ga.histogram2d(array, array, [ga.arange(9), 4], ga.asarray([[0, 1], [0, 50]]))
    assert_all_same(got, np.histogram2d(host, host, [np.arange(9), 4], [[0, 1], [0, 50]]))


def test_results_are_on_the_device_of_the_operand():
    array, host = ga.arange(4, device="cpu"), [1, 2, 3, 4]
    results = [ga.bincount(host, array), ga.digitize(host, array), ga.histogram_bin_edges(array)]
    results += [*ga.histogram(array, density=True), *ga.histogram2d(host, array, weights=host)]
    assert all(result.device == array.device for result in results)


def test_given_edges_need_no_download():
    array = ga.arange(100.0)
    before = ga.counters()
    ga.histogram(array, 10, (0, 50), density=True)
    ga.histogram(array, [0, 4, 9])
    ga.digitize(array, [1, 2])
    assert (ga.counters() - before).downloads == 0


@current_numpy
@pytest.mark.parametrize("dtype", ["int8", "uint32", "float32", "float64"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimators(name, dtype):
    skewed = np.random.default_rng(3).gamma(2, 5, 700).astype(dtype)
    for host in (skewed, random_array((9, 31), dtype), skewed[:2], skewed[:0], np.ones(9, dtype)):
        check("histogram", host, name)
    for limits in ((2, 30), (-10, 120.5), (110, 120)):
        check("histogram_bin_edges", skewed, name, limits)


@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_histogramdd_of_each_dtype(dtype):
    points = random_array((300, 3), dtype)
    for keywords in (
        {"bins": 4},
        {"bins": (2, 5, 3), "range": [(0, 50), None, (-1.5, 20)]},
        {"bins": [[-100, 0, 1, 50], 2, np.float32([0.5, 9])]},
    ):
        check("histogramdd", points, **keywords)
        check("histogramdd", points, **keywords, weights=small_weights(300, "int8"))
        check("histogramdd", points, **keywords, density=True)


def test_the_forms_of_a_sample():
    x, y = random_array(50, "float32"), random_array(50, "int32", seed=1)
    for sample in (
        x,
        list(x),
        [x],
        [x, y],
        ([1, 2, 3], [4, 5, 9]),
        np.zeros((0, 2)),
        np.array(2.5),
    ):
        check("histogramdd", sample, 3)
    got = ga.histogramdd([ga.asarray(x), y], 3)
    assert_all_same(got, np.histogramdd([x, y], 3))


@pytest.mark.parametrize(
    "bins",
    [5, (3, 8), [-50, 0, 10, 99], [[0, 1, 80], 4], np.array([[0, 5, 9], [-9, 0, 70]])],
    ids=str,
)
def test_histogram2d(bins):
    x, y = random_array(400), random_array(400, "float32", seed=1)
    check("histogram2d", x, y, bins)
    x[::9] = np.nan
    check("histogram2d", x, y, bins, [(-30, 70), (0, 99)], True, small_weights(400))


@pytest.mark.parametrize("bins", [30, 150, 600])
def test_histogram2d_of_many_points(bins):
    x, y = np.random.default_rng(4).normal(size=(2, 150_000))
    check("histogram2d", x, y, bins)


@pytest.mark.parametrize(
    ("operands", "call"),
    [
        (1, lambda x: ga.bincount(x)),
        (2, lambda x: ga.bincount(x, x)),
        (1, lambda x: ga.digitize(x, [9.5, 0.5])),
        (1, lambda x: ga.histogram(x, 256)[0]),
        (2, lambda x: ga.histogram(x, 16, weights=x)[0]),
        (2, lambda x: ga.histogram2d(x, x)[0]),
    ],
    ids=["bincount", "weighted bincount", "digitize", "histogram", "weighted histogram", "2d"],
)
def test_extra_memory_is_within_twice_the_input(operands, call):
    array = ga.ones(3_000_000, "uint8")
    assert extra_bytes(lambda: call(array)) <= 2 * operands * array.nbytes


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ga.bincount(x - 1), ValueError, "negative"),
        (lambda x: ga.bincount(np.uint64([2**63])), ValueError, "huge"),
        (lambda x: ga.bincount(x * 1.0), TypeError, "integers"),
        (lambda x: ga.bincount(x[None]), ValueError, "1 dimension"),
        (lambda x: ga.bincount(x, minlength=-1), ValueError, "minlength"),
        (lambda x: ga.bincount(x, minlength=None), TypeError, "integer"),
        (lambda x: ga.bincount(x, x[1:]), ValueError, "shape"),
        (lambda x: ga.bincount(x, x * 1j), TypeError, "real"),
        (lambda x: ga.digitize(x, [0, 2, 1]), ValueError, "monotonic"),
        (lambda x: ga.digitize(x, [[0, 1]]), ValueError, "deep|dimension"),
        (lambda x: ga.digitize(x * 1j, [0]), TypeError, "complex"),
        (lambda x: ga.histogram(x, 0), ValueError, "positive"),
        (lambda x: ga.histogram(x, 2.5), TypeError, "integer"),
        (lambda x: ga.histogram(x, [2, 1]), ValueError, "monotonic"),
        (lambda x: ga.histogram(x, [[1, 2]]), ValueError, "1d"),
        (lambda x: ga.histogram(x, "best"), ValueError, "best"),
        (lambda x: ga.histogram(x, "auto", weights=x), TypeError, "weights"),
        (lambda x: ga.histogram(x, range=(2, 1)), ValueError, "larger"),
        (lambda x: ga.histogram(x, range=(0, np.inf)), ValueError, "finite"),
        (lambda x: ga.histogram(x * np.nan), ValueError, "finite"),
        (lambda x: ga.histogram(x * 1j), TypeError, "real"),
        (lambda x: ga.histogram(x, weights=x[1:]), ValueError, "shape"),
        (lambda x: ga.histogram2d(x, x[1:]), ValueError, "equally long"),
        (lambda x: ga.histogramdd([x, x[1:]]), ValueError, "same shape"),
        (lambda x: ga.histogramdd([x, x], [2, 2, 2]), ValueError, "bins needs 2"),
        (lambda x: ga.histogramdd([x, x], range=[(0, 1)]), ValueError, "range needs 2"),
        (lambda x: ga.histogramdd([x, x], [2, 0]), ValueError, r"bins\[1\]"),
        (lambda x: ga.histogramdd([x, x], weights=x[1:]), ValueError, "shape"),
        (lambda x: ga.histogramdd(x[None, None]), ValueError, "row for each point"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(ga.arange(4))
