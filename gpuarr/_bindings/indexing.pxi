# Reading and assigning through square brackets.

from cpython.number cimport PyIndex_Check, PyNumber_AsSsize_t
from libc.stdint cimport int64_t
from libcpp.utility cimport move

from gpuarr._cpp cimport algorithms as cpp_algorithms, views as cpp_views
from gpuarr._cpp.array cimport Array, Operand, assign
from gpuarr._cpp.core cimport Complex, Device, DType, Order, Scalar
from gpuarr._cpp.views cimport Subscript, SubscriptKind, Subscripts


cdef extern from "Python.h":
    int unpack_slice "PySlice_Unpack"(object, int64_t*, int64_t*, int64_t*) except -1


cdef extern from "numpy/arrayobject.h":
    int pack_element "PyArray_Pack"(cnp.dtype, void* element, object value) except -1


cdef bint is_array(object obj) noexcept:
    return isinstance(obj, ndarray) or cnp.PyArray_Check(obj)


cdef ndarray index_array(object entry, Device device):
    """The mask or the integers that `entry` stands for; None if it is a single integer."""
    if is_array(entry) or isinstance(entry, cnp.generic):
        if entry.dtype.kind in "iu" and entry.ndim == 0:
            return None
        if entry.dtype.kind not in "iub":
            raise IndexError(f"an index array must hold integers or bools, not {entry.dtype}")
        return move_array(as_array_on(entry, device), device)
    if not isinstance(entry, bool) and PyIndex_Check(entry):
        return None
    if isinstance(entry, (list, tuple)) and device_among(entry) is not None:
        return index_array(as_array(entry), device)
    if is_foreign_gpu_array(entry):
        return index_array(as_array(entry), device)
    host = np.asarray(entry)
    if host.size == 0 or host.dtype.kind in "iub":
        return as_array_on(host if host.size else host.astype(np.intp), device)
    raise IndexError(
        "an index must be an integer, a slice, an ellipsis, None, or an array of integers or "
        f"bools, not {type(entry).__name__}" + (f" of {host.dtype}" if host.ndim else "")
    )


cdef object add_subscript(Subscripts& subscripts, object entry, Device device, list arrays):
    """Return `arrays` brought up to date; see `read_subscripts`."""
    cdef Subscript subscript = Subscript(SubscriptKind.Integer, 0, 0, 1, NULL)
    cdef ndarray index
    if type(entry) is slice:
        subscript.kind = SubscriptKind.Slice
        unpack_slice(entry, &subscript.start, &subscript.stop, &subscript.step)
    elif entry is None:
        subscript.kind = SubscriptKind.NewAxis
    elif entry is Ellipsis:
        subscript.kind = SubscriptKind.Ellipsis
    elif type(entry) is int or isinstance(entry, cnp.integer):
        subscript.start = PyNumber_AsSsize_t(entry, IndexError)
    else:
        index = index_array(entry, device)
        if index is None:
            subscript.start = PyNumber_AsSsize_t(entry, IndexError)
            if is_array(entry) and not is_value(entry):
                arrays = arrays or []
        else:
            subscript.kind = SubscriptKind.IndexArray
            subscript.array = &index.array
            arrays = [*(arrays or ()), index]
    subscripts.push_back(subscript)
    return arrays


cdef bint is_value(object obj) noexcept:
    return isinstance(obj, ndarray) and (<ndarray>obj).array.is_value()


cdef list read_subscripts(Subscripts& subscripts, ndarray a, object key):
    """Return the arrays that the subscripts point to; None if the key selects a view.

    The list is empty if the key's only arrays are 0-d integers.
    """
    cdef Device device = a.array.device()
    if not isinstance(key, tuple):
        return add_subscript(subscripts, key, device, None)
    cdef list arrays = None
    for entry in <tuple>key:
        arrays = add_subscript(subscripts, entry, device, arrays)
    return arrays


cdef ndarray get_item(ndarray a, object key):
    cdef Subscripts subscripts
    cdef list arrays = read_subscripts(subscripts, a, key)
    if arrays:
        return get_picked(a, subscripts)
    cdef Array view = cpp_views.select(a.array, subscripts)
    cdef ndarray element
    if cpp_views.selects_element(a.array, subscripts):
        element = copy_of(view, Order.C)
        element.array.mark_as_value()
        return element
    if arrays is not None or a.array.is_value():
        return copy_of(view, Order.Keep)
    return wrap_view(move(view), a)


cdef ndarray get_picked(ndarray a, const Subscripts& subscripts):
    cdef Array result
    with nogil:
        result = cpp_algorithms.get_picked(a.array, subscripts)
    return wrap(move(result))


cdef int check_mutable(ndarray a) except -1:
    if a.array.is_value():
        raise TypeError("this 0-d array stands for a scalar and is immutable: use asarray() first")
    return 0


cdef bint is_device_flag(object key) except -1:
    return isinstance(key, ndarray) and key.ndim == 0 and key.dtype.kind == "b"


cdef int set_item(ndarray a, object key, object value) except -1:
    # The Array API standard has no scalars, so its users amend any result by `r[r > 1] = 1`, as
    # SciPy's `pearsonr` does. A value has no views, so only its own names see the change.
    if a.array.is_value() and is_device_flag(key):
        a = wrap(cpp_views.transpose(a.array))  # another handle, which is not a value
        a.array.set_writeable(True)
    check_mutable(a)
    cdef Subscripts subscripts
    cdef Operand source
    cdef list arrays = read_subscripts(subscripts, a, key)
    if arrays:
        arrays.append(read_assigned(value, a.array, &source))
        with nogil:
            cpp_algorithms.set_picked(a.array, subscripts, source)
        return 0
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


cdef ndarray assigned_array(object value, const Array& destination):
    if isinstance(value, ndarray):
        return move_array(value, destination.device())
    return convert(
        value, numpy_dtype(destination.dtype()), Order.Keep, None, wrap_device(destination.device())
    )


cdef ndarray read_assigned(object value, const Array& destination, Operand* source):
    """Return what must be kept alive for as long as `source` is used."""
    if isinstance(value, (int, float, complex, cnp.generic)):
        source.set(packed_scalar(value, destination.dtype()))
        return None
    cdef ndarray held = assigned_array(value, destination)
    source.set(held.array)
    return held


cdef int assign_object(const Array& destination, object value) except -1:
    cdef Operand source
    value = read_assigned(value, destination, &source)
    with nogil:
        assign(destination, source)
    return 0
