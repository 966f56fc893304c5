"""Differences, interpolation, statistics and polynomials, against NumPy."""

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from conformance import KINDS, cases, check, check_kinds, check_refused, random_arrays
from layouts import peak_bytes_of
from support import assert_same, random_array

SHAPES = {"s": (), "v": (7,), "w": (4,), "m": (4, 7), "n": (4, 7), "t": (3, 4, 7), "e": (0, 7)}
WIDE = ["int16", "int64", "float32", "float64", "complex128"]


def arrays(dtype="float64"):
    made = random_arrays(SHAPES, dtype)
    return made | {"x": np.array([0, 0.5, 2, 2.25, 4, 7, 7.5]), "k": np.arange(1, 8)}


@cases(
    *(f"np.diff(t, {how})" for how in ("", "0", "3", "9", "2, 1", "1, 0")),
    "np.diff(m, prepend=0), np.diff(m, 2, 0, n[:1], s), np.diff(v, append=[1, 2]), np.diff(e)",
    "np.ediff1d(m), np.ediff1d(v, w, s), np.ediff1d(v[:1], to_begin=m), np.ediff1d(e)",
    "np.ediff1d(v, to_end=[0.5])",
)
def test_differences(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.gradient(t, edge_order={order})" for order in (1, 2)),
    *(
        f"np.gradient(v, {step}, edge_order={n})"
        for step in (0.3, "x", "k", "x[2]")
        for n in (1, 2)
    ),
    "np.gradient(m, 2, x), np.gradient(t, x[:3], 2.5, axis=(0, -1), edge_order=2)",
    "np.gradient(m, 2), np.gradient(t, axis=1), np.gradient(v[:2]), np.gradient(v, list(range(7)))",
    "np.trapezoid(v), np.trapezoid(m, x), np.trapezoid(t, dx=0.5, axis=0), np.trapezoid(e, axis=0)",
    "np.trapezoid(t, n), np.trapezoid(m, x[:4], axis=0), np.trapezoid(m, n, axis=0)",
    *(f"np.average(t, {how})" for how in ("", "1", "-1, k", "(0, 2), keepdims=True")),
    *(f"np.average(t, {how}, returned=True)" for how in ("None", "1", "2, x", "weights=abs(t)")),
    "np.average(t, (2, 1), abs(m).T, keepdims=True), np.average(v, weights=k > 2)",
)
def test_calculus_and_averages(source):
    check_kinds(source, arrays, kinds=[*KINDS[1:4], *WIDE], roundings=20)


@cases(
    *(f"np.cov({how})" for how in ("v", "m", "m, n", "v, x", "m, v", "e", "m, bias=True")),
    *(f"np.cov(m, {how})" for how in ("rowvar=False", "n, False", "ddof=3", "dtype='complex64'")),
    *(
        f"np.cov(m, {how})"
        for how in ("fweights=k", "aweights=x", "fweights=k, aweights=x, ddof=2")
    ),
    "np.cov(m, aweights=x, ddof=0), np.cov(v, x, rowvar=False), np.cov(v[:1])",
    *(f"np.corrcoef({how})" for how in ("v", "m", "v, x", "m, n, False", "m[:1]")),
    "np.corrcoef(m.real, dtype='float32')",
)
def test_covariances(source):
    check_kinds(source, arrays, kinds=["bool", *WIDE], roundings=50)


@cases(
    "np.unwrap(t), np.unwrap(m, axis=0), np.unwrap(v, 5.0), np.unwrap(v[:1])",
    "np.unwrap(m, period=8), np.unwrap(m, period=7), np.unwrap(m, 30, period=12.5)",
    "np.unwrap(np.asarray([0, 2, 0, -2, 4], v.dtype), period=4)",
    "np.interp(t / 10, x, v), np.interp(x, x, v), np.interp(3, x, v), np.interp(e, x, v)",
    "np.interp(m, k, v, -1, 2), np.interp(m, [1], [5], right=0), np.interp(m, x, v * 1j + x, 1j)",
    "np.interp(m.real, x[::-1], v, period=9), np.interp(m.real, k, v * 1j, period=-11.5)",
    "np.interp([0, 1, 1.5, 2, 3], [0, 1, 1, 2, 2], v[:5])",
    "np.interp(np.linspace(-1, 7, 97), np.arange(7), v), np.interp(m.T, k, v, right=v[2])",
    "np.interp([np.nan, -np.inf, np.inf, 1], x, v), np.interp([np.nan], [1], v[:1])",
    "np.interp([0, 0.5, 1, 1.5, 2.5, 3.5], [0, 1, 2, 3, 4], [1, np.inf, np.inf, 2, np.nan])",
    "np.interp([0.5], [-np.inf, 1], [1, 1]), np.interp([0.5], [0, np.inf], [1, 2])",
)
def test_unwrap_and_interp(source):
    check_kinds(source, arrays, kinds=WIDE, roundings=20)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint64"])
def test_steps_of_unwrap_do_not_wrap_round_in_the_dtype(dtype):
    p = random_array(30, dtype)
    want = np.unwrap(p if newest_numpy.IS_INSTALLED else p.astype(float))
    assert_same(ga.unwrap(p), want, atol=1e-11)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_gradient_subtracts_large_coordinates_exactly(dtype):
    f, near = random_array(4), np.array([0, 1, 3, 8], dtype)
    for points in (near, near[::-1]):
        far = points + (np.iinfo(dtype).max - 8)
        want = np.gradient(f, far if newest_numpy.IS_INSTALLED else points)
        assert_same(ga.gradient(f, far), want, rtol=1e-14)
    assert_same(ga.gradient([0, 1], np.array([2**63 - 1, -(2**63)])), [-(2.0**-64)] * 2)


