from libc.stdint cimport uint8_t, uint64_t
from libcpp.memory cimport shared_ptr, unique_ptr

from gpuarr._cpp.core cimport Device
from gpuarr._cpp.errors cimport raise_error


cdef extern from "array/streams.hpp" namespace "gpuarr" nogil:
    cppclass Event:
        void wait() except +raise_error
        bint is_reached() except +raise_error
        double seconds_since(Event&) except +raise_error

    cppclass Stream:
        @staticmethod
        shared_ptr[Stream] create(Device) except +raise_error

        @staticmethod
        shared_ptr[Stream] current(Device) except +raise_error

        Device device() const
        uint64_t handle() const
        uint8_t enter() const
        void leave(uint8_t) const
        void synchronize() except +raise_error
        bint is_idle() except +raise_error
        void record(Event&) except +raise_error
        void wait_for(Event&) except +raise_error

    uint64_t current_handle(Device) except +raise_error
    unique_ptr[Event] make_event(Device) except +raise_error
