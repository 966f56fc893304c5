"""The elementwise functions that are not ufuncs. They are expressions of those, so they fuse."""

import math
from types import EllipsisType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from gpuarr._core import SPECIAL_UFUNCS, array, as_ndarray, clip_between, ndarray, where
from gpuarr._fallback import defers_to_containers
from gpuarr._ufuncs import arctan2, isinf, isnan, logical_and, signbit, sin, trunc

_Bound = ArrayLike | EllipsisType | None


def _either(bound: _Bound, alias: _Bound) -> ArrayLike | None:
    if bound is not ... and alias is not ...:
        raise ValueError("clip() takes either a_min and a_max or min and max, not both")
    given = alias if bound is ... else bound
    return None if given is ... else given


@defers_to_containers
def clip(
    a: ArrayLike,
    a_min: _Bound = ...,
    a_max: _Bound = ...,
    out: ndarray | None = None,
    *,
    min: _Bound = ...,
    max: _Bound = ...,
    **keywords: Any,
) -> ndarray:
    """Return `a` limited to a range. None is no bound, and the other keywords are a ufunc's.

    `min` and `max` are other names for `a_min` and `a_max`. As the Array API standard has it,
    either bound may be left out.
    """
    return clip_between(a, _either(a_min, min), _either(a_max, max), out=out, **keywords)


@defers_to_containers
def round(a: ArrayLike, decimals: SupportsIndex = 0, out: ndarray | None = None) -> ndarray:
    """Return `a` rounded to `decimals` places, with ties going to the even digit."""
    return as_ndarray(a).round(decimals, out)


def fix(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return `x` rounded towards zero."""
    return trunc(x, out=out)


def _real(function: str, x: ArrayLike) -> ndarray:
    x = as_ndarray(x)
    if x.dtype.kind == "c":
        raise TypeError(f"{function}() takes real numbers, not {x.dtype}")
    return x


def isposinf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return where `x` is positive infinity."""
    x = _real("isposinf", x)
    return logical_and(isinf(x), ~signbit(x), out=out)


def isneginf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return where `x` is negative infinity."""
    x = _real("isneginf", x)
    return logical_and(isinf(x), signbit(x), out=out)


def nan_to_num(
    x: ArrayLike,
    copy: bool | None = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> ndarray:
    """Replace NaN, and the infinities: by default with zero and the extreme finite numbers."""
    result = array(x, copy=copy)
    if result.dtype.kind in "fc":
        limits = np.finfo(result.dtype)
        for part in (result.real, result.imag) if result.dtype.kind == "c" else (result,):
            cleaned = where(isnan(part), nan, part)
            cleaned = where(part == math.inf, limits.max if posinf is None else posinf, cleaned)
            part[...] = where(part == -math.inf, limits.min if neginf is None else neginf, cleaned)
    return result if result.ndim else result[()]


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """Return the angle of each number in the complex plane, in radians unless `deg`."""
    z = as_ndarray(z)
    radians = arctan2(z.imag if z.dtype.kind == "c" else 0, z.real)
    return radians * (180 / math.pi) if deg else radians


def iscomplex(x: ArrayLike) -> ndarray:
    """Return where the imaginary part is not zero."""
    return as_ndarray(x).imag != 0


def isreal(x: ArrayLike) -> ndarray:
    """Return where the imaginary part is zero."""
    return as_ndarray(x).imag == 0


def real_if_close(a: ArrayLike, tol: float = 100) -> ndarray:
    """Return the real parts if each imaginary one is below `tol`: in epsilons, if above 1."""
    a = array(a, copy=None)
    if a.dtype.kind != "c":
        return a
    bound = np.finfo(a.dtype).eps * tol if tol > 1 else tol
    return a.real if (abs(a.imag) < bound).all() else a


def sinc(x: ArrayLike) -> ndarray:
    """Return ``sin(pi * x) / (pi * x)``, which is 1 at zero."""
    phase = math.pi * as_ndarray(x)
    # The sine of so small a number is that number.
    phase = where(phase, phase, np.finfo(phase.dtype).eps)
    return sin(phase) / phase


def i0(x: ArrayLike) -> ndarray:
    """Return the modified Bessel function of the first kind and of order 0."""
    x = _real("i0", x)
    dtype = x.dtype if x.dtype.kind == "f" else np.float64
    x = x.astype(dtype, copy=False)
    # SciPy's, which the ufunc follows, is NaN at infinity.
    return where(isinf(x), np.inf, SPECIAL_UFUNCS["i0"](x)).astype(dtype, copy=False)


around = round
