"""Copies with slices added or taken out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike

from gpuarr._axes import part, shape_with, with_axis
from gpuarr._core import (
    arange,
    array,
    as_ndarray,
    as_ndarray_beside,
    empty,
    moveaxis,
    ndarray,
    ones,
)
from gpuarr._fallback import admits_other_data
from gpuarr._joining import concatenate


def _empty_along(a: ndarray, axis: int, length: int) -> ndarray:
    return empty(shape_with(a, axis, length), a.dtype, "F" if a.flags.fnc else "C", like=a)


def _as_index(obj: Any, a: ndarray) -> ndarray:
    index = as_ndarray_beside(obj, a)
    if index.size == 0 and isinstance(obj, Sequence):
        return index.astype(np.intp)
    if index.dtype.kind not in "iub":
        raise IndexError(f"positions must be integers or bools, not {index.dtype}")
    return index


def _is_integer(obj: object) -> bool:
    return type(obj) is int or isinstance(obj, np.integer)


def _without_range(a: ndarray, axis: int, start: int, count: int) -> ndarray:
    parts = part(a, axis, None, start), part(a, axis, start + count, None)
    return concatenate(parts, axis, _empty_along(a, axis, a.shape[axis] - count))


@admits_other_data
def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> ndarray:
    """Return a copy without the slices that an index, a slice or a mask picks along `axis`."""
    a, axis = with_axis(as_ndarray_beside(arr, obj), axis)
    length = a.shape[axis]
    if _is_integer(obj):
        if not -length <= obj < length:
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {length}")
        return _without_range(a, axis, int(obj) % length, 1)
    if isinstance(obj, slice):
        dropped = range(length)[obj]
        if abs(dropped.step) == 1 and dropped:
            return _without_range(a, axis, min(dropped[0], dropped[-1]), len(dropped))
    else:
        obj = _as_index(obj, a)
        if obj.dtype.kind == "b" and obj.shape != (length,):
            raise ValueError(f"delete() needs a mask of shape ({length},), not {obj.shape}")
    is_kept = ones(length, bool, like=a)
    is_kept[obj] = False
    return a.compress(is_kept, axis)


def _insert_together(a: ndarray, axis: int, position: int, values: ndarray) -> ndarray:
    length, count = a.shape[axis], values.shape[axis]
    if not -length <= position <= length:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
    position += length if position < 0 else 0
    result = _empty_along(a, axis, length + count)
    part(result, axis, None, position)[...] = part(a, axis, None, position)
    part(result, axis, position, position + count)[...] = values
    part(result, axis, position + count, None)[...] = part(a, axis, position, None)
    return result


def _insert_apart(a: ndarray, axis: int, positions: ndarray, values: ndarray) -> ndarray:
    length, count = a.shape[axis], len(positions)
    positions = positions.astype(np.intp, copy=False)
    if ((positions < -length) | (positions > length)).any():
        raise IndexError(f"an index is out of bounds for axis {axis} with size {length}")
    positions = positions + length * (positions < 0)
    # Each goes further by the number of those that are inserted before it.
    positions[positions.argsort()] += arange(count, like=a)
    is_old = ones(length + count, bool, like=a)
    is_old[positions] = False
    result = _empty_along(a, axis, length + count)
    before = (slice(None),) * axis
    result[(*before, positions)] = values
    result[(*before, is_old)] = a
    return result


@admits_other_data
def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> ndarray:
    """Return a copy with `values` before the positions that `obj` picks along `axis`."""
    a, axis = with_axis(as_ndarray_beside(arr, obj, values), axis)
    added = array(values, a.dtype, copy=None, ndmin=a.ndim, device=a.device)
    if _is_integer(obj):
        return _insert_together(a, axis, int(obj), moveaxis(added, 0, axis))
    if isinstance(obj, slice):
        positions = arange(*obj.indices(a.shape[axis]), like=a)
    else:
        positions = _as_index(obj, a)
    is_mask = positions.dtype.kind == "b"
    if positions.ndim > 1 or (is_mask and positions.ndim == 0):
        raise ValueError(f"insert() needs positions of 1 dimension, not {positions.ndim}")
    if is_mask:
        (positions,) = positions.nonzero()
    if positions.size != 1:
        return _insert_apart(a, axis, positions, added)
    # One bare position takes whole slices, which `values` list along their first axis.
    added = added if positions.ndim else moveaxis(added, 0, axis)
    return _insert_together(a, axis, positions.item(), added)


def trim_zeros(filt: Any, trim: str = "fb", axis: int | Sequence[int] | None = None) -> Any:
    """Return a view without the slices of zeros at the front ("f") and the back ("b") of axes."""
    trim = trim.lower()
    if trim not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim must be 'f', 'b' or 'fb', not {trim!r}")
    a = as_ndarray(filt)
    key = [slice(None)] * a.ndim
    for along in range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim):
        is_used = a.any(tuple(other for other in range(a.ndim) if other != along))
        if not is_used.any():
            key[along] = slice(0, 0)
            continue
        start = int(is_used.argmax()) if "f" in trim else None
        stop = len(is_used) - int(is_used[::-1].argmax()) if "b" in trim else None
        key[along] = slice(start, stop)
    # As in NumPy, a list stays a list.
    return filt[key[0]] if isinstance(filt, Sequence) and a.ndim == 1 else a[tuple(key)]
