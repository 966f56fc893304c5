# Streams and events, which `gpuarr.cuda` makes public.

cimport cython
from cython.operator cimport dereference
from libcpp.memory cimport shared_ptr, unique_ptr

from gpuarr._cpp cimport streams as cpp_streams
from gpuarr._cpp.core cimport Device, DeviceType

import threading


cdef class Event


class EnteredStreams(threading.local):
    def __init__(self):
        self.former = []


cdef object ENTERED_STREAMS = EnteredStreams()


@cython.final
cdef class Stream:
    """Stream(device=None)

    A queue of work that may overlap with the device's other queues.

    Inside ``with stream:``, this thread's calls on that device go to it. An array may be used on
    any stream at any time: each use waits for the earlier ones that it depends on. On the cpu
    device, all work is done by the time that its call returns.
    """

    cdef shared_ptr[cpp_streams.Stream] stream
    cdef object __weakref__

    def __cinit__(self, device=None):
        if device is FILLED_BY_WRAP:
            return
        cdef Device target = as_device(device)
        with nogil:
            self.stream = cpp_streams.Stream.create(target)

    def __dealloc__(self):
        with nogil:
            self.stream.reset()

    @property
    def device(self):
        """The device whose work it queues."""
        return wrap_device(self.stream.get().device())

    @property
    def ptr(self):
        """The cudaStream_t as a number, which is valid for good. The default stream's is 1."""
        if self.stream.get().device().type != DeviceType.Cuda:
            raise ValueError("a stream of the cpu device is no CUDA stream")
        return self.stream.get().handle()

    def __cuda_stream__(self):
        return 0, self.ptr

    def __enter__(self):
        ENTERED_STREAMS.former.append((self, self.stream.get().enter()))
        return self

    def __exit__(self, *exception):
        entered = ENTERED_STREAMS.former
        if not entered or entered[-1][0] is not self:
            raise RuntimeError("streams must be left by the thread that entered them, last first")
        self.stream.get().leave(entered.pop()[1])

    def synchronize(self):
        """Compute the pending arrays that were made on it, and wait for all of its work."""
        with nogil:
            self.stream.get().synchronize()

    def query(self):
        """Return whether all of its work is done, without waiting."""
        cdef bint is_idle
        with nogil:
            is_idle = self.stream.get().is_idle()
        return is_idle

    def record(self):
        """Return a new event at the end of its work so far."""
        return Event().record(self)

    def wait_event(self, Event event not None):
        """Make its later work wait for the event. The host does not wait."""
        cdef shared_ptr[cpp_streams.Event] awaited = event.event
        if awaited.get() == NULL:
            return
        if event.device.type != self.stream.get().device().type:
            return event.synchronize()
        with nogil:
            self.stream.get().wait_for(dereference(awaited))

    def wait_stream(self, Stream other not None):
        """Make its later work wait for the other's work so far."""
        self.wait_event(other.record())

    cdef tuple identity(self):
        return self.device, self.stream.get().handle()

    def __eq__(self, other):
        return self.identity() == (<Stream>other).identity() if type(other) is Stream else False

    def __hash__(self):
        return hash(self.identity())

    def __repr__(self):
        return "<stream {1:#x} on {0}>".format(*self.identity())


def current_stream(device=None):
    """Return the stream to which this thread's work on `device` goes."""
    cdef Device target = as_device(device)
    cdef Stream current = Stream.__new__(Stream, FILLED_BY_WRAP)
    with nogil:
        current.stream = cpp_streams.Stream.current(target)
    return current


@cython.final
cdef class Event:
    """Event()

    A point in a stream's work, to wait for or to time. Until it is recorded, it counts as reached.
    """

    cdef shared_ptr[cpp_streams.Event] event
    cdef Device device

    def __init__(self):
        """Without this, any arguments would be accepted."""

    def record(self, Stream stream=None):
        """Move it to the end of a stream's work so far, by default the current one's. Return it."""
        cdef Stream target = current_stream() if stream is None else stream
        cdef unique_ptr[cpp_streams.Event] recorded
        with nogil:
            recorded = cpp_streams.make_event(target.stream.get().device())
            target.stream.get().record(dereference(recorded))
        self.event.reset(recorded.release())
        self.device = target.stream.get().device()
        return self

    def synchronize(self):
        """Wait until it is reached."""
        cdef shared_ptr[cpp_streams.Event] event = self.event
        if event.get() != NULL:
            with nogil:
                event.get().wait()

    def query(self):
        """Return whether it has been reached, without waiting."""
        return self.event.get() == NULL or self.event.get().is_reached()

    def seconds_since(self, Event earlier not None):
        """Wait for both events, and return the device's time from the earlier one to this."""
        cdef shared_ptr[cpp_streams.Event] start = earlier.event, end = self.event
        if start.get() == NULL or end.get() == NULL or earlier.device != self.device:
            raise ValueError("both events must have been recorded, and on one device")
        with nogil:
            start.get().wait()
            end.get().wait()
        return end.get().seconds_since(dereference(start))


cdef ndarray move_on_stream(ndarray a, Device target, object stream):
    if stream is None:
        return move_array(a, target)
    if not isinstance(stream, Stream):
        raise ValueError(f"stream must be None or a gpuarr.cuda.Stream, not {stream!r}")
    with stream:
        return move_array(a, target)
