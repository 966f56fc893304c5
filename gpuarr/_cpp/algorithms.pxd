from libc.stdint cimport int64_t, uint8_t
from libcpp.optional cimport optional
from libcpp.vector cimport vector

from gpuarr._cpp.array cimport Array, Operand
from gpuarr._cpp.core cimport Dims, DType
from gpuarr._cpp.elementwise cimport Ufunc
from gpuarr._cpp.errors cimport raise_error
from gpuarr._cpp.reduction cimport ReductionOptions
from gpuarr._cpp.views cimport Subscripts

ctypedef optional[int64_t] OptionalAxis
ctypedef const Array* ArrayPointer


cdef extern from "array/advanced_indexing.hpp" namespace "gpuarr" nogil:
    Array get_picked(const Array&, const Subscripts&) except +raise_error
    void set_picked(const Array&, const Subscripts&, const Operand&) except +raise_error


cdef extern from "array/compaction.hpp" namespace "gpuarr" nogil:
    Array flat_nonzero(const Array&) except +raise_error
    Array argwhere(const Array&) except +raise_error
    vector[Array] nonzero(const Array&) except +raise_error


cdef extern from "array/picks.hpp" namespace "gpuarr" nogil:
    void refuse_absurd_indices(const Array&) except +raise_error


cdef extern from "array/taking.hpp" namespace "gpuarr" nogil:
    enum class IndexMode(uint8_t):
        Raise
        Wrap
        Clip

    Array take(
        const Array&, const Array& indices, OptionalAxis, IndexMode, const Array* out
    ) except +raise_error
    Array compress(
        const Array&, const Array& condition, OptionalAxis, const Array* out
    ) except +raise_error
    void put(const Array&, const Array& indices, const Array&, IndexMode) except +raise_error
    Array take_along(const Array&, const Array& indices, int64_t axis) except +raise_error
    void put_along(const Array&, const Array& indices, const Array&, int64_t) except +raise_error
    Array repeat(const Array&, int64_t times, OptionalAxis) except +raise_error
    Array repeat_each "gpuarr::repeat"(const Array&, const Array&, OptionalAxis) except +raise_error


cdef extern from "array/searching.hpp" namespace "gpuarr" nogil:
    enum class SearchAnswer(uint8_t):
        Left
        Right
        Found

    Array search(const Array& sorted, const Array& values, SearchAnswer) except +raise_error
    Array searchsorted(
        const Array&, const Array& values, SearchAnswer, const Array* sorter
    ) except +raise_error
    Array interpolate(
        const Array& places, const Array& xs, const Array& ys, const Array&, const Array&
    ) except +raise_error
    Array count_bins(const Array& values, const Array* edges, int64_t bins) except +raise_error


cdef extern from "array/sorting.hpp" namespace "gpuarr" nogil:
    cppclass Neighbours:
        Array lower
        Array upper

    cppclass SortOptions:
        bint stable
        bint descending

    Array sorted_copy(const Array&, OptionalAxis, SortOptions) except +raise_error
    Array argsort(const Array&, OptionalAxis, SortOptions) except +raise_error
    Array lexsort(const vector[ArrayPointer]& keys, int64_t axis) except +raise_error
    Neighbours select_ranks(
        const Array&, const Dims& axes, const Array& ranks, bint nan_wins
    ) except +raise_error


cdef extern from "array/folding.hpp" namespace "gpuarr" nogil:
    Array fold(Ufunc, const Array&, const ReductionOptions&) except +raise_error
    Array accumulate(
        Ufunc, const Array&, int64_t axis, optional[DType], const Array* out
    ) except +raise_error
    Array cumulate(
        Ufunc, const Array&, OptionalAxis, optional[DType], const Array* out
    ) except +raise_error
    Array fold_at(
        Ufunc, const Array&, const Array& starts, int64_t axis, optional[DType], const Array* out
    ) except +raise_error


cdef extern from "array/ufunc_at.hpp" namespace "gpuarr" nogil:
    void apply_at(Ufunc, const Array&, const Subscripts&, const Array* values) except +raise_error
