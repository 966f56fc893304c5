"""The values that every ufunc gives in every dtype, and the ufunc objects themselves."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from support import ALL_DTYPES, COMPLEX_DTYPES, FLOAT_DTYPES, SIGNED_DTYPES, assert_same
from ufunc_cases import (
    COMPLEX_ULPS,
    UFUNC_NAMES,
    UFUNCS,
    assert_close,
    check_ufunc,
    special_values,
)

# Where NumPy's complex results are a matter of its platform or fall short. They have their own
# tests below.
IRREGULAR_IF_COMPLEX = {"multiply", "square", "power", "float_power", "sign", "log1p"}


def loop_dtypes(name):
    """The dtypes for which NumPy has a loop of its own."""
    firsts = {types[0] for types in getattr(newest_numpy, name).types}
    return [dtype for dtype in ALL_DTYPES if np.dtype(dtype).char in firsts]


def all_pairs(first, second):
    return [grid.ravel() for grid in np.meshgrid(first, second)]


def without_largest(z):
    largest = np.finfo(z.dtype).max
    return z[(np.abs(z.real) != largest) & (np.abs(z.imag) != largest)]


def spread_values(dtype, seed, decades=4):
    """Integers from the whole range, or floats of either sign and of many sizes."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(1001) < 0.5
    if dtype.kind in "iu":
        return rng.integers(0, 2**64, 1001, np.uint64).astype(dtype)
    real, imag = rng.choice([-1, 1], (2, 1001)) * 10 ** rng.uniform(-decades, decades, (2, 1001))
    return (real + 1j * imag if dtype.kind == "c" else real).astype(dtype)


def allowed_exponents(name, operands):
    if name == "power" and operands[1].dtype.kind == "i":
        return [operand[operands[1] >= 0] for operand in operands]
    return operands


def cancellation(name, dtype):
    """The absolute error of functions that end by adding terms of size one."""
    is_complex = np.dtype(dtype).kind == "c"
    cancels = name.startswith("logaddexp") or (is_complex and name in ("log1p", "expm1"))
    return 8 * float(np.finfo(dtype).eps) if cancels else 0


@pytest.mark.parametrize("name", UFUNCS)
def test_special_values(name):
    for dtype in loop_dtypes(name):
        if dtype in COMPLEX_DTYPES and name in IRREGULAR_IF_COMPLEX:
            continue
        values = special_values(dtype)
        others = special_values("int64") if name == "ldexp" else values[:: 1 + len(values) // 50]
        operands = [values] if getattr(np, name).nin == 1 else all_pairs(values, others)
        check_ufunc(name, *allowed_exponents(name, operands), atol=cancellation(name, dtype))


@pytest.mark.parametrize("name", UFUNCS)
def test_random_values(name):
    for dtype in loop_dtypes(name):
        # The error of a complex power grows with the size of its logarithm.
        decades = 0.15 if dtype in COMPLEX_DTYPES and name.endswith("power") else 4
        operands = [spread_values(dtype, seed, decades) for seed in range(getattr(np, name).nin)]
        if name == "ldexp":
            operands[1] = spread_values("int8", seed=1)
        check_ufunc(name, *allowed_exponents(name, operands), atol=cancellation(name, dtype))


@pytest.mark.parametrize("name", ["sqrt", "log", "absolute", "arcsinh", "arccos", "arctanh"])
@pytest.mark.parametrize(("dtype", "decades"), [("complex64", 38), ("complex128", 307)])
def test_complex_functions_over_the_whole_range(name, dtype, decades):
    check_ufunc(name, spread_values(dtype, 0, decades))


@pytest.mark.parametrize("name", ["exp", "sinh", "cosh"])
@pytest.mark.parametrize(("dtype", "real"), [("complex64", 89.0), ("complex128", 710.0)])
def test_complex_exponentials_do_not_overflow_early(name, dtype, real):
    check_ufunc(
        name, np.array([real + 0.8j, real + 1 + 0.8j, -real - 0.8j, real + 9 + 1e-9j], dtype)
    )


@pytest.mark.parametrize("name", ["sqrt", "log", "arcsin", "arccos", "arccosh", "arctanh"])
@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_sign_of_zero_chooses_the_side_of_a_branch_cut(name, dtype):
    z = np.array([complex(x, y) for x in (-3, -0.5, 0.5, 3) for y in (0.0, -0.0)], dtype)
    got, want = getattr(ga, name)(z).get(), getattr(np, name)(z)
    np.testing.assert_array_equal(np.signbit(got.imag), np.signbit(want.imag))


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_complex_products_of_special_values(dtype):
    # NumPy's fused products, where it uses them, put off an overflow.
    values = without_largest(special_values(dtype))
    check_ufunc("multiply", *all_pairs(values, values[::8]))
    check_ufunc("square", values)


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_complex_powers_with_zeros_and_small_whole_exponents(dtype):
    bases = np.array([0, 1, -1, 1j, 2 - 3j, -0.5 + 4j], dtype)
    check_ufunc("power", *all_pairs(bases, np.array([0, -1, -3, 0.5, 1j, -1 + 1j, 2 + 1j], dtype)))
    operands = all_pairs(bases, np.arange(9).astype(dtype))
    np.testing.assert_array_equal(ga.power(*operands).get(), np.power(*operands))


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_complex_sign_of_special_huge_and_tiny_values(dtype):
    info = np.finfo(dtype)
    parts = [0, -0.0, 3, -4, np.inf, -np.inf, np.nan]
    check_ufunc("sign", np.array([complex(x, y) for x in parts for y in parts], dtype))
    extremes = np.array(
        [complex(size, -size) for size in (info.max, info.smallest_subnormal)], dtype
    )
    assert_close(ga.sign(extremes), np.full(2, (1 - 1j) / np.sqrt(2), dtype), COMPLEX_ULPS)


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_complex_log1p_of_special_and_tiny_values(dtype):
    # NumPy's overflows at the largest, and loses the real part of the tiny ones.
    check_ufunc("log1p", without_largest(special_values(dtype)), atol=cancellation("log1p", dtype))
    tiny = np.array([1e-20 + 2e-20j, -3e-25 + 1e-30j], dtype)
    assert_close(ga.log1p(tiny), tiny, COMPLEX_ULPS)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES[1:])
