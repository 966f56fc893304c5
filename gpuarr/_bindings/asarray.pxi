# Arrays from whatever users have.

import sys

from gpuarr._cpp.core cimport Device, DeviceType, DType, Order, kMaxDims

from gpuarr._errors import ForeignDataError


cdef inline ndarray as_array(object obj):
    """One of our arrays as it is; anything else as a new one on the default device."""
    return <ndarray>obj if isinstance(obj, ndarray) else convert(obj, None, Order.Keep, None, None)


cdef inline ndarray as_array_on(object obj, Device device):
    """One of our arrays as it is, wherever it is; anything else as a new one on `device`."""
    if isinstance(obj, ndarray):
        return <ndarray>obj
    return convert(obj, None, Order.Keep, None, wrap_device(device))


cdef int refuse_masked(object obj) except -1:
    # Nobody can have a masked array before its module, which is slow to import, is loaded.
    masked = sys.modules.get("numpy.ma")
    if masked is not None and isinstance(obj, masked.MaskedArray):
        raise TypeError(
            "gpuarr has no masked arrays: fill the masked entries first, for example with "
            ".filled(numpy.nan), and use the nan functions"
        )
    return 0


cdef object PLAIN_ARRAY_UFUNC = np.ndarray.__array_ufunc__


cdef bint has_own_arithmetic(object obj) except -1:
    """Whether ufuncs or operators mean something else for this type, as for units or matrices."""
    if obj is None or type(obj) is cnp.ndarray or isinstance(obj, (ndarray, float, int)):
        return False
    override = getattr(type(obj), "__array_ufunc__", PLAIN_ARRAY_UFUNC)
    return override is not PLAIN_ARRAY_UFUNC or isinstance(obj, np.matrix)


cpdef bint is_container(object obj) except -1:
    """Whether this is like pandas's or xarray's objects, whose labels conversion would lose."""
    return not cnp.PyArray_Check(obj) and has_own_arithmetic(obj) and not is_foreign_gpu_array(obj)


cdef class FlatView:
    """The base of `flatiter`, by which conversions know that its elements are on a device."""

    cdef readonly ndarray base

    def __cinit__(self, ndarray base not None):
        self.base = base


cdef int check_subok(object obj, object subok) except -1:
    """No result is of a subclass. That matters only where the subclass computes in its own way."""
    if cnp.PyArray_Check(obj) and subok and has_own_arithmetic(obj):
        raise TypeError(
            f"gpuarr cannot keep the meaning of a {type(obj).__name__}: "
            "to use only its numbers, pass subok=False or convert it with asarray()"
        )
    return 0


cdef object device_among(object items, int depth=0):
    """The device of the first of our arrays in nested lists and tuples, or None."""
    if depth >= kMaxDims:
        raise ValueError(f"an array has at most {kMaxDims} dimensions")
    for item in items:
        if isinstance(item, ndarray):
            return item.device
        if isinstance(item, FlatView):
            return item.base.device
        if isinstance(item, (list, tuple)):
            device = device_among(item, depth + 1)
            if device is not None:
                return device
        elif cnp.PyArray_Check(item):
            refuse_masked(item)
    return None


cdef cnp.ndarray as_host_array(object obj, object dtype):
    """NumPy's arrays keep their dtype, since `upload_into` converts them a chunk at a time."""
    if type(obj) is cnp.ndarray:
        return obj
    host = np.asanyarray(obj, None if cnp.PyArray_Check(obj) else dtype)
    refuse_masked(host)
    return np.asarray(host)


cdef ndarray stack_items(object items, object dtype, Order order, object device):
    """Nested lists that hold our arrays are put together on the device."""
    parts = [convert(item, dtype, Order.Keep, None, device) for item in items]
    shape, dtype = parts[0].shape, parts[0].dtype
    for part in parts:
        if part.shape != shape:
            raise ValueError(f"cannot make an array of items with shapes {shape} and {part.shape}")
        dtype = np.promote_types(dtype, part.dtype)
    stacked = empty((len(parts), *shape), dtype, "F" if order == Order.F else "C", device=device)
    for position, part in enumerate(parts):
        stacked[position] = part
    return stacked


cdef bint has_order(ndarray a, Order order) noexcept:
    if order == Order.C:
        return a.array.is_c_contiguous()
    return order != Order.F or a.array.is_f_contiguous()


cdef ndarray convert_ours(ndarray a, object dtype, Order order, object copy, object device):
    cdef DType element = a.array.dtype() if dtype is None else as_dtype(dtype)
    cdef Device target = a.array.device() if device is None else as_device(device)
    cdef bint fits = element == a.array.dtype() and has_order(a, order) and not a.array.is_value()
    if copy is False and not (fits and target == a.array.device()):
        raise ValueError("copy=False, but the dtype, order or device asked for needs a copy")
    cdef ndarray moved = move_array(a, target)
    if fits and (copy is not True or moved is not a):
        return moved
    return cast_of(moved.array, element, order)


