"""Sliding one vector along another."""

from numbers import Integral

from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._core import as_ndarray_beside, ndarray


def _vectors(a: ArrayLike, v: ArrayLike) -> tuple[ndarray, ndarray]:
    first, second = as_ndarray_beside(a, v), as_ndarray_beside(v, a)
    if max(first.ndim, second.ndim) > 1 or min(first.size, second.size) == 0:
        shapes = f"{first.shape} and {second.shape}"
        raise ValueError(f"two vectors that are not empty are needed, not shapes {shapes}")
    return first.reshape(-1), second.reshape(-1)


def _overhangs(mode: str | int, taps: int) -> tuple[int, int]:
    if not isinstance(mode, str | Integral):
        raise TypeError(f"mode must be a string, not {type(mode).__name__}")
    known = {"valid": (0, 0), "same": (taps // 2, (taps - 1) // 2), "full": (taps - 1, taps - 1)}
    for number, (name, overhangs) in enumerate(known.items()):
        if mode in (name, number):
            return overhangs
    raise ValueError(f"mode must be 'valid', 'same' or 'full', not {mode!r}")


def convolve(a: ArrayLike, v: ArrayLike, mode: str | int = "full") -> ndarray:
    """Return the discrete convolution of two vectors, by direct sums."""
    kernel, signal = sorted(_vectors(v, a), key=len)
    return _core.sliding_dot(signal, kernel[::-1], *_overhangs(mode, len(kernel)))


def correlate(a: ArrayLike, v: ArrayLike, mode: str | int = "valid") -> ndarray:
    """Return ``sum(a[n + k] * conj(v[n]))`` for each shift `k`, by direct sums."""
    a, v = _vectors(a, v)
    if len(a) >= len(v):
        return _core.sliding_dot(a, v.conj(), *_overhangs(mode, len(v)))
    return _core.sliding_dot(v.conj()[::-1], a[::-1], *_overhangs(mode, len(a))[::-1])
