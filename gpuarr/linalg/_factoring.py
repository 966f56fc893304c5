"""Cholesky's and QR factors."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import ndarray
from gpuarr._on_host import by_numpy
from gpuarr.linalg._stacks import (
    adjoint,
    as_result,
    hermitian_from,
    identities,
    inexact_matrices,
    is_for_numpy,
    places_above_diagonal,
)


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """Return the lower, or upper, Cholesky factor. Only that triangle of `a` is read."""
    a = inexact_matrices(a, square=True)
    if is_for_numpy(a):
        return as_result(by_numpy(np.linalg.cholesky, a, upper=upper))
    if a.dtype.kind == "c":
        factor, statuses = _core.cholesky_factor(hermitian_from(a, upper=upper))
    else:
        factor, statuses = _core.cholesky_factor(a.mT if upper else a)
    lower = _core.where(places_above_diagonal(a) > 0, 0, factor)
    result = as_result(adjoint(lower) if upper else lower)
    # Last, so that the lines above run while the GPU works.
    if statuses.any():
        raise np.linalg.LinAlgError("Matrix is not positive definite")
    return result


def _reflect_identities(factors: ndarray, scales: ndarray, columns: int) -> ndarray:
    """Q for all matrices at once, a reflector at a time, since cuSOLVER has no batched routine."""
    places = places_above_diagonal(factors)
    reflectors = _core.where(places < 0, factors, places == 0)
    q = identities(factors, columns).copy()
    for k in reversed(range(scales.shape[-1])):
        vector, corner = reflectors[..., k:, k, None], q[..., k:, k:]
        along = (vector.conj() * corner).sum(-2, keepdims=True)
        corner -= scales[..., k, None, None] * vector * along
    return q


def _orthogonal_factor(factors: ndarray, scales: ndarray, columns: int) -> ndarray:
    count = scales.shape[-1]
    # Both ways take a few launches: for each reflector, or for each matrix.
    if factors.shape[-2] <= 64 and math.prod(factors.shape[:-2]) > count:
        return _reflect_identities(factors, scales, columns)
    if columns > count:
        padded = _core.zeros_like(factors, shape=(*factors.shape[:-1], columns))
        padded[..., :count] = factors
        factors = padded
    return _core.product_of_reflectors(factors[..., :columns], scales)


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Factor each matrix as ``Q @ R``. The modes are "reduced", "complete", "r" and "raw"."""
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    a = inexact_matrices(a)
    if is_for_numpy(a):
        results = by_numpy(np.linalg.qr, a, mode=mode)
        return results if mode in ("r", "raw") else QRResult(*results)
    factors, scales = _core.qr_factors(a)
    if mode == "raw":
        return factors.mT, scales
    inner = a.shape[-2] if mode == "complete" else scales.shape[-1]
    top = factors[..., :inner, :]
    r = as_result(_core.where(places_above_diagonal(top) < 0, 0, top))
    return r if mode == "r" else QRResult(as_result(_orthogonal_factor(factors, scales, inner)), r)
