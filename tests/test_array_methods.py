"""`flat`, changes in place, bytes, strides, and questions about types, against NumPy."""

import math

import numpy as np
import pytest

import gpuarr as ga
from conformance import cases, check, check_kinds, check_refused, random_arrays
from support import assert_same

SHAPES = {"s": (), "v": (6,), "w": (4,), "m": (4, 6), "t": (2, 4, 6), "e": (0, 6)}
KEYS = ["5", "-1", "2:9", "::-5", ":", "...", "[1, -2, 1]", "np.asarray([[0, 3]])", "np.asarray(2)"]


def arrays(dtype="float64"):
    return random_arrays(SHAPES, dtype)


@cases(
    *(f"m.flat[{key}], m.T.flat[{key}]" for key in KEYS),
    *(f"m.flat[{key}] = 1; t.T.flat[{key}] = 0; m" for key in KEYS),
    *(f"m.flat[{key}] = w; t.T.flat[{key}] = w; m" for key in KEYS[2:-1]),
    "m.T.flat[np.arange(24) % 3 == 0] = w; m.flat[np.arange(24) > 20]",
    "m.flat = w; t.T.flat = 1; v.flat = []; e.flat = 1; m",
    "m.flat[2:9][...] = 0; m.flat.copy()[...] = 0; m",
    "list(m.T.flat), len(t.flat), list(s.flat), list(e.flat), m.flat.base is m, m.flat == s",
    "i = m.flat; [next(i) for _ in range(8)]; i.index, i.coords, isinstance(i, np.flatiter)",
    "list(np.ndenumerate(m[:2].T))",
    "[m.tobytes(order) for order in 'CF'], s.tobytes(), e.tobytes(), m.T.copy('F').tobytes('A')",
    "m.byteswap().tobytes(), s.byteswap().tobytes(), e.byteswap().shape",
    "m.T.byteswap(True); swapped = m.tobytes(); m.byteswap(inplace=True) is m, swapped",
    "a = m.copy(); a.shape = 3, -1; a",
    *(
        f"a = m.copy({o!r}); a.resize({to}); a.shape, a"
        for o in "CF"
        for to in ("2, 12", (5, 7), 3)
    ),
    "a = m.copy(); b = a + a; a.resize(2); a, b",
    "m.setflags(write=False); m.flags.writeable",
    "a = m.copy('F'); a.flags.fnc, a.flags.forc, a.flags.contiguous, np.isfortran(a)",
    "a = np.require(m.T, None, 'CW'); a.flags.c_contiguous, a, np.require(m, complex, ['F', 'O'])",
    "a = m.copy(); np.require(a, None, 'CAWOE') is a, np.require(a[1:], None, 'O').flags.owndata",
)
def test_methods(source):
    check_kinds(source, arrays)


WINDOWS = "np.lib.stride_tricks.sliding_window_view"
STRIDED = "np.lib.stride_tricks.as_strided"


@cases(
    *(f"{WINDOWS}(t, {how})" for how in ("3, -1", "(1, 2, 3)", "(2, 3), (2, 2)", "0, 1", "6, 2")),
    f"{WINDOWS}(t + t, 2, 1)[:, ::2].max(-1), {WINDOWS}(v, 2).flags.writeable",
    f"{WINDOWS}(v, 2, writeable=True)[0] = 1; v",
    f"{STRIDED}(m, (3, 2, 2), (m.strides[0], 0, m.strides[1]))",
    f"{STRIDED}(m), {STRIDED}(e, (0,), (1,))",
    f"a = v.copy(); {STRIDED}(a[4:], (3,), (-2 * a.itemsize,)), {STRIDED}(a, (2, 3))",
    f"{STRIDED}(v, writeable=False).flags.writeable",
)
def test_stride_tricks(source):
    check_kinds(source, arrays)


@pytest.mark.parametrize(
    ("shape", "strides"),
    [((6,), (8,)), ((3,), (-8,)), ((2,), (4,)), ((2, 2), (8,)), ((3,), (2**62,)), ((-1,), (8,))],
)
def test_a_view_cannot_leave_its_memory_or_be_unaligned(shape, strides):
    with pytest.raises(ValueError, match=r"outside|multiples|do not go|negative"):
        ga.lib.stride_tricks.as_strided(ga.zeros(6)[1:], shape, strides)


