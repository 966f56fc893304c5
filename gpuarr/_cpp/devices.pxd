from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.core cimport Device
from gpuarr._cpp.errors cimport raise_error
from gpuarr._cpp.memory cimport (
    Allocation, LoanTerms, MemoryInfo, PauseReport, PauseTarget, Selection,
)


cdef extern from "array/devices.hpp" namespace "gpuarr" nogil:
    Device default_device() except +raise_error
    void choose_default_device(optional[Device]) except +raise_error
    optional[Device] exchange_thread_device(optional[Device]) except +raise_error

    vector[Device] open_devices() except +raise_error

    void synchronize_all(bint with_shelved) except +raise_error
    void shelve_broadcasts() except +raise_error
    PauseReport pause_all(Selection, PauseTarget) except +raise_error
    void resume_all(Selection) except +raise_error
    size_t trim_all() except +raise_error

    MemoryInfo memory_info(Device) except +raise_error
    void reset_peak(Device) except +raise_error
    vector[Allocation] list_allocations(Device) except +raise_error
    PauseReport spill_all(Device) except +raise_error
    void* lend_with_room(Device, size_t, LoanTerms, bint uses_other_streams) except +raise_error
    void set_memory_limit(optional[Device], optional[size_t]) except +raise_error


cdef extern from "backend/backend.hpp" namespace "gpuarr" nogil:
    cppclass GpuStatus:
        string name
        string uuid
        int major
        int minor
        size_t total_bytes
        bint runs_from_ptx
        string problem

    cppclass CudaStatus:
        string problem
        int driver_version
        int runtime_version
        vector[GpuStatus] gpus

    CudaStatus cuda_status() except +raise_error
    string rebuild_advice(int major, int minor) except +raise_error
