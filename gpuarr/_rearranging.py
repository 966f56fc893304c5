"""The same elements in other places."""

import operator
from collections.abc import Sequence

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray, broadcast_to, moveaxis, ndarray
from gpuarr._crossing import to_host
from gpuarr._fallback import admits_other_data
from gpuarr._flat import fill_cyclically
from gpuarr._manipulation import with_leading_axes

_Axes = int | Sequence[int] | None


def _integers(numbers: ArrayLike) -> list[int]:
    """One integer or several."""
    if type(numbers) is int:
        return [numbers]
    host = np.asarray(to_host(numbers))
    if host.ndim > 1:
        raise ValueError(f"an integer or a sequence of them is needed, not shape {host.shape}")
    return list(map(operator.index, host.reshape(-1)))


@admits_other_data
def flip(m: ArrayLike, axis: _Axes = None) -> ndarray:
    """Return a view that is reversed along the given axes, by default all."""
    m = as_ndarray(m)
    axes = range(m.ndim) if axis is None else normalize_axis_tuple(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if i in axes else 1) for i in range(m.ndim))]


def fliplr(m: ArrayLike) -> ndarray:
    """Return a view that is reversed along the second axis."""
    return flip(m, 1)


def flipud(m: ArrayLike) -> ndarray:
    """Return a view that is reversed along the first axis."""
    return flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """Return a view that is turned by `k` right angles, from the first axis towards the second."""
    m = as_ndarray(m)
    if len(axes) != 2:
        raise ValueError(f"rot90() turns in a plane of two axes, not {len(axes)}")
    first, second = normalize_axis_tuple(axes, m.ndim)
    turned = flip(m, [(), (second,), (first, second), (first,)][int(k % 4)])
    return turned.swapaxes(first, second) if k % 2 else turned


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> ndarray:
    """Return a view with `axis` moved to before the axis `start`."""
    a = as_ndarray(a)
    axis = normalize_axis_index(axis, a.ndim)
    start = normalize_axis_index(start, a.ndim + (start >= 0), "start")
    return moveaxis(a, axis, start - (axis < start))


@admits_other_data
def roll(a: ArrayLike, shift: ArrayLike, axis: _Axes = None) -> ndarray:
    """Shift the elements along axes, or along the flattened array, wrapping round at the end."""
    a = as_ndarray(a)
    if axis is None:
        return roll(a.reshape(-1), shift, 0).reshape(a.shape)
    shifts = [0] * a.ndim
    if type(shift) is int and type(axis) is int:
        pairs = [(shift, axis)]
    else:
        pairs = list(np.broadcast(_integers(np.asarray(to_host(shift), int)), to_host(axis)))
    for by, along in pairs:
        along = normalize_axis_index(along, a.ndim)
        shifts[along] = (shifts[along] + by) % max(a.shape[along], 1)
    return _core.rolled(a, shifts)


@admits_other_data
def tile(A: ArrayLike, reps: ArrayLike) -> ndarray:
    """Return `A` repeated as a whole, `reps` times along each axis."""
    counts = _integers(reps)
    a = with_leading_axes(as_ndarray(A), len(counts))
    counts = [1] * (a.ndim - len(counts)) + counts
    shape = list(map(operator.mul, counts, a.shape))
    if 0 in shape:
        return _core.empty(shape, a.dtype, like=a)
    # Each axis gets another before it, along which the array is broadcast. Those of length 1 are
    # left out, which keeps them all within the limit of dimensions.
    narrow, wide = [], []
    for count, length in zip(counts, a.shape, strict=True):
        if count != 1:
            narrow.append(1)
            wide.append(count)
        if length != 1:
            narrow.append(length)
            wide.append(length)
    return broadcast_to(a.reshape(narrow), wide).copy().reshape(shape)


def resize(a: ArrayLike, new_shape: ArrayLike) -> ndarray:
    """Return a new array of any shape, filled with the elements of `a` over and over."""
    a, shape = as_ndarray(a), _integers(new_shape)
    result = (_core.empty if a.size else _core.zeros)(shape, a.dtype, like=a)
    fill_cyclically(result, a)
    return result
