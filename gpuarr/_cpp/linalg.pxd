from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/linalg.hpp" namespace "gpuarr::linalg" nogil:
    vector[Array] lu_factors(const Array&) except +raise_error
    Array solve(const Array&, const Array&) except +raise_error
    vector[Array] cholesky_factor(const Array&) except +raise_error
    vector[Array] qr_factors(const Array&) except +raise_error
    Array product_of_reflectors(const Array&, const Array& scales) except +raise_error
    vector[Array] hermitian_spectrum(const Array&, bint vectors) except +raise_error
    vector[Array] general_spectrum(const Array&, bint vectors) except +raise_error
    vector[Array] singular_spectrum(const Array&, bint vectors, bint full) except +raise_error
