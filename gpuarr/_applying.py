"""Calling a user's function on parts of an array. The parts stay on the device."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr._core import as_ndarray, as_ndarray_beside, empty, expand_dims, moveaxis, ndarray


def apply_along_axis(
    func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> ndarray:
    """Call `func1d` for each line along `axis`, whose place the axes of its result take.

    That is a Python loop, so a function that has an `axis` of its own is far faster.
    """
    a = as_ndarray(arr)
    axis = normalize_axis_index(axis, a.ndim)
    lines = moveaxis(a, axis, -1)
    results = None
    for index in np.ndindex(lines.shape[:-1]):
        result = as_ndarray_beside(func1d(lines[index], *args, **kwargs), a)
        if results is None:
            results = empty(lines.shape[:-1] + result.shape, result.dtype, like=a)
        results[(*index, ...)] = result
    if results is None:
        raise ValueError(f"shape {a.shape} has no lines along axis {axis}")
    own = range(a.ndim - 1, results.ndim)
    return moveaxis(results, own, range(axis, axis + len(own)))


def apply_over_axes(
    func: Callable[[ndarray, int], ndarray], a: ArrayLike, axes: int | Sequence[int]
) -> ndarray:
    """Apply a reduction ``func(a, axis)`` to one axis after another, keeping each with length 1."""
    result = as_ndarray(a)
    for axis in np.atleast_1d(axes).tolist():
        axis = normalize_axis_index(axis, result.ndim)
        reduced = as_ndarray_beside(func(result, axis), result)
        if reduced.ndim not in (result.ndim, result.ndim - 1):
            raise ValueError(f"the function turned shape {result.shape} into {reduced.shape}")
        result = reduced if reduced.ndim == result.ndim else expand_dims(reduced, axis)
    return result
