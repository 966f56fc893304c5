import numpy as np
import pytest

import gpuarr as ga
from reduction_reference import REDUCTIONS, check_reduction
from support import ALL_DTYPES, assert_same, assert_same_layout, random_array

WITH_INITIAL = ["sum", "prod", "min", "max", "nansum", "nanprod", "nanmin", "nanmax"]
WITHOUT_INITIAL = ["mean", "var", "std", "any", "all", "nanmean", "nanvar", "nanstd"]


def small_numbers(shape, dtype, with_nan=False):
    """Whole numbers, of which every dtype holds the sums and products exactly."""
    rng = np.random.default_rng(1)
    values = rng.integers(0, 3, shape).astype(dtype)
    if with_nan and values.dtype.kind in "fc":
        values[rng.random(shape) < 0.15] = np.nan
    return values


@pytest.mark.parametrize("source", ALL_DTYPES)
@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var", "nansum", "nanmean", "nanstd"])
def test_dtype(name, source):
    host = small_numbers((5, 6), source, name.startswith("nan"))
    for dtype in ALL_DTYPES:
        if name in ("var", "nanstd", "mean", "nanmean") and np.dtype(dtype).kind not in "fc":
            continue
        if name in ("var", "nanstd") and host.dtype.kind == "c" and np.dtype(dtype).kind == "f":
            continue
        check_reduction(name, host, ga.asarray(host), axis=1, dtype=dtype)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "var"])
@pytest.mark.parametrize("dtype", ["int8", "int64"])
def test_integer_dtype_wraps_and_truncates_as_in_numpy(name, dtype):
    host = random_array((4, 30), "int16") // (30 if name == "var" else 1)
    assert_same(getattr(ga, name)(host, 1, dtype), getattr(np, name)(host, 1, dtype))


@pytest.mark.parametrize("narrow", ["float16", "float32"])
def test_a_wider_dtype_is_honoured_in_full(narrow):
    host = np.tile(np.array([2048, 2**-20], narrow), 64)
    assert float(ga.sum(host, dtype="float64")) == 64 * (2048 + 2**-20)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "float64", "complex64"])
@pytest.mark.parametrize("name", WITH_INITIAL + WITHOUT_INITIAL)
def test_where(name, dtype):
    host = small_numbers((7, 9), dtype, with_nan=True)
    full = np.random.default_rng(2).random((7, 9)) < 0.6
    full[3] = False
    initial = {"initial": 1} if name in WITH_INITIAL else {}
    for mask in (full, full[0], full[:, :1], False):
        for axis in (None, 0, 1):
            check_reduction(name, host, ga.asarray(host), axis=axis, where=mask, **initial)


@pytest.mark.parametrize("shape", [(3,), (200_003,), (4, 70_001), (5, 0)], ids=str)
@pytest.mark.parametrize("name", WITH_INITIAL)
def test_initial_enters_exactly_once(name, shape):
    host = np.random.default_rng(3).choice([-1.0, 1.0], shape)
    for axis in (None, -1):
        for initial in (7, -7):
            check_reduction(name, host, ga.asarray(host), axis=axis, initial=initial)


def test_initial_takes_the_dtype_of_the_result():
    host = np.array([1, 2], np.int8)
    assert_same(ga.sum(host, initial=1000.7), np.sum(host, initial=1000.7))
    assert_same(ga.max(host, initial=ga.asarray(9)), np.int8(9))
    assert_same(ga.max(host, initial=2.5, out=ga.zeros(())), np.float64(2.5))
    assert_same(ga.min(host, initial=-128.9), np.int8(-128))


@pytest.mark.parametrize("name", ["min", "max", "sum", "nanmin"])
@pytest.mark.parametrize("dtype", ["uint16", "int32", "int64"])
def test_an_initial_that_does_not_fit_is_refused(name, dtype):
    for initial, error in [
        (np.inf, OverflowError),
        (-np.inf, OverflowError),
        (2.0**64, OverflowError),
        (2**70, OverflowError),
        (np.nan, ValueError),
        (1j, TypeError),
    ]:
        for module in (np, ga):
            with pytest.raises(error):
                getattr(module, name)(np.ones(2, dtype), where=[True, False], initial=initial)


def test_where_takes_python_numbers():
    assert_same(ga.sum([3, 4], where=[1, 0]), np.int64(3))
    assert_same(ga.sum([3, 4], where=1), np.int64(7))


@pytest.mark.parametrize(("dtype", "copies"), [("uint8", 2), ("float32", 2.25)])
def test_a_masked_variance_needs_no_wide_temporaries(dtype, copies):
    array, mask = ga.ones((64, 2**17), dtype), ga.ones(2**17, bool)
    ga.memory.reset_peak()
    before = ga.memory.info().resident_bytes
    array.std(axis=1, where=mask)
    assert ga.memory.info().peak_bytes - before <= copies * array.nbytes + 2**20


def test_variance_of_complex_numbers_in_a_real_dtype():
    host = np.array([1 + 1j, 2 + 3j])
    with pytest.warns(np.exceptions.ComplexWarning):
        assert float(ga.var(host, dtype="float64")) == pytest.approx(5.25)