cdef ndarray convert(object obj, object dtype, Order order, object copy, object device):
    """What `asarray` and `array` share. `copy` is True, False or None."""
    if isinstance(obj, ndarray):
        return convert_ours(obj, dtype, order, copy, device)
    if isinstance(obj, FlatView):
        return convert_ours(obj.base.flatten(), dtype, order, copy, device)
    shared = shared_if_foreign(obj, copy is not False)
    if shared is not obj:
        return convert_ours(shared, dtype, order, copy, device)
    if copy is False:
        raise ValueError(
            f"copy=False, but the data of a {type(obj).__name__} must be copied; "
            "from_dlpack() can share a NumPy array's memory on the cpu device"
        )
    if dtype is not None:
        dtype = numpy_dtype(as_dtype(dtype))
    if isinstance(obj, (list, tuple)):
        found = device_among(obj)
        if found is not None:
            return stack_items(obj, dtype, order, found if device is None else device)
    host = as_host_array(obj, dtype)
    if dtype is None and not supports_dtype(host.descr):
        raise ForeignDataError(refusal_of(host.descr))
    uploaded = empty_like_host(host, dtype, order, None, device)
    upload_into(uploaded, host)
    return uploaded


cdef ndarray cast_checked(ndarray a, dtype, order, casting, copy, device):
    dtype = numpy_dtype(as_dtype(dtype))
    if casting != "unsafe" and not np.can_cast(a.dtype, dtype, casting):
        raise TypeError(f"cannot cast from {a.dtype} to {dtype} under the rule {casting!r}")
    cdef Order layout = as_order(order, Order.Keep)
    # Unlike `asarray`, `astype` takes "A" to ask for a contiguous array.
    scattered = layout == Order.Any and not (has_order(a, Order.C) or has_order(a, Order.F))
    copy = True if as_copy_mode(copy) or scattered else None
    return like_source(convert_ours(a, dtype, layout, copy, device), a)


cdef ndarray with_leading_axes(ndarray a, int64_t ndim):
    if ndim <= <int64_t>a.array.ndim():
        return a
    return expand_dims(a, range(ndim - a.ndim))


def asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None):
    """Return `a` as a gpuarr array, in the same memory order unless `order` says otherwise.

    A gpuarr array, or another library's GPU array, is shared if it already has the dtype, order
    and device asked for. Everything else is copied, to the default device if none is named:
    scalars, nested lists, and NumPy arrays of any layout, memory-mapped ones included.
    """
    device = device_like(device, like)
    return convert(a, dtype, as_order(order, Order.Keep), as_copy_mode(copy), device)


def array(
    object, dtype=None, *, copy=True, order="K", subok=False, ndmin=0, device=None, like=None
):
    """Like `asarray`, but copy by default, and prepend axes until there are `ndmin`."""
    check_subok(object, subok)
    device = device_like(device, like)
    converted = convert(object, dtype, as_order(order, Order.Keep), as_copy_mode(copy), device)
    return with_leading_axes(converted, as_integer(ndmin))


def ascontiguousarray(a, dtype=None, *, device=None, like=None):
    """Return `a` as an array in C order with at least one dimension."""
    return with_leading_axes(convert(a, dtype, Order.C, None, device_like(device, like)), 1)


def asfortranarray(a, dtype=None, *, device=None, like=None):
    """Return `a` as an array in Fortran order with at least one dimension."""
    return with_leading_axes(convert(a, dtype, Order.F, None, device_like(device, like)), 1)


def as_ndarray(a):
    """Like `asarray`, but a value stays a value."""
    return as_array(a)


def as_ndarray_beside(a, *others):
    """Like `as_ndarray`, but host data go to the device of the first of our arrays in `others`."""
    return a if isinstance(a, ndarray) else as_array_on(a, device_for((*others, a)))


def as_ndarrays(*objects):
    """Like `as_ndarray_beside`, for each of them."""
    cdef Device device = device_for(objects)
    return [as_array_on(obj, device) for obj in objects]


def is_scalar_value(obj):
    """Whether this is one of our 0-d arrays that stand for NumPy's scalars."""
    return is_value(obj)


def holds_our_arrays(obj):
    """Whether this is one of our arrays, or nested lists and tuples with one among them."""
    return device_among((obj,)) is not None


def device_of(*objects):
    """The device of the first of our arrays among them, or else the default."""
    return wrap_device(device_for(objects))
