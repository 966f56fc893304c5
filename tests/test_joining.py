"""Joining, splitting, rearranging, editing and padding, against NumPy."""

import numpy as np
import pytest

import gpuarr as ga
import newest_numpy
from conformance import cases, check, check_kinds, check_refused, random_arrays
from fusion.observing import measured
from support import assert_same, assert_same_layout, random_array
from ufunc_cases import outcome

SHAPES = {"s": (), "v": (6,), "w": (4,), "m": (4, 6), "n": (4, 6), "t": (2, 4, 6), "e": (0, 6)}


def arrays(dtype="float64"):
    return random_arrays(SHAPES, dtype)


@cases(
    *(f"np.concatenate((m, n, m), {axis})" for axis in (0, 1, -1, None)),
    "np.concat([e, m, e])",
    "np.concatenate([v, [1, 2], np.ones(2, 'float32')])",
    "np.concatenate(t)",
    "np.concatenate([v, 3], None)",
    "np.concatenate([v, 3.5, s], None)",
    "np.concatenate([v, w], dtype='complex128')",
    "np.concatenate([v.real, w.real], dtype='int16', casting='unsafe')",
    "np.concatenate([v, w], dtype='float32')",
    "out = np.zeros(20, 'complex128'); np.concatenate([v, w], 0, out[::2]); out",
    "out = np.empty((2, 6), v.dtype); np.stack([v, v], out=out) is out",
    *(f"np.stack([m, n, m], {axis})" for axis in (0, 1, 2, -1, -3)),
    "np.stack([s, s, v[0]])",
    "np.stack([e, e], 1)",
    *(f"np.hstack({parts})" for parts in ("[v, w, 1]", "(m, n)", "[t, t]", "t", "[s]")),
    *(f"np.vstack({parts})" for parts in ("[v, m]", "[s, s]", "[t, t]", "[e, v]")),
    *(f"np.dstack({parts})" for parts in ("[v, v]", "[m, n]", "[t, t]", "[s, s]")),
    *(f"np.column_stack({parts})" for parts in ("[w, m, w]", "[v, v]", "[s, s]", "[v[:0], v[:0]]")),
    *(f"np.append({arguments})" for arguments in ("m, v", "m, n, 1", "v, 1", "[], v", "v, []")),
    *(f"np.block({nest})" for nest in ("[[m, n], [n, m]]", "[v, w, 1]", "[[v], [m]]", "m", "[s]")),
    "np.block([[[t, t]], [[m, n]]])",
    "np.block([[m[:, :2], n], [n[:1], m[:1, :2]]])",
    *(f"np.r_[{key}]" for key in ("v, 0, w", "1:4, v", "0:1:5j, v", "m, n", "'1', m, n", "v")),
    *(f"np.r_['{how}', v, v]" for how in ("0,2", "1,2,0", "0,3,1", "-1,3,-2", "0,2,-1")),
    *(f"np.c_[{key}]" for key in ("v, v", "w, m", "0:4, w", "s, 1, 2", "t, t")),
    "np.r_[v, 0.5]",
    "np.r_[[1, 2], v[0]]",
)
def test_joining(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.split(m, {cuts}, 1)" for cuts in (1, 3, [2, 3], [4, 2, 9], [], [-2], "np.arange(1, 3)")),
    *(f"np.array_split(v, {count})" for count in (4, 9, "np.asarray(2)")),
    "np.hsplit(v, 2), np.hsplit(t, 2), np.vsplit(m, 2), np.dsplit(t, [1])",
    "np.unstack(t, axis=-2), np.unstack(v)",
    "np.split(m, 2)[1][...] = 1; m",
    "np.atleast_1d(s), np.atleast_2d(s, v, t), np.atleast_3d(s, v, m, t), np.atleast_1d()",
    "np.broadcast_arrays(s, v, m[:, :1], t)",
    "np.permute_dims(t, (2, 0, 1))",
    "b = np.broadcast(v, m); b.shape, b.size, b.ndim, b.numiter, list(b)[7]",
)
def test_splitting_and_shapes(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.flip(t, {axis})" for axis in (None, 0, -1, (0, 2), ())),
    "np.flip(s), np.fliplr(m), np.flipud(v)",
    *(f"np.rot90(t, {k}, {axes})" for k in (-1, 0, 1, 2, 7) for axes in ((0, 1), (-1, 0))),
    "[np.rollaxis(t, axis, start) for axis in range(-3, 3) for start in range(-3, 4)]",
    *(f"np.roll(t, {how})" for how in ("1", "-50", "2, 1", "0, 1", "(1, -2), (0, 2)", "(1, 2)")),
    *(f"np.roll(t, {how})" for how in ("1, (0, 1, 2)", "(1, 2), (2, 2)", "np.asarray(3), -1")),
    "np.roll(v, 10**30), np.roll(v, 10**30, 0), np.roll(v, 2.0)",
    "np.roll(e, 1, 0), np.roll(e, 1), np.roll(s, 1)",
    *(f"np.tile(m, {reps})" for reps in (1, 2, (2, 1), (2, 1, 3), (0, 2), ())),
    "np.tile(s, 3), np.tile(e, 2), np.tile(v, np.asarray([2, 2]))",
    "np.tile(m, 1)[...] = 1; m",
    *(f"np.resize(m, {shape})" for shape in (5, (7, 9), (0, 2), ())),
    "np.resize(e, (2, 2))",
)
def test_rearranging(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.delete(m, {index}, 1)" for index in (0, -1, [1, 1, -2], [], "np.asarray(2)", "v != 0")),
    *(f"np.delete(m, np.s_[{key}], 1)" for key in ("1:3", "::2", "4:1:-1", "3:3", ":", "::-4")),
    "np.delete(t, [[0, 5], [7, 9]]), np.delete(s, 0)",
    *(f"np.insert(m, {at}, 1, 1)" for at in (0, 6, -1, [1, 1, 0], [], [3], "np.s_[::2]", [-1, 6])),
    "np.insert(m, 2, w, 1), np.insert(m, [2], w[:, None], 1), np.insert(m, 1, n, 0)",
    "np.insert(m, np.asarray(2), w, 1), np.insert(v, 2, w), np.insert(v, [4, 0, 4, 2], w)",
    "np.insert(m, 3, 1.5), np.insert(e, 0, v, 0)",
    "v[:2] = v[-1] = 0; [np.trim_zeros(v, trim) for trim in ('f', 'b', 'fb')]",
    "np.trim_zeros(np.zeros_like(v)), np.trim_zeros([0, 1, 0])",
    "m[0] = m[:, -2:] = 0; np.trim_zeros(m), np.trim_zeros(m, axis=1), np.trim_zeros(m, 'f', 0)",
)
def test_editing(source):
    check_kinds(source, arrays)


