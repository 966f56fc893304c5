"""Putting arrays together."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._core import as_ndarrays, ndarray
from gpuarr._fallback import admits_other_data
from gpuarr._manipulation import atleast_1d, atleast_2d, atleast_3d, with_leading_axes
from gpuarr._types import is_weak, result_type
from gpuarr._typing import Casting

_Parts = Iterable[ArrayLike]


def _listed(arrays: _Parts) -> list[ArrayLike]:
    if not hasattr(arrays, "__getitem__") or isinstance(arrays, dict):
        raise TypeError(f"arrays must come in a list or a tuple, not a {type(arrays).__name__}")
    return list(arrays)


@admits_other_data
def concatenate(
    arrays: _Parts,
    /,
    axis: SupportsIndex | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> ndarray:
    """Join arrays along an axis that they have; with None, join them flattened."""
    parts = _listed(arrays)
    if axis is None and casting not in ("no", "equiv") and any(map(is_weak, parts)):
        converted = as_ndarrays(*parts, *([] if out is None else [out]))
        common = result_type(*(x if is_weak(x) else converted[i] for i, x in enumerate(parts)))
        parts = [part.astype(common, copy=False) for part in converted[: len(parts)]]
    return _core.joined(parts, axis, False, out, dtype, casting)


@admits_other_data
def stack(
    arrays: _Parts,
    axis: SupportsIndex = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Casting = "same_kind",
) -> ndarray:
    """Join arrays of one shape along a new axis."""
    return _core.joined(_listed(arrays), axis, True, out, dtype, casting)


@admits_other_data
def hstack(
    tup: _Parts, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> ndarray:
    """Join arrays along their second axis, or vectors end to end."""
    parts = [atleast_1d(part) for part in as_ndarrays(*_listed(tup))]
    return concatenate(parts, 1 if parts and parts[0].ndim > 1 else 0, dtype=dtype, casting=casting)


@admits_other_data
def vstack(
    tup: _Parts, *, dtype: DTypeLike | None = None, casting: Casting = "same_kind"
) -> ndarray:
    """Join arrays along their first axis, with vectors as rows."""
    parts = [atleast_2d(part) for part in as_ndarrays(*_listed(tup))]
    return concatenate(parts, dtype=dtype, casting=casting)


def dstack(tup: _Parts) -> ndarray:
    """Join arrays along their third axis, with matrices as layers."""
    return concatenate([atleast_3d(part) for part in as_ndarrays(*_listed(tup))], 2)


@admits_other_data
def column_stack(tup: _Parts) -> ndarray:
    """Join arrays along their second axis, with vectors as columns."""
    parts = as_ndarrays(*_listed(tup))
    return concatenate([part.reshape(-1, 1) if part.ndim < 2 else part for part in parts], 1)


@admits_other_data
def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """Return `arr` followed by `values` along `axis`; by default, both flattened."""
    return concatenate(as_ndarrays(arr, values), axis)


def _leaves(nested: Any, depth: int = 0) -> Iterator[tuple[ArrayLike, int]]:
    if isinstance(nested, tuple):
        raise TypeError("block() takes nested lists, since a tuple could be a list or an array")
    if not isinstance(nested, list):
        yield nested, depth
        return
    if not nested:
        raise ValueError("block() cannot take an empty list")
    for item in nested:
        yield from _leaves(item, depth + 1)


def _lay_out(
    nested: Any, blocks: Iterator[ndarray], axis: int
) -> tuple[list[int], list[list[int]]]:
    """Return the shape that the blocks fill, and where each of them starts."""
    if not isinstance(nested, list):
        shape = list(next(blocks).shape)
        return shape, [[0] * len(shape)]
    shape, corners = _lay_out(nested[0], blocks, axis + 1)
    for item in nested[1:]:
        added, added_corners = _lay_out(item, blocks, axis + 1)
        if added[:axis] + added[axis + 1 :] != shape[:axis] + shape[axis + 1 :]:
            raise ValueError(
                f"cannot join blocks of shapes {tuple(shape)} and {tuple(added)} along axis {axis}"
            )
        for corner in added_corners:
            corner[axis] += shape[axis]
        corners += added_corners
        shape[axis] += added[axis]
    return shape, corners


def block(arrays: Any) -> ndarray:
    """Join nested lists of arrays: the innermost along the last axis, and so on outwards."""
    leaves, depths = zip(*_leaves(arrays), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block() needs lists of one depth, not {min(depths)} and {max(depths)}")
    blocks = as_ndarrays(*leaves)
    ndim = max(depths[0], *(part.ndim for part in blocks))
    blocks = [with_leading_axes(part, ndim) for part in blocks]
    shape, corners = _lay_out(arrays, iter(blocks), ndim - depths[0])

    is_fortran = all(a.flags.f_contiguous for a in blocks) and any(a.flags.fnc for a in blocks)
    dtype = np.result_type(*{part.dtype for part in blocks})
    result = _core.empty(shape, dtype, "F" if is_fortran else "C", like=blocks[0])
    for part, corner in zip(blocks, corners, strict=True):
        ends = map(sum, zip(corner, part.shape, strict=True))
        result[tuple(itertools.starmap(slice, zip(corner, ends, strict=True)))] = part
    return result


concat = concatenate
