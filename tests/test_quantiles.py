import warnings

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from layouts import extra_bytes
from support import ALL_DTYPES, FLOAT_DTYPES, REAL_DTYPES, assert_equal, assert_same, random_array

PICKING = ["inverted_cdf", "closest_observation", "lower", "higher", "nearest"]
METHODS = [
    *("linear", "midpoint", "averaged_inverted_cdf", "interpolated_inverted_cdf"),
    *("hazen", "weibull", "median_unbiased", "normal_unbiased", *PICKING),
]
THREE = np.array([0.9, 0.1, 0.5])
TWENTY = np.linspace(0, 1, 20)

current_numpy = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.5.0", reason="older NumPy follows other rules here"
)


def check(name, host, *arguments, array=None, **keywords):
    with warnings.catch_warnings(action="ignore"):
        want = np.asarray(getattr(np, name)(host, *arguments, **keywords))
    got = getattr(ga, name)(ga.asarray(host) if array is None else array, *arguments, **keywords)
    if want.dtype.kind in "fc":  # which of 0.0 and -0.0 is selected is unspecified
        got, want = got + 0.0, want + want.dtype.type(0)
    assert_same(got, want)


def with_nan(host, share=0.2):
    host = host.copy()
    host[np.random.default_rng(7).random(host.shape) < share] = np.nan
    return host


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", ["median", "nanmedian"])
def test_median_of_each_dtype_over_any_axes(name, dtype):
    host = random_array((5, 6, 7), dtype)
    for axis in (None, 0, 1, -1, (0, 2), (2, 1), [0, 1, 2], ()):
        if axis != () or np.lib.NumpyVersion(np.__version__) >= "2.5.0":
            check(name, host, axis)
            check(name, host, axis, keepdims=True)


@pytest.mark.parametrize("dtype", REAL_DTYPES)
@pytest.mark.parametrize("method", METHODS)
def test_each_method_in_each_dtype(method, dtype):
    if dtype == "bool" and method not in PICKING:
        with pytest.raises(TypeError, match="bools"):
            ga.quantile([True, False], 0.5, method=method)
        return
    q = np.concatenate([np.arange(25) / 24, [0.001, 0.37, 0.999]])
    for length in (1, 2, 3, 12, 13):
        host = random_array((length, 4), dtype, seed=length)
        check("quantile", host, q, 0, method=method)
    check("percentile", host, q * 100, method=method)


@current_numpy
@pytest.mark.parametrize("dtype", ["int8", "uint64", *FLOAT_DTYPES])
@pytest.mark.parametrize("method", METHODS)
def test_the_type_of_q_decides_dtype_and_rounding(method, dtype):
    host = random_array((3, 21), dtype)
    holed = with_nan(host) if dtype in FLOAT_DTYPES else host
    scalars = [0.35, 0, 1, np.float32(0.35), np.float64(0.35), np.array(0.35)]
    arrays = [[0, 1], [0.35], TWENTY.astype("float32"), [[0.2], [0.7]]]
    for q in scalars + arrays:
        check("quantile", host, q, 1, method=method)
        check("nanquantile", holed, q, 1, method=method)
    for q in (35, 35.5, [10, 35], np.float32(35)):
        check("percentile", host, q, 1, method=method)
        check("nanpercentile", holed, q, 1, method=method)


def quantiles_at_float16(line, q, method):
    """NumPy 2.6 finds the ranks in float64, and only steps between two elements in float16."""
    line = np.sort(line[~np.isnan(line)])
    ranks = np.quantile(np.arange(line.size), q.astype("float64"), method=method)
    if method in PICKING:
        return line[ranks]
    pairs = [line[int(rank) : int(rank) + 2] for rank in ranks]
    return np.array(list(map(np.quantile, pairs, (ranks % 1).astype("float16"))))


