from libc.stdint cimport int64_t

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device, DType, Order, Scalar
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/creation.hpp" namespace "gpuarr" nogil:
    Array constant_zeros_like(const Array&) except +raise_error
    Array arange(int64_t, const Scalar& first, const Scalar& second, Device) except +raise_error
    Array eye(int64_t, int64_t, int64_t diagonal, DType, Order, Device) except +raise_error
