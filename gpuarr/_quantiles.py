"""Medians and quantiles, found by selection rather than by sorting.

`axis` is one axis, a tuple of them, or None for all. `overwrite_input` is a permission, of which no
use is made. A slice with a NaN gives NaN; in the `nan` variants, only one with nothing else does.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from gpuarr import _core
from gpuarr._blocks import block_size, blocks
from gpuarr._core import asarray, asnumpy, broadcast_to, empty, ndarray
from gpuarr._quantile_methods import (
    METHODS,
    interpolate,
    interpolation_dtype,
    locate,
    weighted_ranks,
)
from gpuarr._typing import Axes
from gpuarr._ufuncs import equal, isnan

_Key = tuple[slice, ...]


class _Slices:
    """An array as the slices that reducing `axis` makes of it, and the result's way out."""

    def __init__(self, a: ndarray, axis: Axes | None, keepdims: bool, out: ndarray | None) -> None:
        if out is not None and not isinstance(out, ndarray):
            raise TypeError(f"out must be a gpuarr array, not {type(out).__name__}")
        self.out = out
        self.axes: tuple[int, ...] = (
            tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(cast(Any, axis), a.ndim)
        )
        self.kept = tuple(n for i, n in enumerate(a.shape) if i not in self.axes)
        self.length = math.prod(a.shape[i] for i in self.axes)
        ones = tuple(1 if i in self.axes else n for i, n in enumerate(a.shape))
        self.result_shape = ones if keepdims else self.kept
        # Without an axis to reduce, each element is a slice.
        self.array = a if self.axes else a[..., None]
        self.sorted_axes = tuple(sorted(self.axes)) or (a.ndim,)

    def count_numbers(self, part: ndarray, skips_nan: bool) -> Any:
        """How many elements count in each slice of `part`; on the host unless that varies."""
        if skips_nan:
            return (~isnan(part)).count_nonzero(self.sorted_axes)
        return np.int64(self.length)

    def select(self, part: ndarray, ranks: Any, skips_nan: bool) -> tuple[ndarray, ndarray]:
        """`ranks` has an axis of quantiles, and then, unless it is on the host, the kept axes."""
        if not isinstance(ranks, ndarray):
            ranks = asarray(np.ravel(ranks), device=part.device)
        return _core.select_ranks(part, self.sorted_axes, ranks, not skips_nan)

    def compute(
        self, count: int, dtype: np.dtype[Any], scratch: int, work: Callable[[_Key], ndarray]
    ) -> ndarray:
        """Gather `count` results for each slice from `work`, which gets keys of whole slices.

        It needs `scratch` bytes for each, and with short slices that outweighs the input.
        """
        shape = (count, *self.kept)
        size = block_size(self.array.nbytes, scratch)
        if 0 < math.prod(shape) <= count * size:
            return work((slice(None),) * self.array.ndim)
        result = empty(shape, dtype, device=self.array.device)
        for block in blocks(self.kept, size) if result.size else ():
            key = list(block)
            for axis in self.sorted_axes:
                key.insert(axis, slice(None))
            result[(slice(None), *block)] = work(tuple(key))
        return result

    def deliver(self, result: ndarray, q_shape: tuple[int, ...] = ()) -> ndarray:
        result = result.reshape((*q_shape, *self.result_shape))
        if self.out is None:
            return result if result.ndim else result[()]
        if self.out.shape != result.shape:
            raise ValueError(f"out has shape {self.out.shape}, not {result.shape}")
        if self.out.device != result.device:
            raise ValueError(f"out is on {self.out.device}, not on {result.device}")
        self.out[...] = result
        return self.out


