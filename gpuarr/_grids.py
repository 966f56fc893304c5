"""Coordinates of every point of a grid."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._axes import along
from gpuarr._core import arange, as_ndarrays, device_like, empty, ndarray, refuse_absurd_shape
from gpuarr._crossing import to_host
from gpuarr._layout import broadcast_arrays
from gpuarr._typing import DeviceLike


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[ndarray, ...]:
    """Return each vector along its own axis of a grid. With "xy", the first two trade axes.

    Even the copies stay pending, so an expression of them need not store the grid.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    lines = zip(as_ndarrays(*xi), axes, strict=True)
    grids = tuple(along(line, axis, len(xi)) for line, axis in lines)
    if not sparse:
        grids = broadcast_arrays(*grids)
    return tuple(grid.copy() for grid in grids) if copy else grids


def _sparse(lines: Sequence[ndarray]) -> tuple[ndarray, ...]:
    return tuple(along(line, axis, len(lines)) for axis, line in enumerate(lines))


def _dense(lines: Sequence[ndarray], dtype: DTypeLike, device: DeviceLike = None) -> ndarray:
    grids = empty((len(lines), *map(len, lines)), dtype, device=device)
    for axis, line in enumerate(_sparse(lines)):
        grids[axis] = line
    return grids


def indices(dimensions: Iterable[int], dtype: DTypeLike = int, sparse: bool = False) -> Any:
    """Return the indices along each axis of a shape: stacked, or if `sparse` a tuple of lines."""
    shape = tuple(dimensions)
    if not sparse:
        refuse_absurd_shape((len(shape), *shape))
    lines = _index_lines(shape, dtype, None)
    return _sparse(lines) if sparse else _dense(lines, dtype)


def _index_lines(shape: Sequence[int], dtype: DTypeLike, device: DeviceLike) -> list[ndarray]:
    if any(length < 0 for length in shape):
        raise ValueError(f"shape {tuple(shape)} has a negative length")
    return [arange(length, dtype=dtype, device=device) for length in shape]


def fromfunction(
    function: Callable[..., Any],
    shape: Sequence[int],
    *,
    dtype: DTypeLike = float,
    like: ndarray | None = None,
    **kwargs: Any,
) -> Any:
    """Call `function` once, with an array of the indices along each axis of `shape`."""
    refuse_absurd_shape(shape)
    lines = _index_lines(shape, dtype, device_like(None, like))
    return function(*meshgrid(*lines, indexing="ij"), **kwargs)


def is_count(step: object) -> bool:
    """In a slice that stands for a range, an imaginary step is a number of points."""
    return isinstance(step, complex | np.complexfloating)


def range_of(key: slice) -> tuple[Any, Any, Any]:
    start, stop, step = to_host((key.start, key.stop, key.step))
    return 0 if start is None else start, stop, 1 if step is None else step


def _point_count(start: float, stop: float, step: float) -> int:
    return int(abs(step)) if is_count(step) else max(math.ceil((stop - start) / step), 0)


def _points(start: float, stop: float, step: float, dtype: DTypeLike) -> ndarray:
    count = _point_count(start, stop, step)
    if is_count(step):
        step = (stop - start) / float(count - 1) if count != 1 else 1
    return arange(count, dtype=dtype) * step + start


class _Grid:
    """Grids from slices, as in ``mgrid[0:4, -1:1:5j]``. An imaginary step is a number of points.

    `mgrid` stacks the full grids, and `ogrid` gives a line for each axis.
    """

    def __init__(self, is_sparse: bool) -> None:
        self._is_sparse = is_sparse

    def __getitem__(self, key: slice | Sequence[slice]) -> Any:
        ranges = list(map(range_of, [key] if isinstance(key, slice) else key))
        numbers = [abs(x) if is_count(x) else x for bounds in ranges for x in bounds]
        dtype = np.result_type(0, *numbers)
        if isinstance(key, slice):
            return _points(*ranges[0], dtype) if is_count(ranges[0][2]) else arange(*ranges[0])
        if not self._is_sparse:
            refuse_absurd_shape([len(ranges), *(_point_count(*bounds) for bounds in ranges)])
        lines = [_points(*bounds, dtype) for bounds in ranges]
        return _sparse(lines) if self._is_sparse else _dense(lines, dtype)


mgrid = _Grid(is_sparse=False)
ogrid = _Grid(is_sparse=True)
