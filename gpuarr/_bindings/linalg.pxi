# cuSOLVER's routines, whose operands `gpuarr.linalg` has checked.

from gpuarr._cpp cimport linalg as cpp_linalg


def lu_factors(ndarray a not None):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.lu_factors(a.array)
    return wrap_each(results)


def solve_stacks(ndarray a not None, ndarray b not None):
    cdef Array result
    with nogil:
        result = cpp_linalg.solve(a.array, b.array)
    return wrap(move(result))


def cholesky_factor(ndarray a not None):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.cholesky_factor(a.array)
    return wrap_each(results)


def qr_factors(ndarray a not None):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.qr_factors(a.array)
    return wrap_each(results)


def product_of_reflectors(ndarray a not None, ndarray scales not None):
    cdef Array result
    with nogil:
        result = cpp_linalg.product_of_reflectors(a.array, scales.array)
    return wrap(move(result))


def hermitian_spectrum(ndarray a not None, bint vectors):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.hermitian_spectrum(a.array, vectors)
    return wrap_each(results)


def general_spectrum(ndarray a not None, bint vectors):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.general_spectrum(a.array, vectors)
    return wrap_each(results)


def singular_spectrum(ndarray a not None, bint vectors, bint full):
    cdef vector[Array] results
    with nogil:
        results = cpp_linalg.singular_spectrum(a.array, vectors, full)
    return wrap_each(results)
