"""The function forms of the array's attributes, views and copies."""

from collections.abc import Callable
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import array, as_ndarray, as_ndarrays, ndarray
from gpuarr._fallback import admits_other_data, defers_to_containers
from gpuarr._types import outline
from gpuarr._typing import Axes, Casting, DeviceLike, Order, Shape


def _outlined(a: Any) -> Any:
    return [_outlined(item) for item in a] if isinstance(a, list | tuple) else outline(a)


def shape(a: ArrayLike) -> tuple[int, ...]:
    """Return the length of each axis of `a`."""
    return a.shape if isinstance(a, ndarray) else np.shape(_outlined(a))


def ndim(a: ArrayLike) -> int:
    """Return the number of axes of `a`."""
    return len(shape(a))


def size(a: ArrayLike, axis: int | None = None) -> int:
    """Return the number of elements in `a`, or along one axis."""
    return np.size(_outlined(a), axis)


@admits_other_data
def reshape(
    a: ArrayLike, /, shape: Shape, order: Order = "C", *, copy: bool | None = None
) -> ndarray:
    """Return the elements in a new shape, as a view where possible. One length may be -1."""
    return as_ndarray(a).reshape(shape, order=order, copy=copy)


@admits_other_data
def ravel(a: ArrayLike, order: Order = "C") -> ndarray:
    """Return the elements in one contiguous dimension, as a view where possible."""
    return as_ndarray(a).ravel(order)


@defers_to_containers
@admits_other_data
def transpose(a: ArrayLike, axes: Axes | None = None) -> ndarray:
    """Return a view with the axes in the given order, by default reversed."""
    return as_ndarray(a).transpose(axes)


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Return a view with the last two axes swapped."""
    return as_ndarray(x).mT


def swapaxes(a: ArrayLike, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
    """Return a view with two axes swapped."""
    return as_ndarray(a).swapaxes(axis1, axis2)


@defers_to_containers
@admits_other_data
def squeeze(a: ArrayLike, axis: Axes | None = None) -> ndarray:
    """Return a view without the given axes of length 1, by default without any."""
    return as_ndarray(a).squeeze(axis)


def with_leading_axes(a: ndarray, ndim: int) -> ndarray:
    return a if a.ndim >= ndim else a[(None,) * (ndim - a.ndim)]


def _each(arrays: tuple[ArrayLike, ...], change: Callable[[ndarray], ndarray]) -> Any:
    changed = tuple(map(change, as_ndarrays(*arrays)))
    return changed[0] if len(changed) == 1 else changed


@overload
def atleast_1d(a: ArrayLike, /) -> ndarray: ...
@overload
def atleast_1d(*arys: ArrayLike) -> tuple[ndarray, ...]: ...
@admits_other_data
def atleast_1d(*arys: ArrayLike) -> Any:
    """Return each array with at least one axis."""
    return _each(arys, lambda a: with_leading_axes(a, 1))


@overload
def atleast_2d(a: ArrayLike, /) -> ndarray: ...
@overload
def atleast_2d(*arys: ArrayLike) -> tuple[ndarray, ...]: ...
@admits_other_data
def atleast_2d(*arys: ArrayLike) -> Any:
    """Return each array with at least two axes. A vector becomes a row."""
    return _each(arys, lambda a: with_leading_axes(a, 2))


@overload
def atleast_3d(a: ArrayLike, /) -> ndarray: ...
@overload
def atleast_3d(*arys: ArrayLike) -> tuple[ndarray, ...]: ...
def atleast_3d(*arys: ArrayLike) -> Any:
    """Return each array with at least three axes. A vector becomes a row, and a matrix a layer."""
    return _each(arys, lambda a: a if a.ndim > 2 else with_leading_axes(a, 2)[..., None])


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
    x: ArrayLike,
    dtype: DTypeLike,
    /,
    *,
    copy: bool = True,
    device: DeviceLike = None,
    order: Order = "K",
    casting: Casting = "unsafe",
    subok: bool = True,
) -> ndarray:
    """Return a copy cast to `dtype`; with ``copy=False``, `x` itself if it will do.

    It takes the keywords of the method too, since xarray passes them here.
    """
    return as_ndarray(x).astype(dtype, order, casting, subok, copy, device=device)


permute_dims = transpose
