"""What the tests of ufuncs share: NumPy's list of them, awkward values, and how close is right."""

import numpy as np

import gpuarr as ga
import newest_numpy
from support import assert_same

UFUNC_NAMES = sorted(
    name
    for name, function in vars(np).items()
    if isinstance(function, np.ufunc) and function.signature is None and name != "isnat"
)
UFUNCS = [name for name in UFUNC_NAMES if getattr(np, name).__name__ == name]

# Those that a math library approximates. Every other result is exact, or rounded just once.
APPROXIMATE = {
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "hypot"),
    *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "logaddexp2"),
    *("power", "float_power", "cbrt"),
}
# NumPy fuses complex products where the processor can, and has several ways to take a magnitude.
APPROXIMATE_IF_COMPLEX = {"multiply", "square", "absolute", "sign", "sqrt"}
# Which of two zeros NumPy picks depends on the dtype and on the position in the array.
EXTREMA = {"maximum", "minimum", "fmax", "fmin"}

# In units of the last place: CUDA documents up to 4, and so does NumPy for its vectorised loops.
REAL_ULPS = 8
# A complex function chains several real ones. This is relative to the result's magnitude.
COMPLEX_ULPS = 24


def special_values(dtype):
    """The values of `dtype` at which functions and conversions change their behaviour."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = [-29, -2, -1, 0, 1, 2, 3, 12, 18, info.bits - 1, info.bits, info.bits + 1]
        ends = [info.min, info.min + 1, info.max // 2 + 1, info.max - 1, info.max]
        return np.array([value for value in small + ends if value >= info.min], dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 30, info.max, np.inf]
    if dtype.kind == "c":
        parts = np.array([*sizes, *np.negative(sizes), np.nan], info.dtype)
        return np.stack(np.meshgrid(parts, parts), axis=-1).view(dtype).ravel()
    sizes += [info.eps, 0.1, 1 - info.epsneg, 1 + info.eps, 1.5, 2.5, 3, 1000, 1 / info.eps]
    return np.array([*sizes, *np.negative(sizes), np.nan], dtype)


def assert_close(got, want, ulps, atol=0):
    """Check that infinities and NaNs agree part by part, and the rest to within `ulps`."""
    got, want = got.get(), np.asarray(want)
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    info = np.finfo(want.dtype)
    # Half precision is computed in single, so only the last rounding can differ.
    ulps = min(ulps, 1) if info.bits == 16 else ulps
    parts = [(got.real, want.real), (got.imag, want.imag)]
    sizes = [np.abs(np.where(np.isfinite(part), part, 0), dtype=float) for _, part in parts]
    allowed = ulps * (float(info.eps) * np.maximum(*sizes) + float(info.smallest_subnormal)) + atol
    for got_part, want_part in parts:
        finite = np.isfinite(want_part)
        np.testing.assert_array_equal(got_part[~finite], want_part[~finite])
        error = np.abs(got_part[finite].astype(float) - want_part[finite])
        np.testing.assert_array_less(error, np.nextafter(allowed[finite], np.inf))


def as_tuple(results):
    return results if isinstance(results, tuple) else (results,)


def on_device(operand):
    """NumPy's arrays as ours; scalars as they are."""
    return ga.asarray(operand) if isinstance(operand, np.ndarray) else operand


def outcome(function, *operands, **keywords):
    """The dtypes of a call's results, or the built-in type of its exception."""
    try:
        return [result.dtype for result in as_tuple(function(*operands, **keywords))]
    except (TypeError, ValueError, OverflowError) as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def check_ufunc(name, *operands, atol=0):
    """Compare a ufunc with NumPy's, as closely as the function allows."""
    with np.errstate(all="ignore"):
        wanted = as_tuple(getattr(newest_numpy, name)(*operands))
    if name == "nextafter":
        # Of two equal zeros it is the second, but in float16 NumPy before 2.5 gave the first.
        wanted = (np.where(np.equal(*operands), operands[1], wanted[0]),)
    results = as_tuple(getattr(ga, name)(*map(on_device, operands)))
    is_complex = any(np.iscomplexobj(operand) for operand in operands)
    is_approximate = name in APPROXIMATE or (is_complex and name in APPROXIMATE_IF_COMPLEX)
    for got, want in zip(results, wanted, strict=True):
        if is_approximate and want.dtype.kind in "fc":
            assert_close(got, want, COMPLEX_ULPS if is_complex else REAL_ULPS, atol)
        elif name in EXTREMA and want.dtype.kind in "fc":
            assert_close(got, want, ulps=0)
        else:
            assert_same(got, want)
