# Users' own ufuncs and kernels. `_user_code.py` checks the arguments.

cimport cython
from libc.stdint cimport uint64_t
from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.utility cimport move
from libcpp.vector cimport vector

from gpuarr._cpp cimport user_code as cpp_user_code
from gpuarr._cpp.array cimport Array
from gpuarr._cpp.elementwise cimport OperandSpan


@cython.final
cdef class FormulaUfunc:
    cdef unique_ptr[cpp_user_code.UserUfunc] function
    cdef Py_ssize_t input_count

    def __cinit__(self, str name, parameters, returns, str preamble, str expression):
        cdef vector[cpp_user_code.UfuncParameter] declared
        declared.resize(len(parameters))
        for i, (parameter, dtype) in enumerate(parameters):
            declared[i].name = parameter.encode()
            declared[i].dtype = as_optional_dtype(dtype)
        self.function.reset(new cpp_user_code.UserUfunc(
            name.encode(), declared, as_optional_dtype(returns), preamble.encode(),
            expression.encode(),
        ))
        self.input_count = declared.size()

    def __call__(self, tuple inputs, out, where, casting, order, dtype):
        if len(inputs) != self.input_count:
            raise TypeError(f"{self.input_count} inputs are needed, not {len(inputs)}")
        cdef UfuncArguments call = UfuncArguments.__new__(UfuncArguments)
        call.read(inputs, 1, NOT_GIVEN if out is None else out, where, casting, order, dtype, True)
        cdef Array result
        with nogil:
            result = self.function.get().call(
                OperandSpan(call.inputs.data(), self.input_count), call.options
            )
        return wrap_unless(call.outs[0], move(result))


@cython.final
cdef class SourceKernel:
    cdef unique_ptr[cpp_user_code.RawKernel] kernel

    def __cinit__(self, str text, str entry, options):
        self.kernel.reset(new cpp_user_code.RawKernel(as_source(text, entry, options)))

    def launch(self, tuple grid, tuple block, shared_bytes, tuple arguments):
        """Each argument is an array or bytes."""
        cdef cpp_user_code.LaunchShape shape
        for axis in range(3):
            shape.grid[axis] = grid[axis]
            shape.block[axis] = block[axis]
        shape.shared_bytes = shared_bytes
        cdef vector[cpp_user_code.KernelArgument] passed
        passed.resize(len(arguments))
        for i, argument in enumerate(arguments):
            if isinstance(argument, ndarray):
                passed[i].array = pointer_to(argument)
            else:
                passed[i].bytes = argument
        with nogil:
            self.kernel.get().launch(shape, passed)


def portable_headers():
    """Map the paths of the headers that generated source may include to their texts."""
    cdef cpp_user_code.EmbeddedHeaders headers = cpp_user_code.embedded_headers()
    return {
        headers.data()[i].name.decode(): headers.data()[i].text.decode()
        for i in range(headers.size())
    }


cdef uint64_t compile_for_host(const string& source) except 0 nogil:
    with gil:
        from gpuarr._host_compiler import build_loop

        return build_loop(source.decode())


cpp_user_code.set_host_compiler(compile_for_host)
