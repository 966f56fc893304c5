"""The function forms of running sums and products. Each gives the same bits on every run."""

from collections.abc import Callable
from typing import SupportsIndex

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, DTypeLike

from gpuarr import _core
from gpuarr._axes import shape_with
from gpuarr._core import UFUNCS, empty, ndarray, where
from gpuarr._fallback import defers_to_containers
from gpuarr._outputs import check_out

_Scan = Callable[[ndarray, int, DTypeLike | None, ndarray | None], ndarray]


def _with_nan_as(identity: int, a: ndarray) -> ndarray:
    return where(UFUNCS["isnan"](a), identity, a) if a.dtype.kind in "fc" else a


def _cumulative(
    scan: _Scan,
    initial: int | None,
    x: ArrayLike,
    axis: int | None,
    dtype: DTypeLike | None,
    out: ndarray | None,
) -> ndarray:
    """The Array API's form of `scan`. Each line starts with `initial`, unless that is None."""
    x = _core.as_ndarray_beside(x, out)
    if x.ndim == 0:
        x = x.reshape(1)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of {x.ndim} dimensions needs an axis to accumulate along")
    axis = 0 if axis is None else normalize_axis_index(axis, x.ndim)
    if initial is None:
        return scan(x, axis, dtype, out)

    before = (slice(None),) * axis
    shape = shape_with(x, axis, x.shape[axis] + 1)
    if out is None:
        # A scan of nothing tells the dtype, so that the real one can write in place.
        nothing = empty(0, x.dtype, device=x.device)
        out = empty(shape, scan(nothing, 0, dtype, None).dtype, device=x.device)
    check_out(out, shape)
    scan(x, axis, dtype, out[(*before, slice(1, None))])
    out[(*before, 0)] = initial  # only now, since `out` may overlap `x`
    return out


@defers_to_containers
def cumsum(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the running sums along `axis`, by default of the flattened array."""
    return _core.as_ndarray_beside(a, out).cumsum(axis, dtype, out)


@defers_to_containers
def cumprod(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Return the running products along `axis`, by default of the flattened array."""
    return _core.as_ndarray_beside(a, out).cumprod(axis, dtype, out)


def nancumsum(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Like `cumsum`, but NaN counts as zero."""
    return _with_nan_as(0, _core.as_ndarray_beside(a, out)).cumsum(axis, dtype, out)


def nancumprod(
    a: ArrayLike,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Like `cumprod`, but NaN counts as one."""
    return _with_nan_as(1, _core.as_ndarray_beside(a, out)).cumprod(axis, dtype, out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """Like `cumsum`, but it never flattens, and `include_initial` starts each line with a zero."""
    return _cumulative(ndarray.cumsum, 0 if include_initial else None, x, axis, dtype, out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """Like `cumprod`, but it never flattens, and `include_initial` starts each line with a one."""
    return _cumulative(ndarray.cumprod, 1 if include_initial else None, x, axis, dtype, out)
