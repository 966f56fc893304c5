"""Choosing, comparing and classifying elements, sets and bits, against NumPy."""

import numpy as np

from conformance import KINDS, cases, check, check_kinds, check_refused, random_arrays

SHAPES = {"s": (), "v": (6,), "w": (4,), "m": (4, 6), "n": (4, 6), "t": (2, 4, 6), "e": (0, 6)}
ODD = [0.0, -0.0, 1.5, -2.5, np.nan, np.inf, -np.inf]


def arrays(dtype="float64"):
    made = random_arrays(SHAPES, dtype)
    odd = np.array(ODD if np.dtype(dtype).kind in "fc" else [0, 1, 2, 3, 100, 5, 0], dtype)
    if odd.dtype.kind == "c":
        odd.imag = ODD[::-1]
    numbers = np.arange(24).reshape(4, 6) * 5 % 3
    return made | {"odd": odd, "i": numbers, "c": numbers == 1, "d": numbers[0] > 0}


@cases(
    "np.select([c, d], [m, v], s), np.select([d, c], [2.5, m], -1)",
    "np.select([c], [1.5], s), np.select([c, d], [1, 2]), np.select([c], [m * 1.0])",
    "np.select([True], [s]), np.select(np.stack([c, ~c]), t)",
    "np.choose(i, [m, v, 1]), np.choose(c, t), i.choose([1, 2.5, s]), i.choose(m, n, v)",
    "np.choose(i * 3 - 2, t, mode='wrap'), np.choose(i - 1, t, mode='clip'), np.choose(1, v)",
    "np.choose(i, [v, n, s], out=m) is m",
    "np.choose(np.arange(60), list(np.tile(v, 10)))",
    "np.piecewise(m, [c, i == 2], [lambda x: x + x, 1]), np.piecewise(v, d, [1, np.conj])",
    "np.piecewise(m, [c], [lambda x, k, j: x * k * j, 0], 2, j=3), np.piecewise(s, True, [1])",
    *(f"np.copyto(m, {how})" for how in ("v", "1", "True", "1.5", "n, where=c", "s, where=d")),
    *(f"np.copyto(m, {how})" for how in ("i, 'unsafe', [True] * 6", "1, where=False", "300")),
    "np.copyto(m[1:], m[:-1], where=d)",
    *(
        f"np.{f}(m, c, {values})"
        for f in ("putmask", "place")
        for values in ("w", "1", "t", [1, 0])
    ),
    "np.putmask(m.T, c.ravel(), v), np.putmask(n, c, []), np.place(t[0].T, c.T, w)",
    "np.putmask(m, c, m[0, 0]), np.place(n, c & ~c, [])",
)
def test_choosing(source):
    check_kinds(source, arrays)


@cases(
    "np.isclose(odd[:, None], odd), np.isclose(odd[:, None], odd, equal_nan=True)",
    "np.isclose(m, n, 0.5), np.isclose(m, v, 0, abs(n)), np.isclose(m, 3, atol=50)",
    "np.isclose(1, odd), np.isclose(odd, np.inf), np.isclose(s, s), np.isclose(1, 1.0)",
    "np.isclose(odd, np.nan, equal_nan=True)",
    "np.allclose(m, m), np.allclose(m, n), np.allclose(odd, odd), np.allclose(e, 1)",
    "[np.array_equal(a, b) for a in (m, odd, s, e) for b in (m, n, odd, s, v, m.tolist())]",
    "np.array_equal(odd, odd, True), np.array_equal(v, None), np.array_equal(v, [[1], [2, 3]])",
    "np.array_equal(['a'], ['a']), np.array_equal(v, 'a')",
    "np.array_equiv(v, np.tile(v, (2, 1))), np.array_equiv(v, w), np.array_equiv(m, v)",
    "np.nan_to_num(odd), np.nan_to_num(odd, nan=1, posinf=2, neginf=-3), np.nan_to_num(odd[4])",
    "np.nan_to_num(odd, copy=False) is odd",
    *(f"np.{f}(odd)" for f in ("isposinf", "isneginf", "iscomplex", "isreal", "real_if_close")),
    "np.isposinf(odd[:6], d) is d",
    "np.real_if_close(v + 1e-20j), np.real_if_close(v.real + 0.01j, 0.1)",
    "np.fix(odd * 1.0), np.fix(s * 1.0)",
    "np.asarray_chkfinite(m), np.asanyarray(m) is m",
)
def test_comparing_and_classifying(source):
    check_kinds(source, arrays)


