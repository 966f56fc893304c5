from libc.stdint cimport int64_t, uint64_t
from libcpp.memory cimport shared_ptr
from libcpp.vector cimport vector

from gpuarr._cpp.core cimport Device, Dims, DType, Order, Scalar
from gpuarr._cpp.errors cimport raise_error
from gpuarr._cpp.memory cimport Allocation, PauseReport, PauseTarget, Residency


cdef extern from "array/storage.hpp" namespace "gpuarr" nogil:
    cppclass Storage:
        PauseReport pause(PauseTarget) except +raise_error
        void resume() except +raise_error
        Residency residency()
        bint is_pending()
        Allocation describe() except +raise_error
        vector[Allocation] memory_held() except +raise_error


cdef extern from "array/array.hpp" namespace "gpuarr" nogil:
    cppclass Array:
        Array()

        @staticmethod
        Array empty(const Dims& shape, DType, Device, const Dims& axis_order) except +raise_error

        const shared_ptr[Storage]& storage() const
        Device device() const
        DType dtype() const
        const Dims& shape() const
        const Dims& strides() const
        size_t ndim() const
        int64_t size() const
        int64_t itemsize() const
        int64_t nbytes() const
        uint64_t address() except +raise_error
        bint is_c_contiguous() const
        bint is_f_contiguous() const
        Dims axis_order(Order) const
        bint is_writeable() const
        void set_writeable(bint)
        bint is_value() const
        void mark_as_value()


cdef extern from "array/elementwise.hpp" namespace "gpuarr" nogil:
    cppclass Operand:
        Operand()
        Operand(const Array&)
        Operand(const Scalar&)
        void set(const Array&)
        void set(const Scalar&)

    void assign(const Array& destination, const Operand& source) except +raise_error
    Array cast_array "gpuarr::astype"(const Array&, DType, Order) except +raise_error
    Array copy_array "gpuarr::copy"(const Array&, Order) except +raise_error


cdef extern from "array/transfer.hpp" namespace "gpuarr" nogil:
    void copy_from_host(const Array&, const void*, const Dims& axis_order) except +raise_error
    void copy_to_host(const Array&, void*, const Dims& axis_order) except +raise_error
    Array to_device(const Array&, Device) except +raise_error
