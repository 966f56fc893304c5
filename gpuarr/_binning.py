"""Adds up what falls between given edges, which are on the host.

A bin holds its lower edge, and the last bin its upper edge too. Values and edges are compared in
the dtype that they promote to.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpuarr import _core
from gpuarr._blocks import block_size, blocks
from gpuarr._core import asarray, ndarray, where, zeros
from gpuarr._ufuncs import add, isnan, less, less_equal, subtract

# For each element: a cast of it, its place, its bin and its weight, at 8 bytes each.
_SCRATCH_BYTES = 32


def _comparable_edges(edges: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any] | None:
    """Edges with which `count_bins` puts values of `dtype` in the same bins, if there are any."""
    wide = edges.astype(np.float64)
    if np.result_type(edges, dtype).kind in "iu" and np.abs(wide).max() >= 2**53:
        return None
    if dtype not in (np.float16, np.float32):
        return None if np.isnan(wide).any() else wide
    # A value reaches an edge when it reaches the first float32 that does. The last edge is the
    # only one that values must not exceed, so it is rounded the other way.
    with np.errstate(all="ignore"):
        narrow = wide.astype(np.float32)
        above, below = (np.nextafter(narrow, np.float32(end)) for end in (np.inf, -np.inf))
    rounded = np.where(narrow < wide, above, narrow)
    rounded[-1] = below[-1] if narrow[-1] > wide[-1] else narrow[-1]
    return rounded if (rounded[:-1] <= rounded[1:]).all() else None


def _find_bins(values: ndarray, edges: ndarray) -> tuple[ndarray, Any]:
    """The bin of each value, and whether it is in one at all."""
    values = values.astype(edges.dtype, copy=False)
    reached = edges[:-1].searchsorted(values, "right")
    is_within_last = less_equal(values, edges[-1:]) | isnan(edges[-1:])  # NaN sorts last
    return subtract(reached, 1), less(0, reached) & is_within_last


def sum_into_bins(
    columns: Sequence[ndarray],
    edges: Sequence[NDArray[Any]],
    weights: ndarray | None,
    dtype: np.dtype[Any],
) -> ndarray:
    """Sum the weights of points, by default 1, in `dtype`. Each column holds one coordinate."""
    device = columns[0].device
    shape = tuple(max(len(line) - 1, 0) for line in edges)
    size = math.prod(shape)
    totals = zeros(size + 1, dtype, device=device)  # the last takes the points outside
    if not size:
        return totals[:-1].reshape(shape)
    uploaded = [
        asarray(line.astype(np.result_type(line, column.dtype)), device=device)
        for line, column in zip(edges, columns, strict=True)
    ]
    input_bytes = sum(x.nbytes for x in (*columns, weights) if x is not None)
    # Half is left for the scratch of add.at.
    step = block_size(input_bytes, 2 * _SCRATCH_BYTES + 16 * (len(columns) - 1))
    for key in blocks(columns[0].shape, step):
        cells, is_inside = _find_bins(columns[0][key], uploaded[0])
        for column, line in zip(columns[1:], uploaded[1:], strict=True):
            bins, is_between = _find_bins(column[key], line)
            cells, is_inside = cells * (len(line) - 1) + bins, is_inside & is_between
        cells = where(is_inside, cells, size)
        if weights is not None:
            add.at(totals, cells, weights[key].astype(dtype, copy=False))
        elif size <= step:
            totals[:-1] += _core.count_bins(cells, None, size)
        else:
            add.at(totals, cells, 1)
    return totals[:-1].reshape(shape)


def count_into_bins(values: ndarray, edges: NDArray[Any]) -> ndarray:
    """Count the values in each bin."""
    comparable = _comparable_edges(edges, values.dtype) if len(edges) > 1 else None
    if comparable is None:
        return sum_into_bins([values], [edges], None, np.dtype(np.int64))
    return _core.count_bins(values, asarray(comparable, device=values.device), len(edges) - 1)


def sum_by_label(labels: ndarray, weights: ndarray, length: int) -> ndarray:
    """Sum in float64 the weights of each of the `labels`, which are integers below `length`."""
    totals = zeros(length, np.float64, device=labels.device)
    needs_casts = labels.dtype != np.int64 or weights.dtype != np.float64
    step = block_size(labels.nbytes + weights.nbytes, _SCRATCH_BYTES if needs_casts else 0)
    # add.at has parts of its own, but would first compute a pending operand whole.
    for key in blocks(labels.shape, step):
        add.at(
            totals,
            labels[key].astype(np.int64, copy=False),
            weights[key].astype(np.float64, copy=False),
        )
    return totals
