"""Evenly spaced numbers."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import arange, asarray, asnumpy, device_of, moveaxis, ndarray
from gpuarr._types import is_weak
from gpuarr._typing import DeviceLike
from gpuarr._ufuncs import floor, power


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
) -> Any:
    """Return `num` evenly spaced numbers from `start` to `stop`, the last only if `endpoint`.

    If the ends are arrays, the numbers run along `axis` of the result. With `retstep`, return
    their spacing too.
    """
    count = operator.index(num)
    if count < 0:
        raise ValueError(f"linspace: the number of samples must not be negative, but is {count}")
    if device is None:
        device = device_of(start, stop)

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


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> ndarray:
    """Return `base` to the powers that `linspace` gives."""
    device = device_of(start, stop, base)
    first, last, radix = (x if is_weak(x) else asnumpy(x) for x in (start, stop, base))
    if np.ndim(radix):
        # The numbers' axis goes at one place among all of the axes that the three broadcast to.
        ndim = max(map(np.ndim, (first, last, radix)))
        first, last, radix = (np.array(x, ndmin=ndim) for x in (first, last, radix))
        radix = np.expand_dims(radix, operator.index(axis))
    exponents = linspace(first, last, num, endpoint, axis=axis, device=device)
    return asarray(power(radix, exponents), dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: SupportsIndex = 0,
) -> ndarray:
    """Return `num` numbers from `start` to `stop`, each a constant multiple of the one before."""
    first, last = asnumpy(start), asnumpy(stop)
    if not (first.all() and last.all()):
        raise ValueError("geomspace: a geometric sequence cannot include zero")
    working = np.result_type(first, last, 1.0, np.float64 if dtype is None else dtype)
    # Turned so that it starts on the positive real axis, the sequence crosses no branch cut.
    direction = np.sign(first.astype(working))
    first, last = first / direction, last / direction

    ends = np.log10(first), np.log10(last)
    samples = power(10.0, linspace(*ends, num, endpoint, device=device_of(start, stop)))
    samples[:1] = first
    if endpoint and len(samples) > 1:
        samples[-1] = last
    return asarray(moveaxis(samples * direction, 0, axis), working if dtype is None else dtype)
