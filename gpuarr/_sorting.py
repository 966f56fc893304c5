"""The function forms of sorting, partitioning and searching.

NaN of either sign comes after every number. Complex numbers are ordered by their real parts, and
then by their imaginary parts.
"""

import operator
from collections.abc import Sequence
from typing import Literal, SupportsIndex

from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._axes import part
from gpuarr._blocks import block_size, blocks
from gpuarr._core import array, as_ndarray, ndarray
from gpuarr._fallback import admits_other_data, defers_to_containers

_SortKind = Literal["quicksort", "mergesort", "heapsort", "stable"] | None


@admits_other_data
def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: _SortKind = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return a copy with each line along `axis` in order; with None, of the flattened array."""
    return _core.sorted_copy(as_ndarray(a), axis, kind, order, stable, descending)


@defers_to_containers
@admits_other_data
def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: _SortKind = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return the indices that put each line along `axis` in order. Equal elements keep theirs."""
    return as_ndarray(a).argsort(axis, kind, order, stable=stable, descending=descending)


@admits_other_data
def lexsort(keys: ndarray | Sequence[ArrayLike], axis: SupportsIndex = -1) -> ndarray:
    """Return the indices that sort by the last key, with ties settled by the keys before it."""
    given = list(keys)
    ours = [key for key in given if isinstance(key, ndarray)][:1]
    return _core.lexical_order([_core.as_ndarray_beside(key, *ours) for key in given], axis)


def partition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: Literal["introselect"] | None = None,
    order: None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return a copy that is sorted at the positions `kth`, with nothing larger before them.

    With `descending`, nothing smaller is before them. NaN comes last either way.
    """
    a = _core.as_ndarray_beside(a, kth)
    result = array(a, order="C").reshape(-1) if axis is None else array(a)
    result.partition(kth, -1 if axis is None else axis, kind, order, descending)
    return result


def argpartition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: Literal["introselect"] | None = None,
    order: None = None,
    descending: bool | None = None,
) -> ndarray:
    """Return the indices that partition each line along `axis` at the positions `kth`."""
    return _core.as_ndarray_beside(a, kth).argpartition(kth, axis, kind, order, descending)


def top_k(
    a: ArrayLike,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
    sorted: bool = True,
) -> tuple[ndarray, ndarray]:
    """Return the `k` largest or smallest elements of each line along `axis`, and their indices.

    The most extreme comes first, whatever `sorted` says, and of equal ones the earliest. NaN is
    taken only when the numbers run out.
    """
    k = operator.index(k)
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    a = as_ndarray(a)
    if axis is None:
        a, axis = a.reshape(-1), 0
    axis = normalize_axis_index(operator.index(axis), a.ndim)
    length = a.shape[axis]
    if k < 0 or (k > length and a.size):
        raise ValueError(f"k must be from 0 to the axis's length of {length}, not {k}")

    before, after = a.shape[:axis], a.shape[axis + 1 :]
    indices = _core.empty((*before, min(k, length), *after), "int64", device=a.device)
    # The order of all the lines at once would outweigh narrow elements.
    for block in blocks(before + after, block_size(a.nbytes, 8 * length)) if indices.size else ():
        key = (*block[:axis], slice(None), *block[axis:])
        indices[key] = part(a[key].argsort(axis, descending=mode == "largest"), axis, None, k)
    return _core.take_along(a, indices, axis), indices


@admits_other_data
def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> ndarray:
    """Return where each of `v` belongs in the sorted 1-d `a`, or in ``a[sorter]``.

    `side` says whether that is before or after the elements that equal it.
    """
    return _core.as_ndarray_beside(a, v, sorter).searchsorted(v, side, sorter)


def sort_complex(a: ArrayLike) -> ndarray:
    """Return a complex copy that is sorted along the last axis."""
    ordered = sort(a)
    is_single = ordered.dtype.char in "bBhHF"
    return ordered.astype("complex64" if is_single else "complex128", copy=False)
