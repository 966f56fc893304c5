from libc.stdint cimport uint8_t
from libcpp.memory cimport shared_ptr
from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp.errors cimport raise_error


cdef extern from "backend/compiler/compiler.hpp" namespace "gpuarr::compiler" nogil:
    enum class Mode(uint8_t):
        Background
        Wait
        Off

    void set_mode(Mode)
    void set_cache_folder(string) except +raise_error

    cppclass Source:
        string text
        string entry
        optional[vector[string]] options

    cppclass Job:
        string image
        string symbol

    void prepare() except +raise_error
    void prepare_if_postponed() except +raise_error
    shared_ptr[const Job] submit(Source, int architecture) except +raise_error
    shared_ptr[const Job] compile_now(Source, int architecture) except +raise_error
    void wait_for_all() except +raise_error
    void stop() except +raise_error

    ctypedef int (*NvrtcFinder)(int major, vector[string]& candidates) except -1 nogil

    void set_nvrtc_finder(NvrtcFinder)

    cppclass NvrtcStatus:
        string problem
        string path
        int version

    NvrtcStatus nvrtc_status() except +raise_error


cdef extern from "backend/compiler/nvrtc.hpp" namespace "gpuarr::compiler" nogil:
    string nvrtc_advice(int cuda_version) except +raise_error


cdef extern from "backend/rehearsal.hpp" namespace "gpuarr" nogil:
    void start_rehearsal()
    vector[Source] finish_rehearsal() except +raise_error
