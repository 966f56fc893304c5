# Pausing, limits and accounts. The classes that present them are in gpuarr/_accounts.py.

from libcpp.optional cimport optional

from gpuarr._cpp cimport devices as cpp_devices, errors as cpp_errors, memory as cpp_memory
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.memory cimport PauseTarget


cdef PauseTarget as_pause_target(object to) except *:
    if to == "host":
        return PauseTarget.Host
    if to == "discard":
        return PauseTarget.Discard
    raise ValueError(f"to must be 'host' or 'discard', not {to!r}")


cdef object wrap_report(cpp_memory.PauseReport report):
    from gpuarr._accounts import PauseReport
    return PauseReport(**<dict>report)


cdef object pause_array(ndarray a, object to):
    cdef PauseTarget target = as_pause_target(to)
    cdef cpp_memory.PauseReport report
    with nogil:
        report = a.array.storage().get().pause(target)
    return wrap_report(report)


def pause(*, to="host"):
    """Give back the memory of every array and all cached memory, and report what was freed.

    With ``to="host"`` the elements wait in host memory, and using an array brings it back. With
    ``to="discard"`` they are lost: using an array raises `DiscardedError` until it is resumed.
    Addresses and views stay valid. Memory shared with other libraries stays resident.
    """
    cdef PauseTarget target = as_pause_target(to)
    cdef cpp_memory.PauseReport report
    with nogil:
        report = cpp_devices.pause_all(target)
    return wrap_report(report)


def resume():
    """Bring every paused array back. Discarded ones come back as zeros.

    If there is no room, this raises `OutOfMemoryError`, loses nothing and can be called again.
    """
    with nogil:
        cpp_devices.resume_all()


def trim_memory():
    cdef size_t freed
    with nogil:
        freed = cpp_devices.trim_all()
    return freed


def memory_info(device):
    cdef Device target = as_device(device)
    cdef cpp_memory.MemoryInfo info
    with nogil:
        info = cpp_devices.memory_info(target)
    return {
        "resident_bytes": info.resident_bytes,
        "peak_bytes": info.peak_bytes,
        "cached_bytes": info.cached_bytes,
        "paused_bytes": info.paused_bytes,
        "host_bytes": info.host_bytes,
        "exported_bytes": info.exported_bytes,
        "imported_bytes": info.imported_bytes,
        "limit_bytes": info.limit_bytes.value() if info.limit_bytes.has_value() else None,
        "free_bytes": info.free_bytes,
        "total_bytes": info.total_bytes,
    }


def reset_peak_memory(device):
    cdef Device target = as_device(device)
    with nogil:
        cpp_devices.reset_peak(target)


def set_memory_limit(limit, device):
    cdef optional[Device] target = as_optional_device(device)
    cdef optional[size_t] limit_bytes
    if limit is not None:
        limit_bytes = <size_t>limit
    with nogil:
        cpp_devices.set_memory_limit(target, limit_bytes)


def format_bytes(size_t count):
    return cpp_errors.format_bytes(count).decode()


def is_discarded(ndarray a not None):
    return a.array.storage().get().residency() == cpp_memory.Residency.Discarded
