from libc.stdint cimport uint8_t, uint64_t
from libcpp.string cimport string

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/graph.hpp" namespace "gpuarr" nogil:
    void set_fusion(bint)


cdef extern from "array/explain.hpp" namespace "gpuarr" nogil:
    string explain(const Array&) except +raise_error


cdef extern from "core/counters.hpp" namespace "gpuarr" nogil:
    enum class Counter(uint8_t):
        Launches
        Compilations
        Uploads
        Downloads
        StreamWaits

    uint64_t value_of(Counter)
