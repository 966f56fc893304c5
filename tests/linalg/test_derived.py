"""What is made of decompositions, reductions and products."""

import numpy as np
import pytest

import gpuarr as ga
from matrices import DTYPES, OBLONGS, assert_close, well_conditioned
from support import assert_same, random_array

pytestmark = pytest.mark.stand_ins("cuBLAS", "cuSOLVER")

VECTOR_ORDERS = [None, 0, 1, 2, 3, -1, 0.5, np.inf, -np.inf]
MATRIX_ORDERS = [None, "fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]


def compare(name, *arguments, **keywords):
    want = getattr(np.linalg, name)(*arguments, **keywords)
    assert_close(getattr(ga.linalg, name)(*arguments, **keywords), want)


def of_rank_two(shape):
    return random_array((*shape[:-1], 2), seed=1) @ random_array((2, shape[-1]), seed=2)


@pytest.mark.parametrize("dtype", DTYPES)
def test_norms(dtype):
    x = random_array((4, 5, 3), dtype) + np.dtype(dtype).type(101)
    for keepdims in (False, True):
        compare("norm", x, keepdims=keepdims)
        for order in VECTOR_ORDERS:
            compare("norm", x[0, 0], order, keepdims=keepdims)
            compare("norm", x, order, 1, keepdims)
            compare("vector_norm", x, ord=order, axis=(2, 0), keepdims=keepdims)
        for order in MATRIX_ORDERS:
            compare("norm", x[0], order, keepdims=keepdims)
            compare("norm", x, order, (2, 0), keepdims)
            compare("matrix_norm", x, ord=order, keepdims=keepdims)


@pytest.mark.parametrize("order", MATRIX_ORDERS)
def test_condition_numbers(order):
    for dtype in DTYPES:
        compare("cond", well_conditioned((3, 5, 5), dtype), order)
    # Spelt out, since NumPy before 2.5 raises for some of these.
    singular = ga.linalg.cond([np.zeros((2, 2)), np.diag([1, 0])], order)
    assert_close(singular, np.array([np.inf, 0 if order == -2 else np.inf]))
    spoilt = ga.linalg.cond([[[np.nan, 1], [1, 1]], [[np.inf, 1], [1, 1]], [[2, 0], [0, 1]]], order)
    assert_close(spoilt, np.array([np.nan, np.inf, np.linalg.cond(np.diag([2, 1]), order)]))


@pytest.mark.parametrize("dtype", DTYPES)
def test_pinv(dtype):
    for shape in OBLONGS:
        a = well_conditioned(shape, dtype)
        compare("pinv", a)


def test_cut_offs():
    a = np.diag([1, 1e-3, 1e-6])
    for keywords in ({"rcond": 1e-4}, {"rtol": 1e-2}, {"rtol": None}, {"hermitian": True}):
        compare("pinv", a, **keywords)
    compare("pinv", [a, a], [1e-2, 1e-5])
    for keywords in ({}, {"tol": 1e-4}, {"rtol": [1e-2, 1e-5]}, {"hermitian": True}):
        compare("matrix_rank", [a, 3 * a], **keywords)
    for other in (of_rank_two((3, 9, 6)), np.zeros((2, 2)), np.ones(3), np.zeros(3)):
        compare("matrix_rank", other)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(40, 3), (5, 5), (3, 8), (0, 3), (3, 0)])
@pytest.mark.parametrize("sides", [(), (2,), (0,)])
def test_lstsq(shape, sides, dtype):
    compare("lstsq", well_conditioned(shape, dtype), random_array((shape[0], *sides), dtype))


def test_lstsq_of_numbers_whose_reciprocals_overflow():
    x, *_ = ga.linalg.lstsq(np.diag([2e-310, 4e-310]), [2e-310, 8e-310])
    assert_same(x, np.array([1.0, 2]), rtol=1e-9)


@pytest.mark.parametrize("rcond", [None, 1e-9, 0.9])
def test_lstsq_without_full_rank(rcond):
    compare("lstsq", of_rank_two((9, 5)), random_array(9), rcond)


@pytest.mark.parametrize(
    "shapes",
    [
        [(3, 4), (4, 5)],
        [(9,), (9, 20), (20, 2), (2, 7)],
        [(8, 9), (9, 2), (2, 30), (30,)],
        [(3,), (3, 4), (4,)],
    ],
)
def test_multi_dot(shapes):
    compare("multi_dot", [random_array(shape) for shape in shapes])


def test_multi_dot_never_makes_the_large_product(monkeypatch):
    tall = ga.ones((100_000, 2))
    monkeypatch.setattr(ga.config, "memory_limit", "256MiB")
    assert_same(ga.linalg.multi_dot([tall, tall.T, tall])[0], np.full(2, 200_000.0))


def test_the_array_apis_spellings():
    x, y = random_array((4, 3, 3)), random_array((3, 3), seed=1)
    for name in ("matmul", "vecdot", "tensordot", "cross"):
        compare(name, x, y)
    for name in ("diagonal", "trace", "matrix_transpose"):
        compare(name, x)
    compare("outer", x[0, 0], y[0])
    assert_close(ga.cross(x, y, 1, 0, 0), np.cross(x, y, 1, 0, 0))


@pytest.mark.parametrize("offset", [-9, -2, 0, 1, 4, 2**40])
@pytest.mark.parametrize("axes", [(0, 1), (2, 0), (-1, -2)])
def test_diagonals(offset, axes):
    host = random_array((3, 4, 5), "int8")
    x, near = ga.asarray(host), min(offset, 99)
    assert_same(ga.diagonal(x, offset, *axes), host.diagonal(near, *axes))
    assert_same(ga.trace(x, offset, *axes), host.trace(near, *axes))
    assert_same(x.trace(offset, *axes, "float32"), host.trace(near, *axes, "float32"))
    assert not x.diagonal(offset, *axes).flags.writeable


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda xp: xp.linalg.norm(xp.ones(3), "fro")),
        (ValueError, lambda xp: xp.linalg.norm(xp.eye(3), 3)),
        (ValueError, lambda xp: xp.linalg.norm(xp.ones((2, 2, 2)), 1)),
        (ValueError, lambda xp: xp.linalg.norm(xp.eye(3), axis=(0, 0))),
        (ValueError, lambda xp: xp.linalg.pinv(xp.eye(3), 0.1, rtol=0.1)),
        (ValueError, lambda xp: xp.linalg.multi_dot([xp.eye(3)])),
        (ValueError, lambda xp: xp.linalg.outer(xp.eye(3), xp.ones(3))),
        (ValueError, lambda xp: xp.linalg.cross(xp.ones(2), xp.ones(2))),
        (ValueError, lambda xp: xp.diagonal(xp.ones(3))),
        (ValueError, lambda xp: xp.diagonal(xp.eye(3), 0, 1, 1)),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.lstsq(xp.eye(3), xp.ones(4))),
        (np.linalg.LinAlgError, lambda xp: xp.linalg.cond(xp.ones((0, 0)))),
    ],
)
def test_errors_are_numpys(error, call):
    for xp in (np, ga):
        with pytest.raises(error):
            call(xp)
