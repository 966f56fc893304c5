"""Borders round an array. The array is copied once, and the rest touches only the borders."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr._axes import along
from gpuarr._core import arange, as_ndarray, empty, moveaxis, ndarray
from gpuarr._crossing import to_host
from gpuarr._quantiles import median

_STATISTICS: dict[str, Callable[..., ndarray]] = {
    "maximum": ndarray.max,
    "minimum": ndarray.min,
    "mean": ndarray.mean,
    "median": median,
}
# The one keyword that each mode takes, and its default.
_OPTIONS: dict[str, tuple[str | None, Any]] = {
    "constant": ("constant_values", 0),
    "linear_ramp": ("end_values", 0),
    **dict.fromkeys(("edge", "wrap", "empty"), (None, None)),
    **dict.fromkeys(("reflect", "symmetric"), ("reflect_type", "even")),
    **dict.fromkeys(_STATISTICS, ("stat_length", None)),
}


def _for_each_end(given: Any, ndim: int) -> list[Any]:
    """A pair for each axis."""
    if type(given) in (int, float, type(None)):
        return [(given, given)] * ndim
    return list(np.broadcast_to(to_host(given), (ndim, 2)))


def _widths(pad_width: Any, ndim: int) -> list[tuple[int, int]]:
    if isinstance(pad_width, Mapping):
        by_axis = {normalize_axis_index(axis, ndim): width for axis, width in pad_width.items()}
        pad_width = [_for_each_end(by_axis.get(axis, 0), 1)[0] for axis in range(ndim)]
    pairs = _for_each_end(pad_width, ndim)
    if not all(isinstance(width, int | np.integer) for pair in pairs for width in pair):
        raise TypeError(f"pad_width must be integers, not {pad_width!r}")
    if any(width < 0 for pair in pairs for width in pair):
        raise ValueError(f"pad_width must not be negative, but is {pad_width!r}")
    return [(int(before), int(after)) for before, after in pairs]


# Each of these fills `lines[:width]`, along the first axis, from the `length` elements after that.
# The far end is filled through a reversed view.


def _fill_ramp(lines: ndarray, width: int, end: Any) -> None:
    edge = lines[width : width + 1]
    working = np.result_type(edge.dtype, end, 1.0)
    step = (edge.astype(working) - end) / width
    ramp = along(arange(width, dtype=working, like=lines), 0, lines.ndim) * step + end
    lines[:width] = ramp // 1 if lines.dtype.kind in "iu" else ramp


def _fill_statistic(lines: ndarray, width: int, length: int, mode: str, count: Any) -> None:
    count = length if count is None else min(round(count), length)
    if count < 0 or (count == 0 and mode in ("maximum", "minimum")):
        raise ValueError(f"a stat_length of {count} gives nothing to pad with")
    value = _STATISTICS[mode](lines[width : width + count], 0, keepdims=True)
    lines[:width] = value.round() if lines.dtype.kind in "iu" else value


def _fill_wrapped(lines: ndarray, width: int, length: int) -> None:
    # What has been filled doubles, so that a wide border takes few copies.
    period = length
    while width:
        count = min(width, period)
        lines[width - count : width] = lines[width + period - count : width + period]
        width, period = width - count, 2 * period


def _fill_mirrored(lines: ndarray, width: int, length: int, repeats_edge: bool, odd: bool) -> None:
    skipped = 0 if repeats_edge else 1
    span = length - skipped
    while width:
        count = min(width, span)
        mirrored = lines[width + skipped : width + skipped + count][::-1]
        lines[width - count : width] = 2 * lines[width : width + 1] - mirrored if odd else mirrored
        width, span = width - count, 2 * span


def _fill(lines: ndarray, width: int, length: int, mode: str, option: Any) -> None:
    if mode == "constant":
        # As in NumPy, -1 in an unsigned array is its largest number.
        wraps = lines.dtype.kind in "iu" and isinstance(option, int | np.integer)
        lines[:width] = np.asarray(option).astype(lines.dtype)[()] if wraps else option
    elif mode == "linear_ramp":
        _fill_ramp(lines, width, option)
    elif mode in _STATISTICS:
        _fill_statistic(lines, width, length, mode, option)
    elif mode == "edge" or length == 1:
        lines[:width] = lines[width : width + 1]
    elif mode == "wrap":
        _fill_wrapped(lines, width, length)
    else:
        _fill_mirrored(lines, width, length, mode == "symmetric", option == "odd")


def _option_for(mode: str, keywords: dict[str, Any]) -> Any:
    if mode not in _OPTIONS:
        raise ValueError(f"mode must be a function or one of {list(_OPTIONS)}, not {mode!r}")
    name, default = _OPTIONS[mode]
    if unknown := keywords.keys() - {name}:
        raise ValueError(f"mode {mode!r} does not take {sorted(unknown)}")
    option = default if name is None else keywords.get(name, default)
    if name == "reflect_type" and option not in ("even", "odd"):
        raise ValueError(f"reflect_type must be 'even' or 'odd', not {option!r}")
    return option


def _pad_by_function(
    a: ndarray, widths: list[tuple[int, int]], function: Callable[..., Any], keywords: Any
) -> ndarray:
    padded = pad(a, widths)
    for axis, pair in enumerate(widths):
        lines = moveaxis(padded, axis, -1)
        for index in np.ndindex(lines.shape[:-1]):
            function(lines[index], pair, axis, keywords)
    return padded


def pad(
    array: ArrayLike, pad_width: Any, mode: str | Callable[..., Any] = "constant", **kwargs: Any
) -> ndarray:
    """Return a copy with `pad_width` more elements before and after each axis.

    `mode` says what they are: "constant" (with `constant_values`), "edge", "wrap", "empty",
    "reflect" or "symmetric" (`reflect_type`), "linear_ramp" (`end_values`), or "maximum",
    "minimum", "mean" or "median" (`stat_length`). A function is called for each line.
    """
    a = as_ndarray(array)
    widths = _widths(pad_width, a.ndim)
    if callable(mode):
        return _pad_by_function(a, widths, mode, kwargs)
    option = _option_for(mode, kwargs)
    options = [(option, option)] * a.ndim if isinstance(option, str) else None
    options = options or _for_each_end(option, a.ndim)

    shape = [sum(pair) + length for pair, length in zip(widths, a.shape, strict=True)]
    key = [slice(pair[0], pair[0] + length) for pair, length in zip(widths, a.shape, strict=True)]
    padded = empty(shape, a.dtype, "F" if a.flags.fnc else "C", like=a)
    padded[tuple(key)] = a
    for axis, length in enumerate(a.shape if mode != "empty" else ()):
        if length == 0 and shape[axis] and mode != "constant":
            raise ValueError(f"mode {mode!r} cannot extend axis {axis}, which is empty")
        # The corners come from the borders of earlier axes.
        key[axis] = slice(None)
        lines = moveaxis(padded[tuple(key)], axis, 0)
        for view, width, own in zip((lines, lines[::-1]), widths[axis], options[axis], strict=True):
            if width and view.size:
                _fill(view, width, length, mode, own)
    return padded
