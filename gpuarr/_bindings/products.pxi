# Matrix products: the generalised ufuncs, `@`, and what `_products.py` is made of.

from gpuarr._cpp cimport products as cpp_products
from gpuarr._cpp.products cimport CoreAxes, EinsumOptions, Gufunc


cdef str GUFUNC_DOC = """\
{name}(x1, x2, /, out=None, *, casting="same_kind", order="K", dtype=None, {axes})

{summary}.

Other axes broadcast. The operands and keywords mean what they do in `numpy.{name}`.
"""


cdef int read_core_axes(CoreAxes* core, object axes, object axis, object keepdims) except -1:
    cdef vector[Dims] entries
    if axes is not NOT_GIVEN:
        if not isinstance(axes, list):
            raise TypeError(f"axes must be a list, not {type(axes).__name__}")
        for entry in axes:
            entries.push_back(as_dims(entry if isinstance(entry, tuple) else (entry,)))
        core.axes = entries
    if axis is not NOT_GIVEN:
        core.axis = as_integer(axis)
    if keepdims is not NOT_GIVEN:
        if not isinstance(keepdims, bool):
            raise TypeError(f"keepdims must be a bool, not {type(keepdims).__name__}")
        core.keepdims = <cpp_bool>keepdims
    return 0


@cython.final
@cython.internal
cdef class gufunc:
    """A ufunc that works on whole vectors or matrices."""

    cdef Gufunc code
    cdef dict __dict__

    nin, nout, nargs, identity = 2, 1, 3, None

    def __cinit__(self, key, int code, str summary):
        if key is not FILLED_BY_WRAP:
            raise TypeError("cannot create ufunc instances")
        self.code = <Gufunc>code
        self.__name__ = self.__qualname__ = cpp_products.name_of(self.code).decode()
        self.__module__ = "gpuarr"
        axes = "axes, axis, keepdims=False" if self.code == Gufunc.Vecdot else "axes"
        self.__doc__ = GUFUNC_DOC.format(name=self.__name__, axes=axes, summary=summary)

    @property
    def signature(self):
        """The core dimensions of the operands and the result."""
        return cpp_products.signature_of(self.code).decode()

    @property
    def __signature__(self):
        axes = {"axis": -1, "keepdims": False} if self.code == Gufunc.Vecdot else {}
        return ufunc_signature(2, axes=None, **axes)

    def __repr__(self):
        return f"<gpuarr ufunc {self.__name__!r}>"

    def __reduce__(self):
        return self.__name__

    def __call__(
        self,
        x1,
        x2,
        /,
        out=None,
        *,
        casting=NOT_GIVEN,
        order=None,
        dtype=None,
        subok=True,
        axes=NOT_GIVEN,
        axis=NOT_GIVEN,
        keepdims=NOT_GIVEN,
    ):
        cdef UfuncArguments call = UfuncArguments.__new__(UfuncArguments)
        call.read((x1, x2), 1, out, NOT_GIVEN, casting, order, dtype, subok)
        cdef CoreAxes core
        read_core_axes(&core, axes, axis, keepdims)
        cdef Array result
        with nogil:
            result = cpp_products.call_gufunc(
                self.code, call.inputs[0], call.inputs[1], call.options, core
            )
        return wrap_unless(call.outs[0], move(result))


GUFUNCS = {
    function.__name__: function
    for function in [
        gufunc(FILLED_BY_WRAP, <int>Gufunc.Matmul, "The product of matrices or vectors, as by `@`"),
        gufunc(FILLED_BY_WRAP, <int>Gufunc.Vecdot, "The dot product, with `x1` conjugated"),
        gufunc(FILLED_BY_WRAP, <int>Gufunc.Matvec, "A matrix times a vector"),
        gufunc(FILLED_BY_WRAP, <int>Gufunc.Vecmat, "The conjugate of a vector times a matrix"),
    ]
}
# Older versions of NumPy 2 lack two of them.
COUNTERPARTS.update({getattr(np, name): GUFUNCS[name] for name in GUFUNCS if hasattr(np, name)})


cdef object matmul_operator(object left, object right):
    if not (is_operand(left) and is_operand(right)):
        return NotImplemented
    cdef Device device = device_for((left, right))
    cdef UfuncInputs inputs
    left = read_operand(left, device, &inputs[0])
    right = read_operand(right, device, &inputs[1])
    cdef Array result
    with nogil:
        result = cpp_products.call_gufunc(Gufunc.Matmul, inputs[0], inputs[1])
    return wrap(move(result))


cdef object inplace_matmul_operator(ndarray a, object other):
    if a.array.is_value() or not is_operand(other):
        return NotImplemented
    cdef Operand right
    other = read_operand(other, a.array.device(), &right)
    with nogil:
        cpp_products.matmul_in_place(a.array, right)
    return a


cdef object dot_product(ndarray a, object other, object out):
    cdef ndarray b = as_array_on(other, a.array.device())
    cdef const Array* destination = as_output(out)
    cdef Array result
    with nogil:
        result = cpp_products.dot(a.array, b.array, destination)
    return wrap_unless(out, move(result))


def inner_product(ndarray a not None, ndarray b not None):
    cdef Array result
    with nogil:
        result = cpp_products.inner(a.array, b.array)
    return wrap(move(result))


def flat_product(ndarray a not None, ndarray b not None):
    cdef Array result
    with nogil:
        result = cpp_products.vdot(a.array, b.array)
    return wrap(move(result))


def tensor_product(ndarray a not None, ndarray b not None, a_axes, b_axes):
    cdef Dims first = as_dims(a_axes), second = as_dims(b_axes)
    cdef Array result
    with nogil:
        result = cpp_products.tensordot(a.array, b.array, first, second)
    return wrap(move(result))


def einstein_sum(str subscripts not None, tuple operands, path, out, dtype, order, casting):
    cdef EinsumOptions options
    options.out = as_output(out)
    options.dtype = as_optional_dtype(dtype)
    options.order = as_order(order, Order.Keep)
    options.casting = as_casting(casting)
    for step in path:
        options.path.push_back(as_dims(step))
    cdef Device device = device_for((*operands, out))
    cdef vector[Array] arrays
    for operand in operands:
        arrays.push_back(as_array_on(operand, device).array)
    cdef string text = subscripts.encode("ascii", "backslashreplace")
    cdef Array result
    with nogil:
        result = cpp_products.einsum(text, arrays, options)
        arrays.clear()
    return wrap_unless(out, move(result))


def allow_tf32(bint allowed):
    cpp_products.allow_tf32(allowed)


cdef int multiply_in_numpy(const Array& a, const Array& b, const Array& result) except -1 nogil:
    with gil:
        # gpuarr gives no floating-point warnings.
        with np.errstate(all="ignore"):
            np.matmul(host_view_of(a), host_view_of(b), out=host_view_of(result))
    return 0


cpp_products.set_host_matmul(multiply_in_numpy)