MODES = ["edge", "wrap", "reflect", "symmetric", "constant", "maximum", "minimum"]


@cases(
    *(
        f"np.pad(t, {width}, {mode!r})"
        for mode in MODES
        for width in (1, ((0, 9), (13, 2), (1, 0)))
    ),
    *(f"np.pad(m[:1, :2], (7, 12), {mode!r})" for mode in MODES),
    "np.pad(m, 2, constant_values=1), np.pad(m, [[1], [2]], constant_values=((1, 2), (3, 4)))",
    "np.pad(m, (1, 2), constant_values=(1.5, 2)), np.pad(m, 1, constant_values=v[0])",
    "np.pad(m, np.asarray([1, 2])), np.pad(e, 1), np.pad(s, 1)",
    "np.pad(e, ((0, 0), (1, 1)), 'edge')",
    "np.pad(m, 2, 'maximum', stat_length=((1, 2), (9, 3)))",
    "np.pad(m, 1, constant_values=-1)",
    "np.pad(m, 2, 'empty')[2:-2, 2:-2]",
    "np.pad(m, (1, 2), lambda line, width, axis, k: line[: width[0]].fill(axis + k['x']), x=1)",
)
def test_padding_with_copies(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.pad(m, (2, 3), {mode!r})" for mode in ("mean", "median", "linear_ramp")),
    "np.pad(m, 3, 'median', stat_length=3), np.pad(m, 1, 'mean', stat_length=(1, 2))",
    "np.pad(m, ((4, 0), (2, 8)), 'linear_ramp', end_values=(5, -3))",
    *(
        f"np.pad(m, {width}, {mode!r}, reflect_type='odd')"
        for mode in ("reflect", "symmetric")
        for width in (2, (17, 30))
    ),
)
def test_padding_with_arithmetic(source):
    check_kinds(source, arrays, kinds=["int64", "float32", "float64", "complex128"], roundings=20)


def test_padding_some_axes_by_name():
    m = random_array((3, 4, 5))
    assert_same(ga.pad(m, {0: 1, -1: (2, 3)}), np.pad(m, ((1, 1), (0, 0), (2, 3))))


