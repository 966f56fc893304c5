# New arrays that are not made from existing data.

from libc.math cimport ceil, isnan, signbit
from libc.stdint cimport INT64_MAX, int64_t
from libcpp cimport bool as cpp_bool
from libcpp.utility cimport move

from gpuarr._cpp cimport creation as cpp_creation
from gpuarr._cpp.array cimport Array, Operand, assign
from gpuarr._cpp.core cimport (
    Device, Dims, DType, Order, Scalar, axis_order_like, c_axis_order, f_axis_order, is_complex,
)


cdef Array allocate(const Dims& shape, DType dtype, Device device, const Dims& axes) except *:
    cdef Array result
    with nogil:
        result = Array.empty(shape, dtype, device, axes)
    return result


cdef Array empty_array(object shape, object dtype, object order, object device) except *:
    cdef Dims lengths = as_dims(shape)
    cdef bint f_order = as_order(order, Order.C, Order.F) == Order.F
    cdef Dims axes = f_axis_order(lengths.size()) if f_order else c_axis_order(lengths.size())
    return allocate(lengths, as_dtype(dtype), as_device(device), axes)


cdef ndarray empty_like_host(cnp.ndarray host, object dtype, Order order, shape, device):
    cdef Dims lengths = host_shape(host) if shape is None else as_dims(shape)
    cdef DType element = as_dtype(host.descr if dtype is None else dtype)
    cdef Dims axes = axis_order_like(
        host_shape(host), host_strides(host), cnp.PyArray_ITEMSIZE(host), order, lengths.size()
    )
    return wrap(allocate(lengths, element, as_device(device), axes))


cdef ndarray filled_with_bool(ndarray a, cpp_bool value):
    with nogil:
        assign(a.array, Operand(Scalar.strong[cpp_bool](value)))
    return a


cdef ndarray filled_with(ndarray a, object value):
    """Unlike assignment, NumPy's `full` casts all but Python's integers without a check."""
    if type(value) is not int and not isinstance(value, ndarray) and not is_sequence(value):
        value = np.asanyarray(value).astype(a.dtype)[()]
    assign_object(a.array, value)
    return a


