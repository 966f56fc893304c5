# Behind `cumsum`, `cumprod` and the methods of ufuncs.

from libcpp.optional cimport optional


# The reductions that have kernels of their own.
cdef dict STATISTICS = {
    <int>Ufunc.Add: <int>Statistic.Sum,
    <int>Ufunc.Multiply: <int>Statistic.Product,
    <int>Ufunc.Minimum: <int>Statistic.Min,
    <int>Ufunc.Maximum: <int>Statistic.Max,
    <int>Ufunc.LogicalAnd: <int>Statistic.All,
    <int>Ufunc.LogicalOr: <int>Statistic.Any,
}


cdef optional[DType] as_optional_dtype(object dtype) except *:
    cdef optional[DType] given
    if dtype is not None:
        given = as_dtype(dtype)
    return given


cdef object lone_output(object out):
    if isinstance(out, tuple) and len(out) != 1:
        raise ValueError(f"the out tuple must have 1 entry, not {len(out)}")
    return out[0] if isinstance(out, tuple) else out


cdef int64_t lone_axis(ndarray a, object axis, str method) except? -1:
    axes = range(a.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) != 1 and a.ndim > 0:
        raise ValueError(f"{method} works along one axis")
    return as_integer(axes[0]) if axes else 0


cdef object cumulated(Ufunc code, ndarray a, object axis, object dtype, object out):
    cdef OptionalAxis along = as_optional_axis(axis)
    cdef optional[DType] working = as_optional_dtype(dtype)
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_algorithms.cumulate(code, a.array, along, working, destination)
    return wrap_unless(out, move(result))


cdef object accumulated(Ufunc code, object array, object axis, object dtype, object out):
    out = lone_output(out)
    cdef ndarray a = as_ndarray_beside(array, out)
    cdef int64_t along = lone_axis(a, axis, "accumulate")
    cdef optional[DType] working = as_optional_dtype(dtype)
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_algorithms.accumulate(code, a.array, along, working, destination)
    return wrap_unless(out, move(result))


cdef object folded_at(Ufunc code, object array, object indices, axis, dtype, out):
    out = lone_output(out)
    cdef ndarray a = as_ndarray_beside(array, indices, out)
    cdef ndarray starts = as_integers_on(indices, a.array.device())
    cdef int64_t along = lone_axis(a, axis, "reduceat")
    cdef optional[DType] working = as_optional_dtype(dtype)
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_algorithms.fold_at(code, a.array, starts.array, along, working, destination)
    return wrap_unless(out, move(result))


cdef object folded(ufunc function, object array, axis, dtype, out, bint keepdims, initial, where):
    out = lone_output(out)
    cdef ndarray a = as_ndarray_beside(array, out, where)
    if <int>function.code in STATISTICS:
        return reduced_like(function, a, axis, dtype, out, keepdims, initial, where)
    cdef ReductionArguments call = ReductionArguments.__new__(ReductionArguments)
    call.read(a, Statistic.Sum, axis, dtype, out, keepdims, where, initial)
    cdef Array result
    with nogil:
        result = cpp_algorithms.fold(function.code, a.array, call.options)
    return wrap_unless(out, move(result))


cdef object reduced_like(ufunc function, ndarray a, axis, dtype, out, keepdims, initial, where):
    """`function.reduce` as a statistic, not all of which take `dtype` and `initial`."""
    cdef Statistic statistic = <Statistic><int>STATISTICS[<int>function.code]
    if statistic == Statistic.All or statistic == Statistic.Any:
        if dtype is not None and np.dtype(dtype) != np.bool_:
            raise TypeError(f"{function.__name__}.reduce works in bool, not in {np.dtype(dtype)}")
        result = reduced(a, statistic, KEEP_NAN, axis, None, out, keepdims, where)
        return result if initial is None else function(result, initial, out=out)
    if statistic == Statistic.Min or statistic == Statistic.Max:
        a, dtype = convert_ours(a, dtype, Order.Keep, None, None), None
    return reduced(a, statistic, KEEP_NAN, axis, dtype, out, keepdims, where, initial)


cdef int apply_at(Ufunc code, object array, object key, object values) except -1:
    if not isinstance(array, ndarray):
        raise TypeError(f"at() works in place, on a gpuarr array, not {type(array).__name__}")
    cdef ndarray a = array
    check_mutable(a)
    cdef Subscripts subscripts
    key = read_subscripts(subscripts, a, key)
    cdef ndarray second = None if values is None else as_array_on(values, a.array.device())
    cdef const Array* operands = pointer_to(second)
    with nogil:
        cpp_algorithms.apply_at(code, a.array, subscripts, operands)
    return 0


cdef object outer_product(ufunc function, object first, object second, dict keywords):
    if function.nin != 2:
        raise ValueError(f"{function.__name__}.outer needs a ufunc with two inputs")
    a, b = as_ndarray_beside(first, second), as_ndarray_beside(second, first)
    # A Python number stays one, so that it takes the dtype of the other operand.
    if type(first) not in (int, float, complex):
        first = a.reshape(a.shape + (1,) * b.ndim)
    return function(first, second if type(second) in (int, float, complex) else b, **keywords)
