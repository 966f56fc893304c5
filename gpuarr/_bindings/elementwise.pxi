# The elementwise functions that are not ufuncs.

from libcpp.utility cimport move

from gpuarr._cpp cimport elementwise as cpp_elementwise
from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport Device, is_complex
from gpuarr._cpp.elementwise cimport Ufunc, UfuncInputs


def where(condition, x=NOT_GIVEN, y=NOT_GIVEN, /):
    """Return the elements of `x` where `condition` is nonzero, and those of `y` elsewhere.

    With `condition` alone, return its `nonzero`.
    """
    if x is NOT_GIVEN:
        return nonzero_of(as_array(condition))
    if y is NOT_GIVEN:
        raise ValueError("where() takes both x and y, or neither")
    cdef tuple given = (condition, x, y)
    cdef Device device = device_for(given)
    cdef UfuncInputs inputs
    try:
        condition = read_operand(condition, device, &inputs[0])
        x = read_operand(x, device, &inputs[1])
        y = read_operand(y, device, &inputs[2])
    except ForeignDataError:
        from gpuarr._fallback import run_on_other_data
        return run_on_other_data(np.where, given, {})
    cdef Array result
    with nogil:
        result = cpp_elementwise.where(inputs[0], inputs[1], inputs[2])
    return wrap(move(result))


def clip_between(
    a, low, high, /, *, out, where=NOT_GIVEN, casting=NOT_GIVEN, order=None, dtype=None, subok=True
):
    cdef UfuncArguments call = UfuncArguments.__new__(UfuncArguments)
    inputs = (a, 0 if low is None else low, 0 if high is None else high)
    call.read(inputs, 1, out, where, casting, order, dtype, subok)
    cdef const Operand* low_bound = &call.inputs[1]
    cdef const Operand* high_bound = &call.inputs[2]
    if low is None:
        low_bound = NULL
    if high is None:
        high_bound = NULL
    cdef Array result
    with nogil:
        result = cpp_elementwise.clip(call.inputs[0], low_bound, high_bound, call.options)
    return wrap_unless(call.outs[0], move(result))


cdef ndarray round_array(ndarray a, int decimals, object out):
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_elementwise.round(a.array, decimals, destination)
    return wrap_unless(out, move(result))


cdef object round_value(ndarray a, object ndigits):
    """Python's `round`, which NumPy's scalars have and its arrays do not."""
    if a.array.ndim() != 0 or is_complex(a.array.dtype()):
        raise TypeError("round() takes only a real scalar: use the array's round method")
    return round(fetch_number(a).item()) if ndigits is None else round_array(a, ndigits, None)


cdef ndarray conjugate_array(ndarray a):
    return unary_operator(Ufunc.Conjugate, a) if is_complex(a.array.dtype()) else a