@pytest.mark.parametrize("exponent", [2, 2.0, 0.5, -1, 1, np.float32(0.5)], ids=repr)
def test_power_with_a_simple_scalar_exponent_is_rounded_once(dtype, exponent):
    a = np.concatenate([special_values(dtype), spread_values(dtype, 0)])
    with np.errstate(all="ignore"):
        want = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal, 1: np.positive}[exponent](a)
    assert_same(ga.power(a, exponent), want)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES[1:])
def test_whole_powers_and_their_binary_logarithms_are_exact(dtype):
    bases, exponents = np.arange(-10, 11)[:, None], np.arange(8)
    assert_same(ga.power(bases, exponents, dtype=dtype), (bases**exponents).astype(dtype))
    exponents = np.arange(np.finfo(dtype).minexp, np.finfo(dtype).maxexp)
    assert_same(ga.log2(np.ldexp(np.ones(1, dtype), exponents)), exponents.astype(dtype))


@pytest.mark.parametrize("dtype", FLOAT_DTYPES[1:])
@pytest.mark.parametrize("exponent", [0, 3, 4, 7, 12, 63, -2, -3, -6, -63])
def test_small_whole_powers_are_rounded_once(dtype, exponent):
    bases = (np.random.default_rng(0).uniform(0.5, 2, 500) * np.resize([1, -1], 500)).astype(dtype)
    exact = [float(Fraction(float(base)) ** exponent) for base in bases]
    assert_same(ga.asarray(bases) ** exponent, np.array(exact).astype(dtype))
    info = np.finfo(dtype)
    near_the_ends = np.exp2(np.linspace(info.minexp - 30, info.maxexp + 2, 2000) / (exponent or 2))
    bases = np.concatenate([special_values(dtype), near_the_ends.astype(dtype)])
    check_ufunc("power", bases, np.full(1, exponent, dtype))


