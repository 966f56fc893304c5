from libc.stdint cimport int64_t
from libcpp.optional cimport optional
from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Dims, DType
from gpuarr._cpp.elementwise cimport Casting
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/joining.hpp" namespace "gpuarr" nogil:
    cppclass JoinOptions:
        const Array* out
        optional[DType] dtype
        Casting casting

    Array concatenate(const vector[Array]&, int64_t axis, const JoinOptions&) except +raise_error
    Array concatenate_flat(const vector[Array]&, const JoinOptions&) except +raise_error
    Array stack(const vector[Array]&, int64_t axis, const JoinOptions&) except +raise_error
    Array roll(const Array&, const Dims& shifts) except +raise_error
