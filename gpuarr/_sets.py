"""Distinct elements and membership, by sorting and searching.

The number of distinct elements is a shape, so `unique` and its variants wait for the device.
"""

import math
import operator
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike

from gpuarr import _core
from gpuarr._blocks import block_size, blocks
from gpuarr._core import arange, as_ndarray, empty, moveaxis, ndarray, ones, zeros
from gpuarr._fallback import admits_other_data
from gpuarr._ufuncs import equal, isnan, minimum, not_equal, subtract

# Each column is a sort of its own, so many are first merged into a few, in a few sorts.
_MOST_COLUMNS_AS_KEYS = 64


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class _Groups(NamedTuple):
    """The distinct items, and what else was asked for."""

    values: ndarray
    indices: ndarray | None
    inverse: ndarray | None
    is_first: ndarray  # for each item in sorted order, whether it starts a group


def _plain(a: ndarray) -> ndarray:
    """A view can put any byte in a true bool, and sorts and searches would tell those apart."""
    return _core.where(a, True, False) if a.dtype.kind == "b" else a


def _mark_firsts(ordered: ndarray, equal_nan: bool) -> ndarray:
    is_first = ones(len(ordered), bool, device=ordered.device)
    differs = not_equal(ordered[1:], ordered[:-1])
    # Nothing but NaN follows a NaN.
    is_first[1:] = differs & ~isnan(ordered[:-1]) if equal_nan else differs
    return is_first


def _count_members(is_first: ndarray) -> ndarray:
    starts = _core.flat_nonzero(is_first)
    counts = empty(len(starts), np.int64, device=starts.device)
    counts[:-1] = subtract(starts[1:], starts[:-1])
    counts[-1:] = subtract(len(is_first), starts[-1:])
    return counts


def _label_in_order(order: ndarray, is_first: ndarray, input_bytes: int) -> ndarray:
    """The group of each item, given the order that sorts them."""
    inverse = empty(len(order), np.int64, device=order.device)
    previous: ArrayLike = -1
    for key in blocks(order.shape, block_size(input_bytes, 64)):
        labels = is_first[key].cumsum() + previous
        inverse[order[key]] = labels
        previous = labels[-1:]
    return inverse


def _group_by_argsort(a: ndarray, equal_nan: bool, wants_inverse: bool) -> _Groups:
    flat = a.reshape(-1)
    order = flat.argsort()
    is_first = _mark_firsts(flat.take(order), equal_nan)
    inverse = _label_in_order(order, is_first, a.nbytes).reshape(a.shape) if wants_inverse else None
    indices = order[is_first]
    return _Groups(flat.take(indices), indices, inverse, is_first)


def _group_by_search(
    a: ndarray, equal_nan: bool, wants_indices: bool, wants_inverse: bool
) -> _Groups:
    """Slower than `_group_by_argsort`, but holds no index for each element. Labels only reals."""
    values = _core.sorted_copy(a, None)
    is_first = _mark_firsts(values, equal_nan)
    values = values[is_first]
    if not (wants_indices or wants_inverse):
        return _Groups(values, None, None, is_first)

    indices = _core.full(len(values), a.size, np.int64, device=a.device) if wants_indices else None
    inverse = empty(a.shape, np.int64, device=a.device) if wants_inverse else None
    start = 0
    earlier_nans: Any = 0
    for key in blocks(a.shape, block_size(a.nbytes, 96)):  # most of that is for minimum.at
        part = a[key].reshape(-1)
        labels = values.searchsorted(part)
        if a.dtype.kind == "f" and not equal_nan:  # each NaN is a group, in order of appearance
            is_nan = isnan(part)
            labels = labels + is_nan * (is_nan.cumsum() + earlier_nans - 1)
            earlier_nans = is_nan.sum() + earlier_nans
        if inverse is not None:
            inverse[key] = labels.reshape(a[key].shape)
        if indices is not None:
            minimum.at(indices, labels, arange(start, start + part.size, device=a.device))
        start += part.size
    if indices is not None and a.dtype.kind == "f":
        values = a.take(indices)  # of 0.0 and -0.0, the one that the index points at
    return _Groups(values, indices, inverse, is_first)


def _sorts_apart(ordered: ndarray) -> Any:
    """Whether each row differs from the one before in the eyes of a sort, to which NaN is NaN."""
    if ordered.dtype.kind == "c":
        return _sorts_apart(ordered.real) | _sorts_apart(ordered.imag)
    return not_equal(ordered[1:], ordered[:-1]) & ~isnan(ordered[:-1])


