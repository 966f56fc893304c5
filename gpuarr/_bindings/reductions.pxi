# The one call behind every reduction.

from gpuarr._cpp.reduction cimport ReductionOptions, Statistic, reduce_array


cdef enum NanPolicy:
    KEEP_NAN
    SKIP_NAN


cdef Dims as_reduced_axes(object axis, Statistic statistic) except *:
    """One axis, or a tuple of them for all but argmin and argmax. NumPy refuses lists."""
    if isinstance(axis, tuple) and statistic != Statistic.ArgMin and statistic != Statistic.ArgMax:
        return as_dims(axis)
    return as_dims(as_integer(axis))


cdef ndarray reduced(
    ndarray a, Statistic statistic, NanPolicy nan_policy, axis, dtype, out, bint keepdims,
    where=True, initial=None, double ddof=0, mean=None,
):
    cdef ReductionOptions options
    cdef Dims axes
    cdef Operand initial_operand, mean_operand
    cdef ndarray mask
    cdef Array result
    options.keepdims = keepdims
    options.skip_nan = nan_policy == SKIP_NAN
    options.ddof = ddof
    if axis is not None:
        axes = as_reduced_axes(axis, statistic)
        options.axes = &axes
    if dtype is not None:
        options.dtype = as_dtype(dtype)
    if isinstance(out, tuple) and len(out) == 1:
        out = out[0]
    if out is not None:
        if not isinstance(out, ndarray):
            raise TypeError(f"out must be a gpuarr array, not {type(out).__name__}")
        options.out = &(<ndarray>out).array
    if where is not True:
        if not isinstance(where, (ndarray, cnp.ndarray)):
            where = convert(where, np.bool_, Order.Keep, None, a.device)
        mask = as_array_on(where, a.array.device())
        options.where = &mask.array
    if initial is not None:
        initial = read_operand(initial, a.array.device(), &initial_operand)
        options.initial = &initial_operand
    if mean is not None:
        mean = read_operand(mean, a.array.device(), &mean_operand)
        options.mean = &mean_operand
    with nogil:
        result = reduce_array(statistic, a.array, options)
    return wrap(move(result)) if out is None else out
