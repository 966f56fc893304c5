# Python's side of DLPack: capsules, and the keywords of the array API standard.

from cpython.pycapsule cimport PyCapsule_SetName
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t
from libcpp.optional cimport optional
from libcpp.utility cimport move

from gpuarr._cpp cimport dlpack as cpp_dlpack, streams as cpp_streams, views as cpp_views
from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport Device, DeviceType, Order
from gpuarr._cpp.dlpack cimport Handle, Location


cdef extern from "Python.h":
    # A destructor must not take a reference to its dying capsule, so these take plain pointers.
    object new_capsule "PyCapsule_New"(void*, const char*, void (*)(PyObject*) noexcept)
    bint capsule_is_named "PyCapsule_IsValid"(PyObject*, const char*)
    void* capsule_pointer "PyCapsule_GetPointer"(PyObject*, const char*)


# The standard's numbers for streams that are not handles.
cdef enum:
    NO_STREAM = -1
    LEGACY_DEFAULT_STREAM = 1


cdef const char* capsule_name(bint versioned, bint used) noexcept:
    if versioned:
        return b"used_dltensor_versioned" if used else b"dltensor_versioned"
    return b"used_dltensor" if used else b"dltensor"


cdef Handle unused_handle(PyObject* capsule) noexcept:
    """The tensor is null if the capsule has been consumed, or is not DLPack's."""
    cdef Handle handle
    handle.versioned = capsule_is_named(capsule, capsule_name(True, False))
    cdef const char* name = capsule_name(handle.versioned, False)
    handle.tensor = capsule_pointer(capsule, name) if capsule_is_named(capsule, name) else NULL
    return handle


cdef void release_unused_capsule(PyObject* capsule) noexcept:
    cdef Handle handle = unused_handle(capsule)
    if handle.tensor != NULL:
        with nogil:
            cpp_dlpack.release(handle)


cdef tuple dlpack_device_of(ndarray a):
    cdef Location location = cpp_dlpack.location_of(a.array.device())
    return location.type, location.index


cdef Device as_dlpack_device(object pair) except *:
    cdef Location location
    location.type, location.index = pair
    return cpp_dlpack.device_at(location)


cdef optional[uint64_t] stream_to_order(object stream, Device source, Device target) except *:
    cdef optional[uint64_t] waiting
    if stream is None and target.type == DeviceType.Cpu:
        return waiting
    cdef int64_t number = LEGACY_DEFAULT_STREAM if stream is None else as_integer(stream)
    if number < NO_STREAM:
        raise ValueError(f"{number} is not a CUDA stream")
    if number != NO_STREAM and source.type == DeviceType.Cpu and target.type == DeviceType.Cpu:
        raise ValueError("an array on the CPU is exported with stream=None")
    if number != NO_STREAM and target.type != DeviceType.Cpu:
        # PyTorch has been known to call the default stream 0.
        waiting = <uint64_t>(number or LEGACY_DEFAULT_STREAM)
    return waiting


cdef object export_capsule(ndarray a, stream, max_version, dl_device, copy):
    cdef Device source = a.array.device()
    cdef Device target = source if dl_device is None else as_dlpack_device(dl_device)
    cdef optional[uint64_t] waiting = stream_to_order(stream, source, target)
    cdef bint versioned = max_version is not None and max_version[0] >= cpp_dlpack.kVersion.major
    copy = as_copy_mode(copy)
    if copy is False and target != source:
        raise BufferError(f"cannot export from {a.device} to {wrap_device(target)} without a copy")

    cdef ndarray lent = move_array(a, target)
    # Not every consumer heeds the read-only flag, and a value must never change.
    if (copy is True and lent is a) or (copy is not False and lent.array.is_value()):
        lent = copy_of(lent.array, Order.Keep)
    cdef bint copied = lent is not a
    cdef Handle handle
    with nogil:
        handle = cpp_dlpack.export_tensor(lent.array, versioned, copied, waiting)
    try:
        return new_capsule(handle.tensor, capsule_name(versioned, False), release_unused_capsule)
    except MemoryError:
        cpp_dlpack.release(handle)
        raise


cdef object request_capsule(object producer, bint may_copy):
    if not hasattr(producer, "__dlpack__"):
        raise AttributeError(f"a {type(producer).__name__} has no __dlpack__: use asarray()")
    cdef Device device = as_dlpack_device(producer.__dlpack_device__())
    stream = cpp_streams.current_handle(device) if device.type == DeviceType.Cuda else None
    version = (cpp_dlpack.kVersion.major, cpp_dlpack.kVersion.minor)
    try:
        return producer.__dlpack__(
            stream=stream, max_version=version, copy=None if may_copy else False
        )
    except TypeError:  # the producer predates these keywords
        return producer.__dlpack__(stream=stream)


cdef ndarray import_from(object producer, bint may_copy):
    capsule = request_capsule(producer, may_copy)
    cdef Handle handle = unused_handle(<PyObject*>capsule)
    if handle.tensor == NULL:
        raise BufferError(f"__dlpack__ returned {capsule!r}, not an unused DLPack capsule")
    PyCapsule_SetName(capsule, capsule_name(handle.versioned, True))
    cdef Array imported
    with nogil:
        imported = cpp_dlpack.import_tensor(handle, may_copy)
    cdef ndarray wrapped = wrap(move(imported))
    wrapped.base = capsule
    return wrapped


def from_dlpack(x, /, *, device=None, copy=None):
    """Return an array that shares the memory of `x`, any object with ``__dlpack__``.

    The array stays on the device of `x` unless `device` names another. ``copy=True`` always
    copies; ``copy=False`` raises `BufferError` where sharing is impossible. Shared memory belongs
    to the other library, so pausing leaves it resident.
    """
    copy = as_copy_mode(copy)
    # Our own arrays need no loan, which would keep them from pausing.
    cdef ndarray shared = x[...] if isinstance(x, ndarray) else import_from(x, copy is not False)
    if copy is False and device is not None and as_device(device) != shared.array.device():
        raise BufferError(f"cannot import from {shared.device} to {device} without a copy")
    return convert_ours(shared, None, Order.Keep, copy, device)
