# The functions that index along one axis.

from libcpp.vector cimport vector

from gpuarr._cpp.algorithms cimport IndexMode, OptionalAxis


cdef dict INDEX_MODES = {
    "raise": <int>IndexMode.Raise, "wrap": <int>IndexMode.Wrap, "clip": <int>IndexMode.Clip
}


cdef IndexMode as_index_mode(object mode) except *:
    if mode is None:
        return IndexMode.Raise
    if not isinstance(mode, str):
        raise TypeError(f"mode must be a string, not {type(mode).__name__}")
    if mode not in INDEX_MODES:
        raise ValueError(f"mode must be one of {list(INDEX_MODES)}, not {mode!r}")
    return <IndexMode><int>INDEX_MODES[mode]


cdef OptionalAxis as_optional_axis(object axis) except *:
    cdef OptionalAxis given
    if axis is not None:
        given = as_integer(axis)
    return given


cdef ndarray as_integers_on(object numbers, Device device):
    """Arrays keep their dtype, for the core to check. NumPy casts whatever else it gets."""
    if is_array(numbers) or is_foreign_gpu_array(numbers):
        return as_array_on(numbers, device)
    return convert(numbers, np.intp, Order.Keep, None, wrap_device(device))


cdef object take_from(ndarray a, object indices, object axis, object out, object mode):
    cdef ndarray positions = as_integers_on(indices, a.array.device())
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef IndexMode beyond = as_index_mode(mode)
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_algorithms.take(a.array, positions.array, along, beyond, destination)
    return wrap_unless(out, move(result))


cdef int put_into(ndarray a, object indices, object values, object mode) except -1:
    check_mutable(a)
    cdef ndarray positions = as_integers_on(indices, a.array.device())
    cdef ndarray source = assigned_array(values, a.array)
    cdef IndexMode beyond = as_index_mode(mode)
    with nogil:
        cpp_algorithms.put(a.array, positions.array, source.array, beyond)
    return 0


cdef object compress_array(ndarray a, object condition, object axis, object out):
    cdef ndarray flags = as_array_on(condition, a.array.device())
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_algorithms.compress(a.array, flags.array, along, destination)
    return wrap_unless(out, move(result))


cdef ndarray repeat_array(ndarray a, object repeats, object axis):
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef int64_t times
    cdef ndarray counts
    cdef Array result
    if type(repeats) is int or isinstance(repeats, cnp.integer):
        times = repeats
        with nogil:
            result = cpp_algorithms.repeat(a.array, times, along)
    else:
        counts = as_integers_on(repeats, a.array.device())
        with nogil:
            result = cpp_algorithms.repeat_each(a.array, counts.array, along)
    return wrap(move(result))


cdef list wrap_each(vector[Array]& arrays):
    cdef size_t i
    return [wrap(move(arrays[i])) for i in range(arrays.size())]


cdef tuple nonzero_of(ndarray a):
    cdef vector[Array] coordinates
    with nogil:
        coordinates = cpp_algorithms.nonzero(a.array)
    return tuple(wrap_each(coordinates))


def flat_nonzero(ndarray a not None):
    cdef Array result
    with nogil:
        result = cpp_algorithms.flat_nonzero(a.array)
    return wrap(move(result))


def nonzero_coordinates(ndarray a not None):
    cdef Array result
    with nogil:
        result = cpp_algorithms.argwhere(a.array)
    return wrap(move(result))


def refuse_absurd_indices(ndarray indices not None):
    with nogil:
        cpp_algorithms.refuse_absurd_indices(indices.array)


def take_along(ndarray a not None, ndarray indices not None, axis):
    cdef int64_t along = as_integer(axis)
    cdef Array result
    with nogil:
        result = cpp_algorithms.take_along(a.array, indices.array, along)
    return wrap(move(result))


def put_along(ndarray a not None, ndarray indices not None, values, axis):
    cdef int64_t along = as_integer(axis)
    cdef ndarray source = assigned_array(values, a.array)
    with nogil:
        cpp_algorithms.put_along(a.array, indices.array, source.array, along)
