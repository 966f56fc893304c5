from libc.stdint cimport uint8_t, uint64_t
from libcpp.optional cimport optional
from libcpp.string cimport string

from gpuarr._cpp.core cimport Dims, DType
from gpuarr._cpp.errors cimport raise_error


cdef extern from "memory/tag.hpp" namespace "gpuarr" nogil:
    ctypedef const string* Tag

    cppclass Selection:
        Selection()
        Selection(Tag)

    void set_tag_finder(Tag (*)() noexcept nogil)


cdef extern from "memory/accounts.hpp" namespace "gpuarr" nogil:
    enum class PauseTarget(uint8_t):
        Host
        Disk
        Discard

    enum class Residency(uint8_t):
        Resident
        Paused
        Spilled
        Discarded

    enum class Owner(uint8_t):
        Array
        Scratch
        Borrower
        Foreign

    # A struct of plain numbers reaches Python as a dict.
    struct PauseReport:
        size_t freed_bytes
        size_t paused_bytes
        size_t remapped_bytes
        size_t exported_bytes
        size_t imported_bytes

    cppclass MemoryInfo:
        size_t resident_bytes
        size_t peak_bytes
        size_t cached_bytes
        size_t paused_bytes
        size_t host_bytes
        size_t disk_bytes
        size_t exported_bytes
        size_t imported_bytes
        optional[size_t] limit_bytes
        size_t free_bytes
        size_t total_bytes

    cppclass Allocation:
        uint64_t id
        size_t bytes
        DType dtype
        Dims shape
        Tag tag
        Owner owner
        Residency residency
        bint is_on_disk
        bint is_exported


cdef extern from "memory/pool.hpp" namespace "gpuarr" nogil:
    void set_resume_on_use(bint)
    void allow_host_pages(bint)


cdef extern from "backend/host_memory.hpp" namespace "gpuarr" nogil:
    void set_system_root(const string&) except +raise_error


cdef extern from "memory/spill_file.hpp" namespace "gpuarr" nogil:
    void set_spill_folder(const string&) except +raise_error


cdef extern from "memory/loans.hpp" namespace "gpuarr" nogil:
    struct LoanTerms:
        Tag tag
        bint is_guarded

    void end_loan(void*)
    LoanTerms exchange_thread_terms(LoanTerms)


cdef extern from "core/refusals.hpp" namespace "gpuarr" nogil:
    long refuse_allocations(long granted, long refused)
