# Declare every C++ function that can throw with `except +raise_error`.

from cpython.exc cimport PyErr_SetString
from libc.stdint cimport uint8_t
from libcpp cimport bool as cpp_bool
from libcpp.string cimport string


cdef extern from "core/error.hpp" namespace "gpuarr" nogil:
    enum class ErrorKind(uint8_t):
        Value
        Type
        Index
        Axis
        Overflow
        ZeroDivision
        Buffer
        Runtime
        OutOfMemory
        Discarded
        AlreadyRaised

    cppclass Error:
        ErrorKind kind()
        const char* what()

    Error current_error()
    string format_bytes(size_t)

    enum class WarningKind(uint8_t):
        User
        Runtime
        Complex
        Deprecation

    void set_warning_handler(cpp_bool (*)(WarningKind, const char*) noexcept nogil)


cdef inline object exception_type(ErrorKind kind):
    from numpy.exceptions import AxisError

    from gpuarr._errors import DiscardedError, OutOfMemoryError

    return {
        <int>ErrorKind.Value: ValueError,
        <int>ErrorKind.Type: TypeError,
        <int>ErrorKind.Index: IndexError,
        <int>ErrorKind.Axis: AxisError,
        <int>ErrorKind.Overflow: OverflowError,
        <int>ErrorKind.ZeroDivision: ZeroDivisionError,
        <int>ErrorKind.Buffer: BufferError,
        <int>ErrorKind.Runtime: RuntimeError,
        <int>ErrorKind.OutOfMemory: OutOfMemoryError,
        <int>ErrorKind.Discarded: DiscardedError,
    }[<int>kind]


cdef inline void set_exception(const Error& error) noexcept:
    if error.kind() != ErrorKind.AlreadyRaised:
        PyErr_SetString(exception_type(error.kind()), error.what())


cdef inline void raise_error() noexcept:
    set_exception(current_error())


cdef extern from "core/embedding.hpp" namespace "gpuarr" nogil:
    ctypedef void (*Work)(void* context) noexcept nogil

    void set_gil_releaser(void (*)(Work, void*) noexcept nogil)
