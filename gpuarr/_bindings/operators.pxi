# What the array's operators do. No Python code runs on the way unless an operand must be uploaded.

from cpython.object cimport Py_EQ, Py_GE, Py_GT, Py_LE, Py_LT

from gpuarr._cpp cimport elementwise as cpp_elementwise
from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.elementwise cimport OperandSpan, Ufunc, UfuncResults


cdef inline bint is_operand(object obj) except -1:
    """Any other type gets its own chance to handle the operator."""
    if isinstance(obj, (ndarray, float, int, complex, cnp.generic, list, tuple, range, FlatView)):
        return True
    if cnp.PyArray_Check(obj):
        return not has_own_arithmetic(obj)
    # Numba's arrays have no operators of their own.
    return not hasattr(type(obj), "__radd__") and is_foreign_gpu_array(obj)


cdef inline bint gives_way(Ufunc code, ndarray a, object other) except -1:
    # A scalar times a list repeats the list, which Python does once we decline.
    if code == Ufunc.Multiply and a.array.is_value() and isinstance(other, (list, tuple)):
        return True
    return not is_operand(other)


cdef object run_operator(Ufunc code, object left, object right, Device device, ndarray out):
    cdef const Array* destination = as_output(out)
    cdef Operand[2] inputs
    cdef UfuncResults results
    left = read_operand(left, device, &inputs[0])
    right = read_operand(right, device, &inputs[1])
    cdef ndarray first = unfilled() if out is None else out
    cdef ndarray second = unfilled() if code == Ufunc.Divmod else first
    results.data()[0] = &first.array
    results.data()[1] = &second.array
    cpp_elementwise.call_operator(code, OperandSpan(&inputs[0], 2), destination, results)
    return (first, second) if code == Ufunc.Divmod else first


cdef inline object binary_operator(Ufunc code, ndarray a, object other):
    if gives_way(code, a, other):
        return NotImplemented
    return run_operator(code, a, other, a.array.device(), None)


cdef inline object reflected_operator(Ufunc code, ndarray a, object other):
    if gives_way(code, a, other):
        return NotImplemented
    return run_operator(code, other, a, a.array.device(), None)


cdef inline object inplace_operator(Ufunc code, ndarray a, object other):
    # For a value, Python then tries the plain operator and rebinds; see Note [Values].
    if a.array.is_value() or not is_operand(other):
        return NotImplemented
    return run_operator(code, a, other, a.array.device(), a)


cdef ndarray unary_operator(Ufunc code, ndarray a):
    cdef Operand operand = Operand(a.array)
    cdef UfuncResults results
    cdef ndarray result = unfilled()
    results.data()[0] = &result.array
    cpp_elementwise.call_operator(code, OperandSpan(&operand, 1), NULL, results)
    return result


cdef inline Ufunc comparison_for(int relation) noexcept:
    if relation == Py_LT:
        return Ufunc.Less
    if relation == Py_LE:
        return Ufunc.LessEqual
    if relation == Py_GT:
        return Ufunc.Greater
    if relation == Py_GE:
        return Ufunc.GreaterEqual
    return Ufunc.Equal if relation == Py_EQ else Ufunc.NotEqual
