"""The bits and bytes of elements."""

import operator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gpuarr._axes import part, shape_with, with_axis
from gpuarr._core import as_ndarray, ndarray
from gpuarr._manipulation import atleast_1d
from gpuarr._padding import pad

_BitOrder = Literal["big", "little"]


def _shifts(bitorder: _BitOrder) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    if bitorder not in ("big", "little"):
        raise ValueError(f"bitorder must be 'big' or 'little', not {bitorder!r}")
    return np.arange(8, dtype=np.uint8)[:: -1 if bitorder == "big" else 1]


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: _BitOrder = "big") -> ndarray:
    """Pack whether each element is nonzero into bytes along `axis`, the last filled with zeros."""
    a, axis = with_axis(atleast_1d(as_ndarray(a)), axis)
    if a.dtype.kind not in "iub":
        raise TypeError(f"packbits() takes integers or bools, not {a.dtype}")
    bits = a != 0
    if missing := -a.shape[axis] % 8:
        bits = pad(bits, {axis: (0, missing)})
    bits = bits.reshape(shape_with(a, axis, bits.shape[axis] // 8, 8))
    weights = (1 << _shifts(bitorder)).reshape(8, *[1] * (a.ndim - axis - 1))
    return (bits * weights).sum(axis + 1, np.uint8)


def unpackbits(
    a: ArrayLike, /, axis: int | None = None, count: int | None = None, bitorder: _BitOrder = "big"
) -> ndarray:
    """Spread the bits of bytes along `axis`: `count` of them, or if negative, all but so many."""
    a, axis = with_axis(atleast_1d(as_ndarray(a)), axis)
    if a.dtype != np.uint8:
        raise TypeError(f"unpackbits() takes uint8, not {a.dtype}")
    length = 8 * a.shape[axis]
    count = length if count is None else operator.index(count)
    if count < -length:
        raise ValueError(f"cannot leave out {-count} of {length} bits")
    shifts = _shifts(bitorder).reshape(8, *[1] * (a.ndim - axis - 1))
    bits = (a.reshape(shape_with(a, axis, a.shape[axis], 1)) >> shifts) & 1
    bits = bits.reshape(shape_with(a, axis, length))
    if count > length:
        return pad(bits, {axis: (0, count - length)})
    return bits if count == length else part(bits, axis, None, count).copy()


def byteswap(a: ndarray, inplace: bool) -> ndarray:
    # The two parts of a complex number are swapped each by itself.
    size = a.real.itemsize
    octets = a.reshape(-1).copy().view(np.uint8).reshape(a.nbytes // size, size)
    swapped = octets[:, ::-1].copy().reshape(-1).view(a.dtype).reshape(a.shape)
    if not inplace:
        return swapped
    a[...] = swapped
    return a
