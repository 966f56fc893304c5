from libc.stdint cimport int64_t, uint8_t
from libcpp.optional cimport optional

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Dims, DType, Order
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/views.hpp" namespace "gpuarr" nogil:
    Array transpose(const Array&) except +raise_error
    Array transpose(const Array&, const Dims& axes) except +raise_error
    Array matrix_transpose(const Array&) except +raise_error
    Array swapaxes(const Array&, int64_t, int64_t) except +raise_error
    Array diagonal(const Array&, int64_t offset, int64_t, int64_t) except +raise_error
    Array moveaxis(const Array&, const Dims& sources, const Dims& destinations) except +raise_error
    Array squeeze(const Array&) except +raise_error
    Array squeeze(const Array&, const Dims& axes) except +raise_error
    Array expand_dims(const Array&, const Dims& axes) except +raise_error
    Array real_part(const Array&) except +raise_error
    Array imaginary_part(const Array&) except +raise_error
    Array reinterpret(const Array&, DType) except +raise_error
    Array with_strides(const Array&, const Dims& shape, const Dims& strides) except +raise_error
    Array edges(const Array&, int64_t count) except +raise_error
    bint has_other_views(const Array&) except +raise_error
    bint may_share_memory(const Array&, const Array&)


cdef extern from "array/broadcast.hpp" namespace "gpuarr" nogil:
    Array broadcast_to(const Array&, const Dims& shape) except +raise_error


cdef extern from "array/reshape.hpp" namespace "gpuarr" nogil:
    optional[Array] reshaped_view(const Array&, const Dims& shape, Order) except +raise_error
    Array reshaped_copy(const Array&, const Dims& shape, Order) except +raise_error
    optional[Array] flat_view(const Array&, Order) except +raise_error
    Array flat_copy(const Array&, Order) except +raise_error


cdef extern from "array/indexing.hpp" namespace "gpuarr" nogil:
    enum class SubscriptKind(uint8_t):
        Integer
        Slice
        NewAxis
        Ellipsis
        IndexArray

    struct Subscript:
        SubscriptKind kind
        int64_t start
        int64_t stop
        int64_t step
        const Array* array

    cppclass Subscripts:
        void push_back(Subscript) except +raise_error

    Array select(const Array&, const Subscripts&) except +raise_error
    bint selects_element(const Array&, const Subscripts&)
    Array select_flat(const Array&, int64_t position) except +raise_error
