"""Weighted means, covariances and correlations."""

import warnings
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import as_ndarray_beside, broadcast_to, full_like, ndarray
from gpuarr._joining import concatenate
from gpuarr._manipulation import atleast_2d
from gpuarr._types import result_type
from gpuarr._ufuncs import maximum, multiply, sqrt


def _aligned(weights: ndarray, a: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """Weights that have only the axes to be averaged, in their order, as they broadcast to `a`."""
    if weights.shape == a.shape:
        return weights
    if axes is None:
        raise TypeError(f"weights of shape {weights.shape}, not {a.shape}, need an axis")
    if weights.shape != tuple(a.shape[axis] for axis in axes):
        raise ValueError(f"weights of shape {weights.shape} do not fit axes {axes} of {a.shape}")
    in_order = weights.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return in_order.reshape([length if i in axes else 1 for i, length in enumerate(a.shape)])


def average(
    a: ArrayLike,
    axis: int | tuple[int, ...] | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """Return the mean over `axis` with `weights`; if `returned`, with the weights' sums too."""
    a = as_ndarray_beside(a, weights)
    axes = None if axis is None else normalize_axis_tuple(axis, a.ndim)
    if weights is None:
        mean = a.mean(axes, keepdims=keepdims)
        if not returned:
            return mean
        total = full_like(mean, a.size / max(mean.size, 1))
    else:
        weights = _aligned(as_ndarray_beside(weights, a), a, axes)
        dtype = result_type(a, weights, *([np.float64] if a.dtype.kind in "iub" else []))
        total = weights.sum(axes, dtype, keepdims=keepdims)
        if not total.all():
            raise ZeroDivisionError("the weights sum to zero")
        mean = multiply(a, weights, dtype=dtype).sum(axes, keepdims=keepdims) / total
    return (mean, broadcast_to(total, mean.shape).copy()[()]) if returned else mean


def _variables(a: ndarray, rowvar: bool, dtype: DTypeLike) -> ndarray:
    if a.ndim > 2:
        raise ValueError(f"variables come in a vector or a matrix, not {a.ndim} dimensions")
    rows = atleast_2d(a).astype(dtype, copy=False)
    return rows if rowvar or a.ndim < 2 else rows.T


def _checked_weights(name: str, given: ArrayLike | None, rows: ndarray) -> ndarray | None:
    if given is None:
        return None
    weights = as_ndarray_beside(given, rows).astype(float, copy=False)
    if name == "fweights" and (weights != weights.round()).any():
        raise TypeError("fweights must be whole numbers")
    if weights.shape != rows.shape[1:]:
        raise RuntimeError(f"{name} must have shape {rows.shape[1:]}, not {weights.shape}")
    if (weights < 0).any():
        raise ValueError(f"{name} must not be negative")
    return weights


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> ndarray:
    """Return the covariances of the variables in `m` and `y`: their rows, or else their columns.

    `fweights` count repeats of each observation, and `aweights` say how far it is trusted.
    """
    if ddof is None:
        ddof = 0 if bias else 1
    if ddof != int(ddof):
        raise ValueError(f"ddof must be a whole number, not {ddof}")
    given = [as_ndarray_beside(x, m, y, fweights, aweights) for x in (m, y) if x is not None]
    if dtype is None:
        dtype = result_type(*given, np.float64)
    rows = _variables(given[0], rowvar, dtype)
    if len(rows) == 0:
        return rows.reshape(0, 0).astype(float)
    if y is not None:
        # NumPy leaves a single row of `y` as it is.
        is_row = rowvar or given[1].shape[:1] == (1,)
        rows = concatenate((rows, _variables(given[1], is_row, dtype)))

    counts = _checked_weights("fweights", fweights, rows)
    trust = _checked_weights("aweights", aweights, rows)
    weights = trust if counts is None else counts if trust is None else counts * trust
    freedom: Any
    if weights is None:
        mean, freedom = rows.mean(1), max(rows.shape[1] - ddof, 0)
        if freedom == 0:
            warnings.warn("Degrees of freedom <= 0 for slice", RuntimeWarning, stacklevel=2)
    else:
        mean, totals = average(rows, 1, weights, returned=True)
        lost = 1 if trust is None else (weights * trust).sum() / totals[0]
        freedom = maximum(totals[0].real - ddof * lost.real, 0)
    centred = (rows - mean[:, None]).astype(dtype, copy=False)
    products = centred @ (centred if weights is None else centred * weights).T.conj()
    products /= freedom
    return products.squeeze()


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Return Pearson's correlations of the variables, which are laid out as for `cov`."""
    covariances = cov(x, y, rowvar, dtype=dtype)
    if covariances.ndim == 0:
        return covariances / covariances
    spreads = sqrt(covariances.diagonal().real)
    result = covariances / spreads[:, None] / spreads
    # Rounding can take them past 1.
    for part in (result.real, result.imag) if result.dtype.kind == "c" else (result,):
        part.clip(-1, 1, out=part)
    return result
