"""What the routines share: reading stacks of matrices, and handing them to NumPy."""

from typing import Any

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import ndarray
from gpuarr._ufuncs import isfinite


def working_dtype(*arrays: ndarray) -> np.dtype[Any]:
    if any(each.dtype == np.float16 for each in arrays):
        raise TypeError("linalg does not support float16: convert with .astype('float32')")
    return np.result_type(*(each.dtype if each.dtype.kind in "fc" else float for each in arrays))


def matrices(a: ArrayLike, *, square: bool = False) -> ndarray:
    stack = _core.as_ndarray(a)
    if stack.ndim < 2:
        raise LinAlgError(f"an array of matrices needs at least 2 dimensions, not {stack.ndim}")
    if square and stack.shape[-2] != stack.shape[-1]:
        raise LinAlgError(f"the last 2 dimensions must be square, but the shape is {stack.shape}")
    return stack


def inexact_matrices(a: ArrayLike, *, square: bool = False) -> ndarray:
    stack = matrices(a, square=square)
    return stack.astype(working_dtype(stack), copy=False)


def is_for_numpy(*arrays: ndarray) -> bool:
    """NumPy works for the cpu device, and knows the results for empty arrays on any."""
    return not _core.is_served_by("cuSOLVER", arrays[0]) or any(each.size == 0 for each in arrays)


def as_result(array: ndarray) -> ndarray:
    """In C order, as NumPy's are, and a value if it is 0-d."""
    return _core.asarray(array, order="C") if array.ndim else array[()]


def places_above_diagonal(a: ndarray) -> ndarray:
    rows, columns = a.shape[-2:]
    places = _core.arange(max(rows, columns), device=a.device)
    return places[:columns] - places[:rows, None]


def identities(like: ndarray, columns: int | None = None) -> ndarray:
    """A read-only stack of identity matrices, with as many rows as `like` has."""
    one = _core.eye(like.shape[-2], columns, dtype=like.dtype, device=like.device)
    return _core.broadcast_to(one, (*like.shape[:-2], *one.shape))


def adjoint(a: ndarray) -> ndarray:
    return a.mT.conj()


def hermitian_from(a: ndarray, *, upper: bool) -> ndarray:
    """The matrices that one triangle stands for. As in LAPACK, the diagonal is taken as real."""
    lower, places = adjoint(a) if upper else a, places_above_diagonal(a)
    return _core.where(places < 0, lower, _core.where(places > 0, adjoint(lower), a.real))


def require_finite(a: ndarray, complaint: str) -> None:
    """cuSOLVER does not say what its iterations do with anything else."""
    if not isfinite(a).all():
        raise LinAlgError(f"{complaint}: the array must not contain infs or NaNs")