@pytest.mark.parametrize("dtype", FLOAT_DTYPES[1:])
def test_whole_distances_roots_and_decades_are_exact(dtype):
    m, n = np.triu_indices(300, 1)
    a, b, c = (side.astype(dtype) for side in (n * n - m * m, 2 * m * n, n * n + m * m))
    assert_same(ga.hypot(a, -b), c)
    assert_same(ga.abs(ga.asarray(a + 1j * b)), c)
    roots = np.arange(-200, 201).astype(dtype)
    assert_same(ga.cbrt(roots * roots * roots), roots)
    exponents = np.arange(-30, 31)
    decades = np.array([f"1e{exponent}" for exponent in exponents]).astype(dtype)
    assert_same(ga.log10(decades), exponents.astype(dtype))
    assert_same(ga.exp2(exponents.astype(dtype)), np.ldexp(np.ones(1, dtype), exponents))


@pytest.mark.parametrize("dtype", FLOAT_DTYPES[1:])
def test_hypot_overflows_only_when_its_result_does(dtype):
    info = np.finfo(dtype)
    edge = info.max * np.sqrt(info.eps)
    others = np.array([0, info.tiny, -1, edge / 4, edge * 4, info.max], dtype)
    want = np.array([info.max] * 4 + [np.inf] * 2, dtype)
    assert_same(ga.hypot(info.max, others), want)
    assert_same(ga.hypot(others, -info.max), want)
    assert_same(ga.absolute(info.max + 1j * others), want)


@pytest.mark.parametrize("dtype", FLOAT_DTYPES)
def test_nan_has_a_sign(dtype):
    nans = np.copysign(np.nan, np.array([1, -1], dtype))
    check_ufunc("signbit", nans)
    check_ufunc("copysign", 2, nans)


def test_integer_power_is_exact_beyond_53_bits():
    check_ufunc("power", np.array([3, -7, 2_000_000_011, -1]), np.array([39, 21, 2, 2**40 + 1]))


@pytest.mark.parametrize("dtype", SIGNED_DTYPES)
def test_negative_integer_power_raises_and_writes_nothing(dtype):
    exponents = np.ones(5000, dtype)
    exponents[4321] = -1
    out = ga.full(5000, 7, dtype)
    for exponent in (ga.asarray(exponents), -1, np.int8(-2)):
        with pytest.raises(ValueError, match="negative integer powers"):
            ga.power(out, exponent, out=out)
    assert_same(out, np.full(5000, 7, dtype))


def test_negative_integer_power_is_allowed_where_nothing_is_computed():
    assert_same(ga.empty((0, 2), int) ** ga.asarray([-1, 1]), np.empty((0, 2), int))
    exponent = ga.asarray([2, -1, 3])
    assert_same(ga.power(2, exponent, out=ga.zeros(3, int), where=exponent > 0), [4, 0, 8])


def test_every_float16_has_the_right_neighbours():
    a = np.arange(2**16, dtype=np.uint16).view(np.float16)
    check_ufunc("spacing", a)
    for towards in (-np.inf, 0, np.inf):
        check_ufunc("nextafter", a[a != 0], np.float16(towards))


@pytest.mark.parametrize("name", [name for name in UFUNCS if "bool" in loop_dtypes(name)])
def test_any_nonzero_byte_is_true(name):
    operands = all_pairs(*[np.array([0, 1, 2, 128, 255], np.uint8)] * 2)[: getattr(np, name).nin]
    got = getattr(ga, name)(*(ga.asarray(operand).view(bool) for operand in operands))
    want = getattr(newest_numpy, name)(*(operand != 0 for operand in operands))
    assert_same(got.view(np.uint8), want.view(np.uint8))


@pytest.mark.no_device
def test_every_ufunc_of_numpy_is_here_with_its_attributes():
    for name in UFUNC_NAMES:
        ours, theirs = getattr(ga, name), getattr(newest_numpy, name)
        assert isinstance(ours, ga.ufunc)
        assert ours is getattr(ga, theirs.__name__) is pickle.loads(pickle.dumps(ours))
        for attribute in ("__name__", "nin", "nout", "nargs", "identity", "signature"):
            assert repr(getattr(ours, attribute)) == repr(getattr(theirs, attribute)), name
        assert set(ours.types) <= set(theirs.types)
        assert ours.ntypes == len(ours.types) == len(loop_dtypes(name))
        assert ours.__doc__.startswith(f"{theirs.__name__}(x")


@pytest.mark.no_device
def test_users_cannot_make_ufuncs():
    with pytest.raises(TypeError, match="cannot create"):
        ga.ufunc()
