from libc.stdint cimport uint32_t, uint64_t
from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.compiler cimport Source
from gpuarr._cpp.core cimport DType
from gpuarr._cpp.elementwise cimport OperandSpan, UfuncOptions
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/user_ufunc.hpp" namespace "gpuarr" nogil:
    cppclass UfuncParameter "gpuarr::UserUfunc::Parameter":
        string name
        optional[DType] dtype

    cppclass UserUfunc:
        UserUfunc(
            string name, vector[UfuncParameter], optional[DType], string preamble, string expression
        ) except +raise_error
        Array call "operator()"(OperandSpan, const UfuncOptions&) except +raise_error

    void set_host_compiler(uint64_t (*)(const string&) except 0 nogil)


cdef extern from "array/raw_kernel.hpp" namespace "gpuarr" nogil:
    cppclass Sides "std::array<uint32_t, 3>":
        uint32_t& operator[](size_t)

    cppclass LaunchShape:
        Sides grid
        Sides block
        uint32_t shared_bytes

    cppclass KernelArgument:
        const Array* array
        string bytes

    cppclass RawKernel:
        RawKernel(Source) except +raise_error
        void launch(const LaunchShape&, const vector[KernelArgument]&) except +raise_error


cdef extern from "backend/compiler/embedded_headers.hpp" namespace "gpuarr::compiler" nogil:
    struct EmbeddedHeader:
        const char* name
        const char* text

    cppclass EmbeddedHeaders "std::span<const gpuarr::compiler::EmbeddedHeader>":
        size_t size() const
        const EmbeddedHeader* data() const

    EmbeddedHeaders embedded_headers()
