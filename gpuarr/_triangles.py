"""The triangles of matrices. Their masks are comparisons of two ranges, and are never stored."""

import operator
from collections.abc import Callable

from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import arange, as_ndarray, ndarray, ones, refuse_absurd_shape, where


def _is_lower(rows: int, columns: int | None, k: int, like: ndarray | None = None) -> ndarray:
    rows, columns = operator.index(rows), operator.index(rows if columns is None else columns)
    refuse_absurd_shape((max(rows, 0), max(columns, 0)))
    k = max(min(operator.index(k), columns), -rows)
    return arange(rows, like=like)[:, None] + k >= arange(columns, like=like)


def tri(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = float,
    *,
    like: ndarray | None = None,
) -> ndarray:
    """Return an `N` by `M` matrix with ones on and below its `k`-th diagonal."""
    return _is_lower(N, M, k, like).astype(dtype, copy=False)


def _lower_part_of(m: ndarray, k: int) -> ndarray:
    if m.ndim == 0:
        raise TypeError("a 0-d array has no triangle")
    return _is_lower(m.shape[-2:][0], m.shape[-1], k, m)


def tril(m: ArrayLike, k: int = 0) -> ndarray:
    """Return a copy with zeros above the `k`-th diagonal of the last two axes."""
    m = as_ndarray(m)
    return where(_lower_part_of(m, k), m, m.dtype.type(0))


def triu(m: ArrayLike, k: int = 0) -> ndarray:
    """Return a copy with zeros below the `k`-th diagonal of the last two axes."""
    m = as_ndarray(m)
    return where(_lower_part_of(m, operator.index(k) - 1), m.dtype.type(0), m)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """Return the indices on and below the `k`-th diagonal of an `n` by `m` matrix."""
    return _is_lower(n, m, k).nonzero()


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """Return the indices on and above the `k`-th diagonal of an `n` by `m` matrix."""
    return (~_is_lower(n, m, operator.index(k) - 1)).nonzero()


def _matrix(arr: ArrayLike) -> ndarray:
    arr = as_ndarray(arr)
    if arr.ndim != 2:
        raise ValueError(f"a matrix is needed, not {arr.ndim} dimensions")
    return arr


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ...]:
    """Return the indices on and below the `k`-th diagonal of `arr`."""
    return _lower_part_of(_matrix(arr), k).nonzero()


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ...]:
    """Return the indices on and above the `k`-th diagonal of `arr`."""
    return (~_lower_part_of(_matrix(arr), operator.index(k) - 1)).nonzero()


def mask_indices(
    n: int, mask_func: Callable[[ndarray, int], ArrayLike], k: int = 0
) -> tuple[ndarray, ...]:
    """Return the indices that a function such as `triu` leaves of an `n` by `n` matrix."""
    return as_ndarray(mask_func(ones((n, n), int), k)).nonzero()