def _median(
    a: ArrayLike, axis: Axes | None, out: ndarray | None, keepdims: bool, skips_nan: bool
) -> ndarray:
    a = _core.as_ndarray_beside(a, out)
    slices = _Slices(a, axis, keepdims, out)
    if not slices.length:
        return slices.deliver(a.mean(slices.axes))
    is_inexact = a.dtype.kind in "fc"
    skips_nan = skips_nan and is_inexact
    dtype = a.dtype if is_inexact else np.dtype(np.float64)
    working = np.promote_types(dtype, np.float32)

    def work(key: _Key) -> ndarray:
        part = slices.array[key]
        n = slices.count_numbers(part, skips_nan)
        lower, upper = slices.select(part, ((n - 1) // 2)[None], skips_nan)
        middle = lower.astype(working, copy=False)
        if skips_nan:
            middle = _core.where(equal(n % 2, 1), middle, (middle + upper) / 2)
        elif n % 2 == 0:
            middle = (middle + upper) / 2
        return middle.astype(dtype, copy=False)

    scratch = 2 * a.dtype.itemsize + (16 if skips_nan else 0)
    return slices.deliver(slices.compute(1, dtype, scratch, work))


def _read_q(q: ArrayLike, whole: Literal[1, 100]) -> NDArray[Any]:
    """`q` as shares of 1 on the host, in a floating-point dtype or int64."""
    shares = asnumpy(q)
    if shares.dtype.kind == "c":
        raise TypeError("q must be real, not complex")
    if shares.ndim > 2:
        raise ValueError(f"q must have at most 2 dimensions, not {shares.ndim}")
    if not ((shares >= 0) & (shares <= whole)).all():
        raise ValueError(f"q must be in the range [0, {whole}], but is {shares}")
    if whole != 1:
        shares = np.asarray(shares / whole)
    return shares if shares.dtype.kind == "f" else shares.astype(np.int64)


def _check_cast(dtype: np.dtype[Any] | None, out: ndarray | None) -> None:
    if dtype is not None and out is not None and not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"cannot cast quantiles from {dtype} to the {out.dtype} of out")


def _align_weights(
    weights: ndarray, shape: tuple[int, ...], axes: tuple[int, ...] | None
) -> ndarray:
    """Give weights for the elements of one slice the `shape` of the whole array."""
    if weights.dtype.kind == "c":
        raise TypeError("weights must be real, not complex")
    if weights.shape == shape:
        return weights
    if axes is None:
        raise TypeError(f"weights of shape {weights.shape} for an array of {shape} need an axis")
    if weights.shape != (expected := tuple(shape[i] for i in axes)):
        raise ValueError(f"weights have shape {weights.shape}, not {shape} or {expected}")
    others = len(shape) - len(axes)
    padded = weights.reshape((*weights.shape, *[1] * others))
    return broadcast_to(_core.moveaxis(padded, range(len(axes)), axes), shape)


def _weighted_quantiles(
    slices: _Slices, weights: ndarray, q: NDArray[Any], skips_nan: bool
) -> ndarray:
    a = slices.array
    weights = weights.reshape(a.shape)

    def work(key: _Key) -> ndarray:
        ranks = weighted_ranks(a[key], slices.sorted_axes, weights[key], q, skips_nan)
        return slices.select(a[key], ranks, skips_nan)[0]

    return slices.compute(q.size, a.dtype, 32 * slices.length + 48 * q.size, work)


def _plain_quantiles(
    slices: _Slices, q: NDArray[Any], method: str, dtype: np.dtype[Any] | None, skips_nan: bool
) -> ndarray:
    a = slices.array
    # What follows from a single q on the host is a scalar, which needs no upload.
    column = q.reshape(() if q.size == 1 and not skips_nan else (q.size, *[1] * len(slices.kept)))

    def work(key: _Key) -> ndarray:
        part = a[key]
        place = locate(method, slices.count_numbers(part, skips_nan), column)
        lower, upper = slices.select(part, place.rank, skips_nan)
        return lower if dtype is None else interpolate(lower, upper, place, dtype)

    scratch = q.size * (2 * a.dtype.itemsize + (24 if skips_nan else 0))
    return slices.compute(q.size, a.dtype if dtype is None else dtype, scratch, work)


def _quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None,
    out: ndarray | None,
    method: str,
    keepdims: bool,
    weights: ArrayLike | None,
    *,
    whole: Literal[1, 100],
    skips_nan: bool,
) -> ndarray:
    a = _core.as_ndarray_beside(a, weights, q, out)
    if a.dtype.kind == "c":
        raise TypeError("quantiles need real numbers, not complex ones")
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    shares = _read_q(q, whole)
    slices = _Slices(a, axis, keepdims, out)
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"weights need the method 'inverted_cdf', not {method!r}")
        axes = None if axis is None else slices.axes
        weights = _align_weights(_core.as_ndarray_beside(weights, a), a.shape, axes)
    if skips_nan and not a.size:
        return slices.deliver(a.mean(slices.axes))  # as in NumPy, without the axes of q
    if not slices.length:
        raise IndexError("an empty slice has no quantiles")

    dtype = interpolation_dtype(method, a.dtype, shares.dtype, type(q) in (int, float))
    if not skips_nan:  # NumPy's nan variants assign to out, which casts anything
        _check_cast(dtype, out)
    skips_nan = skips_nan and a.dtype.kind == "f"
    if weights is None:
        result = _plain_quantiles(slices, shares.ravel(), method, dtype, skips_nan)
    else:
        result = _weighted_quantiles(slices, weights, shares.ravel(), skips_nan)
    return slices.deliver(result, shares.shape)


def median(
    a: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """Return the middle element over `axis`, or the mean of the two in the middle."""
    return _median(a, axis, out, keepdims, skips_nan=False)


def nanmedian(
    a: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """Return the median over `axis`, leaving out NaN."""
    return _median(a, axis, out, keepdims, skips_nan=True)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return the quantiles `q`, from 0 to 1, over `axis`. The axes of `q` come first.

    `method` says how to choose between two elements. With "inverted_cdf" there may be `weights`, in
    the shape of `a` or of one slice.
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, whole=1, skips_nan=False)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return `quantile`, leaving out NaN."""
    return _quantile(a, q, axis, out, method, keepdims, weights, whole=1, skips_nan=True)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return `quantile` for `q` from 0 to 100."""
    return _quantile(a, q, axis, out, method, keepdims, weights, whole=100, skips_nan=False)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return `percentile`, leaving out NaN."""
    return _quantile(a, q, axis, out, method, keepdims, weights, whole=100, skips_nan=True)