@current_numpy
@pytest.mark.parametrize("dtype", ["int8", "uint64", *FLOAT_DTYPES])
@pytest.mark.parametrize("method", METHODS)
def test_q_in_float16(method, dtype):
    q = np.concatenate([THREE, TWENTY]).astype("float16")
    for length in (21, 3000):
        host = random_array((3, length), dtype)
        holed = with_nan(host) if dtype in FLOAT_DTYPES else host
        for name, lines in (("quantile", host), ("nanquantile", holed)):
            want = np.stack([quantiles_at_float16(line, q, method) for line in lines], 1)
            assert_equal(getattr(ga, name)(lines, q, 1, method=method), want)
            if newest_numpy.IS_INSTALLED:
                check(name, lines, q, 1, method=method)
                check(name, lines, q[0], 1, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_nan_and_infinities(method):
    rng = np.random.default_rng(1)
    host = rng.choice([np.nan, -np.nan, np.inf, -np.inf, 1, 2, 3.5, -4], (60, 5))
    host[0] = np.nan
    for name in ("quantile", "nanquantile"):
        check(name, host, np.arange(9) / 8, 1, method=method)
        check(name, host.T, THREE, 0, method=method, keepdims=True)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
def test_medians_of_nan_and_infinities(dtype):
    host = np.random.default_rng(2).choice([np.nan, np.inf, -np.inf, 1, 2, 3.5], (200, 4))
    host[0] = np.nan
    for name in ("median", "nanmedian"):
        check(name, host.astype(dtype), 1)
        check(name, host[:, 1:].astype(dtype), 1)
        check(name, host.astype(dtype))


def test_a_complex_number_with_any_nan_is_nan():
    host = np.array([[1 + 2j, complex(0, np.nan), 3 - 1j, 1 + 1j], [4, 3j, 2, 1]])
    check("nanmedian", host, 1)
    assert_same(ga.isnan(ga.median(host, 1)), [True, False])


def test_medians_do_not_overflow_where_numpys_do_not():
    for values in (np.float16([60000, 65504]), np.int8([100, 127]), np.uint64([2**63, 2**64 - 1])):
        check("median", values)
    check("median", np.float32([3e38, 3.1e38, 3.2e38]))


def test_float16_is_right_beyond_its_own_range_of_ranks():
    ones = ga.ones(70_000, "float16")
    assert_same(ga.quantile(ones, 1.0), np.float16(1))
    assert_same(ga.quantile(ga.arange(70_001), np.float16(0.5)), np.float64(35_000))


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("length", [1, 2, 11, 64, 65, 1000, 4096])
def test_short_axes(length, axis):
    shape = [3, 7] if length > 100 else [9, 37]
    shape.insert(axis, length)
    for dtype in ("uint8", "float32", "float64"):
        host = random_array(shape, dtype)
        check("median", host, axis)
        check("quantile", host, THREE, axis)
    check("quantile", host, TWENTY, axis)
    check("median", with_nan(host, 0.5 / length), axis)
    check("nanquantile", with_nan(host), THREE, axis)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((300, 5000), 1), ((5000, 300), 0), ((3, 100_001), 1), ((100_000, 3), 0), ((300_000,), None)],
    ids=str,
)
def test_long_axes(shape, axis):
    host = random_array(shape, "float32")
    check("median", host, axis)
    check("quantile", host, TWENTY if host.size < 10**6 else THREE, axis)
    check("median", with_nan(host, 1e-5), axis)
    check("nanmedian", with_nan(host), axis)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_long_axes_in_each_dtype(dtype):
    host = random_array((2, 20_000), dtype)
    check("median", host)
    check("median", host[:, 1:], 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, n: np.full(n, 2.5),
        lambda rng, n: rng.integers(0, 2, n),
        lambda rng, n: np.arange(n) >= n // 2,
        lambda rng, n: np.arange(n)[::-1],
        lambda rng, n: np.exp(rng.normal(0, 15, n)),
        lambda rng, n: 1 + rng.integers(0, 50, n) * 2.0**-23,
        lambda rng, n: np.where(rng.random(n) < 0.9, 0, rng.normal(size=n)),
    ],
    ids=["constant", "two values", "a step", "falling", "heavy tail", "close", "mostly zero"],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_skewed_data(dtype, make):
    host = make(np.random.default_rng(3), 300_000).astype(dtype)
    check("median", host)
    check("quantile", host, THREE)
    for length in (60, 1000, 6000):
        check("median", host[:60_000].reshape(-1, length), 1)


