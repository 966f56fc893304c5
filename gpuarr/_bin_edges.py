"""Chooses the edges of a histogram's bins.

They are few, so NumPy computes and checks them on the host. It is shown only the smallest and the
largest value, which is all that it needs once their number is known.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpuarr._binning import count_into_bins
from gpuarr._core import empty, ndarray, refuse_absurd_shape
from gpuarr._quantiles import percentile
from gpuarr._ufuncs import divide, less_equal, square, subtract

Range: TypeAlias = Sequence[ArrayLike] | ndarray | NDArray[Any] | None

_ESTIMATORS = ("auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges")


def _to_host(x: Any) -> Any:
    """Download the arrays in a description of bins. Python's numbers stay weak."""
    if isinstance(x, list | tuple):
        return [_to_host(item) for item in x]
    return x.get()[()] if isinstance(x, ndarray) else x


def fetch_extremes(a: ndarray) -> NDArray[Any]:
    """The minimum and the maximum in one download, or nothing if `a` is empty."""
    if not a.size:
        return np.empty(0, a.dtype)
    ends = empty(2, a.dtype, device=a.device)
    a.min(out=ends[0, ...])
    a.max(out=ends[1, ...])
    return ends.get()


def _stand_in(a: ndarray, bins: Any, limits: Any) -> NDArray[Any]:
    """Host data that get the same edges as `a`. This waits only if those depend on the values."""
    return fetch_extremes(a) if limits is None and np.ndim(bins) == 0 else np.empty(0, a.dtype)


def _distance(low: Any, high: Any) -> Any:
    """``high - low``, without the overflow of integers."""
    if np.result_type(low, high).kind in "iu":
        return np.float64(int(high) - int(low))
    return np.subtract(high, low)


def _doane_width(a: ndarray, spread: Any) -> Any:
    n = a.size
    deviation = a.std()
    if n <= 2 or not deviation.get() > 0:
        return 0
    scores = divide(subtract(a, a.mean()), deviation)
    skewness = (square(scores) * scores).mean().get()
    skewness_error = np.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return spread / (1 + np.log2(n) + np.log2(1 + abs(skewness) / skewness_error))


def _stone_width(a: ndarray, spread: Any, limits: Any) -> Any:
    """The width, of those that up to sqrt(n) bins have, that does best in cross-validation."""
    n = a.size
    most = max(100, math.isqrt(n))
    collisions = empty(most, np.float64, device=a.device)
    for count in range(1, most + 1):
        edges = np.histogram_bin_edges(np.empty(0, a.dtype), count, limits)
        square(count_into_bins(a, edges) / n).sum(out=collisions[count - 1, ...])
    widths = np.array([spread / count for count in range(1, most + 1)])
    return widths[np.argmin((2 - (n + 1) * collisions.get()) / widths)]


def _estimate_width(name: str, a: ndarray, spread: Any, limits: Any) -> Any:
    n = a.size
    if name == "sqrt":
        return spread / np.sqrt(n)
    if name == "sturges":
        return spread / (np.log2(n) + 1)
    if name == "rice":
        return spread / (2 * n ** (1 / 3))
    if name == "scott":
        return (24 * math.sqrt(math.pi) / n) ** (1 / 3) * a.std().get()
    if name == "fd":
        first_quartile, third_quartile = percentile(a, [25, 75]).get()
        return 2 * (third_quartile - first_quartile) * n ** (-1 / 3)
    if name == "doane":
        return _doane_width(a, spread)
    if name == "stone":
        return _stone_width(a, spread, limits)
    fd, root, sturges = (_estimate_width(x, a, spread, limits) for x in ("fd", "sqrt", "sturges"))
    return min(max(fd, root / 2), sturges)


def _estimated_edges(a: ndarray, name: str, limits: Any) -> NDArray[Any]:
    if name not in _ESTIMATORS:
        raise ValueError(f"bins must be one of {', '.join(_ESTIMATORS)}, not {name!r}")
    ends = fetch_extremes(a)
    one_bin = np.histogram_bin_edges(ends, 1, limits)
    if not a.size:
        return one_bin
    low, high = ends if limits is None else limits
    if not (low <= ends[0] and ends[1] <= high):
        a = a[less_equal(low, a) & less_equal(a, high)]
        ends = fetch_extremes(a)
    if not a.size or ends[0] == ends[1]:
        return one_bin
    width = _estimate_width(name, a, _distance(*ends), (low, high))
    if not width:
        return one_bin
    if a.dtype.kind in "iu":
        width = max(width, 1)
    return np.histogram_bin_edges(ends, math.ceil(_distance(low, high) / width), (low, high))


def _check_real(what: str, dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise TypeError(f"{what} of a histogram must be real numbers, not {dtype}")


def read_values(a: ndarray, weights: ndarray | None) -> ndarray:
    """Check the operands of a histogram in one dimension, and return the values as numbers."""
    _check_real("the values", a.dtype)
    if weights is not None and weights.shape != a.shape:
        raise ValueError(f"weights must have the shape {a.shape}, not {weights.shape}")
    if a.dtype.kind != "b":
        return a
    warnings.warn("bools are binned as uint8", RuntimeWarning, stacklevel=3)
    return a.astype(np.uint8)


def choose_edges(a: ndarray, bins: Any, limits: Range, is_weighted: bool) -> NDArray[Any]:
    """The edges for `histogram`."""
    bins, limits = _to_host(bins), _to_host(limits)
    if not isinstance(bins, str):
        edges = np.histogram_bin_edges(_stand_in(a, bins, limits), bins, limits)
    elif is_weighted:
        raise TypeError(f"the estimator {bins!r} cannot take weights into account")
    else:
        edges = _estimated_edges(a, bins, limits)
    _check_real("the edges", edges.dtype)
    return edges


def choose_grid(
    columns: Sequence[ndarray], bins: Any, limits: Sequence[Range] | None
) -> list[NDArray[Any]]:
    """The edges for `histogramdd`, whose dtypes follow other rules than those of `histogram`."""
    bins, limits = _to_host(bins), _to_host(limits)
    if not np.iterable(bins):
        bins = [bins] * len(columns)
    if limits is None:
        limits = [None] * len(columns)
    for name, given in (("bins", bins), ("range", limits)):
        if len(given) != len(columns):
            raise ValueError(f"{name} needs {len(columns)} entries, one for each dimension")
    refuse_absurd_shape([n for n in bins if isinstance(n, int | np.integer) and n > 0])
    grid = []
    for axis, column in enumerate(columns):
        _check_real("the values", column.dtype)
        sample = _stand_in(column, bins[axis], limits[axis])[:, None]
        try:
            edges = np.histogramdd(sample, [bins[axis]], [cast(Any, limits[axis])])[1][0]
        except (TypeError, ValueError) as error:
            raise type(error)(str(error).replace("bins[0]", f"bins[{axis}]")) from None
        _check_real("the edges", edges.dtype)
        grid.append(edges)
    return grid
