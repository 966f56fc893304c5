# What NumPy's own ufuncs, and so the operators of its arrays and scalars, do with our arrays.

import sys

from gpuarr._cpp.core cimport Device, Order


cdef dict COUNTERPARTS = {getattr(np, name): function for name, function in UFUNCS.items()}
# The ufunc behind `numpy.clip` has no public name.
COUNTERPARTS[np._core.umath.clip] = clip_between


cdef object special_counterpart(object function, tuple inputs):
    """Ours take only real numbers, and SciPy's complex ones too."""
    name = function.__name__
    if getattr(sys.modules.get("scipy.special"), name, None) is not function:
        return None
    # That module imports this one, so it cannot be imported at the top.
    from gpuarr._types import iscomplexobj

    return None if iscomplexobj(inputs) else SPECIAL_UFUNCS.get(name)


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


def stand_in_beside(out, ndarray beside not None):
    return stand_in_for(out, beside.array.device(), True)


cdef object delivered(object result, object out):
    if not cnp.PyArray_Check(out):
        return result
    return download_into((<ndarray>result).array, out)


cdef object override_ufunc(object function, str method, tuple inputs, dict keywords):
    """NumPy has put any outputs in one tuple under "out", and a reduction's options by name."""
    counterpart = COUNTERPARTS.get(function) or special_counterpart(function, inputs)
    cdef tuple outs = keywords.get("out") or (None,) * function.nout
    cdef tuple operands = (*inputs, *outs, keywords.get("where"))
    for operand in operands:
        if has_own_arithmetic(operand):
            return NotImplemented

    cdef Device device = device_for(operands)
    if counterpart is None:
        from gpuarr._fallback import run_ufunc_on_host
        return run_ufunc_on_host(function, method, inputs, keywords, wrap_device(device))
    if not hasattr(counterpart, method):
        return NotImplemented
    keywords.pop("out", None)
    if method == "at":
        target = stand_in_for(inputs[0], device, True)
        counterpart.at(target, *inputs[1:])
        delivered(target, inputs[0])
        return None
    cdef bint masked = "where" in keywords and method != "reduce"
    targets = tuple([stand_in_for(out, device, masked) for out in outs])
    if method == "__call__":
        # A NumPy scalar that is compared arrives as a 0-d array, which need not be uploaded.
        inputs = tuple([x[()] if type(x) is cnp.ndarray and x.ndim == 0 else x for x in inputs])
    results = getattr(counterpart, method)(*inputs, out=targets, **keywords)
    if len(outs) == 1:
        return delivered(results, outs[0])
    return delivered(results[0], outs[0]), delivered(results[1], outs[1])
