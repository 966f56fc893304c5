"""The functions that pick elements, or write them, by position or by condition."""

from typing import SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray, ndarray
from gpuarr._fallback import admits_other_data, defers_to_containers
from gpuarr._outputs import check_destination
from gpuarr._typing import IndexMode


def _check_flat_indices(function: str, indices: ndarray) -> None:
    if indices.ndim != 1:
        raise ValueError(
            f"{function}() with axis=None needs indices of 1 dimension, not {indices.ndim}"
        )


@defers_to_containers
@admits_other_data
def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
    mode: IndexMode = "raise",
) -> ndarray:
    """Return the elements at `indices` along `axis`, by default of the flattened array.

    `mode` decides what becomes of an index that is out of range.
    """
    return _core.as_ndarray_beside(a, indices, out).take(indices, axis, out, mode)


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """Return, from each line along `axis`, the elements that its own line of `indices` names."""
    arr = _core.as_ndarray_beside(arr, indices)
    indices = _core.as_ndarray_beside(indices, arr)
    if axis is None:
        _check_flat_indices("take_along_axis", indices)
        return _core.take_along(arr.reshape(-1), indices, 0)
    return _core.take_along(arr, indices, normalize_axis_index(axis, arr.ndim))


def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: IndexMode = "raise") -> None:
    """Write `v`, repeated as often as needed, at the positions `ind` of the flattened array."""
    check_destination("put", a)
    a.put(ind, v, mode)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Write `values` to the elements that `take_along_axis` would read."""
    check_destination("put_along_axis", arr)
    indices = _core.as_ndarray_beside(indices, arr)
    if axis is not None:
        _core.put_along(arr, indices, values, normalize_axis_index(axis, arr.ndim))
        return
    _check_flat_indices("put_along_axis", indices)
    flat = arr.reshape(-1)
    _core.put_along(flat, indices, values, 0)
    if not _core.may_overlap(flat, arr):
        arr[...] = flat.reshape(arr.shape)


def compress(
    condition: ArrayLike,
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the slices along `axis` for which the 1-d `condition` is true."""
    return _core.as_ndarray_beside(a, condition, out).compress(condition, axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """Return the elements for which `condition` is true, with both arrays flattened."""
    arr = _core.as_ndarray_beside(arr, condition)
    return arr.compress(_core.as_ndarray_beside(condition, arr).reshape(-1))


def nonzero(a: ArrayLike) -> tuple[ndarray, ...]:
    """Return the indices of the elements that are not zero, as one array for each axis."""
    return as_ndarray(a).nonzero()


def flatnonzero(a: ArrayLike) -> ndarray:
    """Return the positions in the flattened array of the elements that are not zero."""
    return _core.flat_nonzero(as_ndarray(a))


def argwhere(a: ArrayLike) -> ndarray:
    """Return the indices of the elements that are not zero, as one row for each element."""
    return _core.nonzero_coordinates(as_ndarray(a))


@defers_to_containers
@admits_other_data
def repeat(a: ArrayLike, repeats: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """Return each slice along `axis` several times: `repeats` is one count, or one for each."""
    return _core.as_ndarray_beside(a, repeats).repeat(repeats, axis)


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """Return a key that selects every combination of the given 1-d indices or masks."""
    key = []
    for axis, given in enumerate(args):
        line = _core.as_ndarray_beside(given, *args)
        if line.ndim != 1:
            raise ValueError(f"ix_() takes sequences of 1 dimension, not {line.ndim}")
        if line.dtype.kind == "b":
            line = _core.flat_nonzero(line)
        elif not line.size and not isinstance(given, ndarray | np.ndarray):
            line = line.astype(np.intp)  # an empty list would be float64, which cannot index
        key.append(line.reshape([line.size if i == axis else 1 for i in range(len(args))]))
    return tuple(key)
