"""Grids, ranges, triangles, diagonals, coordinates and windows, against NumPy."""

import numpy as np
import pytest

import gpuarr as ga
from conformance import cases, check, check_kinds, check_refused, random_arrays
from fusion.observing import measured
from support import assert_same

SHAPES = {"s": (), "v": (5,), "w": (3,), "m": (3, 5), "q": (4, 4), "t": (3, 3, 3), "e": (0, 3)}


def arrays(dtype="float64"):
    return random_arrays(SHAPES, dtype)


@cases(
    *(f"tuple(np.meshgrid(v, w, m, {how}))" for how in ("", "indexing='ij'", "sparse=True")),
    "tuple(np.meshgrid(v)), tuple(np.meshgrid()), tuple(np.meshgrid(v, [1, 2], copy=False))",
    "x, y = np.meshgrid(v, w); x[0] = 1; x",
    *(f"np.diag(v, {k}), np.diag(m, {k}), np.diagflat(m, {k})" for k in (0, 2, -1)),
    "np.diag(v[:0], 2), np.diagflat(s)",
    *(f"np.tril(t, {k}), np.triu(m, {k}), np.tril(v, {k}), np.triu(e, {k})" for k in (0, 1, -9)),
    *(f"np.fill_diagonal({a}, {values}); {a}" for a in "mte" for values in ("1", "w[:2]", "v", [])),
    "tall = np.tile(m.T, (3, 1)); np.fill_diagonal(tall, w, wrap=True); tall",
    "np.fill_diagonal(m.T, 1, wrap=True); m",
    "np.diag_indices_from(t), np.tril_indices_from(m, 1), np.triu_indices_from(m, -1)",
    "np.tri(3, 4, 1, v.dtype), np.tri(2, dtype=v.dtype)",
    "np.indices((2, 3), v.dtype), np.indices((2, 1), v.dtype, True)",
    "np.fromfunction(lambda i, j, k: i * j + k, (2, 3), dtype=v.dtype, k=1)",
)
def test_structure(source):
    check_kinds(source, arrays)


@cases(
    *(f"np.{grid}[{key}]" for grid in ("mgrid", "ogrid") for key in (":4", "1:2:0.3", "-1:1:5j")),
    *(f"np.{grid}[{key}]" for grid in ("mgrid", "ogrid") for key in (":2, 3:0:-1", "0:1:3j, :2")),
    "np.mgrid[0:1:1j, 0:1:0.25], np.mgrid[:2,], np.mgrid[: np.asarray(3), :1]",
    "np.indices(()), np.indices((0, 2)), np.indices(map(int, '23')), np.diag_indices(3, 3)",
    "np.tril_indices(4, -1, 3), np.triu_indices(3, 1), np.triu_indices(0)",
    "np.eye(2, k=2**63), np.tri(2, k=2**62), np.tri(2, k=-(2**62))",
    "np.diag([1, 2], np.uint8(1))",
    "np.mask_indices(4, np.triu, 1)",
    "np.unravel_index(np.arange(24).reshape(2, 12), (2, 3, 4))",
    "np.unravel_index([5, 23], (2, 3, 4), 'F'), np.unravel_index(7, (3, 3))",
    "np.unravel_index(0, ()), np.unravel_index(np.asarray([3], 'uint8'), 300)",
    "np.unravel_index(2**40 + 5, (2**21, 2**21))",
    "np.ravel_multi_index(([0, 1], [[2], [0]]), (2, 3)), np.ravel_multi_index((1, 2), (2, 3))",
    "np.ravel_multi_index(np.asarray([[-1, 5], [7, -4]]), (2, 3), ('clip', 'wrap'), 'F')",
    "np.ravel_multi_index(np.asarray([[100], [100]], 'int8'), (101, 101))",
)
def test_exact_values(source):
    assert check(source)


@pytest.mark.parametrize("name", ["triu_indices", "tril_indices"])
@pytest.mark.parametrize("k", [0, 1])
def test_triangles_take_unsigned_sizes_and_offsets(name, k):
    # NumPy gets Python's integers, as it overflows on unsigned ones before 2.5.
    assert_same(ga.tri(np.uint8(3), k=np.uint8(k)), np.tri(3, k=k))
    got = getattr(ga, name)(np.uint8(3), np.uint8(k))
    for ours, theirs in zip(got, getattr(np, name)(3, k), strict=True):
        assert_same(ours, theirs)


@cases(
    *(f"np.logspace({how})" for how in ("0, 3, 7", "0, 1, 4, False, 2", "1, 2, 0", "0, 1j, 3")),
    "np.logspace(w / 50, 2, 4, axis=1), np.logspace(0, 2, 3, base=[2, 3], axis=-1)",
    "np.logspace(0.1, 2.1, 3, dtype='int32'), np.logspace(0, 1, 3, dtype='float32')",
    *(f"np.geomspace({how})" for how in ("1, 1000, 4", "-1, -8, 3, False", "1j, -9, 5", "2, 3, 1")),
    "np.geomspace(abs(w), 500, 4, axis=-1), np.geomspace(2, 9, 0)",
    "np.geomspace(1, 9, 3, dtype='float32'), np.geomspace(np.float32(1), np.float32(9), 3)",
    *(
        f"[np.{window}(n) for n in (-1, 0, 1, 2, 7, 64, 5.0)]"
        for window in ("bartlett", "blackman", "hamming", "hanning")
    ),
    "[np.kaiser(n, beta) for n in (0, 1, 2, 9) for beta in (0, 8.6)]",
)
def test_rounded_values(source):
    assert check(source, roundings=30, **arrays())


def test_geomspace_hits_its_ends():
    assert ga.geomspace(0.3, 20.3, 7)[::6].tolist() == [0.3, 20.3]


@cases(
    *("np.meshgrid(v, indexing='yx')", "np.diag(t)", "np.diag(s)", "np.indices((-1,))"),
    *(
        "np.fill_diagonal(v, 0)",
        "np.fill_diagonal(t[1:], 0)",
        "np.fill_diagonal(q, np.ones(2) * v)",
    ),
    *("np.diag_indices_from(m)", "np.tril_indices_from(t)", "np.geomspace(0, 1)", "np.triu(s)"),
    *(
        f"np.unravel_index({how})"
        for how in ("6, (2, 3)", "-1, 3", "1.0, 3", "0, 3, 'K'", "[0], ()")
    ),
    "np.unravel_index(0, (2**40, 2**40))",
    *(f"np.ravel_multi_index({how}, (2, 3))" for how in ((2, 0), (0, -1), (0,), (0.0, 1))),
    "np.ravel_multi_index((0, 0), (0, 3), 'wrap')",
)
def test_bad_arguments(source):
    check_refused(source, **arrays())


@pytest.mark.parametrize(
    "source", ["x, y = np.meshgrid(v, v); (x * y).sum()", "np.triu(v[:, None] - v, 1).sum()"]
)
def test_a_grid_that_is_only_reduced_is_never_stored(source):
    v = np.arange(4096) % 7
    *statements, last = source.split("; ")
    names = {"np": ga, "v": ga.asarray(v)}
    with measured() as cost:
        exec("".join(statements), names)
        total = int(eval(last, names))
        names.clear()
    assert cost.peak_bytes < v.size**2 * 4
    names = {"np": np, "v": v}
    exec("".join(statements), names)
    assert total == eval(last, names)
