from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.optional cimport optional

from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/dlpack.hpp" namespace "gpuarr::dlpack" nogil:
    struct Version:
        uint32_t major
        uint32_t minor

    const Version kVersion

    struct Location:
        int32_t type
        int32_t index

    struct Handle:
        void* tensor
        bint versioned

    Location location_of(Device)
    Device device_at(Location) except +raise_error
    Handle export_tensor(
        const Array&, bint versioned, bint copied, optional[uint64_t] stream
    ) except +raise_error
    Array import_tensor(Handle, bint may_copy) except +raise_error
    void release(Handle)
