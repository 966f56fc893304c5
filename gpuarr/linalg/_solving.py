"""Equations, inverses and determinants, by LU factors."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray, as_ndarray_beside, ndarray
from gpuarr._on_host import by_numpy
from gpuarr._ufuncs import exp, log, not_equal
from gpuarr._ufuncs import sign as signs
from gpuarr.linalg._stacks import (
    as_result,
    identities,
    inexact_matrices,
    is_for_numpy,
    matrices,
    working_dtype,
)


class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray


def _solve_stacks(a: ndarray, b: ndarray) -> ndarray:
    stack = _core.common_shape(a.shape[:-2], b.shape[:-2])
    b = _core.broadcast_to(b, (*stack, *b.shape[-2:]))
    if math.prod(a.shape[:-2]) > 1:
        return _core.solve_stacks(_core.broadcast_to(a, (*stack, *a.shape[-2:])), b)
    # One matrix is factored once, with all right-hand sides as its columns.
    side = a.shape[-1]
    columns = _core.solve_stacks(a.reshape(side, side), b.mT.reshape(-1, side).mT)
    return columns.mT.reshape(b.mT.shape).mT


def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Solve ``a @ x == b``, where `b` is one vector or a stack of matrices."""
    a = matrices(as_ndarray_beside(a, b), square=True)
    b = as_ndarray_beside(b, a)
    if a.device != b.device:
        raise ValueError(f"solve: the operands are on {a.device} and {b.device}")
    if b.ndim == 0 or b.shape[-min(b.ndim, 2)] != a.shape[-1]:
        raise ValueError(f"solve: shapes {a.shape} and {b.shape} do not fit")
    dtype = working_dtype(a, b)
    a, b = a.astype(dtype, copy=False), b.astype(dtype, copy=False)
    if is_for_numpy(a, b):
        return as_result(by_numpy(np.linalg.solve, a, b))
    return as_result(_solve_stacks(a, b[:, None])[..., 0] if b.ndim == 1 else _solve_stacks(a, b))


def inv(a: ArrayLike) -> ndarray:
    """Return the inverse of each matrix."""
    a = inexact_matrices(a, square=True)
    if is_for_numpy(a):
        return as_result(by_numpy(np.linalg.inv, a))
    return as_result(_core.solve_stacks(a, identities(a)))


def _sign_and_logarithm(a: ndarray) -> tuple[ndarray, ndarray]:
    """In double precision."""
    factors, pivots = _core.lu_factors(a)
    diagonal = factors.diagonal(0, -2, -1).astype(np.promote_types(a.dtype, float))
    swaps = not_equal(pivots, _core.arange(1, a.shape[-1] + 1, device=a.device)).sum(-1)
    sign = signs(diagonal).prod(-1) * (1 - 2 * (swaps & 1))
    is_singular = ~diagonal.all(-1)
    logarithm = log(abs(diagonal)).sum(-1)
    return _core.where(is_singular, 0, sign), _core.where(is_singular, -math.inf, logarithm)


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Return the sign of each determinant, and the logarithm of its size."""
    a = inexact_matrices(a, square=True)
    if is_for_numpy(a):
        return SlogdetResult(*by_numpy(np.linalg.slogdet, a))
    sign, logarithm = _sign_and_logarithm(a)
    return SlogdetResult(as_result(sign.astype(a.dtype)), as_result(logarithm.astype(a.real.dtype)))


def det(a: ArrayLike) -> ndarray:
    """Return the determinant of each matrix."""
    a = inexact_matrices(a, square=True)
    if is_for_numpy(a):
        return as_result(by_numpy(np.linalg.det, a))
    sign, logarithm = _sign_and_logarithm(a)
    return as_result((sign * exp(logarithm)).astype(a.dtype))


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    """Solve ``tensordot(a, x, x.ndim) == b``, after moving `axes` of `a` to the end."""
    a, b = as_ndarray_beside(a, b), as_ndarray_beside(b, a)
    if axes is not None:
        a = _core.moveaxis(a, axes, range(-len(axes), 0))
    shape = a.shape[b.ndim :]
    side = math.prod(shape)
    if a.size != side**2:
        raise LinAlgError(f"tensorsolve: shapes {a.shape} and {b.shape} make no square matrix")
    return solve(a.reshape(side, side), b.ravel()).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> ndarray:
    """Return the inverse of `a` with respect to ``tensordot(..., a, ind)``."""
    a = as_ndarray(a)
    if ind <= 0:
        raise ValueError(f"ind must be positive, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return inv(a.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)


def matrix_power(a: ArrayLike, n: int) -> ndarray:
    """Raise each matrix to an integer power, by squaring."""
    a, n = matrices(a, square=True), operator.index(n)
    if n == 0:
        return identities(a).copy()
    result = base = inv(a) if n < 0 else a
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result @ base if bit == "1" else result @ result
    return result
