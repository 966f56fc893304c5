"""What follows from leaving out the small singular values."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray, as_ndarray_beside, ndarray
from gpuarr.linalg._norms import squared_sizes
from gpuarr.linalg._spectra import svd
from gpuarr.linalg._stacks import adjoint, as_result, inexact_matrices, working_dtype

_NOT_GIVEN: Any = object()


def _rounding_level(a: ndarray) -> float:
    return max(a.shape[-2:]) * float(np.finfo(a.dtype).eps)


def _is_above(values: ndarray, share: ArrayLike) -> ndarray:
    """Whether each singular value is more than that share of its matrix's first."""
    return values > as_ndarray_beside(share, values)[..., None] * values[..., :1]


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = _NOT_GIVEN,
) -> ndarray:
    """Return the pseudo-inverse, without singular values up to `rcond` times the largest."""
    if rcond is not None and rtol is not _NOT_GIVEN:
        raise ValueError("give rcond or rtol, not both")
    a = as_ndarray(a)
    if a.ndim >= 2 and 0 in a.shape[-2:]:
        return _core.empty_like(a.mT, order="C")
    a = inexact_matrices(a)
    if rcond is None:
        rcond = 1e-15 if rtol is _NOT_GIVEN else _rounding_level(a) if rtol is None else rtol
    u, values, vh = svd(a, full_matrices=False, hermitian=hermitian)
    reciprocals = _core.where(_is_above(values, rcond), 1 / values, 0)
    return adjoint(vh) @ (reciprocals[..., None] * adjoint(u))


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> ndarray:
    """Count the singular values above `tol`, or above `rtol` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("give tol or rtol, not both")
    a = as_ndarray(A)
    if a.ndim < 2:
        return a.any().astype(np.int64)
    a = inexact_matrices(a)
    values: ndarray = svd(a, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        return (values > as_ndarray_beside(tol, a)[..., None]).sum(-1)
    return _is_above(values, _rounding_level(a) if rtol is None else rtol).sum(-1)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """Return the shortest `x` that brings ``a @ x`` closest to `b`.

    With it come the sums of the squared residuals, the rank of `a` and its singular values. The
    sums are empty unless `a` has full rank and more rows than columns.
    """
    return fit(a, b, rcond, wants_residuals=True)


def fit(
    a: ArrayLike, b: ArrayLike, rcond: float | None, *, wants_residuals: bool
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """`lstsq`, whose residuals take longer than the solution does if `b` has many columns."""
    a, b = as_ndarray_beside(a, b), as_ndarray_beside(b, a)
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise LinAlgError(f"lstsq: incompatible dimensions {a.shape} and {b.shape}")
    dtype = working_dtype(a, b)
    # As NumPy does, since rounding in single precision would pass for rank.
    precise = np.promote_types(dtype, float)
    matrix, targets = a.astype(precise), (b if b.ndim == 2 else b[:, None])
    targets = targets.astype(precise, copy=False)
    if rcond is None:
        rcond = _rounding_level(matrix)
    u, values, vh = svd(matrix, full_matrices=False)
    is_kept = _is_above(values, rcond if 0 < rcond < 1 else np.finfo(float).eps / 2)
    x = adjoint(vh) @ _core.where(is_kept[:, None], (adjoint(u) @ targets) / values[:, None], 0)
    rank = is_kept.sum(dtype=np.int32)
    has_residuals = wants_residuals and len(a) > a.shape[1] == int(rank)
    residuals = squared_sizes(matrix @ x - targets).sum(0) if has_residuals else values[:0]
    solution = as_result((x if b.ndim == 2 else x[:, 0]).astype(dtype, copy=False))
    real = np.finfo(dtype).dtype
    return solution, residuals.astype(real), rank, values.astype(real)
