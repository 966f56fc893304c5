"""Piecewise linear interpolation."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpuarr._core import as_ndarrays, empty, ndarray, where
from gpuarr._crossing import to_host
from gpuarr._joining import concatenate
from gpuarr._ufuncs import isnan


def _interpolated(x: ndarray, xp: ndarray, fp: ndarray, left: Any, right: Any) -> ndarray:
    inside = fp[0]
    if len(xp) > 1:
        # One row for each interval, so that a point gathers all that it needs at once.
        table = empty((len(xp) - 1, 4), like=x)
        for column, values in enumerate((xp[:-1], xp[1:], fp[:-1], fp[1:])):
            table[:, column] = values
        rows = table.take(xp[1:-1].searchsorted(x, "right"), 0, mode="clip")
        x0, x1, y0, y1 = (rows[..., column] for column in range(4))
        slope = (y1 - y0) / (x1 - x0)
        inside = slope * (x - x0) + y0
        # An infinite end spoils one direction, and perhaps not the other.
        inside = where(isnan(inside), slope * (x - x1) + y1, inside)
        inside = where((x == x0) | (isnan(inside) & (y0 == y1) & (x == x)), y0, inside)
        inside = where(x == xp[-1], fp[-1], inside)
    left, right = (fp[0] if left is None else left), (fp[-1] if right is None else right)
    return where(x > xp[-1], right, where(x < xp[0], left, inside))


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
) -> ndarray:
    """Return the values at `x` of the line through the points `xp`, which must rise, and `fp`.

    Beyond the ends they are `left` and `right`, by default the outermost of `fp`. With a `period`
    there are no ends, and `xp` may be in any order.
    """
    x, xp, fp = as_ndarrays(x, xp, fp)
    if xp.ndim != 1 or xp.shape != fp.shape or xp.size == 0:
        shapes = f"{xp.shape} and {fp.shape}"
        raise ValueError(f"xp and fp must be vectors of one length, and not empty, not {shapes}")
    x, xp = (a.astype(float, casting="safe", copy=False) for a in (x, xp))
    fp = fp.astype(complex if fp.dtype.kind == "c" else float, copy=False)
    if period is not None:
        if period == 0:
            raise ValueError("period must not be zero")
        period = abs(period)
        x, xp = x % period, xp % period
        order = xp.argsort()
        xp, fp = xp.take(order, mode="clip"), fp.take(order, mode="clip")
        xp = concatenate((xp[-1:] - period, xp, xp[:1] + period))
        fp = concatenate((fp[-1:], fp, fp[:1]))
        left = right = None

    ends = [end if end is None else fp.dtype.type(to_host(end)) for end in (left, right)]
    if fp.dtype.kind == "c":
        result = empty(x.shape, fp.dtype, like=x)
        for part in (np.real, np.imag):
            own_ends = (end if end is None else part(end) for end in ends)
            part(result)[...] = _interpolated(x, xp, part(fp), *own_ends)
    else:
        result = _interpolated(x, xp, fp, *ends)
    return result if result.ndim else result[()]
