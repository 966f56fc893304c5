# Sorting, selecting, searching and counting.

from gpuarr._cpp.algorithms cimport ArrayPointer, Neighbours, SearchAnswer, SortOptions
from gpuarr._cpp.core cimport normalize_axis


cdef SortOptions as_sort_options(kind, order, stable, descending) except *:
    """As in NumPy, a kind goes by its first letter."""
    cdef SortOptions options
    if order is not None:
        raise ValueError("order= names fields, which gpuarr's arrays do not have")
    options.stable, options.descending = stable, descending
    if kind is None:
        return options
    if stable is not None or descending is not None:
        raise ValueError("give either kind, or stable and descending, not both")
    if not isinstance(kind, str):
        raise TypeError(f"kind must be a string, not {type(kind).__name__}")
    if kind[:1].lower() not in ("q", "h", "m", "s"):
        raise ValueError(f"kind must be quicksort, heapsort, mergesort or stable, not {kind!r}")
    options.stable = kind[0].lower() in "ms"
    return options


def sorted_copy(ndarray a not None, axis, kind=None, order=None, stable=None, descending=None):
    cdef SortOptions options = as_sort_options(kind, order, stable, descending)
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef Array result
    with nogil:
        result = cpp_algorithms.sorted_copy(a.array, along, options)
    return wrap(move(result))


cdef ndarray sorting_order(ndarray a, axis, kind, order, stable, descending):
    cdef SortOptions options = as_sort_options(kind, order, stable, descending)
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef Array result
    with nogil:
        result = cpp_algorithms.argsort(a.array, along, options)
    return wrap(move(result))


cdef int check_partition(ndarray a, kth, axis, kind, descending) except -1:
    """A sort answers every partition, so these arguments are only checked."""
    if kind is not None:
        if not isinstance(kind, str):
            raise TypeError(f"kind must be a string, not {type(kind).__name__}")
        if kind != "introselect":
            raise ValueError(f"kind must be 'introselect', not {kind!r}")
        if descending is not None:
            raise ValueError("give either kind or descending, not both")
    ranks = asnumpy(kth)
    if ranks.dtype.kind not in "iub":
        raise TypeError(f"kth must be integers, not {ranks.dtype}")
    if ranks.dtype.kind == "b" or ranks.ndim > 1:
        raise ValueError("kth must be an integer, or a sequence of them")
    shape = (a.size,) if axis is None else a.shape or (1,)
    length = shape[normalize_axis(0 if axis is None else as_integer(axis), len(shape))]
    for rank in ranks.reshape(-1).tolist() if a.size else ():
        if not -length <= rank < length:
            raise ValueError(f"kth(={rank}) is out of bounds for an axis of length {length}")
    return 0


def lexical_order(list keys not None, axis):
    cdef vector[ArrayPointer] arrays
    cdef tuple held = tuple(keys)
    cdef ndarray key
    for item in held:
        key = <ndarray?>item
        arrays.push_back(&key.array)
    cdef int64_t along = as_integer(axis)
    cdef Array result
    with nogil:
        result = cpp_algorithms.lexsort(arrays, along)
    return wrap(move(result))


def select_ranks(ndarray a not None, tuple axes not None, ndarray ranks not None, bint nan_wins):
    cdef Dims along = as_dims(axes)
    cdef Neighbours found
    with nogil:
        found = cpp_algorithms.select_ranks(a.array, along, ranks.array, nan_wins)
    return wrap(move(found.lower)), wrap(move(found.upper))


cdef ndarray search_sorted(ndarray a, object values, object side, object sorter):
    if not isinstance(side, str):
        raise TypeError(f"side must be a string, not {type(side).__name__}")
    if side not in ("left", "right"):
        raise ValueError(f"side must be 'left' or 'right', not {side!r}")
    cdef SearchAnswer answer = SearchAnswer.Left if side == "left" else SearchAnswer.Right
    cdef ndarray sought = as_array_on(values, a.array.device())
    cdef ndarray order = None if sorter is None else as_array_on(sorter, a.array.device())
    cdef const Array* positions = pointer_to(order)
    cdef Array result
    with nogil:
        result = cpp_algorithms.searchsorted(a.array, sought.array, answer, positions)
    return wrap(move(result))


def is_among(ndarray sorted_values not None, ndarray values not None):
    cdef Array result
    with nogil:
        result = cpp_algorithms.search(sorted_values.array, values.array, SearchAnswer.Found)
    return wrap(move(result))


def interpolate(
    ndarray places not None,
    ndarray xs not None,
    ndarray ys not None,
    ndarray below not None,
    ndarray above not None,
):
    cdef Array result
    with nogil:
        result = cpp_algorithms.interpolate(
            places.array, xs.array, ys.array, below.array, above.array
        )
    return wrap(move(result))


def count_bins(ndarray values not None, ndarray edges, int64_t bins):
    cdef const Array* bounds = pointer_to(edges)
    cdef Array result
    with nogil:
        result = cpp_algorithms.count_bins(values.array, bounds, bins)
    return wrap(move(result))
