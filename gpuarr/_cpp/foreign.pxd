from libc.stdint cimport uint64_t
from libcpp cimport bool as cpp_bool
from libcpp.memory cimport shared_ptr
from libcpp.optional cimport optional

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Dims, DType
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/foreign.hpp" namespace "gpuarr" nogil:
    cppclass Byte "std::byte"

    cppclass ForeignMemory:
        Byte* first_element
        DType dtype
        Dims shape
        optional[Dims] strides
        cpp_bool is_writeable
        uint64_t stream
        shared_ptr[void] owner

    Array import_gpu_memory(const ForeignMemory&, bint may_copy) except +raise_error
    shared_ptr[void] python_owner(void*, void (*)(void*) noexcept nogil) except +raise_error


cdef extern from "array/access.hpp" namespace "gpuarr" nogil:
    void* export_for_good(const Array&) except +raise_error
