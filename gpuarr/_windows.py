"""Tapers for spectra and filters. Each is symmetric, in float64, and 1 at its centre."""

import math
from collections.abc import Callable

from gpuarr._core import arange, ndarray, ones
from gpuarr._elementwise import i0
from gpuarr._ufuncs import cos, sqrt


def _window(points: float, shape: Callable[[ndarray], ndarray]) -> ndarray:
    """`shape` gives the heights at places from -1 to 1."""
    points = float(points)
    if points <= 1:
        return ones(int(points == 1))
    return shape(arange(1 - points, points, 2) / (points - 1))


def bartlett(M: float) -> ndarray:
    """Return `M` points of a triangle."""
    return _window(M, lambda x: 1 - abs(x))


def hanning(M: float) -> ndarray:
    """Return `M` points of a raised cosine that ends at zero."""
    return _window(M, lambda x: 0.5 + 0.5 * cos(math.pi * x))


def hamming(M: float) -> ndarray:
    """Return `M` points of a raised cosine that ends at 0.08."""
    return _window(M, lambda x: 0.54 + 0.46 * cos(math.pi * x))


def blackman(M: float) -> ndarray:
    """Return `M` points of Blackman's sum of three cosines."""
    return _window(M, lambda x: 0.42 + 0.5 * cos(math.pi * x) + 0.08 * cos(2 * math.pi * x))


def kaiser(M: float, beta: float) -> ndarray:
    """Return `M` points of Kaiser's window, which narrows as `beta` grows."""
    return _window(M, lambda x: i0(float(beta) * sqrt(1 - x * x)) / i0(float(beta)))
