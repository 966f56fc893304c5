"""Which frequency lies where in a transform."""

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._core import ndarray
from gpuarr._typing import DeviceLike

Axes = int | tuple[int, ...] | list[int] | None


def _counts(n: int, count: int, d: ArrayLike, device: DeviceLike) -> ndarray:
    if not isinstance(n, int | np.integer) or n < 0:
        raise ValueError(f"n must be a positive integer, not {n!r}")
    return _core.arange(
        count, device=d.device if device is None and isinstance(d, ndarray) else device
    )


def _frequencies(cycles: ndarray, duration: float | ndarray, dtype: DTypeLike | None) -> ndarray:
    if dtype is not None and np.dtype(dtype).kind != "f":
        raise ValueError(f"frequencies are real floating-point numbers, not {np.dtype(dtype)}")
    return _core.asarray(cycles * (1.0 / duration), dtype)


def fftfreq(
    n: int, d: float | ndarray = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Return the frequencies of `fft` for `n` samples that are `d` apart."""
    cycles = _counts(n, n, d, device)
    return _frequencies(_core.where(cycles > (n - 1) // 2, cycles - n, cycles), n * d, dtype)


def rfftfreq(
    n: int, d: float | ndarray = 1.0, device: DeviceLike = None, *, dtype: DTypeLike | None = None
) -> ndarray:
    """Return the frequencies of `rfft` for `n` samples that are `d` apart."""
    return _frequencies(_counts(n, n // 2 + 1, d, device), n * d, dtype)


def _rolled_by_halves(x: ArrayLike, axes: Axes, direction: int) -> ndarray:
    x = _core.as_ndarray(x)
    along = normalize_axis_tuple(
        range(x.ndim) if axes is None else axes, x.ndim, allow_duplicate=True
    )
    shifts = [along.count(axis) * direction * (length // 2) for axis, length in enumerate(x.shape)]
    return _core.rolled(x, shifts)


def fftshift(x: ArrayLike, axes: Axes = None) -> ndarray:
    """Move the frequency 0 to the middle of `axes`, by default of all."""
    return _rolled_by_halves(x, axes, 1)


def ifftshift(x: ArrayLike, axes: Axes = None) -> ndarray:
    """Undo `fftshift`."""
    return _rolled_by_halves(x, axes, -1)
