"""Evenly spaced numbers."""

import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import arange, asarray, asnumpy, moveaxis, ndarray
from gpuarr._typing import DeviceLike
from gpuarr._ufuncs import floor


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
    *,
    device: DeviceLike = None,
) -> ndarray | tuple[ndarray, ndarray]:
    """Return `num` evenly spaced numbers from `start` to `stop`, the last only if `endpoint`.

    If the ends are arrays, the numbers run along `axis` of the result. With `retstep`, return
    their spacing too.
    """
    count = operator.index(num)
    if count < 0:
        raise ValueError(f"linspace: the number of samples must not be negative, but is {count}")
    if device is None:
        device = next((end.device for end in (start, stop) if isinstance(end, ndarray)), None)

    # The ends are few, so NumPy does their arithmetic. Python's numbers stay weak.
    first, last = (
        end if isinstance(end, int | float | complex) else asnumpy(end) for end in (start, stop)
    )
    working = np.result_type(first, last, 1.0)
    span = np.subtract(last, first, dtype=working)
    intervals = count - 1 if endpoint else count
    step = span / intervals if intervals > 0 else np.float64("nan")

    samples = arange(count, dtype=working, device=device).reshape(count, *[1] * span.ndim)
    if intervals <= 0:
        samples = samples * span
    elif np.any(step == 0):  # the step may have underflowed where its multiples do not
        samples = samples / intervals * span
    elif span.ndim == 0:
        samples *= step
    else:
        samples = samples * step
    samples += first
    if endpoint and count > 1:
        samples[-1] = last

    if dtype is not None and np.issubdtype(dtype, np.integer):
        floor(samples, out=samples)
    result = asarray(moveaxis(samples, 0, axis) if axis != 0 else samples, dtype)
    return (result, asarray(step, device=result.device)[()]) if retstep else result
