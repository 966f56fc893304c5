"""The function forms of the array's attributes, views and copies."""

from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import array, as_ndarray, ndarray
from gpuarr._typing import Axes, DeviceLike, Order, Shape


def shape(a: ArrayLike) -> tuple[int, ...]:
    """Return the length of each axis of `a`."""
    return np.shape(a)


def ndim(a: ArrayLike) -> int:
    """Return the number of axes of `a`."""
    return np.ndim(a)


def size(a: ArrayLike, axis: int | None = None) -> int:
    """Return the number of elements in `a`, or along one axis."""
    return np.size(a, axis)


def reshape(
    a: ArrayLike, /, shape: Shape, order: Order = "C", *, copy: bool | None = None
) -> ndarray:
    """Return the elements in a new shape, as a view where possible. One length may be -1."""
    return as_ndarray(a).reshape(shape, order=order, copy=copy)


def ravel(a: ArrayLike, order: Order = "C") -> ndarray:
    """Return the elements in one contiguous dimension, as a view where possible."""
    return as_ndarray(a).ravel(order)


def transpose(a: ArrayLike, axes: Axes | None = None) -> ndarray:
    """Return a view with the axes in the given order, by default reversed."""
    return as_ndarray(a).transpose(axes)


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Return a view with the last two axes swapped."""
    return as_ndarray(x).mT


def swapaxes(a: ArrayLike, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
    """Return a view with two axes swapped."""
    return as_ndarray(a).swapaxes(axis1, axis2)


def squeeze(a: ArrayLike, axis: Axes | None = None) -> ndarray:
    """Return a view without the given axes of length 1, by default without any."""
    return as_ndarray(a).squeeze(axis)


def real(val: ArrayLike) -> ndarray:
    """Return a view of the real parts."""
    return as_ndarray(val).real


def imag(val: ArrayLike) -> ndarray:
    """Return a view of the imaginary parts; read-only zeros if `val` is not complex."""
    return as_ndarray(val).imag


def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> ndarray:
    """Return a copy, by default in the same memory order."""
    return array(a, order=order, subok=subok)


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None
) -> ndarray:
    """Return a copy cast to `dtype`; with ``copy=False``, `x` itself if it will do."""
    return as_ndarray(x).astype(dtype, copy=copy, device=device)