@pytest.mark.parametrize("ddof", [1, 2.5, 8, 9, 12, -1])
@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
def test_ddof(name, ddof):
    host = small_numbers((6, 9), "float64", name.startswith("nan"))
    check_reduction(name, host, ga.asarray(host), axis=1, ddof=ddof)
    check_reduction(name, host, ga.asarray(host), axis=1, correction=ddof)
    check_reduction(name, host, ga.asarray(host), axis=1, ddof=ddof, where=np.arange(9) != 4)


@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
def test_a_known_mean_is_used(name):
    host = small_numbers((6, 9), "float32", name.startswith("nan"))
    mean = np.arange(6, dtype=np.float32)[:, None]
    check_reduction(name, host, ga.asarray(host), axis=1, mean=mean)


@pytest.mark.parametrize("name", [name for name in REDUCTIONS if name != "count_nonzero"])
def test_out_is_written_and_returned(name):
    host = small_numbers((6, 8), "int16")
    want = getattr(np, name)(host, axis=1)
    backing = ga.full(12, 7, want.dtype)
    out = backing[::-2]
    assert getattr(ga, name)(host, axis=1, out=out) is out
    assert_same(out, want, rtol=1e-15)
    assert_same(backing[::2], np.full(6, 7, want.dtype))
    whole = ga.zeros((), want.dtype)
    assert getattr(ga, name)(host, out=whole) is whole
    assert_same(whole, getattr(np, name)(host), rtol=1e-15)


def test_out_may_overlap_the_operand_and_have_another_dtype():
    host = random_array((40, 40), "int32")
    array = ga.asarray(host)
    array.sum(0, None, array[3])
    assert_same(array[3], host.sum(0).astype("int32"))
    fractions = np.array([[0.75, 0.75], [1.5, 2.75]])
    assert_same(ga.sum(fractions, 1, out=ga.empty(2, "int64")), np.array([1, 4]))


@pytest.mark.parametrize("name", ["sum", "max", "argmax", "any"])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)], ids=str)
def test_results_have_numpys_memory_order(name, order):
    host = random_array((4, 5, 6), "int32")
    for axis in range(3):
        got = getattr(ga.asarray(host).transpose(order), name)(axis)
        assert_same_layout(got, getattr(host.transpose(order), name)(axis))


def test_a_whole_reduction_is_a_value():
    total = kept = ga.arange(5).sum()
    total += 1
    assert (int(total), int(kept)) == (11, 10)


def test_an_axis_of_a_0d_array_is_accepted_where_numpy_accepts_it():
    for name in ("sum", "max", "argmax", "any", "mean", "var", "nanmean", "nanstd"):
        check_reduction(name, np.array(2.0), ga.asarray(2.0), axis=0)


def test_shapes_that_leave_nothing_to_average_warn():
    with pytest.warns(RuntimeWarning, match="empty slice"):
        assert np.isnan(float(ga.zeros(0).mean()))
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        assert np.isnan(float(ga.zeros(1).var(ddof=1)))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: x.sum(2), np.exceptions.AxisError, "axis 2 is out of bounds"),
        (lambda x: x.sum((0, -2)), ValueError, "repeated axis"),
        (lambda x: x.sum([0]), TypeError, "integer"),
        (lambda x: x.sum(1.0), TypeError, "integer"),
        (lambda x: x.argmax((0, 1)), TypeError, "integer"),
        (lambda x: x.sum(0, out=ga.zeros(4)), ValueError, r"shape \(4,\), not \(3,\)"),
        (lambda x: x.sum(0, out=np.zeros(3)), TypeError, "gpuarr array"),
        (lambda x: x.sum(0, out=ga.broadcast_to(0.0, 3)), ValueError, "read-only"),
        (lambda x: x.argmax(0, out=ga.zeros(3)), TypeError, "integers"),
        (lambda x: x.std(0, out=ga.zeros(3, int)), TypeError, "floating-point"),
        (lambda x: x.nanmean(dtype=int), TypeError, "floating-point"),
        (lambda x: x.sum(dtype=str), TypeError, "dtype"),
        (lambda x: x.sum(where=np.ones(3)), TypeError, "boolean"),
        (lambda x: x.sum(where=np.ones(2, bool)), ValueError, "broadcast"),
        (lambda x: x.max(where=np.ones(3, bool)), ValueError, "initial"),
        (lambda x: x.sum(initial=[1, 2]), ValueError, "scalar"),
        (lambda x: x[:0].max(), ValueError, "empty"),
        (lambda x: (x * np.nan).nanargmax(), ValueError, "All-NaN"),
        (lambda x: x.ptp(out=ga.zeros((), int)), TypeError, "cannot cast"),
        (lambda x: (x > 0).ptp(), TypeError, "bools"),
        (lambda x: ga.var(x, ddof=1, correction=1), ValueError, "simultaneously"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(ga.ones((4, 3)))


@pytest.mark.parametrize("name", ["min", "max", "nanmin", "nanmax"])
@pytest.mark.parametrize(("dtype", "out_dtype"), [("uint64", "int64"), ("int64", "uint64")])
def test_an_extremum_is_rounded_in_the_dtype_that_holds_out_too(name, dtype, out_dtype):
    a = np.array([[2**53 + 1, 2**62 + 1], [2**54 + 1, 2**60 + 1]], dtype)
    got = getattr(ga, name)(ga.asarray(a), axis=0, out=ga.empty(2, out_dtype))
    assert_same(got, getattr(np, name)(a, axis=0, out=np.empty(2, out_dtype)))
