# What NumPy's own ufuncs, and so the operators of its arrays and scalars, do with our arrays.

from gpuarr._cpp.core cimport Device, Order
from gpuarr._cpp.reduction cimport Statistic


cdef dict COUNTERPARTS = {getattr(np, name): function for name, function in UFUNCS.items()}
# The ufunc behind `numpy.clip` has no public name.
COUNTERPARTS[np._core.umath.clip] = clip_between

cdef dict STATISTICS = {
    np.add: <int>Statistic.Sum,
    np.multiply: <int>Statistic.Product,
    np.minimum: <int>Statistic.Min,
    np.maximum: <int>Statistic.Max,
    np.logical_and: <int>Statistic.All,
    np.logical_or: <int>Statistic.Any,
}


def reduce_like(
    function, array, out, *, axis=0, dtype=None, keepdims=False, initial=None, where=True
):
    """`function.reduce`, whose `dtype` and `initial` not every statistic takes."""
    cdef Statistic statistic = <Statistic><int>STATISTICS[function]
    cdef ndarray a = as_array_on(array, device_for((array, out, where)))
    if statistic == Statistic.All or statistic == Statistic.Any:
        if dtype is not None and np.dtype(dtype) != np.bool_:
            raise TypeError(f"{function.__name__}.reduce works in bool, not in {np.dtype(dtype)}")
        result = reduced(a, statistic, KEEP_NAN, axis, None, out, keepdims, where)
        return result if initial is None else COUNTERPARTS[function](result, initial, out=out)
    if statistic == Statistic.Min or statistic == Statistic.Max:
        a, dtype = convert_ours(a, dtype, Order.Keep, None, None), None
    return reduced(a, statistic, KEEP_NAN, axis, dtype, out, keepdims, where, initial)


cdef object stand_in_for(object out, Device device, bint keep_elements):
    """An array of ours to take the result that is meant for a NumPy array. Others are their own."""
    if not cnp.PyArray_Check(out):
        return out
    refuse_masked(out)
    if not out.flags.writeable:
        raise ValueError("output array is read-only")
    check_implicit_download(device)
    if keep_elements:
        return as_array_on(out, device)
    return empty_like_host(out, None, Order.Keep, None, wrap_device(device))


cdef object delivered(object result, object out):
    if not cnp.PyArray_Check(out):
        return result
    return download_into((<ndarray>result).array, out)


cdef object override_ufunc(object function, str method, tuple inputs, dict keywords):
    """NumPy has put any outputs in one tuple under "out", and a reduction's options by name."""
    cdef bint reduces = method == "reduce" and function in STATISTICS
    if not (reduces or method == "__call__" and function in COUNTERPARTS):
        return NotImplemented
    cdef tuple outs = keywords.pop("out", None) or (None,) * function.nout
    cdef tuple operands = (*inputs, *outs, keywords.get("where"))
    for operand in operands:
        if has_own_arithmetic(operand):
            return NotImplemented

    cdef Device device = device_for(operands)
    cdef bint masked = "where" in keywords and not reduces
    targets = tuple([stand_in_for(out, device, masked) for out in outs])
    if reduces:
        results = reduce_like(function, inputs[0], targets[0], **keywords)
    else:
        # A NumPy scalar that is compared arrives as a 0-d array, which need not be uploaded.
        arguments = [x[()] if type(x) is cnp.ndarray and x.ndim == 0 else x for x in inputs]
        results = COUNTERPARTS[function](*arguments, out=targets, **keywords)
    if len(outs) == 1:
        return delivered(results, outs[0])
    return delivered(results[0], outs[0]), delivered(results[1], outs[1])
