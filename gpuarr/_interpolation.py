"""Piecewise linear interpolation."""

from numpy.typing import ArrayLike

from gpuarr._core import as_ndarray_beside, as_ndarrays, empty, interpolate, ndarray
from gpuarr._joining import concatenate


def _end_value(value: complex, fp: ndarray) -> ndarray:
    number = as_ndarray_beside(value, fp)
    if number.ndim:
        raise TypeError(f"left and right must be numbers, not of shape {number.shape}")
    return number.astype(fp.dtype, casting="safe")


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

    below = fp[:1] if left is None else _end_value(left, fp)
    above = fp[-1:] if right is None else _end_value(right, fp)
    if fp.dtype.kind == "c":
        result = empty(x.shape, fp.dtype, like=x)
        result.real[...] = interpolate(x, xp, fp.real, below.real, above.real)
        result.imag[...] = interpolate(x, xp, fp.imag, below.imag, above.imag)
    else:
        result = interpolate(x, xp, fp, below, above)
    return result if result.ndim else result[()]