def empty(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array whose elements are not initialised. The default dtype is float64."""
    return wrap(empty_array(shape, dtype, order, device_like(device, like)))


def zeros(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array of zeros. The default dtype is float64."""
    device = device_like(device, like)
    return filled_with_bool(wrap(empty_array(shape, dtype, order, device)), False)


def ones(shape, dtype=None, order="C", *, device=None, like=None):
    """Return a new array of ones. The default dtype is float64."""
    device = device_like(device, like)
    return filled_with_bool(wrap(empty_array(shape, dtype, order, device)), True)


def full(shape, fill_value, dtype=None, order="C", *, device=None, like=None):
    """Return a new array filled with `fill_value`, which is broadcast and gives the dtype."""
    device = device_like(device, like)
    if dtype is None:
        if is_sequence(fill_value):
            fill_value = convert(fill_value, None, Order.Keep, None, device)
        dtype = (fill_value if isinstance(fill_value, ndarray) else np.asarray(fill_value)).dtype
    if device is None and isinstance(fill_value, ndarray):
        device = fill_value.device
    return filled_with(wrap(empty_array(shape, dtype, order, device)), fill_value)


cdef ndarray empty_from(prototype, dtype, order, subok, shape, device):
    check_subok(prototype, subok)
    cdef Order layout = as_order(order, Order.Keep)
    if not isinstance(prototype, ndarray):
        return empty_like_host(as_host_array(prototype, None), dtype, layout, shape, device)
    cdef ndarray a = prototype
    cdef Dims lengths = a.array.shape() if shape is None else as_dims(shape)
    cdef DType element = a.array.dtype() if dtype is None else as_dtype(dtype)
    cdef Device target = a.array.device() if device is None else as_device(device)
    cdef Dims axes = axis_order_like(
        a.array.shape(), a.array.strides(), a.array.itemsize(), layout, lengths.size()
    )
    return wrap(allocate(lengths, element, target, axes))


def empty_like(prototype, /, dtype=None, order="K", subok=True, shape=None, *, device=None):
    """Return an uninitialised array with the shape, dtype, memory order and device of another."""
    return empty_from(prototype, dtype, order, subok, shape, device)


def zeros_like(a, dtype=None, order="K", subok=True, shape=None, *, device=None):
    """Return zeros with the shape, dtype, memory order and device of `a`."""
    return filled_with_bool(empty_from(a, dtype, order, subok, shape, device), False)


def ones_like(a, dtype=None, order="K", subok=True, shape=None, *, device=None):
    """Return ones with the shape, dtype, memory order and device of `a`."""
    return filled_with_bool(empty_from(a, dtype, order, subok, shape, device), True)


def full_like(a, fill_value, dtype=None, order="K", subok=True, shape=None, *, device=None):
    """Return `fill_value` with the shape, dtype, memory order and device of `a`."""
    return filled_with(empty_from(a, dtype, order, subok, shape, device), fill_value)


def eye(N, M=None, k=0, dtype=None, order="C", *, device=None, like=None):
    """Return an `N` by `M` matrix with ones on the `k`-th diagonal above the main one."""
    cdef int64_t rows = as_integer(N)
    cdef int64_t columns = rows if M is None else as_integer(M)
    cdef int64_t diagonal = as_integer(max(min(k, columns), -rows))
    cdef DType element = as_dtype(dtype)
    cdef Order layout = as_order(order, Order.C, Order.F)
    cdef Device target = as_device(device_like(device, like))
    cdef Array result
    with nogil:
        result = cpp_creation.eye(rows, columns, diagonal, element, layout, target)
    return wrap(move(result))


def identity(n, dtype=None, *, device=None, like=None):
    """Return the `n` by `n` identity matrix."""
    return eye(n, dtype=dtype, device=device, like=like)


cdef int64_t steps_in(double quotient) except -1:
    if isnan(quotient):
        raise ValueError("arange: the length is not a number")
    if abs(quotient) >= <double>INT64_MAX:
        raise ValueError(f"arange: a length of {quotient} is too large")
    return <int64_t>max(ceil(quotient), 0)


cdef int64_t arange_length(object span, object step, DType dtype) except -1:
    quotient = span / step
    if is_complex(dtype) and isinstance(quotient, complex):
        return min(steps_in(quotient.real), steps_in(quotient.imag))
    if quotient == 0 and span != 0:  # an underflow, or an infinite step
        return 0 if signbit(<double>quotient) else 1
    return steps_in(quotient)


def arange(start=None, stop=None, step=None, dtype=None, *, device=None, like=None):
    """Return the numbers from `start` (0 if omitted) up to but without `stop`, `step` apart."""
    if stop is None:
        start, stop = None, start
        if stop is None:
            raise TypeError("arange() needs a stop")
    device = device_like(device, like)
    if device is None:
        device = device_among((start, stop, step))
    start = 0 if start is None else host_scalar(start)
    stop = host_scalar(stop)
    step = 1 if step is None else host_scalar(step)
    if dtype is None:
        dtype = np.intp
        for bound in (start, stop, step):
            dtype = np.promote_types(dtype, np.asarray(bound).dtype)

    cdef DType element = as_dtype(dtype)
    cdef int64_t count = arange_length(stop - start, step, element)
    # Elements that do not exist need not fit the dtype.
    cdef Scalar first = packed_scalar(start if count > 0 else 0, element)
    cdef Scalar second = packed_scalar(start + step if count > 1 else 0, element)
    cdef Device target = as_device(device)
    cdef Array result
    with nogil:
        result = cpp_creation.arange(count, first, second, target)
    return wrap(move(result))


cdef object host_scalar(object number):
    return fetch_number(number)[()] if isinstance(number, ndarray) else number
