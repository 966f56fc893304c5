from libc.stdint cimport int64_t, uint8_t
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.errors cimport raise_error


cdef extern from "core/dtype.hpp" namespace "gpuarr" nogil:
    # The bindings find the enumerators by their names in NumPy, so there is no second list here.
    enum class DType(uint8_t):
        pass

    enum:
        kDTypeCount

    cppclass Complex[T]:
        T real
        T imag

    cppclass DTypeName "std::string_view":
        const char* data()
        size_t size()

    DTypeName name_of(DType)
    bint is_integer(DType)
    bint is_complex(DType)


cdef extern from "core/shape.hpp" namespace "gpuarr" nogil:
    enum:
        kMaxDims

    cppclass Dims:
        Dims()
        Dims(const int64_t*, const int64_t*) except +raise_error
        size_t size() const
        const int64_t* data() const
        int64_t operator[](size_t) const
        void push_back(int64_t) except +raise_error
        bint operator==(const Dims&) const

    enum class Order(uint8_t):
        C
        F
        Any
        Keep

    int64_t normalize_axis(int64_t axis, size_t ndim) except +raise_error
    Dims c_axis_order(size_t ndim)
    Dims f_axis_order(size_t ndim)
    Dims stored_axis_order(const Dims& shape, const Dims& strides)
    Dims axis_order_like(
        const Dims& shape, const Dims& strides, int64_t itemsize, Order, size_t ndim
    )
    int64_t checked_byte_count(const Dims& shape, int64_t itemsize) except +raise_error
    Dims dense_strides(const Dims& shape, int64_t itemsize, const Dims& axis_order)
    bint is_dense(const Dims& shape, const Dims& strides, int64_t itemsize, const Dims& axis_order)


cdef extern from "core/broadcast.hpp" namespace "gpuarr" nogil:
    Dims common_shape_of "gpuarr::common_shape"(const vector[Dims]&) except +raise_error


cdef extern from "core/device.hpp" namespace "gpuarr" nogil:
    enum class DeviceType(uint8_t):
        Cpu
        Cuda

    cppclass Device:
        DeviceType type
        int index
        bint operator==(Device) const
        bint operator!=(Device) const

    Device parse_device(string) except +raise_error
    string to_string(Device)


cdef extern from "core/scalar.hpp" namespace "gpuarr" nogil:
    cppclass Scalar:
        @staticmethod
        Scalar from_bytes(DType, const void*)

        @staticmethod
        Scalar strong[T](T)

        @staticmethod
        Scalar weak[T](T)

        @staticmethod
        Scalar huge_integer(double)

        DType dtype() const
        bint is_weak() const
