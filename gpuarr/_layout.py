"""How arrays lie in memory, and how they broadcast."""

import math
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import array, as_ndarrays, broadcast_to, ndarray


def isfortran(a: ndarray) -> bool:
    """Return whether `a` is contiguous in Fortran order and not in C order."""
    return bool(a.flags.fnc)


def _addresses_of(a: Any) -> Any:
    """A NumPy array with the addresses of `a`, for arithmetic on them. It must never be read."""
    if not isinstance(a, ndarray | np.ndarray):
        a = _core.from_dlpack(a)
    if not isinstance(a, ndarray):
        return a
    interface = {"shape": a.shape, "strides": a.strides, "typestr": a.dtype.str, "version": 3}
    return np.asarray(
        types.SimpleNamespace(__array_interface__={**interface, "data": (a.data_ptr, True)})
    )


def shares_memory(a: object, b: object, /, max_work: int = -1) -> bool:
    """Return whether two arrays have bytes in common. `max_work` bounds the search, as in NumPy."""
    return _core.may_overlap(a, b) and np.shares_memory(*map(_addresses_of, (a, b)), max_work)  # type: ignore[call-arg]


def may_share_memory(a: object, b: object, /, max_work: int | None = 0) -> bool:
    """Return whether two arrays might have bytes in common. Only False is certain."""
    if not max_work:
        return _core.may_overlap(a, b)
    try:
        return shares_memory(a, b, max_work)
    except np.exceptions.TooHardError:
        return True


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    """Return the arrays in their common shape. Those that it stretches are read-only views."""
    device = _core.device_of(*args)
    arrays = [
        array(a, copy=None, subok=subok, device=None if isinstance(a, ndarray) else device)
        for a in args
    ]
    shape = _core.common_shape(*(a.shape for a in arrays))
    return tuple(a if a.shape == shape else broadcast_to(a, shape) for a in arrays)


class broadcast:
    """The common shape of some arrays. Iterating gives their elements at each place in it."""

    __module__ = "gpuarr"

    def __init__(self, *arrays: ArrayLike) -> None:
        self._arrays = as_ndarrays(*arrays)
        self.shape = _core.common_shape(*(a.shape for a in self._arrays))
        self.size = math.prod(self.shape)
        self.ndim = self.nd = len(self.shape)
        self.numiter = len(arrays)

    def __iter__(self) -> Iterator[tuple[ndarray, ...]]:
        return zip(*(a.flat for a in broadcast_arrays(*self._arrays)), strict=True)
