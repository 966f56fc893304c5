# The ufunc type, with one instance for each row of the core's table.

cimport cython

import warnings
from inspect import Parameter, Signature

from gpuarr._cpp cimport elementwise as cpp_elementwise
from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport Device, DType, Order, Scalar
from gpuarr._cpp.elementwise cimport (
    Identity,
    Loop,
    OperandSpan,
    Ufunc,
    UfuncInfo,
    UfuncInputs,
    UfuncOptions,
    UfuncResults,
)


cdef object NOT_GIVEN = object()

cdef dict IDENTITIES = {
    <int>Identity.Nil: None,
    <int>Identity.Zero: 0,
    <int>Identity.One: 1,
    <int>Identity.AllBits: -1,
    <int>Identity.Truth: True,
    <int>Identity.Falsity: False,
    <int>Identity.MinusInfinity: -np.inf,
}

cdef str UFUNC_DOC = """\
{name}({inputs}, /, out=None, *, where=True, casting="same_kind", order="K", dtype=None)

{summary}, element by element.

The operands and keywords mean what they do in `{origin}.{name}`.
"""


def ufunc_signature(int input_count, **own_keywords):
    names = ["x"] if input_count == 1 else ["x1", "x2"]
    keywords = own_keywords | {"casting": "same_kind", "order": "K", "dtype": None, "subok": True}
    return Signature([
        *[Parameter(name, Parameter.POSITIONAL_ONLY) for name in names],
        Parameter("out", Parameter.POSITIONAL_OR_KEYWORD, default=None),
        *[Parameter(name, Parameter.KEYWORD_ONLY, default=keywords[name]) for name in keywords],
    ])


cdef Device device_for(tuple objects) except *:
    """Where host operands go: to the first of our arrays, or else to the default device."""
    for obj in objects:
        if isinstance(obj, ndarray):
            return (<ndarray>obj).array.device()
    return as_device(device_among(objects))


cdef const Array* as_output(object out) except? NULL:
    if out is None:
        return NULL
    if not isinstance(out, ndarray):
        raise TypeError(f"out must be a gpuarr array, not {type(out)}")
    if (<ndarray>out).array.is_value():
        raise TypeError("out must be an array, not a scalar result: make one with asarray()")
    return &(<ndarray>out).array


cdef cpp_elementwise.Casting as_casting(object casting) except *:
    if not isinstance(casting, str):
        raise TypeError(f"casting must be a string, not {type(casting).__name__}")
    return cpp_elementwise.parse_casting(casting.encode())


cdef object read_mask(object where, Device device, Operand* mask):
    """Arrays keep their dtype, for the core to check. Lists are read as truth values."""
    cdef Scalar scalar
    if not isinstance(where, (ndarray, cnp.ndarray)) and not read_scalar(where, &scalar):
        where = convert(where, np.bool_, Order.Keep, None, wrap_device(device))
    return read_operand(where, device, mask)


@cython.final
@cython.internal
@cython.no_gc
@cython.freelist(4)
cdef class UfuncArguments:
    """The arguments of one call, as the core takes them."""

    cdef UfuncInputs inputs
    cdef Operand mask
    cdef UfuncOptions options
    cdef tuple outs
    cdef list held  # the arrays behind the operands

    cdef int read_outputs(self, object out, int count) except -1:
        if out is NOT_GIVEN or out is None or out is Ellipsis:
            self.options.values = out is not Ellipsis
            self.outs = (None,) * count
        elif isinstance(out, tuple):
            if len(out) != count:
                raise ValueError(f"the out tuple must have {count} entries, not {len(out)}")
            self.outs = tuple(out)
        elif count == 1:
            self.outs = (out,)
        else:
            raise TypeError(f"out must be a tuple of {count} arrays")
        for i in range(count):
            self.options.out[i] = as_output(self.outs[i])
        return 0

    cdef int read(
        self, tuple inputs, int output_count, out, where, casting, order, dtype, subok
    ) except -1:
        """`out`, `where` and `casting` may be NOT_GIVEN."""
        if not isinstance(subok, bool):
            raise TypeError(f"subok must be a bool, not {type(subok).__name__}")
        self.read_outputs(out, output_count)
        if casting is not NOT_GIVEN:
            self.options.casting = as_casting(casting)
        self.options.order = as_order(order, Order.Keep)
        if dtype is not None:
            self.options.dtype = as_dtype(dtype)

        cdef Device device = device_for((*inputs, *self.outs, where))
        cdef Py_ssize_t i
        self.held = []
        for i in range(len(inputs)):
            check_subok(inputs[i], subok)
            self.held.append(read_operand(inputs[i], device, &self.inputs[i]))
        if where is not NOT_GIVEN and where is not True:
            self.held.append(read_mask(where, device, &self.mask))
            self.options.where = &self.mask
            if out is NOT_GIVEN:
                warnings.warn(
                    "where= without out= leaves part of the result uninitialised; "
                    "pass out=None if that is intended"
                )
        return 0

    cdef ndarray output(self, int position):
        out = self.outs[position]
        return unfilled() if out is None else out


cdef str type_codes(const DType* dtypes, int count):
    return "".join([numpy_dtype(dtypes[i]).char for i in range(count)])


