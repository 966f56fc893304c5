"""A reduction gives the same bits whether its operand is stored, interpreted or compiled."""

import numpy as np
import pytest

import gpuarr as ga
from fusion.observing import check_executors_agree
from reduction_reference import REDUCTIONS

# Shapes and axes for each of the GPU's kernels. In float64 the larger ones are of several MiB,
# which the interpreter reduces in several tiles.
GEOMETRIES = {
    "whole array in spans": ((700_001,), None),
    "rows in spans": ((3, 230_003), 1),
    "rows": ((2300, 301), 1),
    "short rows": ((40_001, 17), 1),
    "columns in spans": ((20_011, 35), 0),
    "wide columns": ((37, 19_001), 0),
    "columns of slices": ((150, 130, 36), 1),
    "thin rows": ((140_001, 5), 1),
    "thin columns": ((7, 100_003), 0),
    "thin slices": ((6001, 40, 3), 1),
    "separate axes": ((41, 130, 131), (0, 2)),
    "one small block": ((5, 77), 1),
}
# One geometry for each kernel, in a size that tests the reducer and not the tiles.
SMALL_GEOMETRIES = [((3, 9001), 1), ((1500, 35), 0), ((1001, 5), 1)]


def normal(shape):
    return ga.asarray(np.random.default_rng(0).normal(size=shape))


def cancelling(shape, axis):
    """Huge pairs cancel along `axis`, so that even a compensated sum shows its order."""
    rng = np.random.default_rng(0)
    axes = np.arange(len(shape)) if axis is None else np.atleast_1d(axis)
    values = np.empty(shape)
    moved = np.moveaxis(values, axes, range(-len(axes), 0))
    rows = rng.normal(size=moved.shape).reshape(-1, np.take(shape, axes).prod())
    pairs = (rows.shape[1] - 1) // 2
    rows[:, :pairs] *= 2.0 ** rng.integers(0, 100, (len(rows), pairs))
    rows[:, pairs : 2 * pairs] = -rows[:, :pairs]
    moved[...] = rng.permuted(rows, axis=1).reshape(moved.shape)
    return ga.asarray(values)


def near_one(shape, dtype, seed=0):
    """Numbers whose product neither overflows nor vanishes."""
    parts = np.random.default_rng(seed).normal(0, 0.001, (2, *shape))
    values = 1 + parts[0] + 1j * parts[1]
    return ga.asarray((values if np.dtype(dtype).kind == "c" else values.real).astype(dtype))


@pytest.mark.parametrize(("shape", "axis"), GEOMETRIES.values(), ids=GEOMETRIES)
@pytest.mark.parametrize("name", ["sum", "var", "argmax"])
def test_geometries(name, shape, axis):
    x = cancelling(shape, axis) if name == "sum" else normal(shape)
    if name == "argmax":
        # Ties everywhere, of which the first must win.
        axis = axis[0] if isinstance(axis, tuple) else axis
        check_executors_agree(lambda: ga.floor(x.clip(-2, 2)).argmax(axis))
    else:
        check_executors_agree(lambda: getattr(x * 1.1, name)(axis))


@pytest.mark.parametrize(("shape", "axis"), SMALL_GEOMETRIES, ids=["rows", "columns", "thin"])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_reducers(name, shape, axis):
    x = near_one(shape, "float64")
    if name.startswith("nan"):
        x[1::3, 1::3] = np.nan
    elif name in ("any", "all", "count_nonzero"):
        # About one value in each output decides it.
        x[...] = (np.random.default_rng(0).random(shape) < 1 / shape[axis]) ^ (name == "all")
    check_executors_agree(lambda: getattr(x * x, name)(axis))


@pytest.mark.parametrize(("shape", "axis"), SMALL_GEOMETRIES, ids=["rows", "columns", "thin"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "float32", "complex128"])
def test_dtypes(dtype, shape, axis):
    x = near_one(shape, "complex128" if dtype == "complex128" else "float32")
    check_executors_agree(lambda: ((x - 1) * 1000).astype(dtype).sum(axis))


# Of two square matrices.
OPERANDS = {
    "unaligned": lambda a, b: a[1:, 1:] * b[:-1, :-1],
    "reversed": lambda a, b: a[::-1] / b[:, ::-1],
    "fortran": lambda a, b: a.T * b.T,
    "mixed orders": lambda a, b: a / b.T,
    "broadcast": lambda a, b: a[:, :1] * b[0],
    "sliced result": lambda a, b: (a * b)[3::2, ::-1],
    "transposed result": lambda a, b: (a * b[0]).T,
    "reshaped result": lambda a, b: (a * b[0]).reshape(a.shape[0] * 3, -1),
    "broadcast result": lambda a, b: ga.broadcast_to(a[0] * b[0], a.shape),
}


@pytest.mark.parametrize("operand", OPERANDS.values(), ids=OPERANDS)
def test_layouts(operand):
    a, b = (near_one((723, 723), "float64", seed) for seed in range(2))
    # A product is rounded at every step, so its last bits show the order of its factors.
    check_executors_agree(lambda: [operand(a, b).prod(axis) for axis in (None, 0, 1)])


@pytest.mark.parametrize(
    "reduce",
    [
        lambda x: (x * 3).sum(0, where=x < 1),
        lambda x: (x * 3).mean(1, where=x[0] < 1),
        lambda x: (x * 3).var(1, where=x < 1, ddof=2),
        lambda x: (x * 3).min(0, where=x > 0, initial=0.25),
        lambda x: (x * 3).sum(1, dtype="float32", keepdims=True),
        lambda x: (x * 3).std(0, mean=x[:1] + 1),
        lambda x: (x * 3).sum(0, out=ga.zeros(2 * x.shape[1], "float32")[::2]),
        lambda x: (x * 3).T.argmin(),
    ],
    ids=["where", "counted", "ddof", "initial", "dtype", "mean", "out", "flat position"],
)
def test_keywords(reduce):
    x = normal((1201, 437))
    check_executors_agree(lambda: reduce(x))


@pytest.mark.large
def test_a_broadcast_of_more_than_2_to_the_32_elements():
    count = 2**16 + 2
    x = ga.arange(count, dtype="int32")
    assert int((x[:, None] > x).sum()) == count * (count - 1) // 2
    assert int((x[:, None] + x).argmax()) == count**2 - 1
    assert ((x[:, None] >= x).sum(0).get() == count - np.arange(count)).all()
