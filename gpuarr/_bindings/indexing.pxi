# Reading and assigning through square brackets.

from cpython.number cimport PyIndex_Check, PyNumber_AsSsize_t
from libc.stdint cimport int64_t
from libcpp.utility cimport move

from gpuarr._cpp cimport views as cpp_views
from gpuarr._cpp.array cimport Array, Operand, assign
from gpuarr._cpp.core cimport Complex, DType, Order, Scalar
from gpuarr._cpp.views cimport Subscript, SubscriptKind, Subscripts


cdef extern from "Python.h":
    int unpack_slice "PySlice_Unpack"(object, int64_t*, int64_t*, int64_t*) except -1


cdef extern from "numpy/arrayobject.h":
    int pack_element "PyArray_Pack"(cnp.dtype, void* element, object value) except -1


cdef bint is_array(object obj) noexcept:
    return isinstance(obj, ndarray) or cnp.PyArray_Check(obj)


cdef int check_integer_index(object entry) except -1:
    if is_array(entry) or isinstance(entry, cnp.generic):
        kind = entry.dtype.kind
        if kind in "iu" and entry.ndim == 0:
            return 0
        advanced = kind in "iub"
    else:
        advanced = isinstance(entry, (bool, list, tuple, range))
        if not advanced and PyIndex_Check(entry):
            return 0
    if advanced:
        raise NotImplementedError(
            "gpuarr cannot index with masks, lists or arrays of integers: "
            "use slices or where(), or index the NumPy array from .get()"
        )
    raise IndexError(
        "an index must be an integer, a slice, an ellipsis or None, not "
        + (f"an array of {entry.dtype}" if is_array(entry) else type(entry).__name__)
    )


cdef bint add_subscript(Subscripts& subscripts, object entry) except -1:
    """Return whether `entry` is a 0-d array, as opposed to a scalar or a value."""
    cdef Subscript subscript = Subscript(SubscriptKind.Integer, 0, 0, 1)
    if type(entry) is slice:
        subscript.kind = SubscriptKind.Slice
        unpack_slice(entry, &subscript.start, &subscript.stop, &subscript.step)
    elif entry is None:
        subscript.kind = SubscriptKind.NewAxis
    elif entry is Ellipsis:
        subscript.kind = SubscriptKind.Ellipsis
    else:
        if type(entry) is not int and not isinstance(entry, cnp.integer):
            check_integer_index(entry)
        subscript.start = PyNumber_AsSsize_t(entry, IndexError)
    subscripts.push_back(subscript)
    if isinstance(entry, ndarray):
        return not (<ndarray>entry).array.is_value()
    return subscript.kind == SubscriptKind.Integer and cnp.PyArray_Check(entry)


cdef bint read_subscripts(Subscripts& subscripts, object key) except -1:
    """Return whether the key holds an array, which makes NumPy copy what it selects."""
    if not isinstance(key, tuple):
        return add_subscript(subscripts, key)
    cdef bint holds_array = False
    for entry in <tuple>key:
        holds_array |= add_subscript(subscripts, entry)
    return holds_array


cdef ndarray get_item(ndarray a, object key):
    cdef Subscripts subscripts
    cdef bint holds_array = read_subscripts(subscripts, key)
    cdef Array view = cpp_views.select(a.array, subscripts)
    cdef ndarray element
    if cpp_views.selects_element(a.array, subscripts):
        element = copy_of(view, Order.C)
        element.array.mark_as_value()
        return element
    if holds_array or a.array.is_value():
        return copy_of(view, Order.Keep)
    return wrap_view(move(view), a)


cdef int set_item(ndarray a, object key, object value) except -1:
    if a.array.is_value():
        raise TypeError("this 0-d array stands for a scalar and is immutable: use asarray() first")
    cdef Subscripts subscripts
    read_subscripts(subscripts, key)
    cdef Array view = cpp_views.select(a.array, subscripts)
    if cpp_views.selects_element(a.array, subscripts):
        check_single_value(value)
    return assign_object(view, value)


cdef int fill_array(ndarray a, object value) except -1:
    check_single_value(value)
    return assign_object(a.array, value)


cdef int check_single_value(object value) except -1:
    if is_sequence(value) and not isinstance(value, (str, bytes)):
        raise ValueError("cannot set an array element to a sequence")
    return 0


cdef Scalar packed_scalar(object value, DType dtype) except *:
    """Convert as NumPy does on assignment, which refuses 300 for an int8 and NaN for any int."""
    cdef Complex[double] element
    pack_element(numpy_dtype(dtype), &element, value)
    return Scalar.from_bytes(dtype, &element)


cdef int assign_object(const Array& destination, object value) except -1:
    cdef Operand source
    cdef ndarray held
    if isinstance(value, (int, float, complex, cnp.generic)):
        source = Operand(packed_scalar(value, destination.dtype()))
    else:
        if isinstance(value, ndarray):
            held = move_array(value, destination.device())
        else:
            held = convert(value, numpy_dtype(destination.dtype()), Order.Keep, None,
                           wrap_device(destination.device()))
        source = Operand(held.array)
    with nogil:
        assign(destination, source)
    return 0
