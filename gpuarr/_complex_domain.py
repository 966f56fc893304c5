"""The functions of `emath`."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from gpuarr import _ufuncs
from gpuarr._core import as_ndarray_beside, ndarray


def _widened(x: ArrayLike, is_outside: Callable[[ndarray], ndarray], *others: object) -> ndarray:
    x = as_ndarray_beside(x, *others)
    if x.dtype.kind == "c" or not is_outside(x).any():
        return x
    return x.astype("complex64" if x.dtype.char in "bBhHf" else "complex128")


def _is_negative(x: ndarray) -> ndarray:
    return x < 0


def _is_beyond_one(x: ndarray) -> ndarray:
    return abs(x) > 1


def sqrt(x: ArrayLike) -> ndarray:
    """Return the square roots, all complex if any number is negative."""
    return _ufuncs.sqrt(_widened(x, _is_negative))


def log(x: ArrayLike) -> ndarray:
    """Return the natural logarithms, all complex if any number is negative."""
    return _ufuncs.log(_widened(x, _is_negative))


def log2(x: ArrayLike) -> ndarray:
    """Return the logarithms to base 2, all complex if any number is negative."""
    return _ufuncs.log2(_widened(x, _is_negative))


def log10(x: ArrayLike) -> ndarray:
    """Return the logarithms to base 10, all complex if any number is negative."""
    return _ufuncs.log10(_widened(x, _is_negative))


def logn(n: ArrayLike, x: ArrayLike) -> ndarray:
    """Return the logarithms to base `n`, all complex if any number is negative."""
    return log(as_ndarray_beside(x, n)) / log(as_ndarray_beside(n, x))


def power(x: ArrayLike, p: ArrayLike) -> ndarray:
    """Return ``x ** p``: complex if any of `x` is negative, and inexact if any of `p` is."""
    p = as_ndarray_beside(p, x)
    exponents = p * 1.0 if p.dtype.kind == "i" and (p < 0).any() else p
    return _ufuncs.power(_widened(x, _is_negative, p), exponents)


def arccos(x: ArrayLike) -> ndarray:
    """Return the inverse cosines, all complex if any number is beyond 1 in size."""
    return _ufuncs.arccos(_widened(x, _is_beyond_one))


def arcsin(x: ArrayLike) -> ndarray:
    """Return the inverse sines, all complex if any number is beyond 1 in size."""
    return _ufuncs.arcsin(_widened(x, _is_beyond_one))


def arctanh(x: ArrayLike) -> ndarray:
    """Return the inverse hyperbolic tangents, all complex if any number is beyond 1 in size."""
    return _ufuncs.arctanh(_widened(x, _is_beyond_one))