@cases(
    "np.angle(odd), np.angle(m, True), np.angle(s)",
    "np.sinc(m / 64), np.sinc(odd[:2]), np.sinc(s * 0)",
    "np.i0(m / 20), np.i0(odd[:3])",
    *(f"np.emath.{f}(m), np.emath.{f}(abs(m) / 200)" for f in ("sqrt", "log", "log2", "log10")),
    *(f"np.emath.{f}(m), np.emath.{f}(m / 200)" for f in ("arccos", "arcsin", "arctanh")),
    # A Python base widens the result, but the logarithms have only the precision of `m`.
    "r = np.emath.logn(2, m * 1.0); r.dtype, r.astype(np.emath.log(m * 1.0).dtype)",
    "np.emath.power(w, 2), np.emath.power(abs(w.real), [-1, 2, 0, 1])",
)
def test_rounded_functions(source):
    check_kinds(source, arrays, kinds=[k for k in KINDS if k != "bool"], roundings=16)


@cases(
    *(f"np.{f}(t, m), np.{f}(v, [1, 0]), np.{f}(e, v)" for f in ("union1d", "intersect1d")),
    *(f"np.{f}(t, m), np.{f}(v, [1, 0]), np.{f}(e, e)" for f in ("setdiff1d", "setxor1d")),
    *(
        f"np.{f}(np.unique(t)[::-1], np.unique(m), True)"
        for f in ("intersect1d", "setdiff1d", "setxor1d")
    ),
    *(f"np.{f}(odd[2:].real, odd[3:].real)" for f in ("intersect1d", "setdiff1d", "setxor1d")),
    "np.intersect1d(t, np.append(m, t[1]), return_indices=True)",
    "np.sort_complex(m)",
    *(f"np.packbits(t, {how})" for how in ("", "0", "-1, 'little'", "1")),
    "np.packbits(e, 0), np.packbits(e, 1), np.packbits(s)",
    *(
        f"np.unpackbits(i.astype('uint8') * 77, {how})"
        for how in ("", "0", "1, 5", "1, -3", "0, 40")
    ),
    "np.unpackbits(np.asarray([[6, 200]], 'uint8'), -1, None, 'little')",
    "np.apply_along_axis(lambda x, k: x[:2] * k, 1, t, 2), np.apply_along_axis(np.max, 0, t)",
    "np.apply_along_axis(np.diag, -2, t), np.apply_along_axis(len, 0, v)",
    "np.apply_over_axes(np.max, t, [0, -1]), np.apply_over_axes(np.flip, t, 1)",
)
def test_sets_bits_and_callbacks(source):
    check_kinds(source, arrays)


@cases(
    *("np.select([c], [m, n])", "np.select([], [])", "np.select([i], [m])", "np.select([c], [w])"),
    *("np.choose(i, t)", "np.choose(i - 1, m)", "np.choose(m, t)", "np.choose(i, [])"),
    *("np.choose(c, t, mode='x')", "np.piecewise(m, [c], [1, 2, 3])"),
    *(f"np.copyto({how})" for how in ("i, m", "i, 1.5", "v, m", "v, 1, where=c", "m, 1, where=i")),
    *("np.copyto([1], v)", "np.copyto(np.broadcast_to(s, 2), 1)", "np.putmask(m, d, 1)"),
    *("np.putmask(i, c, m)", "np.place(m, c, [])", "np.place(m, d, 1)", "np.isclose(v, w)"),
    *("np.isposinf(v * 1j)", "np.i0(v * 1j)", "np.asarray_chkfinite(odd)", "np.packbits(v)"),
    *("np.packbits(c, 2)", "np.packbits(c, bitorder='x')", "np.unpackbits(i)"),
    *("np.unpackbits(c.astype('uint8'), 0, -33)", "np.apply_along_axis(np.sum, 1, e)"),
    "np.apply_over_axes(lambda a, axis: a.sum(), t, 0)",
)
def test_bad_arguments(source):
    check_refused(source, **arrays())


def test_the_lowest_integer_is_close_to_itself():
    assert check("np.isclose(a, a), np.isclose(a + 1, a, 0.1)", a=np.array([-128], "int8"))
