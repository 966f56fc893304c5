"""cumsum, cumprod and their other forms."""

import numpy as np
import pytest
from numpy.exceptions import AxisError

import gpuarr as ga
from layouts import LAYOUTS, in_any_layout, laid_out, peak_bytes_of
from support import (
    ALL_DTYPES,
    FLOAT_DTYPES,
    INEXACT_DTYPES,
    INTEGER_DTYPES,
    assert_same,
    random_array,
)

SCANS = ["cumsum", "cumprod"]
# (outer, length, inner), scanned along the middle. A GPU has a strategy for each kind.
SHAPES = [
    (1, 300_001, 1),
    (3, 50_001, 1),
    (700, 700, 1),
    (5000, 3, 1),
    (1, 60_001, 3),
    (5, 9001, 31),
    (2, 3001, 32),
    (1, 3, 50_001),
    (1, 2000, 130),
    (3, 20, 100),
    (3, 50, 100),
    (1, 140, 9001),
]


def exact_terms(name, shape, dtype, seed=0):
    """Numbers whose running sums, or products, are the same in any order of evaluation."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < (0.3 if "sum" in name else 0.95)
    if dtype.kind in "iu":
        # Odd, since the product of many even numbers wraps to zero.
        return (rng.integers(0, 2**64, shape, np.uint64) | np.uint64(1)).astype(dtype)
    choices = [-3, -1, 0, 1, 3] if "sum" in name else [-1, 1]
    if dtype.kind == "c":
        choices = [*choices, 1j, -1j]
    return np.array(choices, dtype)[rng.integers(len(choices), size=shape)]


def assert_exact(got, want):
    """The zero parts of a complex product have signs that depend on the order of evaluation."""
    if want.dtype.kind == "c":
        got, want = got + 0, want + 0
    assert_same(got, want)


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", SCANS)
def test_every_dtype_axis_and_layout(name, dtype):
    a = exact_terms(name, (5, 37, 6), dtype)
    for layout in LAYOUTS:
        for axis in (None, 0, 1, -1):
            want = getattr(np, name)(a, axis)
            assert_exact(getattr(ga, name)(laid_out(a, layout), axis), want)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(
    ("name", "dtype"),
    [("cumsum", "uint8"), ("cumsum", "float32"), ("cumprod", "int64"), ("cumprod", "float64")],
)
def test_every_kind_of_shape(name, dtype, shape):
    a = exact_terms(name, shape, dtype)
    assert_same(getattr(ga, name)(a, 1, dtype), getattr(np, name)(a, 1, dtype))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", SCANS)
def test_long_lines_of_every_dtype(name, dtype):
    a = exact_terms(name, (20_001, 3), dtype)
    for axis, layout in ((None, "offset"), (0, "C"), (0, "F")):
        assert_exact(getattr(ga, name)(laid_out(a, layout), axis), getattr(np, name)(a, axis))


def test_lengths_around_powers_of_two():
    for length in [2**power + step for power in range(15) for step in (-1, 0, 1)]:
        a = exact_terms("cumsum", (3, length), "int32")
        assert_same(ga.cumsum(a, 1), np.cumsum(a, 1))
        assert_same(ga.cumsum(a.T.copy(), 0), np.cumsum(a.T, 0))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", ALL_DTYPES)
@pytest.mark.parametrize("name", [*SCANS, "nancumsum", "cumulative_prod"])
def test_terms_are_cast_to_dtype_first(name, source):
    a = np.random.default_rng(1).choice([0.5, 1, 1.5, 2], (4, 6)).astype(source)
    for dtype in ALL_DTYPES:
        want = getattr(np, name)(a, axis=1, dtype=dtype)
        assert_exact(getattr(ga, name)(a, axis=1, dtype=dtype), want)


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
@pytest.mark.parametrize("name", SCANS)
def test_a_narrow_dtype_wraps(name, dtype):
    a = exact_terms(name, 5001, dtype)
    assert_same(getattr(ga, name)(a, dtype=dtype), getattr(np, name)(a, dtype=dtype))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", [*SCANS, "nancumsum", "nancumprod"])
def test_out_is_written_and_returned(name, layout):
    a = exact_terms(name, (9, 40), "float32")
    for axis in (None, 0, 1):
        want = getattr(np, name)(a, axis)
        out = laid_out(np.zeros_like(want), layout)
        assert getattr(ga, name)(a, axis, None, out) is out
        assert_same(out, want)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", ["bool", "int8", "uint16", "float32", "complex128"])
def test_out_of_another_dtype(source):
    a = np.array([1.5, 0, 2.75, 60, 60], source)
    for out_dtype in ALL_DTYPES:
        for dtype in (None, "int16"):
            want = np.cumsum(a, dtype=dtype, out=np.zeros(5, out_dtype))
            assert_same(ga.cumsum(a, dtype=dtype, out=ga.zeros(5, out_dtype)), want)


@pytest.mark.parametrize("shape", [(6, 6), (300, 300), (2, 40_001), (40_001, 2)], ids=str)
@pytest.mark.parametrize("axis", [0, 1])
def test_out_may_overlap_the_operand(axis, shape):
    for source, target in [
        (np.s_[:], np.s_[:]),
        (np.s_[::-1, ::-1], np.s_[:]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[:, 1:], np.s_[:, :-1]),
        (np.s_[:, ::2], np.s_[:, ::-2]),
    ]:
        a = exact_terms("cumsum", shape, "int64")
        x = ga.asarray(a)
        x[source].cumsum(axis, out=x[target])
        a[target] = a[source].cumsum(axis)
        assert_same(x, a)


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 0), (1, 1)], ids=str)
@pytest.mark.parametrize("name", [*SCANS, "nancumsum", "nancumprod"])
def test_empty_and_0d_arrays(name, shape):
    a = np.full(shape, 3, "int8")
    for axis in (None, 0, -1):
        assert_same(getattr(ga, name)(a, axis), getattr(np, name)(a, axis))


def test_a_broadcast_operand():
    x = ga.broadcast_to(ga.arange(50), (70, 50))
    for axis in (None, 0, 1):
        assert_same(x.cumsum(axis), x.get().cumsum(axis))


@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", ["nancumsum", "nancumprod"])
def test_the_nan_forms_skip_nan(name, dtype):
    rng, a = np.random.default_rng(2), exact_terms(name, (7, 30), dtype)
    if a.dtype.kind in "fc":
        a[rng.random(a.shape) < 0.2] = a[3] = np.nan
    if a.dtype.kind == "c":
        a[5, 5] = complex(1, np.nan)
    for axis in (None, 0, 1):
        x = in_any_layout(rng, a)
        assert_exact(getattr(ga, name)(x, axis), getattr(np, name)(a, axis))
        assert_same(x, a)


@pytest.mark.parametrize("include_initial", [False, True])
@pytest.mark.parametrize("dtype", ALL_DTYPES)
@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
def test_the_cumulative_forms(name, dtype, include_initial):
    rng = np.random.default_rng(3)
    for shape, axis in [((), None), ((0,), None), ((9,), None), ((4, 0), 0), ((3, 4, 5), -2)]:
        a = np.asarray(exact_terms(name, shape, dtype))
        keywords = {"axis": axis, "include_initial": include_initial}
        want = getattr(np, name)(a, **keywords)
        assert_exact(getattr(ga, name)(in_any_layout(rng, a), **keywords), want)
        out = in_any_layout(rng, np.full_like(want, 7))
        assert getattr(ga, name)(a, out=out, **keywords) is out
        assert_exact(out, want)


def test_the_initial_value_may_overwrite_the_operand():
    x = ga.arange(1, 6)
    ga.cumulative_sum(x[:-1], out=x, include_initial=True)
    assert_same(x, [0, 1, 3, 6, 10])


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_same_bits_on_every_run(shape):
    x = ga.asarray(random_array(shape) * 1e-4 + 1)
    for name in SCANS:
        first = getattr(x, name)(1).view("uint64")
        for _ in range(2):
            assert (getattr(x, name)(1).view("uint64") == first).all()


@pytest.mark.parametrize("shape", [(1, 300_001, 1), (3, 9001, 1), (1, 9001, 33)], ids=str)
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
def test_narrow_sums_are_rounded_once(dtype, shape):
    a = np.random.default_rng(4).uniform(0.01, 0.2, shape).astype(dtype)
    want = a.astype(np.result_type(dtype, "float64")).cumsum(1)
    got = ga.cumsum(a, 1).get()
    assert got.dtype == dtype
    assert (np.abs(got - want) / np.abs(want)).max() <= 0.501 * float(np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
def test_narrow_products_are_rounded_once(dtype):
    angles = np.random.default_rng(5).uniform(-0.01, 0.01, 20_001)
    a = np.exp(angles * (1j if dtype == "complex64" else 1)).astype(dtype)
    want = a.astype(np.result_type(dtype, "float64")).cumprod()
    error = np.abs(ga.cumprod(a).get() - want) / np.abs(want)
    assert error.max() <= 0.501 * float(np.finfo(dtype).eps)


def test_float64_is_as_accurate_as_a_plain_loop():
    a = np.random.default_rng(6).uniform(0.999, 1.001, 300_001)
    for name in SCANS:
        want = getattr(np, name)(a, dtype=np.longdouble).astype("float64")
        assert_same(getattr(ga, name)(a), want, rtol=np.sqrt(a.size) * np.finfo(float).eps)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("length", [9, 50_001])
@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
@pytest.mark.parametrize("name", SCANS)
def test_infinities_and_nan_spread_forwards_only(name, dtype, length):
    pairs = [(np.nan, 1), (np.inf, 1), (np.inf, -np.inf), (np.inf, 0), (0, -np.inf), (-0.0, -1)]
    a = exact_terms(name, (len(pairs), length), dtype)
    a[:, [length // 3, length // 2]] = pairs
    assert_same(getattr(ga, name)(a, 1), getattr(np, name)(a, 1))


@pytest.mark.parametrize("length", [1, 9, 50_001])
@pytest.mark.parametrize("dtype", INEXACT_DTYPES)
def test_a_sum_of_negative_zeros_is_negative(dtype, length):
    a = -np.zeros(length, dtype)
    assert_same(ga.cumsum(a), np.cumsum(a))


@pytest.mark.parametrize("length", [9, 50_001])
@pytest.mark.parametrize("dtype", INEXACT_DTYPES)
def test_a_zero_product_stays_zero_whatever_follows(dtype, length):
    a = np.full(length, np.finfo(dtype).max / 4, dtype)
    a[:2] = 3, 0
    assert_exact(ga.cumprod(a), np.cumprod(a))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("count", [4, 20_001])
@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
def test_a_product_comes_back_from_overflow_and_underflow(dtype, count):
    step = np.finfo(dtype).maxexp // 2
    exponents = np.repeat([step, -step, -step, step], count)
    want = np.ldexp(np.ones(1, dtype), exponents.cumsum())
    assert (want[count - 1], want[3 * count - 1], want[-1]) == (np.inf, 0, 1)
    assert_same(ga.cumprod(np.ldexp(np.ones(1, dtype), exponents)), want)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m, x: m.cumsum(x, 2), AxisError),
        (lambda m, x: m.cumprod(x[0, 0], 1), AxisError),
        (lambda m, x: m.cumsum(x, (0, 1)), TypeError),
        (lambda m, x: m.cumsum(x, 1.0), TypeError),
        (lambda m, x: m.cumsum(x, dtype=str), TypeError),
        (lambda m, x: m.cumsum(x, out=x), ValueError),
        (lambda m, x: m.cumsum(x, 0, out=x.T), ValueError),
        (lambda m, x: m.cumsum(x, 0, out=m.broadcast_to(x[0], (3, 4))), ValueError),
        (lambda m, x: m.cumsum(x[0], out=[0] * 4), TypeError),
        (lambda m, x: m.cumulative_sum(x), ValueError),
        (lambda m, x: m.cumulative_prod(x, axis=2), AxisError),
        (lambda m, x: m.cumulative_sum(x, axis=0, out=x, include_initial=True), ValueError),
        (lambda m, x: m.cumulative_sum(x[0], out=[0] * 5, include_initial=True), TypeError),
    ],
)
def test_bad_arguments_raise_what_numpy_raises(call, error):
    for module in (np, ga):
        x = module.ones((3, 4))
        with pytest.raises(error):
            call(module, x)
        assert (x == 1).all()


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32"])
@pytest.mark.parametrize(("shape", "axis"), [(-1, 0), ((-1, 4), 0), ((2, -1), 0)], ids=str)
def test_extra_memory_is_within_twice_the_input(shape, axis, dtype):
    x = ga.asarray(np.zeros(2**22, dtype).reshape(shape))
    peak, result = peak_bytes_of(lambda: x.cumsum(axis))
    assert peak - result.nbytes <= 2 * x.nbytes + 2**22


@pytest.mark.parametrize("name", ["maximum", "minimum", "add"])
@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("shape", [(1, 70_001, 1), (3, 9001, 5), (2, 501, 40), (900, 37, 1)])
def test_running_extrema_and_narrow_sums_of_long_lines(name, dtype, shape):
    rng = np.random.default_rng(0)
    walk = rng.integers(-3, 4, shape).cumsum(1) + rng.integers(-50, 50, (shape[0], 1, shape[2]))
    a = (walk % 7 - 3 if name == "add" else walk).astype(dtype)
    if a.dtype.kind == "f":
        a[0, -20, 0] = np.nan
    want = getattr(np, name).accumulate(a, 1, dtype)
    assert_same(getattr(ga, name).accumulate(ga.asarray(a), 1, dtype), want)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
@pytest.mark.parametrize("lines", [1, 3])
def test_lines_of_more_tiles_than_a_card_holds_at_once(lines, dtype):
    a = exact_terms("cumsum", (lines, 12_000_001 // lines), dtype)
    x = ga.asarray(a)
    assert_same(x.cumsum(1), a.cumsum(1))
    assert_same(x.cumsum(1, out=x), a.cumsum(1))


def test_a_very_long_line_has_the_same_bits_on_every_run():
    x = ga.asarray(np.random.default_rng(0).standard_normal(8_000_000))
    first = x.cumsum()
    assert all((x.cumsum() == first).all() for _ in range(10))