def _merge_columns(table: ndarray) -> ndarray:
    """One column that orders the rows as all do. Each round replaces pairs of them by ranks."""
    while table.shape[1] > 1:
        left = table[:, ::2]
        right = _core.zeros_like(left)
        right[:, : table.shape[1] // 2] = table[:, 1::2]
        order = _core.lexical_order([right, left], 0)
        steps = zeros(left.shape, bool, device=left.device)
        for side in (left, right):
            steps[1:] = _sorts_apart(_core.take_along(side, order, 0)) | steps[1:]
        table = empty(left.shape, np.int64, device=left.device)
        table[order, arange(left.shape[1], device=left.device)] = steps.cumsum(0)
    return table[:, 0]


def _order_rows(table: ndarray) -> ndarray:
    count, width = table.shape
    if not table.size:
        return arange(count, device=table.device)
    step = block_size(table.nbytes, 48 * count)
    if width <= _MOST_COLUMNS_AS_KEYS or step * table.dtype.itemsize < 16:
        keys = list(table.mT)  # in the second case the ranks would take too much memory
    else:
        keys = [_merge_columns(table[:, start : start + step]) for start in range(0, width, step)]
    return _core.lexical_order(keys[::-1], 0)


def _group_slices(a: ndarray, axis: int, wants_inverse: bool) -> _Groups:
    stack = moveaxis(a, axis, 0)
    table = stack.reshape(len(stack), math.prod(stack.shape[1:]))
    order = _order_rows(table)
    is_first = ones(len(table), bool, device=a.device)
    step = block_size(a.nbytes, 2 * table.shape[1] * a.dtype.itemsize)
    for start in range(1, len(table), step):
        rows = table.take(order[start - 1 : start + step], 0)
        is_first[start : start + step] = not_equal(rows[1:], rows[:-1]).any(1)
    inverse = _label_in_order(order, is_first, a.nbytes) if wants_inverse else None
    indices = order[is_first]
    values = table.take(indices, 0).reshape(len(indices), *stack.shape[1:])
    return _Groups(moveaxis(values, 0, axis), indices, inverse, is_first)


def _unique(
    a: ndarray,
    wants_indices: bool,
    wants_inverse: bool,
    wants_counts: bool,
    axis: SupportsIndex | None = None,
    equal_nan: bool = False,
) -> tuple[ndarray, ...]:
    a = _plain(a)
    along = None if axis is None else normalize_axis_index(operator.index(axis), a.ndim)
    if along is not None and a.ndim > 1:
        groups = _group_slices(a, along, wants_inverse)
    elif (wants_inverse and a.dtype.itemsize >= 8) or (wants_indices and a.dtype.kind == "c"):
        groups = _group_by_argsort(a, equal_nan, wants_inverse)
    else:
        groups = _group_by_search(a, equal_nan, wants_indices, wants_inverse)
    results = (
        groups.values,
        groups.indices if wants_indices else None,
        groups.inverse,
        _count_members(groups.is_first) if wants_counts else None,
    )
    return tuple(result for result in results if result is not None)


@admits_other_data
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """Return the distinct elements, or the distinct slices along `axis`, in order.

    On request, there follow where each first occurs, the indices that rebuild `ar` from them, and
    how often each occurs. With `equal_nan` all NaN are one element, but slices with a NaN always
    differ. ``sorted=False`` permits any order, and gets the same.
    """
    results = _unique(as_ndarray(ar), return_index, return_inverse, return_counts, axis, equal_nan)
    return results if len(results) > 1 else results[0]


def unique_values(x: ArrayLike, /) -> ndarray:
    """Return the distinct elements, of which each NaN is one."""
    return _unique(as_ndarray(x), False, False, False)[0]


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """Return `unique_values`, and how often each occurs."""
    return UniqueCountsResult(*_unique(as_ndarray(x), False, False, True))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """Return `unique_values`, and the indices that rebuild `x` from them."""
    return UniqueInverseResult(*_unique(as_ndarray(x), False, True, False))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """Return `unique_values`, where each first occurs, the indices that rebuild `x`, and counts."""
    return UniqueAllResult(*_unique(as_ndarray(x), True, True, True))


def _look_up(table: ndarray, values: ndarray) -> Any:
    """A value that the table's dtype cannot hold equals nothing in it."""
    if values.dtype == table.dtype:
        return _core.is_among(table, values)
    is_narrowed_to_real = values.dtype.kind == "c" and table.dtype.kind != "c"
    cast = (values.real if is_narrowed_to_real else values).astype(table.dtype)
    return equal(cast, values) & _core.is_among(table, cast)


@admits_other_data
def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Literal["sort", "table"] | None = None,
) -> ndarray:
    """Return whether each of `element` equals any of `test_elements`; with `invert`, none.

    `assume_unique` and `kind` are hints that cannot change the result, and one method serves all.
    """
    if isinstance(test_elements, set | frozenset):
        raise TypeError("isin() would take a set for one object, and find nothing: pass a list")
    element = _plain(_core.as_ndarray_beside(element, test_elements))
    tests = _plain(_core.as_ndarray_beside(test_elements, element))
    if kind not in (None, "sort", "table"):
        raise ValueError(f"kind must be None, 'sort' or 'table', not {kind!r}")
    if kind == "table" and not {element.dtype.kind, tests.dtype.kind} <= set("biu"):
        raise ValueError(f"kind='table' needs integers, not {element.dtype} and {tests.dtype}")
    if not tests.size:
        return _core.full(element.shape, bool(invert), device=element.device)
    if element.dtype.kind in "fc" and tests.dtype in (np.int64, np.uint64):
        tests = tests.astype(np.float64)  # as == does, which makes some of them equal

    table = _core.sorted_copy(tests, None)
    scratch = 1 if element.dtype == table.dtype else table.dtype.itemsize + 1
    result = empty(element.shape, bool, device=element.device)
    for key in blocks(element.shape, block_size(element.nbytes, scratch)):
        is_found = _look_up(table, element[key])
        result[key] = ~is_found if invert else is_found
    return result
