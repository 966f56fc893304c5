"""Between flat positions and coordinates. Checking their range waits for the device."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gpuarr._core import as_ndarray, as_ndarrays, ndarray, refuse_absurd_indices
from gpuarr._crossing import to_host
from gpuarr._typing import IndexMode, Shape


def as_positions(integers: ndarray) -> ndarray:
    if integers.dtype.kind not in "iub":
        raise TypeError(f"indices must be integers, not {integers.dtype}")
    return integers.astype(np.intp, copy=False)


def within(positions: ndarray, length: int, mode: IndexMode) -> ndarray:
    """Bring positions into ``range(length)``, or refuse them. None counts from the end."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    if mode == "raise" or length == 0:
        refuse_absurd_indices(positions)
        if ((positions < 0) | (positions >= length)).any():
            raise ValueError(f"an index is out of bounds for a size of {length}")
        return positions
    return positions % length if mode == "wrap" else positions.clip(0, length - 1)


def _lengths(shape: Any) -> list[int]:
    lengths = list(map(operator.index, np.atleast_1d(to_host(shape))))
    if min(lengths, default=0) < 0 or math.prod(lengths) > np.iinfo(np.intp).max:
        raise ValueError(f"no array can have shape {tuple(lengths)}")
    return lengths


def _slowest_first(ndim: int, order: str) -> range:
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return range(ndim)[:: 1 if order == "C" else -1]


def unravel_index(
    indices: ArrayLike, shape: Shape, order: Literal["C", "F"] = "C"
) -> tuple[ndarray, ...]:
    """Return the coordinates, one array for each axis of `shape`, of flat positions."""
    lengths = _lengths(shape)
    rest = within(as_positions(as_ndarray(indices)), math.prod(lengths), "raise")
    if not lengths and rest.ndim:
        raise ValueError("a 0-d array has only one position")
    coordinates = {}
    for axis in reversed(_slowest_first(len(lengths), order)):
        coordinates[axis] = rest % lengths[axis]
        rest = rest // lengths[axis]
    return tuple(coordinates[axis] for axis in range(len(lengths)))


def ravel_multi_index(
    multi_index: Iterable[ArrayLike],
    dims: Shape,
    mode: IndexMode | Sequence[IndexMode] = "raise",
    order: Literal["C", "F"] = "C",
) -> ndarray:
    """Return the flat positions of coordinates. `mode` is for all of the axes, or for each."""
    lengths = _lengths(dims)
    coordinates = as_ndarrays(*multi_index)
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not len(coordinates) == len(modes) == len(lengths):
        raise ValueError(f"shape {tuple(lengths)} needs {len(lengths)} coordinates and modes")
    flat: Any = 0
    for axis in _slowest_first(len(lengths), order):
        positions = within(as_positions(coordinates[axis]), lengths[axis], modes[axis])
        flat = flat * lengths[axis] + positions
    return as_ndarray(flat)
