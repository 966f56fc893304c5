"""The diagonals of matrices."""

import operator

from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import arange, as_ndarray, ndarray, with_strides, zeros
from gpuarr._flat import fill_cyclically
from gpuarr._outputs import check_destination


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """Return a read-only view of a diagonal of two axes, which becomes the last axis."""
    return as_ndarray(a).diagonal(offset, axis1, axis2)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the sums along a diagonal of two axes."""
    return as_ndarray(a).trace(offset, axis1, axis2, dtype, out)


def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """Return a matrix's `k`-th diagonal, or a square matrix with the vector `v` as that."""
    v = as_ndarray(v)
    if v.ndim == 2:
        return v.diagonal(k)
    if v.ndim != 1:
        raise ValueError(f"diag() takes a vector or a matrix, not {v.ndim} dimensions")
    return diagflat(v, k)


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    """Return a square matrix with the flattened `v` as its `k`-th diagonal."""
    v, k = as_ndarray(v).reshape(-1), operator.index(k)
    side = len(v) + abs(k)
    matrix = zeros((side, side), v.dtype, like=v)
    _main_diagonal(matrix[max(-k, 0) :, max(k, 0) :])[...] = v
    return matrix


def _main_diagonal(a: ndarray) -> ndarray:
    """Unlike `diagonal`, this view is writeable."""
    return with_strides(a, min(a.shape), sum(a.strides))


def _check_cube(a: ndarray) -> None:
    if a.ndim < 2 or len(set(a.shape)) > 1:
        raise ValueError(f"two or more axes of one length are needed, not shape {a.shape}")


def fill_diagonal(a: ndarray, val: ArrayLike, wrap: bool = False) -> None:
    """Write `val`, repeated if need be, along the main diagonal.

    With `wrap`, the diagonal of a tall matrix starts again after skipping a row.
    """
    check_destination("fill_diagonal", a)
    if a.ndim != 2:
        _check_cube(a)
    if wrap and a.ndim == 2:
        a.flat[:: a.shape[1] + 1] = val
    else:
        fill_cyclically(_main_diagonal(a), val)


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """Return the indices of the main diagonal of an array with `ndim` axes of length `n`."""
    return (arange(n),) * ndim


def diag_indices_from(arr: ArrayLike) -> tuple[ndarray, ...]:
    """Return the indices of the main diagonal of `arr`."""
    arr = as_ndarray(arr)
    _check_cube(arr)
    return (arange(len(arr), like=arr),) * arr.ndim
