"""The function forms of the array's elementwise methods."""

from types import EllipsisType
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from gpuarr._core import as_ndarray, clip_between, ndarray

_Bound = ArrayLike | EllipsisType | None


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

    Give either both `a_min` and `a_max`, or any of `min` and `max`.
    """
    if a_min is ... and a_max is ...:
        a_min, a_max = (None if min is ... else min), (None if max is ... else max)
    elif a_min is ... or a_max is ...:
        raise TypeError("clip() needs both a_min and a_max; pass None for no bound")
    elif min is not ... or max is not ...:
        raise ValueError("clip() takes either a_min and a_max or min and max, not both")
    return clip_between(a, a_min, a_max, out=out, **keywords)


def round(a: ArrayLike, decimals: SupportsIndex = 0, out: ndarray | None = None) -> ndarray:
    """Return `a` rounded to `decimals` places, with ties going to the even digit."""
    return as_ndarray(a).round(decimals, out)


around = round
