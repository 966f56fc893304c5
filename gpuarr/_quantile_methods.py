"""Where among the sorted numbers each method looks for a quantile, and what it does there.

A rank depends on how every step rounds, so the arithmetic is done in the dtype of `q`, unless
that is float16, and in the order that gives NumPy's bits. `n` is a NumPy integer if all slices hold
equally many numbers, and otherwise an array on the device. NumPy's ufuncs serve both.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpuarr import _core
from gpuarr._blocks import block_size
from gpuarr._core import ndarray, where
from gpuarr._ufuncs import add, divide, isnan, less, maximum, minimum, multiply, subtract

# Hyndman and Fan's alpha and beta, which are equal but for the first method.
_PLOTTING_POSITIONS: dict[str, tuple[float, float]] = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (1 / 2, 1 / 2),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
_PICKING = ("inverted_cdf", "closest_observation", "lower", "higher", "nearest")
METHODS = ("linear", "midpoint", "averaged_inverted_cdf", *_PLOTTING_POSITIONS, *_PICKING)


class Place(NamedTuple):
    """A quantile lies `fraction` of the way from the number of `rank` to the next, if any."""

    rank: Any
    fraction: Any
    has_next: Any


def _position(method: str, n: Any, q: NDArray[Any]) -> Any:
    """The fractional rank, counted from 0. It may lie beyond either end."""
    if method in ("linear", "lower", "higher", "nearest", "midpoint"):
        position = (n - 1).astype(q.dtype) * q
        if method == "midpoint":
            return (np.floor(position) + np.ceil(position)) * 0.5
        rounding = {"lower": np.floor, "higher": np.ceil, "nearest": np.rint}.get(method)
        return rounding(position) if rounding else position

    share = n.astype(q.dtype) * q
    if method == "averaged_inverted_cdf":
        return share - 1
    if method == "inverted_cdf":
        return np.ceil(share - 1)
    if method == "closest_observation":
        # A tie goes to the odd rank, which is the even observation when they are counted from 1.
        position = share - 1 - 0.5
        return np.ceil(position) + (position % 2 == 0)
    alpha, beta = _PLOTTING_POSITIONS[method]
    return share + (alpha + q * (1 - alpha - beta)) - 1


def locate(method: str, n: Any, q: NDArray[Any]) -> Place:
    """Find the quantiles `q` among `n` numbers. The two are broadcast together."""
    is_half = q.dtype == np.float16  # too coarse for ranks, but not for the way between two
    position = _position(method, n, q.astype(np.float64) if is_half else q)
    below = np.floor(position)
    rank = np.maximum(np.minimum(below.astype(np.int64), n - 1), 0)
    fraction = position - below
    if method == "averaged_inverted_cdf":
        fraction = (np.ceil(fraction) + 1) / 2
    if is_half:
        fraction = fraction.astype(np.float16)
    return Place(rank, fraction, (position >= 0) & (rank < n - 1))


def interpolation_dtype(
    method: str, dtype: np.dtype[Any], q_dtype: np.dtype[Any], is_weak: bool
) -> np.dtype[Any] | None:
    """The dtype of the result, or None if it is just one of the elements."""
    if method in _PICKING or (method == "linear" and q_dtype.kind == "i"):
        return None
    if dtype.kind == "b":
        raise TypeError(f"the method {method!r} interpolates, which cannot be done between bools")
    if is_weak:
        return np.result_type(dtype, 1.0)
    return np.result_type(dtype, _position(method, np.int64(1), np.zeros(1, q_dtype)))


def interpolate(lower: ndarray, upper: ndarray, place: Place, dtype: np.dtype[Any]) -> ndarray:
    """Step from the nearer of the two numbers, so that the result never passes the other."""
    upper = where(place.has_next, upper, lower)
    gap = subtract(upper, lower).astype(dtype, copy=False)
    return where(
        place.fraction < 0.5,
        add(lower, gap * place.fraction.astype(dtype)),
        subtract(upper, gap * (1 - place.fraction).astype(dtype)),
    )


def _running_weights(lines: ndarray, weights: ndarray) -> ndarray:
    """For each line in sorted order, the weight up to and including each element."""
    order = lines.argsort(-1)
    # Each block of sums replaces indices that have served.
    running = order.view(np.float64)
    length = lines.shape[-1]
    step = block_size(lines.nbytes + weights.nbytes, 40 * math.prod(lines.shape[:-1]))
    for start in range(0, length, step):
        part = (..., slice(start, start + step))
        terms = _core.take_along(weights, order[part], lines.ndim - 1).astype(np.float64)
        if start:
            terms[..., 0] += running[..., start - 1]
        # A parallel sum may round differently from one element to the next. It must neither fall
        # nor rise at an element without weight, which could then be picked.
        running[part] = maximum.accumulate(where(terms, terms.cumsum(-1), 0.0), -1)
    return running


def _ranks_by_weight(lines: ndarray, weights: ndarray, q: NDArray[Any]) -> ndarray:
    """The first rank of each line at which the share `q` of its weight is reached."""
    running = _running_weights(lines, weights)
    length = lines.shape[-1]
    # The shares are compared in the dtype of q, and a share of 0 never suffices.
    dtype = q.dtype if q.dtype.kind == "f" else np.dtype(np.float64)
    wanted = np.maximum(q.astype(dtype), np.finfo(dtype).smallest_subnormal)
    targets = _core.asarray(wanted, device=lines.device)
    ranks = _core.zeros((*lines.shape[:-1], q.size), np.int64, device=lines.device)
    for bit in reversed(range((length - 1).bit_length())):  # bisects every line at once
        probes = minimum(ranks + (2**bit - 1), length - 1)
        shares = divide(_core.take_along(running, probes, lines.ndim - 1), running[..., -1:])
        add(ranks, multiply(less(shares.astype(dtype), targets), 2**bit), out=ranks)
    return _core.moveaxis(ranks, -1, 0)


def weighted_ranks(
    a: ndarray, axes: tuple[int, ...], weights: ndarray, q: NDArray[Any], skips_nan: bool
) -> ndarray:
    """The ranks of the 1-d `q` under `weights`, which have the shape of `a`. Checking waits."""
    has_negative = less(weights, 0).any()
    if skips_nan:
        weights = where(isnan(a), False, weights)
    total = weights.sum(axes, np.float64)
    is_usable = less(0, total) & less(total, np.inf)
    if skips_nan:
        is_usable = is_usable | isnan(a).all(axes)
    if has_negative | ~is_usable.all():
        raise ValueError(
            "weights must not be negative"
            if has_negative
            else "the weights of each slice must be finite, and not all zero"
        )
    lines, line_weights = (
        _core.moveaxis(x, axes, range(-len(axes), 0)).reshape(*total.shape, -1)
        for x in (a, weights)
    )
    return _ranks_by_weight(lines, line_weights, q)
