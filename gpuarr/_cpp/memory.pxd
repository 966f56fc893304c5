from libc.stdint cimport uint8_t
from libcpp.optional cimport optional


cdef extern from "memory/accounts.hpp" namespace "gpuarr" nogil:
    enum class PauseTarget(uint8_t):
        Host
        Discard

    # A struct of plain numbers reaches Python as a dict.
    struct PauseReport:
        size_t freed_bytes
        size_t paused_bytes
        size_t exported_bytes
        size_t imported_bytes

    cppclass MemoryInfo:
        size_t resident_bytes
        size_t peak_bytes
        size_t cached_bytes
        size_t paused_bytes
        size_t host_bytes
        size_t exported_bytes
        size_t imported_bytes
        optional[size_t] limit_bytes
        size_t free_bytes
        size_t total_bytes


cdef extern from "memory/block.hpp" namespace "gpuarr" nogil:
    enum class Residency(uint8_t):
        Resident
        Paused
        Discarded
