# Copies between NumPy arrays and ours, and between devices.

from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t
from libcpp.utility cimport move

from gpuarr._cpp cimport errors as cpp_errors, views as cpp_views
from gpuarr._cpp.array cimport Array, copy_from_host, copy_to_host, to_device
from gpuarr._cpp.core cimport (
    Device, DeviceType, Dims, Order, dense_strides, is_dense, is_integer, stored_axis_order,
)


cdef extern from "numpy/arrayobject.h":
    # Steals the reference to the dtype.
    cnp.ndarray new_numpy_array "PyArray_NewFromDescr"(
        void* type, cnp.dtype, int ndim, const int64_t* shape, const int64_t* strides, void* data,
        int flags, void* parent,
    )
    void* numpy_array_type "&PyArray_Type"


# Below glibc's largest threshold for mmap, 32 MiB, so that one chunk reuses the pages of the last.
cdef int64_t CONVERSION_CHUNK_BYTES = 16 << 20


cdef Dims host_shape(cnp.ndarray host) except *:
    return Dims(<int64_t*>cnp.PyArray_DIMS(host), <int64_t*>cnp.PyArray_DIMS(host) + host.ndim)


cdef Dims host_strides(cnp.ndarray host) except *:
    cdef int64_t* strides = <int64_t*>cnp.PyArray_STRIDES(host)
    return Dims(strides, strides + host.ndim)


cdef bint holds_densely(cnp.ndarray host, const Array& like, const Dims& axis_order) except -1:
    """Whether the bytes of `host` are those of an array `like` this, stored in `axis_order`."""
    return cnp.PyArray_EquivTypes(host.descr, numpy_dtype(like.dtype())) and is_dense(
        like.shape(), host_strides(host), like.itemsize(), axis_order
    )


cdef int upload_into(ndarray destination, cnp.ndarray host) except -1:
    """Fill a dense array from a NumPy array of the same shape, whatever its layout and dtype."""
    cdef Dims axes = destination.array.axis_order(Order.Keep)
    cdef const void* source = cnp.PyArray_DATA(host)
    if holds_densely(host, destination.array, axes):
        with nogil:
            copy_from_host(destination.array, source, axes)
        return 0

    destination = wrap(cpp_views.transpose(destination.array, axes)).squeeze()
    host = host.transpose(as_tuple(axes)).squeeze()
    if destination.array.nbytes() <= CONVERSION_CHUNK_BYTES:
        return upload_into(destination, host.astype(destination.dtype, order="C"))
    middle = len(host) // 2
    upload_into(destination[:middle], host[:middle])
    return upload_into(destination[middle:], host[middle:])


cdef cnp.ndarray download(const Array& source):
    cdef Dims axes = source.axis_order(Order.Keep)
    cdef Dims strides = dense_strides(source.shape(), source.itemsize(), axes)
    descr = numpy_dtype(source.dtype())
    Py_INCREF(descr)
    host = new_numpy_array(
        numpy_array_type, descr, source.ndim(), source.shape().data(), strides.data(), NULL, 0, NULL
    )
    return download_densely(source, host, axes)


cdef cnp.ndarray download_densely(const Array& source, cnp.ndarray host, const Dims& axis_order):
    cdef void* destination = cnp.PyArray_DATA(host)
    with nogil:
        copy_to_host(source, destination, axis_order)
        cpp_errors.issue_late_warning()
    return host


cdef cnp.ndarray download_into(const Array& source, object out):
    refuse_masked(out)
    if not cnp.PyArray_Check(out):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    dtype, shape = numpy_dtype(source.dtype()), as_tuple(source.shape())
    if not np.can_cast(dtype, out.dtype, "equiv"):
        raise TypeError(f"out must have dtype {dtype}, not {out.dtype}")
    if out.shape != shape:
        raise ValueError(f"out must have shape {shape}, not {out.shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    cdef Dims axes = stored_axis_order(source.shape(), host_strides(out))
    if holds_densely(out, source, axes):
        return download_densely(source, out, axes)
    out[...] = download(source)
    return out


cdef int check_implicit_download(Device device) except -1:
    if device.type == DeviceType.Cpu:
        return 0
    from gpuarr._config import config

    if config.strict:
        raise TypeError(
            "strict mode (GPUARR_STRICT) forbids copying a GPU array to NumPy implicitly: "
            "call .get() if the copy is intended"
        )
    return 0


cdef cnp.ndarray download_implicitly(ndarray a, object dtype, object copy):
    if as_copy_mode(copy) is False:
        raise ValueError("a gpuarr array cannot become a NumPy array without a copy")
    check_implicit_download(a.array.device())
    if not (has_order(a, Order.C) or has_order(a, Order.F)):
        from gpuarr import _strides
        if _strides.is_called_by_numpys_as_strided():
            return _strides.host_copy_with_strides(a)
    host = download(a.array)
    return host if dtype is None else host.astype(dtype, copy=False)


cdef ndarray move_array(ndarray a, Device device):
    if a.array.device() == device:
        return a
    cdef Array result
    with nogil:
        result = to_device(a.array, device)
    return like_source(wrap(move(result)), a)


cdef object fetch_item(ndarray a, tuple index):
    if len(index) == 1 and isinstance(index[0], tuple):
        index = index[0]
    if not index:
        if a.array.size() != 1:
            raise ValueError(f"item() needs an index, since the array has {a.size} elements")
        index = (0,)
    if len(index) == 1:
        return download(cpp_views.select_flat(a.array, as_integer(index[0]))).item()
    if len(index) != <Py_ssize_t>a.array.ndim():
        raise ValueError(f"item() got {len(index)} indices for {a.ndim} dimensions")
    return download(get_item(a, (*[as_integer(i) for i in index], ...)).array).item()


cdef cnp.ndarray fetch_number(ndarray a):
    if a.array.ndim() != 0:
        raise TypeError(f"only a 0-d array converts to a number, not one of shape {a.shape}")
    return download(a.array)


cdef object fetch_index(ndarray a):
    if a.array.ndim() != 0 or not is_integer(a.array.dtype()):
        raise TypeError("only a 0-d array of integers converts to an index")
    return download(a.array).item()


def fetch_edges(ndarray a not None, int64_t count):
    """The first and last `count` positions of each axis, as a NumPy array."""
    host = download(cpp_views.edges(a.array, count))
    return host.reshape([min(length, 2 * count) for length in a.shape])


def asnumpy(a):
    """Return `a` as a NumPy array: a copy if it is a gpuarr array, else ``numpy.asarray(a)``."""
    if isinstance(a, ndarray) or (isinstance(a, (list, tuple)) and holds_our_arrays(a)):
        return download(as_array(a).array)
    return np.asarray(a)