@cython.final
cdef class ufunc:
    """A function that works element by element, with the meaning of `numpy.ufunc`."""

    cdef Ufunc code
    cdef const UfuncInfo* info
    cdef dict __dict__

    def __cinit__(self, key=None, int code=0):
        if key is not FILLED_BY_WRAP:
            raise TypeError("cannot create ufunc instances")
        self.code = <Ufunc>code
        self.info = &cpp_elementwise.info_of(self.code)
        self.__name__ = self.__qualname__ = self.info.name.decode()
        cdef bint is_special = cpp_elementwise.is_special(self.code)
        self.__module__ = "gpuarr.special" if is_special else "gpuarr"
        self.__doc__ = UFUNC_DOC.format(
            name=self.__name__,
            origin="scipy.special" if is_special else "numpy",
            inputs="x" if self.nin == 1 else "x1, x2",
            summary=self.info.summary.decode(),
        )

    @property
    def nin(self):
        """The number of inputs."""
        return self.info.input_count

    @property
    def nout(self):
        """The number of outputs."""
        return self.info.output_count

    @property
    def nargs(self):
        """The number of inputs and outputs."""
        return self.nin + self.nout

    @property
    def types(self):
        """The dtypes that each loop takes and gives, as in ``"ff->f"``."""
        cdef const Loop* loops = self.info.loops.data()
        return [
            f"{type_codes(&loops[i].inputs[0], self.nin)}->"
            f"{type_codes(&loops[i].outputs[0], self.nout)}"
            for i in range(self.info.loops.size())
        ]

    @property
    def ntypes(self):
        """The number of loops."""
        return self.info.loops.size()

    @property
    def identity(self):
        """What a reduction over no elements gives, or None."""
        return IDENTITIES[<int>self.info.identity]

    @property
    def signature(self):
        """None, since the function has no core dimensions."""
        return None

    @property
    def __signature__(self):
        return ufunc_signature(self.nin, where=True)

    def __repr__(self):
        return f"<gpuarr ufunc {self.__name__!r}>"

    def __reduce__(self):
        return self.__name__

    def __call__(
        self,
        *args,
        out=NOT_GIVEN,
        where=NOT_GIVEN,
        casting=NOT_GIVEN,
        order=None,
        dtype=None,
        subok=True,
    ):
        cdef int nin = self.info.input_count, nout = self.info.output_count
        if not nin <= len(args) <= nin + nout:
            raise TypeError(
                f"{self.__name__}() takes from {nin} to {nin + nout} positional arguments "
                f"but {len(args)} were given"
            )
        for operand in args:
            if is_container(operand) and hasattr(np, self.__name__):
                given = {"out": out, "where": where, "casting": casting}
                given = {name: given[name] for name in given if given[name] is not NOT_GIVEN}
                given |= {"order": order} if order is not None else {}
                given |= {"dtype": dtype} if dtype is not None else {}
                return getattr(np, self.__name__)(*args, **given)
        if len(args) > nin:
            if out is not NOT_GIVEN:
                raise TypeError("out was given both by position and by keyword")
            out = args[nin:] + (None,) * (nin + nout - len(args))
        cdef UfuncArguments call = UfuncArguments.__new__(UfuncArguments)
        call.read(args[:nin], nout, out, where, casting, order, dtype, subok)
        cdef ndarray first = call.output(0)
        cdef ndarray second = call.output(1) if nout == 2 else first
        cdef UfuncResults results
        results.data()[0] = &first.array
        results.data()[1] = &second.array
        with nogil:
            cpp_elementwise.call_ufunc(
                self.code, OperandSpan(call.inputs.data(), nin), call.options, results
            )
        return first if nout == 1 else (first, second)

    def reduce(
        self, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True
    ):
        """Combine all of the elements along `axis`."""
        return folded(self, array, axis, dtype, out, keepdims, initial, where)

    def accumulate(self, array, axis=0, dtype=None, out=None):
        """Combine the elements along `axis`, and keep the result of every step."""
        return accumulated(self.code, array, axis, dtype, out)

    def reduceat(self, array, indices, axis=0, dtype=None, out=None):
        """Combine the elements along `axis` from each index up to the next, or to the end."""
        return folded_at(self.code, array, indices, axis, dtype, out)

    def outer(self, A, B, /, **keywords):
        """Apply the ufunc to every pair of an element of `A` and one of `B`."""
        return outer_product(self, A, B, keywords)

    def at(self, a, indices, b=None, /):
        """Apply the ufunc to ``a[indices]`` in place, as often as each element is indexed."""
        apply_at(self.code, a, indices, b)


cdef dict ufuncs_of(bint special):
    # Users reach the rows for `clip` and `where` through the functions of those names.
    return {
        cpp_elementwise.info_of(<Ufunc><int>code).name.decode(): ufunc(FILLED_BY_WRAP, code)
        for code in range(cpp_elementwise.ufunc_count())
        if code not in (<int>Ufunc.Clip, <int>Ufunc.Where)
        and cpp_elementwise.is_special(<Ufunc><int>code) == special
    }


UFUNCS = ufuncs_of(False)
SPECIAL_UFUNCS = ufuncs_of(True)
