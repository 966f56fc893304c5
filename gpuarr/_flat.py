"""An array's elements, counted in C order."""

import operator
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gpuarr._core import (
    FlatView,
    arange,
    as_ndarray,
    as_ndarray_beside,
    asarray,
    broadcast_to,
    ndarray,
)


def cycled(values: ndarray, count: int) -> ndarray:
    """The flattened values, repeated or cut to `count` elements. It may be a read-only view."""
    line = values.reshape(-1)
    if len(line) < count:
        line = broadcast_to(line, (-(-count // len(line)), len(line))).reshape(-1)
    return line[:count]


def fill_cyclically(destination: ndarray, values: ArrayLike) -> None:
    if np.isscalar(values):
        destination[...] = values
        return
    values = asarray(values, destination.dtype, device=destination.device)
    if values.size:
        destination[...] = cycled(values, destination.size).reshape(destination.shape)


class flatiter(FlatView):
    """What ``a.flat`` gives: an iterator over the elements, which can be indexed as a vector."""

    __module__ = "gpuarr"
    index = 0

    @property
    def coords(self) -> tuple[int, ...]:
        """The indices of the next element."""
        return self._coordinates(self.index)

    def _coordinates(self, position: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(position, self.base.shape)))

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> ndarray:
        if self.index == len(self):
            raise StopIteration
        self.index += 1
        return self.base[self._coordinates(self.index - 1)]

    def __getitem__(self, key: Any) -> ndarray:
        if isinstance(key, slice) and not self.base.flags.c_contiguous:
            return self.base.take(arange(*key.indices(len(self)), like=self.base), mode="clip")
        picked = self.base.reshape(-1)[key]
        return picked if picked.base is None else picked.copy()

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        if isinstance(key, tuple) and len(key) == 1:
            (key,) = key
        if isinstance(key, int | np.integer):
            self.base[self._coordinates(range(len(self))[operator.index(key)])] = values
        elif not (key is Ellipsis or isinstance(key, slice)):
            self.base.put(self._positions(key), values)
        elif key is Ellipsis or key == slice(None):
            fill_cyclically(self.base, values)
        elif self.base.flags.c_contiguous:
            fill_cyclically(self.base.reshape(-1)[key], values)
        else:
            self.base.put(arange(*key.indices(len(self)), like=self.base), values)

    def _positions(self, key: Any) -> ndarray:
        index = as_ndarray_beside(key, self.base)
        if index.dtype.kind in "iu" or index.size == 0:
            return index.astype(np.intp, copy=False)
        if index.dtype.kind != "b" or index.shape != (len(self),):
            raise IndexError(
                f"a flat index must be integers or {len(self)} bools, "
                f"not {index.dtype} of shape {index.shape}"
            )
        return index.nonzero()[0]

    def copy(self) -> ndarray:
        """Return the elements as a new vector."""
        return self.base.flatten()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self.base.reshape(-1).__array__(dtype, copy)

    def __eq__(self, other: object) -> ndarray:  # type: ignore[override]
        return self[...] == other

    def __ne__(self, other: object) -> ndarray:  # type: ignore[override]
        return self[...] != other

    def __lt__(self, other: ArrayLike) -> ndarray:
        return self[...] < other

    def __le__(self, other: ArrayLike) -> ndarray:
        return self[...] <= other

    def __gt__(self, other: ArrayLike) -> ndarray:
        return self[...] > other

    def __ge__(self, other: ArrayLike) -> ndarray:
        return self[...] >= other


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    """Yield the indices of each element with that element."""
    a = as_ndarray(arr)
    return ((index, a[index]) for index in np.ndindex(a.shape))