@pytest.mark.parametrize(
    "view",
    [
        lambda xp, x: x[::-1, 1::2, ::3],
        lambda xp, x: xp.asfortranarray(x),
        lambda xp, x: x.transpose(1, 2, 0),
        lambda xp, x: xp.broadcast_to(x[:, :1], (6, 5, 10)),
        lambda xp, x: x * 2 - x[0],
    ],
    ids=["strided", "fortran", "transposed", "broadcast", "pending"],
)
def test_layouts(view):
    source = with_nan(random_array((6, 9, 10)), 0.03)
    host = view(np, source)
    for axis in (None, 0, 1, 2, (2, 0)):
        for name, *q in (["median"], ["nanmedian"], ["quantile", THREE], ["nanquantile", THREE]):
            check(name, host, *q, axis, array=view(ga, ga.asarray(source)))


def test_very_many_very_short_slices():
    host = with_nan(random_array((3, 2, 100_000), "float32"))
    check("nanmedian", host, 1)
    check("quantile", host, TWENTY[:6], 1)


def test_a_0d_array_is_its_own_quantile():
    check("median", np.array(3))
    check("nanmedian", np.array(3.5))
    check("quantile", np.array(3), THREE)
    check("nanquantile", np.array(np.nan), 0.5)


def test_empty_arrays():
    check("median", np.zeros((0, 3), "float32"), 1)
    check("quantile", np.zeros((0, 3), "int8"), THREE, 1)
    check("quantile", np.ones((2, 3)), [], 1)
    for name, *q in (["median"], ["nanmedian"], ["nanquantile", THREE]):
        with pytest.warns(RuntimeWarning, match="empty slice"):
            check(name, np.zeros((0, 3), "float32"), *q, 0)


@current_numpy
@pytest.mark.parametrize("dtype", REAL_DTYPES)
def test_weights(dtype):
    host = random_array((4, 5, 9), dtype)
    rng = np.random.default_rng(4)
    for axis, shape in [(None, host.shape), (1, host.shape), (2, (9,)), (0, (4,))]:
        weights = rng.integers(1, 4, shape)
        weights.flat[::4] = 0
        check("quantile", host, TWENTY, axis, method="inverted_cdf", weights=weights)
    check("percentile", host, 30, 0, method="inverted_cdf", weights=[1, 0.5, 2, 1], keepdims=True)


@current_numpy
def test_weights_over_several_axes():
    host = random_array((4, 5, 9))
    for shape in (host.shape, (9, 4)):
        weights = np.random.default_rng(4).integers(0, 4, shape)
        check("quantile", host, THREE, (2, 0), method="inverted_cdf", weights=weights)


@current_numpy
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_weights_and_nan(name):
    host = with_nan(random_array((30, 6), "float32"))
    host[0] = np.nan
    weights = np.random.default_rng(5).integers(1, 9, host.shape, "uint8")
    for q in (TWENTY, TWENTY.astype("float32"), 1):
        check(name, host, q, 1, method="inverted_cdf", weights=weights)
        check(name, host, q, method="inverted_cdf", weights=weights > 2)


@current_numpy
@pytest.mark.parametrize("shape", [(250_000,), (250, 1000)], ids=str)
def test_weights_of_large_arrays(shape):
    host, rng = random_array(shape, "float32"), np.random.default_rng(6)
    check("quantile", host, THREE, -1, method="inverted_cdf", weights=rng.integers(0, 3, shape))
    weights = np.where(abs(host) < 50, rng.random(shape), 0)
    check("quantile", host, [0, 1], -1, method="inverted_cdf", weights=weights)


def test_q_and_weights_may_be_on_the_device():
    host = random_array(20)
    assert_same(ga.quantile(host, ga.asarray(THREE)), np.quantile(host, THREE))
    assert_same(ga.percentile(host, ga.asarray(30)), np.percentile(host, 30))
    got = ga.quantile(host, 0.4, method="inverted_cdf", weights=ga.ones(20))
    assert_same(got, np.quantile(host, 0.4, method="inverted_cdf"))


def test_results_are_on_the_device_of_the_operand():
    array = ga.arange(6.0, device="cpu")
    for result in (
        ga.nanmedian(array),
        ga.quantile(array, THREE),
        ga.quantile([1] * 6, THREE, method="inverted_cdf", weights=array),
    ):
        assert result.device == array.device


