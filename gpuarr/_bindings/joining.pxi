# Arrays put together from pieces.

from libc.stdint cimport int64_t
from libcpp.utility cimport move
from libcpp.vector cimport vector

from gpuarr._cpp cimport joining as cpp_joining
from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device, Dims


def joined(arrays, axis, bint is_new_axis, out, dtype, casting):
    cdef cpp_joining.JoinOptions options
    options.out = as_output(out)
    options.casting = as_casting(casting)
    if dtype is not None:
        options.dtype = as_dtype(dtype)
    cdef bint is_flat = axis is None and not is_new_axis
    cdef int64_t along = 0 if is_flat else as_integer(axis)
    cdef Device device = device_for((*arrays, out))
    # These outlive the vector, so that no storage dies while the GIL is held.
    cdef list held = [as_array_on(part, device) for part in arrays]
    cdef vector[Array] parts
    cdef Array result
    try:
        for part in held:
            parts.push_back((<ndarray>part).array)
        with nogil:
            if is_new_axis:
                result = cpp_joining.stack(parts, along, options)
            elif is_flat:
                result = cpp_joining.concatenate_flat(parts, options)
            else:
                result = cpp_joining.concatenate(parts, along, options)
    finally:
        parts.clear()
    return wrap_unless(out, move(result))


def rolled(ndarray a not None, shifts):
    cdef Dims by = as_dims(shifts)
    cdef Array result
    with nogil:
        result = cpp_joining.roll(a.array, by)
    return wrap(move(result))
