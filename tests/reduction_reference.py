"""NumPy's answer to a reduction, and how close to it gpuarr must come."""

import warnings

import numpy as np

import gpuarr as ga
from support import assert_same

ROUNDED = ["sum", "prod", "mean", "var", "std"]
EXACT = ["min", "max", "ptp", "argmin", "argmax", "any", "all", "count_nonzero"]
NAN_VARIANTS = [f"nan{name}" for name in [*ROUNDED, "min", "max", "argmin", "argmax"]]
REDUCTIONS = ROUNDED + EXACT + NAN_VARIANTS


def quietly(function, *args, **keywords):
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return function(*args, **keywords)


def check_reduction(name, host, array, **keywords):
    """Compare with NumPy: exactly if nothing is rounded, or else with it in extended precision."""
    ours, numpys = getattr(ga, name), getattr(np, name)
    try:
        want = np.asarray(quietly(numpys, host, **keywords))
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        np.testing.assert_raises(kind, quietly, ours, array, **keywords)
        return
    got = quietly(ours, array, **keywords)
    statistic = name.removeprefix("nan")
    if want.dtype.kind not in "fc":
        assert_same(got, want)
        return
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    if statistic not in ROUNDED:
        # NumPy leaves open which of two zeros is the larger, and which part of a NaN is NaN.
        np.testing.assert_array_equal(got.get(), want)
        return

    if "dtype" in keywords and not np.can_cast(host.dtype, keywords["dtype"], "same_kind"):
        host = quietly(host.astype, keywords["dtype"])
    if host.dtype.kind in "iu":
        host = host.astype(np.float64)  # as NumPy does, before any arithmetic
    precise = host.astype(np.clongdouble if host.dtype.kind == "c" else np.longdouble)
    keywords.pop("dtype", None)
    exact = quietly(numpys, precise, **keywords)
    # Terms can cancel, so a sum's error is bounded by the sum of their sizes.
    if "initial" in keywords:
        keywords["initial"] = abs(keywords["initial"])
    scale = quietly(numpys, abs(precise), **keywords) if statistic in ("sum", "mean") else exact
    steps = 4 + (host.size / max(want.size, 1) if statistic == "prod" else 0)
    limits = np.finfo(want.dtype)
    bound = np.asarray(steps * float(limits.eps) * abs(scale) + float(limits.smallest_subnormal))
    got, rounded = got.get(), quietly(np.asarray(exact).astype, want.dtype)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(np.isfinite(got), finite)
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(got[~finite], rounded[~finite])
    np.testing.assert_array_less(abs(got[finite] - np.asarray(exact)[finite]), bound[finite])