def test_out_is_written_and_returned():
    host = random_array((6, 6))
    array = ga.asarray(host)
    row = array[2]
    assert ga.median(array, 0, row) is row
    assert_same(row, np.median(host, 0))
    out = ga.empty((1, 6, 3), "float32").T
    assert ga.nanquantile(host, THREE, 1, out, keepdims=True) is out
    assert_same(out, np.quantile(host, THREE, 1, keepdims=True).astype("float32"))
    whole = ga.empty(())
    assert ga.percentile(host, 20, out=whole) is whole
    assert_same(whole, np.percentile(host, 20))


def test_the_input_is_kept_and_a_whole_median_is_a_value():
    array = ga.asarray([3.0, 1.0, 2.0])
    middle = kept = ga.median(array, overwrite_input=True)
    middle += 1
    assert (float(middle), float(kept)) == (3, 2)
    assert_same(array, [3.0, 1.0, 2.0])


def test_nothing_is_downloaded():
    array = ga.asarray(with_nan(random_array((50, 50))))
    before = ga.counters()
    results = [ga.median(array), ga.nanmedian(array, 0), ga.nanpercentile(array, [5, 95], 1)]
    ga.synchronize()
    assert (ga.counters() - before).downloads == 0, results


@pytest.mark.parametrize(
    ("shape", "dtype", "axis"),
    [((2**22,), "uint8", None), ((2, 2**20), "float16", 0), ((256, 4096), "float32", 1)],
    ids=str,
)
def test_extra_memory_is_within_twice_the_input(shape, dtype, axis):
    array = ga.ones(shape, dtype)
    assert extra_bytes(lambda: ga.median(array, axis)) <= 2 * array.nbytes
    assert extra_bytes(lambda: ga.nanquantile(array, THREE, axis)) <= 2 * array.nbytes


@pytest.mark.parametrize("shape", [(2**20,), (1024, 1024)], ids=str)
def test_extra_memory_with_weights(shape):
    array, weights = ga.ones(shape, "float32"), ga.ones(shape, "float32")
    used = extra_bytes(lambda: ga.quantile(array, 0.5, -1, method="inverted_cdf", weights=weights))
    # CUB's radix sort has a workspace of its own, of some 3% of the keys.
    assert used <= 2 * (array.nbytes + weights.nbytes) + array.nbytes // 32 + 2**16


def weighted(x, weights, axis=0):
    return ga.quantile(x, 0.5, axis, method="inverted_cdf", weights=weights)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: ga.median(x, 2), np.exceptions.AxisError, "axis 2 is out of bounds"),
        (lambda x: ga.median(x, (0, -2)), ValueError, "repeated axis"),
        (lambda x: ga.median(x, 1.0), TypeError, "float"),
        (lambda x: ga.median(x, 0, ga.zeros(4)), ValueError, r"shape \(4,\), not \(3,\)"),
        (lambda x: ga.median(x, 0, np.zeros(3)), TypeError, "gpuarr array"),
        (lambda x: ga.quantile(x, 0.5, 0, ga.zeros(3, int)), TypeError, "cannot cast"),
        (lambda x: ga.quantile(x, 1.5), ValueError, r"\[0, 1\]"),
        (lambda x: ga.nanquantile(x, [0.5, np.nan]), ValueError, r"\[0, 1\]"),
        (lambda x: ga.percentile(x, -1), ValueError, r"\[0, 100\]"),
        (lambda x: ga.quantile(x, [[[0.5]]]), ValueError, "dimensions"),
        (lambda x: ga.quantile(x, 0.5j), TypeError, "real"),
        (lambda x: ga.quantile(x * 1j, 0.5), TypeError, "real"),
        (lambda x: ga.quantile(x, 0.5, method="cubic"), ValueError, "cubic"),
        (lambda x: ga.quantile(x[:0], 0.5, 0), IndexError, "empty"),
        (lambda x: ga.quantile(x, 0.5, weights=x), ValueError, "inverted_cdf"),
        (lambda x: weighted(x, [1, 1, 1, 1], None), TypeError, "axis"),
        (lambda x: weighted(x, [1, 1, 1]), ValueError, "shape"),
        (lambda x: weighted(x, [1, -1, 1, 1]), ValueError, "negative"),
        (lambda x: weighted(x, [0, 0, 0, 0]), ValueError, "all zero"),
        (lambda x: weighted(x, [1, np.nan, 1, 1]), ValueError, "finite"),
        (lambda x: weighted(x, [1, np.inf, 1, 1]), ValueError, "finite"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(ga.ones((4, 3)))
