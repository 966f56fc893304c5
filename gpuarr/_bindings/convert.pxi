# Python arguments to the core's types. See also as_dtype, as_device and as_array.

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_AsSsize_t
from cpython.sequence cimport PySequence_Check
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t
from libcpp cimport bool as cpp_bool

from gpuarr._cpp.array cimport Operand
from gpuarr._cpp.core cimport Complex, Device, Dims, Order, Scalar, kMaxDims


cdef dict ORDERS = {"C": <int>Order.C, "F": <int>Order.F, "A": <int>Order.Any, "K": <int>Order.Keep}
ORDERS |= {letter.lower(): order for letter, order in ORDERS.items()}


cdef int64_t as_integer(object number) except? -1:
    """A length or an axis. NumPy refuses bools here, which are nearly always misplaced flags."""
    if isinstance(number, bool):
        raise TypeError(f"an integer is required, not {number}")
    return PyNumber_AsSsize_t(number, ValueError)


cdef bint is_sequence(object obj) except -1:
    if isinstance(obj, ndarray):
        return (<ndarray>obj).array.ndim() > 0
    return PySequence_Check(obj) and not cnp.PyArray_IsZeroDim(obj)


cdef Dims as_dims(object numbers) except *:
    """A shape or some axes: one integer, or a sequence of them."""
    cdef Dims dims
    if is_sequence(numbers):
        for number in numbers:
            if dims.size() == kMaxDims:
                raise ValueError(f"an array has at most {kMaxDims} dimensions")
            dims.push_back(as_integer(number))
    else:
        dims.push_back(as_integer(numbers))
    return dims


cdef tuple as_tuple(const Dims& dims):
    cdef size_t i
    return tuple([dims[i] for i in range(dims.size())])


cdef Order as_order(object order, Order default, Order last=Order.Keep) except *:
    """Allows the orders up to `last`, in the sequence C, F, A, K."""
    if order is None:
        return default
    if not isinstance(order, str):
        raise TypeError(f"order must be a string, not {type(order).__name__}")
    cdef int position = ORDERS.get(order, -1)
    if not 0 <= position <= <int>last:
        raise ValueError(f"order must be one of {list(ORDERS)[:<int>last + 1]}, not {order!r}")
    return <Order>position


cdef object as_copy_mode(object copy):
    """True for always, False for never, None for only if needed."""
    if isinstance(copy, str):
        raise ValueError(f"copy must be True, False or None, not {copy!r}")
    return None if copy is None else bool(copy)


cdef Scalar integer_scalar(object number) except *:
    cdef int overflow = 0
    cdef int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow == 0:
        return Scalar.weak[int64_t](value)
    if overflow > 0 and number.bit_length() <= 64:
        return Scalar.weak[uint64_t](number)
    try:
        return Scalar.huge_integer(float(number))
    except OverflowError:
        return Scalar.huge_integer(overflow * INFINITY)


cdef bint read_scalar(object obj, Scalar* scalar) except -1:
    """Store `obj` in `scalar` if it is a Python or NumPy scalar, and say whether it is."""
    cdef Complex[double] value
    # Exact types only: numpy.float64 is a float too, and under NEP 50 no subclass is weak.
    if type(obj) is float:
        scalar[0] = Scalar.weak[double](obj)
    elif type(obj) is int:
        scalar[0] = integer_scalar(obj)
    elif type(obj) is bool:
        scalar[0] = Scalar.strong[cpp_bool](obj is True)
    elif type(obj) is complex:
        value.real = obj.real
        value.imag = obj.imag
        scalar[0] = Scalar.weak[Complex[double]](value)
    elif isinstance(obj, cnp.generic):
        dtype = as_dtype(descr_from_scalar(obj))
        cnp.PyArray_ScalarAsCtype(obj, &value)
        scalar[0] = Scalar.from_bytes(dtype, &value)
    else:
        return False
    return True


cdef object read_operand(object obj, Device device, Operand* operand):
    """Return what must be kept alive for as long as `operand` is used.

    Scalars stay on the host and our arrays where they are; the rest goes to `device`.
    """
    cdef Scalar scalar
    if not isinstance(obj, ndarray):
        if read_scalar(obj, &scalar):
            operand.set(scalar)
            return None
        obj = as_array_on(obj, device)
    operand.set((<ndarray>obj).array)
    return obj
