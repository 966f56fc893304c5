# Python's side of __cuda_array_interface__, version 3.

from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint64_t, uintptr_t
from libcpp.utility cimport move

from gpuarr._cpp cimport foreign as cpp_foreign, streams as cpp_streams
from gpuarr._cpp.array cimport Array
from gpuarr._cpp.core cimport DeviceType


cdef dict describe_for_cuda(ndarray a):
    if a.array.device().type != DeviceType.Cuda:
        raise AttributeError("an array on the cpu device has no __cuda_array_interface__")
    cdef uintptr_t address
    cdef uint64_t stream
    with nogil:
        address = <uintptr_t>cpp_foreign.export_for_good(a.array)
        stream = cpp_streams.current_handle(a.array.device())
    return {
        "version": 3,
        "shape": a.shape,
        "typestr": a.dtype.str,
        "descr": a.dtype.descr,
        "data": (address if a.size else 0, not a.array.is_writeable()),
        "strides": None if a.array.is_c_contiguous() else a.strides,
        "stream": stream,
    }


cdef void drop_reference(void* obj) noexcept nogil:
    with gil:
        Py_DECREF(<object>obj)


cdef int read_interface(object interface, cpp_foreign.ForeignMemory* memory) except -1:
    if missing := [key for key in ("shape", "typestr", "data") if key not in interface]:
        raise ValueError(f"the __cuda_array_interface__ lacks {missing}")
    if interface.get("version", 0) > 3:
        raise ValueError(f"cannot read version {interface['version']} of __cuda_array_interface__")
    if interface.get("mask") is not None:
        raise TypeError("gpuarr has no masked arrays: fill the masked entries first")
    dtype = np.dtype(interface["typestr"])
    if not dtype.isnative:
        raise TypeError(f"cannot view elements of {dtype}, whose bytes are in the other order")
    address, is_read_only = interface["data"]
    memory.first_element = <cpp_foreign.Byte*><uintptr_t>(address or 0)
    memory.is_writeable = not is_read_only
    memory.dtype = as_dtype(dtype)
    memory.shape = as_dims(interface["shape"])
    if (strides := interface.get("strides")) is not None:
        memory.strides = as_dims(strides)
    stream = interface.get("stream")
    if stream is not None and as_integer(stream) < 1:
        raise ValueError(f"{stream} is not a stream that __cuda_array_interface__ allows")
    # PyTorch names none, though its work is still queued on the default stream.
    memory.stream = stream or LEGACY_DEFAULT_STREAM
    return 0


cdef ndarray import_by_interface(object producer, object interface, bint may_copy):
    cdef cpp_foreign.ForeignMemory memory
    read_interface(interface, &memory)
    Py_INCREF(producer)
    memory.owner = cpp_foreign.python_owner(<void*>producer, drop_reference)
    cdef Array imported
    with nogil:
        imported = cpp_foreign.import_gpu_memory(memory, may_copy)
    cdef ndarray wrapped = wrap(move(imported))
    wrapped.base = producer
    return wrapped


cdef bint has_dlpack(object obj) except -1:
    return hasattr(type(obj), "__dlpack_device__")


cdef object BY_DLPACK = object()
cdef object NOT_OFFERED = object()


cdef object gpu_memory_offer(object obj):
    """BY_DLPACK, NOT_OFFERED or the interface, which its producer may have to wait for.

    DLPack comes first, since it tells the other library when its memory is free again.
    """
    if cnp.PyArray_Check(obj) or type(obj) in (list, tuple, int, float):
        return NOT_OFFERED
    if has_dlpack(obj):
        is_on_gpu = as_dlpack_device(obj.__dlpack_device__()).type == DeviceType.Cuda
        return BY_DLPACK if is_on_gpu else NOT_OFFERED
    if isinstance(obj, type):
        return NOT_OFFERED
    return getattr(obj, "__cuda_array_interface__", NOT_OFFERED)


cdef bint is_foreign_gpu_array(object obj) except -1:
    return gpu_memory_offer(obj) is not NOT_OFFERED


cdef object shared_if_foreign(object obj, bint may_copy):
    """Another library's GPU array as one of ours; anything else as it is."""
    offer = gpu_memory_offer(obj)
    if offer is NOT_OFFERED:
        return obj
    if offer is BY_DLPACK:
        return from_dlpack(obj, copy=None if may_copy else False)
    return import_by_interface(obj, offer, may_copy)