def test_i0_is_infinite_at_infinity():
    assert_same(ga.i0(np.float32([np.inf, -np.inf, np.nan])), np.float32([np.inf, np.inf, np.nan]))
    assert ga.isscalar(ga.i0(np.inf)) == np.isscalar(np.i0(1.0))


@cases(
    *(f"np.vander(w, {how})" for how in ("", "3", "1", "0", "5, True")),
    "np.polyval(w, m), np.polyval([1, 0.5, 2], v), np.polyval(w, 2), np.polyval([], v)",
    "np.polyval(m, v), np.polyval([w[0], 1], v), np.polyval([3], v)",
    "np.polyadd(v, w), np.polysub(w, v), np.polyadd(s, [1, 2]), np.polymul(v, w)",
    "np.polymul([0, 0, 1], w), np.polymul([0], w)",
    "np.polyder(v), np.polyder(v, 3), np.polyder(w, 5), np.polyder(w, 0)",
    "np.polyint(w), np.polyint(w, 2, 3), np.polyint(w, 2, [1, 2]), np.polyint(w, 0)",
    "np.polydiv(np.asarray([3, 5, 2, 1], v.dtype), [2, 1]), np.polydiv(w, v)",
    "np.polydiv(np.asarray([1, 3, 2], v.dtype), [1, 1])",
    "np.poly(w), np.poly([1 + 2j, 1 - 2j]), np.poly([])",
)
def test_polynomial_arithmetic(source):
    check_kinds(source, arrays, kinds=WIDE, roundings=20)


@cases(
    *(f"np.polyfit(x, {how})" for how in ("v, 2", "m.T, 3", "v, 0", "v, 1, w=k", "m.T, 1, w=x")),
    *(f"np.polyfit(k, {y}, 2, cov={cov!r})" for y in ("v", "m.T") for cov in (True, "unscaled")),
    "c, *rest = np.polyfit(x, v, 2, full=True); (c, rest[0], int(rest[1]), *rest[2:])",
    "np.poly(m[:, :4].astype(complex) * (1 + 1j))",
    "np.sort_complex(np.roots(w).round(3)), np.roots([0, 0]), np.roots([0, 2, 0, 0])",
)
def test_fits_and_roots(source):
    check_kinds(source, arrays, kinds=["int64", "float64", "complex128"], roundings=10**4)


def test_roots_are_real_where_they_can_be():
    assert_same(ga.sort(ga.roots([1, -3, 2, 0])), np.array([0.0, 1, 2]), atol=1e-14)


def test_a_poor_fit_warns():
    with pytest.warns(np.exceptions.RankWarning):
        ga.polyfit(ga.asarray([1.0, 1, 1]), [1, 2, 3], 1)


def test_poly1d_evaluates_on_the_device():
    x, y = np.arange(9.0), random_array(9)
    ours = ga.poly1d(ga.polyfit(ga.asarray(x), y, 2))
    theirs = np.poly1d(np.polyfit(x, y, 2))
    for change in (
        lambda xp, p: p,
        lambda xp, p: p.deriv() * 2 + p,
        lambda xp, p: xp.polyint(xp.polymul(p, p)),
        lambda xp, p: xp.polydiv(p, [1, 2])[0],
        lambda xp, p: xp.polyval(p, p),
    ):
        assert_same(change(ga, ours)(ga.asarray(x)), change(np, theirs)(x), rtol=1e-9)


@cases(
    *("np.diff(s)", "np.diff(v, -1)", "np.diff(v, axis=1)", "np.diff(m, prepend=v)"),
    *(
        f"np.gradient({how})"
        for how in ("v[:1]", "v, w", "m, 1, 2, 3", "v, edge_order=3", "m, m, m")
    ),
    *("np.gradient(v[:2], edge_order=2)", "np.gradient(v > 0)", "np.trapezoid(v, w)"),
    *(f"np.average({how})" for how in ("m, weights=v", "m, 0, v", "v, weights=0 * v", "m, 2")),
    *(f"np.cov({how})" for how in ("t", "m, w", "m, ddof=0.5", "m, fweights=x", "m, aweights=w")),
    *("np.cov(m, fweights=-k)", "np.cov(m, aweights=-k)"),
    *(f"np.interp({how})" for how in ("v, x, w", "v, [], []", "v, m, m", "v * 1j, x, v")),
    *("np.interp(v, x, v, left=[1])", "np.interp(v, x, v, right=1j)", "np.interp(v, x, v, '3')"),
    *("np.interp(v, x, v, period=0)", "np.vander(m)", "np.roots(m)", "np.poly(m)"),
    *(f"np.polyfit({how})" for how in ("x, v, -1", "m, v, 1", "x, w, 1", "x, v, 1, w=w")),
    *("np.polyfit(x, v, 6, cov=True)", "np.polyder(v, -1)", "np.polyint(v, 3, [1, 2])"),
)
def test_bad_arguments(source):
    check_refused(source, **arrays())


def test_interp_takes_no_memory_but_its_result():
    x, xp = ga.asarray(np.ones(2**20, "int8")), ga.arange(3.0)
    peak, result = peak_bytes_of(lambda: ga.interp(x, xp, xp))
    assert peak < 1.1 * result.nbytes
    assert_same(result, np.ones(2**20))


def test_interp_of_many_points():
    rng = np.random.default_rng(0)
    points = {"x": rng.normal(size=50_000), "xp": np.sort(rng.normal(size=3000))}
    assert check("np.interp(x, xp, np.sin(xp))", roundings=20, **points)