@cases(
    "np.result_type(v, 1.0), np.result_type(s, 'int16', m), np.can_cast(v, 'float32')",
    "np.common_type(v, np.ones(1, 'float16'))",
    "np.min_scalar_type(v), np.min_scalar_type(np.asarray(300)), np.min_scalar_type(-3)",
    "[np.isscalar(x) for x in (v, s, v[0], v.sum(), 1, 'a', [1])]",
    "[np.iscomplexobj(x) for x in (v, [v, v], 1j)], np.isrealobj(v)",
    "np.iterable(v), np.iterable(s)",
    "np.shape([v, v]), np.ndim([s]), np.size(m, 1), np.size([m]), np.ndim(1)",
    "a = m.copy(); [np.shares_memory(a[:, :2], b) for b in (a, a[:, 2:], a.T[1], a.copy(), v)]",
    "a = m.copy(); np.may_share_memory(a[:, :2], a[:, 2:], -1), np.may_share_memory(a, a[1])",
    "np.einsum_path('ij,kj,k', m, m, w)",
    "np.array2string(m, 40, 2, separator=','), np.array2string(t, threshold=3, edgeitems=1)",
    "np.array_repr(m, precision=1), np.array_str(m, 30), np.array2string(v, sign='+')",
)
def test_questions_that_read_no_element_and_text(source):
    check_kinds(source, arrays)


@cases(
    *("m.flat[24]", "m.flat[w]", "m.flat[1, 2]", "m.flat[-25] = 0; m", "m.flat[[24]] = 0; m"),
    *("m.flat[0] = w; m", "np.broadcast_to(s, 2).flat[:] = 0; m", "m.shape = 5; m"),
    *("m.T[::2].resize(3)", "m[1:].resize(3)", "m.resize(-1)", "view = m[1:]; m.resize(3)"),
    *("np.require(m, None, 'CF')", "np.require(m, None, 'X')", "m.setflags(uic=True)"),
    *(f"{WINDOWS}(m, {how})" for how in ("2", "7, 1", "-1, 0", "(1, 1), 0", "2, 2")),
)
def test_bad_arguments(source):
    check_refused(source, **arrays())


def test_no_write_goes_to_a_hidden_copy():
    host, tricks = np.array([np.nan, 1, 2, 3]), ga.lib.stride_tricks
    with pytest.raises(ValueError, match="copy=False"):
        ga.nan_to_num(host, copy=False)
    with pytest.raises(TypeError, match="writes into a gpuarr array"):
        tricks.sliding_window_view(host, 2, writeable=True)
    with pytest.raises(ValueError, match="other strides"):
        tricks.as_strided(host[::2], (2,), (16,))
    assert not tricks.as_strided(host, (2,), (16,)).flags.writeable


def test_a_number_is_formatted_with_its_own_precision():
    assert check(
        "np.format_float_positional(v[0]), np.format_float_scientific(v[0])", v=np.float32([0.1])
    )


def test_a_shape_that_needs_a_copy_is_refused():
    x = ga.ones((2, 3)).T
    with pytest.raises(AttributeError, match="use reshape"):
        x.shape = 6
    assert x.shape == (3, 2)


def test_views_keep_the_old_elements_after_a_resize():
    x = ga.arange(4)
    view = x[1:]
    x.resize(6, refcheck=False)
    x += 1
    assert_same(x, np.array([1, 2, 3, 4, 1, 1]))
    assert_same(view, np.arange(1, 4))


def test_scalars_round_as_pythons_numbers_do():
    assert [f(ga.asarray([-2.5])[0]) for f in (math.trunc, math.floor, math.ceil)] == [-2, -3, -2]
    assert math.floor(ga.asarray([2**62 + 1]).sum()) == 2**62 + 1
    assert check("v[0].is_integer(), (v * 2)[0].is_integer(), v[0].as_integer_ratio()", v=[2.5])


@pytest.mark.parametrize("mode", ["raise", "call"])
def test_relying_on_floating_point_errors_warns(mode):
    with pytest.warns(UserWarning, match="does not detect"), ga.errstate(divide=mode):
        assert np.geterr()["divide"] == mode


@pytest.mark.filterwarnings("error")
def test_silencing_floating_point_errors_is_silent():
    with ga.errstate(all="ignore"):
        assert_same(ga.ones(1) / 0, np.ones(1) / 0)
