from libc.stdint cimport uint8_t
from libcpp.optional cimport optional

from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport Dims, DType
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/reduction.hpp" namespace "gpuarr" nogil:
    enum class Statistic(uint8_t):
        Sum
        Mean
        Product
        Variance
        Deviation
        Min
        Max
        Range
        ArgMin
        ArgMax
        Count
        Any
        All

    cppclass ReductionOptions:
        const Dims* axes
        bint keepdims
        bint skip_nan
        optional[DType] dtype
        const Array* out
        const Array* where
        const Operand* initial
        double ddof
        const Operand* mean

    Array reduce_array "gpuarr::reduce"(
        Statistic, const Array&, const ReductionOptions&
    ) except +raise_error
