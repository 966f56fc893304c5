"""Differences, derivatives and integrals of samples, as expressions of shifted views."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._axes import along, part, shape_with
from gpuarr._core import as_ndarray, as_ndarray_beside, broadcast_to, empty_like, moveaxis, ndarray
from gpuarr._fallback import admits_other_data
from gpuarr._joining import concatenate
from gpuarr._manipulation import ndim
from gpuarr._types import result_type
from gpuarr._typing import Axes


@admits_other_data
def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """Return the `n`-th differences of neighbours along `axis`, after extending it at its ends."""
    a = as_ndarray_beside(a, prepend, append)
    if n == 0:
        return a
    if n < 0 or a.ndim == 0:
        raise ValueError(f"diff() cannot take differences of order {n} of shape {a.shape}")
    axis = normalize_axis_index(axis, a.ndim)
    if prepend is not None or append is not None:
        layer = shape_with(a, axis, 1)
        parts = [as_ndarray_beside(x, a) for x in (prepend, a, append) if x is not None]
        a = concatenate([x if x.ndim else broadcast_to(x, layer) for x in parts], axis)
    for _ in range(n):
        later, earlier = part(a, axis, 1, None), part(a, axis, None, -1)
        a = later != earlier if a.dtype.kind == "b" else later - earlier
    return a


def ediff1d(
    ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None
) -> ndarray:
    """Return the differences of neighbours in the flattened array, between any further numbers."""
    line = as_ndarray_beside(ary, to_end, to_begin).reshape(-1)
    steps = line[1:] - line[:-1]
    if to_begin is None and to_end is None:
        return steps
    parts = [as_ndarray_beside(x, line) for x in (to_begin, steps, to_end) if x is not None]
    return concatenate(parts, None, dtype=line.dtype)


def _integer_gaps(points: ndarray) -> ndarray:
    """As floats, rounded after the subtraction. Their sizes fit in 64 bits, but not their signs."""
    steps = diff(points.astype(np.uint64))
    return _core.where(points[1:] < points[:-1], -(-steps).astype(float), steps.astype(float))


def _gaps(spacing: Any, f: ndarray, axis: int) -> Any:
    """One gap if the samples are evenly spaced, and otherwise a vector of them."""
    if ndim(spacing) == 0:
        return spacing
    points = as_ndarray_beside(spacing, f)
    if points.shape != (f.shape[axis],):
        raise ValueError(
            f"axis {axis} needs one spacing or {f.shape[axis]} coordinates, not {points.shape}"
        )
    gaps = _integer_gaps(points) if points.dtype.kind in "iu" else diff(points)
    return gaps[0] if (gaps == gaps[:1]).all() else gaps


def _weighted(weights: tuple[Any, Any, Any], first: Any, second: Any, third: Any) -> Any:
    return weights[0] * first + weights[1] * second + weights[2] * third


def _differentiate_evenly(out: ndarray, f: ndarray, gap: Any, edge_order: int) -> None:
    out[1:-1] = (f[2:] - f[:-2]) / (2.0 * gap)
    if edge_order == 1:
        out[0] = (f[1] - f[0]) / gap
        out[-1] = (f[-1] - f[-2]) / gap
    else:
        out[0] = _weighted((-1.5 / gap, 2.0 / gap, -0.5 / gap), *f[:3])
        out[-1] = _weighted((0.5 / gap, -2.0 / gap, 1.5 / gap), *f[-3:])


def _differentiate_unevenly(out: ndarray, f: ndarray, gaps: ndarray, edge_order: int) -> None:
    """By the parabola through three neighbouring points, which are `p` and `q` apart."""
    p, q = along(gaps[:-1], 0, f.ndim), along(gaps[1:], 0, f.ndim)
    middle = -q / (p * (p + q)), (q - p) / (p * q), p / (q * (p + q))
    out[1:-1] = _weighted(middle, f[:-2], f[1:-1], f[2:])
    if edge_order == 1:
        out[0] = (f[1] - f[0]) / gaps[0]
        out[-1] = (f[-1] - f[-2]) / gaps[-1]
        return
    p, q = gaps[:2]
    first = -(2.0 * p + q) / (p * (p + q)), (p + q) / (p * q), -p / (q * (p + q))
    out[0] = _weighted(first, *f[:3])
    p, q = gaps[-2:]
    last = q / (p * (p + q)), -(p + q) / (p * q), (2.0 * q + p) / (q * (p + q))
    out[-1] = _weighted(last, *f[-3:])


def gradient(f: ArrayLike, *varargs: Any, axis: Axes | None = None, edge_order: int = 1) -> Any:
    """Return the derivative along each axis, by central differences: one array, or a tuple.

    After `f` comes one spacing for all axes, or for each a spacing or its coordinates.
    """
    f = as_ndarray_beside(f, *varargs)
    axes = normalize_axis_tuple(range(f.ndim) if axis is None else axis, f.ndim)  # type: ignore[arg-type]
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient() got {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"edge_order must be 1 or 2, not {edge_order}")
    if f.dtype.kind in "iu":
        f = f.astype(float)

    slopes = []
    for each, spacing in zip(axes, spacings, strict=True):
        if f.shape[each] <= edge_order:
            raise ValueError(f"axis {each} needs {edge_order + 1} elements, not {f.shape[each]}")
        gaps = _gaps(spacing, f, each)
        slopes.append(empty_like(f))
        differentiate = _differentiate_unevenly if ndim(gaps) else _differentiate_evenly
        differentiate(moveaxis(slopes[-1], each, 0), moveaxis(f, each, 0), gaps, edge_order)
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def trapezoid(
    y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1
) -> ndarray:
    """Integrate along `axis` by the trapezoidal rule, over the points `x` or in steps of `dx`."""
    y = as_ndarray_beside(y, x, dx)
    own = normalize_axis_index(axis, y.ndim)
    if x is not None:
        x = as_ndarray_beside(x, y)
        dx = along(diff(x), own, y.ndim) if x.ndim == 1 else diff(x, axis=axis)
    return ((part(y, own, 1, None) + part(y, own, None, -1)) * dx / 2.0).sum(axis)


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi
) -> ndarray:
    """Add whole periods, so that no step is above half a period unless it is below `discont`."""
    p = as_ndarray(p)
    axis = normalize_axis_index(axis, p.ndim)
    dtype = result_type(p, period)
    result = p.astype(dtype)
    steps = diff(result, axis=axis)
    half = period // 2 if np.issubdtype(dtype, np.integer) else period / 2
    wrapped = (steps + half) % period - half
    if 2 * half == period:  # a step of half a period keeps its sign
        wrapped = _core.where((wrapped == -half) & (steps > 0), half, wrapped)
    is_small = abs(steps) < (period / 2 if discont is None else discont)
    part(result, axis, 1, None)[...] += _core.where(is_small, 0, wrapped - steps).cumsum(axis)
    return result
