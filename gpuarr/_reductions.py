"""The function forms of the reductions.

Each result takes one reading of the operand, has the same bits on every run, and is a 0-d array
where NumPy's is a scalar. `axis` is one axis, a tuple of them, or None for all.
"""

from typing import SupportsIndex

from numpy.typing import ArrayLike, DTypeLike

from gpuarr._core import as_ndarray, empty_like, ndarray
from gpuarr._fallback import admits_other_data, defers_to_containers
from gpuarr._typing import ReducedAxes


def _choose_ddof(ddof: float, correction: float | None) -> float:
    """`correction` is the Array API's name for `ddof`."""
    if correction is None:
        return ddof
    if ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously")
    return correction


@defers_to_containers
def sum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the sum over `axis`."""
    return as_ndarray(a).sum(axis, dtype, out, keepdims, initial, where)


@defers_to_containers
def prod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the product over `axis`."""
    return as_ndarray(a).prod(axis, dtype, out, keepdims, initial, where)


@defers_to_containers
def mean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return the mean over `axis`."""
    return as_ndarray(a).mean(axis, dtype, out, keepdims, where=where)


@defers_to_containers
def var(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> ndarray:
    """Return the variance over `axis`, with `ddof` fewer degrees of freedom than elements."""
    ddof = _choose_ddof(ddof, correction)
    return as_ndarray(a).var(axis, dtype, out, ddof, keepdims, where=where, mean=mean)


@defers_to_containers
def std(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> ndarray:
    """Return the square root of `var`."""
    ddof = _choose_ddof(ddof, correction)
    return as_ndarray(a).std(axis, dtype, out, ddof, keepdims, where=where, mean=mean)


@defers_to_containers
@admits_other_data
def min(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the minimum over `axis`, or NaN where there is one."""
    return as_ndarray(a).min(axis, out, keepdims, initial, where)


@defers_to_containers
@admits_other_data
def max(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the maximum over `axis`, or NaN where there is one."""
    return as_ndarray(a).max(axis, out, keepdims, initial, where)


def minmax(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: tuple[ndarray | None, ndarray | None] | None = None,
    keepdims: bool = False,
    initial: ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
    where: ArrayLike = True,
) -> tuple[ndarray, ndarray]:
    """Return `min` and `max`, which read `a` once each.

    `out` is a pair with an entry for each of them, and `initial` may be one.
    """
    outs = (None, None) if out is None else out
    starts = initial if isinstance(initial, tuple) else (initial, initial)
    if not isinstance(outs, tuple):
        raise TypeError(f"out must be a tuple, not {type(out).__name__}")
    for name, pair in (("out", outs), ("initial", starts)):
        if len(pair) != 2:
            raise ValueError(f"a tuple for {name} must have 2 entries, not {len(pair)}")
    if isinstance(initial, tuple) and (starts[0] is None or starts[1] is None):
        raise ValueError("a tuple for initial must not hold None")

    a = as_ndarray(a)
    # The minimum is kept aside, since its `out` may overlap what the maximum has yet to read.
    aside = empty_like(outs[0]) if isinstance(outs[0], ndarray) else outs[0]
    low = a.min(axis, aside, keepdims, starts[0], where)
    high = a.max(axis, outs[1], keepdims, starts[1], where)
    if outs[0] is None:
        return low, high
    outs[0][...] = low
    return outs[0], high


def ptp(
    a: ArrayLike, axis: ReducedAxes = None, out: ndarray | None = None, keepdims: bool = False
) -> ndarray:
    """Return the maximum minus the minimum over `axis`."""
    return as_ndarray(a).ptp(axis, out, keepdims)


@defers_to_containers
@admits_other_data
def argmin(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
    *,
    keepdims: bool = False,
) -> ndarray:
    """Return the position of the first minimum along `axis`, or in the flattened array."""
    return as_ndarray(a).argmin(axis, out, keepdims=keepdims)


@defers_to_containers
@admits_other_data
def argmax(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
    *,
    keepdims: bool = False,
) -> ndarray:
    """Return the position of the first maximum along `axis`, or in the flattened array."""
    return as_ndarray(a).argmax(axis, out, keepdims=keepdims)


@defers_to_containers
def any(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return whether any element over `axis` is nonzero."""
    return as_ndarray(a).any(axis, out, keepdims, where=where)


@defers_to_containers
def all(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return whether every element over `axis` is nonzero."""
    return as_ndarray(a).all(axis, out, keepdims, where=where)


def count_nonzero(a: ArrayLike, axis: ReducedAxes = None, *, keepdims: bool = False) -> ndarray:
    """Return how many elements over `axis` are nonzero."""
    return as_ndarray(a).count_nonzero(axis, keepdims=keepdims)


def nansum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the sum over `axis`, leaving out NaN."""
    return as_ndarray(a).nansum(axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the product over `axis`, leaving out NaN."""
    return as_ndarray(a).nanprod(axis, dtype, out, keepdims, initial, where)


def nanmean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Return the mean over `axis`, leaving out NaN."""
    return as_ndarray(a).nanmean(axis, dtype, out, keepdims, where=where)


def nanvar(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> ndarray:
    """Return the variance over `axis`, leaving out NaN."""
    ddof = _choose_ddof(ddof, correction)
    return as_ndarray(a).nanvar(axis, dtype, out, ddof, keepdims, where=where, mean=mean)


def nanstd(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> ndarray:
    """Return the square root of `nanvar`."""
    ddof = _choose_ddof(ddof, correction)
    return as_ndarray(a).nanstd(axis, dtype, out, ddof, keepdims, where=where, mean=mean)


def nanmin(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the minimum over `axis`, leaving out NaN."""
    return as_ndarray(a).nanmin(axis, out, keepdims, initial, where)


def nanmax(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: ndarray | None = None,
    keepdims: bool = False,
    initial: ArrayLike | None = None,
    where: ArrayLike = True,
) -> ndarray:
    """Return the maximum over `axis`, leaving out NaN."""
    return as_ndarray(a).nanmax(axis, out, keepdims, initial, where)


def nanargmin(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
    *,
    keepdims: bool = False,
) -> ndarray:
    """Return `argmin`, leaving out NaN. A slice with nothing else is a ValueError."""
    return as_ndarray(a).nanargmin(axis, out, keepdims=keepdims)


def nanargmax(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ndarray | None = None,
    *,
    keepdims: bool = False,
) -> ndarray:
    """Return `argmax`, leaving out NaN. A slice with nothing else is a ValueError."""
    return as_ndarray(a).nanargmax(axis, out, keepdims=keepdims)


amin = min
amax = max