@cases(
    *(f"np.concatenate({parts})" for parts in ("[]", "[s, s]", "[v, m]", "[m, m.T]", "[m], 2")),
    "np.concatenate(x for x in (v, w))",
    "np.concatenate([v, w], out=np.empty(9))",
    "np.concatenate([v, w], out=np.empty(10, int))",
    "np.concatenate([v, w], out=np.empty(10), dtype=float)",
    "np.concatenate([v, w], out=np.broadcast_to(s, 10))",
    *(f"np.stack({parts})" for parts in ("[]", "[v, w]", "[v, v], 2", "{1: v}.values()")),
    *(f"np.block({nest})" for nest in ("[]", "(v, w)", "[v, [w]]", "[[m], [w]]", "[[v], []]")),
    *(f"np.r_[{key}]" for key in ("v, '0'", "'x', v", "v, m")),
    *(f"np.split({how})" for how in ("v, 4", "v, 0", "v, 2, 1")),
    *("np.array_split(v, 0)", "np.vsplit(v, 2)", "np.dsplit(m, 2)", "np.unstack(s)"),
    *("np.flip(m, 2)", "np.fliplr(v)", "np.rot90(v)", "np.rot90(m, 1, (0, 0))"),
    *("np.roll(m, 1, 2)", "np.roll(m, [[1]], 0)", "np.roll(m, (1, 2, 3), (0, 1))"),
    *("np.rollaxis(m, 0, 3)", "np.tile(m, -1)", "np.tile(m, 1.5)", "np.resize(m, -1)"),
    *(f"np.delete(v, {index})" for index in (6, [-7], [0.5], [True], "0, 1")),
    *(f"np.insert(v, {index}, 0)" for index in (7, -7, [0, 9], [[1, 2]])),
    *(f"np.pad(m, {how})" for how in ("-1", "1.5", "(1, 2, 3)", "1, 'odd'", "1, end_values=1")),
    *("np.pad(e, 1, 'edge')", "np.pad(m, 1, 'maximum', stat_length=0)", "np.trim_zeros(v, 'x')"),
    "np.broadcast_arrays(v, w)",
)
def test_bad_arguments(source):
    check_refused(source, **arrays())


@pytest.mark.parametrize("order", ["C", "F"])
@cases(
    *("np.concatenate([m, m])", "np.concatenate([m, m.T.copy().T], 1)", "np.stack([m, m], 1)"),
    *("np.roll(m, 1, 0)", "np.roll(m, 1)", "np.pad(m, 1)", "np.tile(m, 2)"),
    *("np.delete(m, 1, 0)", "np.insert(m, 1, 0, 0)", "np.block([[m], [m]])"),
)
def test_results_have_numpys_memory_order(source, order):
    m = np.array(random_array((4, 6)), order=order)
    got, want = (eval(source, {"np": xp, "m": xp.asarray(m)}) for xp in (ga, np))
    assert_same_layout(got, want)


@pytest.mark.parametrize(
    ("source", "launches"),
    [
        ("np.concatenate([a * 2, a + 1], 1)", 2),
        ("np.append(a.T * 2, a.T)", 2),
        ("np.stack([a * 2, a + 1])", 2),
        ("np.block([[a * 2, a], [a, a + 1]])", 4),
        ("np.roll(a * 2, 1, 0)", 2),
        ("np.roll(a * 2, (1, 1), (0, 1))", 4),
        ("np.pad(a * 2, 1)", 5),
        ("np.pad(a * 2, ((1, 1), (0, 0)), 'wrap')", 3),
        ("np.tile(a * 2, (2, 2))", 1),
        ("np.diff(a * 2, 2)", 1),
        ("np.gradient(a, axis=0)", 3),
        ("np.linalg.norm(a * 2 - a, axis=0)", 2),
    ],
)
def test_inner_loop_functions_store_nothing_but_their_result(source, launches):
    host = random_array((1024, 1024), "float32")
    a = ga.asarray(host)
    with measured() as cost:
        result = eval(source, {"np": ga, "a": a})
    assert cost.peak_bytes < result.nbytes + a.nbytes // 2
    if ga.default_device().type == "cpu":  # a GPU may reduce a tile at a time
        assert cost.launches == launches
    assert_same(result, eval(source, {"np": np, "a": host}), rtol=1e-5)


def test_a_later_write_leaves_a_result_alone():
    source = "r = np.tile(m, 2), np.roll(m, 1), np.stack([m]), np.resize(m, 3); m[...] = 0; r"
    assert check(source, **arrays())


def test_host_parts_go_to_the_device_of_ours():
    x = ga.ones(2, device="cpu")
    for joined in (ga.hstack([[0], x]), ga.r_[0:2, x], ga.block([np.ones(1), x]), ga.append(0, x)):
        assert joined.device == "cpu"


@pytest.mark.parametrize("casting", ["no", "equiv"])
def test_strict_casting_takes_a_python_number_only_in_its_own_dtype(casting):
    for dtype in ("int8", "int64", "float32", "float64"):
        for number in (1, 1.0):
            parts = [np.ones(2, dtype), number]
            theirs = parts if newest_numpy.IS_INSTALLED else list(map(np.asarray, parts))
            want = outcome(np.concatenate, theirs, None, casting=casting)
            assert outcome(ga.concatenate, parts, None, casting=casting) == want, parts
