"""Conversions between every pair of dtypes."""

import warnings

import numpy as np
import pytest

import gpuarr as ga
from support import ALL_DTYPES, COMPLEX_DTYPES, INTEGER_DTYPES, assert_same, random_array
from ufunc_cases import special_values


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, and ComplexWarning
@pytest.mark.parametrize("source", ALL_DTYPES)
def test_every_pair_of_dtypes(source):
    values = np.concatenate([special_values(source), random_array(300, source)])
    for target in ALL_DTYPES:
        a = values
        if target in INTEGER_DTYPES and a.dtype.kind in "fc":
            info, real = np.iinfo(target), a.real.astype(float)
            a = a[(real > info.min - 1) & (real < info.max)]
        assert_same(ga.asarray(a).astype(target), a.astype(target))


# NumPy's answers depend on the processor here, so those of x86-64 are written out.
@pytest.mark.parametrize("source", ["float32", "float64"])
@pytest.mark.parametrize(
    ("target", "want"),
    [
        ("int8", [0, 0, 0, -1, 44, 0, 0]),
        ("uint8", [0, 0, 0, 255, 44, 0, 0]),
        ("uint16", [0, 0, 0, 65535, 300, 0, 0]),
        ("int32", [-(2**31)] * 3 + [-1, 300] + [-(2**31)] * 2),
        ("uint32", [0, 0, 0, 2**32 - 1, 300, 2**31, 0]),
        ("int64", [-(2**63)] * 3 + [-1, 300, 3 * 2**31, -(2**63)]),
        ("uint64", [2**63, 0, 2**63, 2**64 - 1, 300, 3 * 2**31, 3 * 2**62]),
    ],
)
def test_floats_that_do_not_fit_an_integer(source, target, want):
    x = ga.asarray([np.nan, np.inf, -np.inf, -1.5, 300.5, 3.0 * 2**31, 3.0 * 2**62], source)
    assert_same(x.astype(target), np.array(want, target))


@pytest.mark.parametrize("wide", ["float32", "float64"])
def test_float16_widens_exactly_and_narrows_with_one_rounding(wide):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = np.sort(halves[np.isfinite(halves)])
    exact = halves.astype(wide)
    assert_same(ga.asarray(halves).astype(wide), exact)
    ties = (exact[1:] + exact[:-1]) / 2
    for a in (ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)):
        assert_same(ga.asarray(a).astype("float16"), a.astype("float16"))


def test_large_integers_round_once_to_float32():
    a = np.array([2**62 + 2**38 + 1, 2**63 + 2**39 + 1, 2**64 - 1], np.uint64)
    assert_same(ga.asarray(a).astype("float32"), a.astype("float32"))


def test_any_nonzero_byte_casts_as_true():
    x = ga.asarray([0, 1, 2, 255], "uint8").view(bool)
    for dtype in ALL_DTYPES[1:]:
        assert_same(x.astype(dtype), np.array([0, 1, 1, 1], dtype))


@pytest.mark.parametrize("dtype", COMPLEX_DTYPES)
def test_complex_warning_comes_only_when_imaginary_parts_are_lost(dtype):
    z, out = ga.asarray([1 + 2j, 3j], dtype), ga.zeros(2)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_same(z.astype(bool), [True, True])
        with pytest.raises(np.exceptions.ComplexWarning):
            out[:] = z
    assert_same(out, [0.0, 0.0])
    with pytest.warns(np.exceptions.ComplexWarning):
        assert_same(z.astype(int), [1, 0])


def test_astype_in_any_order_is_contiguous():
    x = ga.ones((4, 6)).T
    assert x.astype(float, "A", copy=False) is x
    assert x[::2].astype(float, "A", copy=False).flags.c_contiguous
