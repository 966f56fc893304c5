from libc.stdint cimport uint8_t, uint64_t
from libcpp.map cimport map as cpp_map
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.errors cimport raise_error


cdef extern from "backend/vendor/library.hpp" namespace "gpuarr::vendor" nogil:
    enum class Vendor(uint8_t):
        Blas
        Solver
        Fft
        Dnn
        Nccl

    cppclass Library:
        const string& path() const
        int version() const

    void set_finder(int (*)(const char*, int, vector[string]&) except -1 nogil)
    const Library* open_library "&gpuarr::vendor::open"(Vendor) except +raise_error
    bint serves(Vendor, Device)
    void stand_in_for(Vendor, cpp_map[string, uint64_t]) except +raise_error


cdef extern from "array/access.hpp" namespace "gpuarr" nogil:
    cppclass Export:
        Export(Array) except +raise_error
        void* data() const


cdef extern from "core/trace.hpp" namespace "gpuarr" nogil:
    void trace_operations(uint64_t push, uint64_t pop) except +raise_error
