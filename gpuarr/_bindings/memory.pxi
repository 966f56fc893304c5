# Pausing, limits and accounts. The classes that present them are in gpuarr/_accounts.py.

from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector

from gpuarr._cpp cimport devices as cpp_devices, errors as cpp_errors, memory as cpp_memory
from gpuarr._cpp.core cimport Device
from gpuarr._cpp.memory cimport Allocation, Owner, PauseTarget, Residency, Selection

import os


cdef dict PAUSE_TARGETS = {
    "host": <int>PauseTarget.Host,
    "disk": <int>PauseTarget.Disk,
    "discard": <int>PauseTarget.Discard,
}

cdef dict OWNERS = {
    <int>Owner.Array: "array",
    <int>Owner.Scratch: "scratch",
    <int>Owner.Borrower: "borrower",
    <int>Owner.Foreign: "foreign",
}


cdef PauseTarget as_pause_target(object to) except *:
    if not isinstance(to, str) or to not in PAUSE_TARGETS:
        raise ValueError(f"to must be 'host', 'disk' or 'discard', not {to!r}")
    return <PauseTarget><int>PAUSE_TARGETS[to]


cdef object wrap_report(cpp_memory.PauseReport report):
    from gpuarr._accounts import PauseReport
    return PauseReport(**<dict>report)


cdef object pause_array(ndarray a, object to):
    cdef PauseTarget target = as_pause_target(to)
    cdef cpp_memory.PauseReport report
    with nogil:
        report = a.array.storage().get().pause(target)
    return wrap_report(report)


def resume_array(ndarray a not None):
    with nogil:
        a.array.storage().get().resume()
        cpp_errors.issue_late_warning()


def check_pause(tag, to):
    as_selection(tag)
    as_pause_target(to)


def pause_all(tag, to):
    cdef Selection selection = as_selection(tag)
    cdef PauseTarget target = as_pause_target(to)
    cdef cpp_memory.PauseReport report
    with nogil:
        report = cpp_devices.pause_all(selection, target)
    return wrap_report(report)


def resume_all(tag):
    cdef Selection selection = as_selection(tag)
    with nogil:
        cpp_devices.resume_all(selection)


def spill_all(device):
    """Pause what no other library can see, so that any use brings it back, and empty the cache."""
    cdef Device target = as_device(device)
    cdef cpp_memory.PauseReport report
    with nogil:
        report = cpp_devices.spill_all(target)
    return wrap_report(report)


def set_resume_on_use(bint resumes):
    cpp_memory.set_resume_on_use(resumes)


def set_spill_folder(folder):
    cpp_memory.set_spill_folder(<string>os.fsencode(folder))


def set_system_root(folder):
    cpp_memory.set_system_root(<string>os.fsencode(folder))


def allow_host_pages(bint is_allowed):
    cpp_memory.allow_host_pages(is_allowed)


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
        "disk_bytes": info.disk_bytes,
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


cdef str state_of(const Allocation& allocation):
    if allocation.residency == Residency.Resident:
        return "resident"
    if allocation.residency == Residency.Discarded:
        return "discarded"
    return "disk" if allocation.is_on_disk else "host"


cdef list wrap_allocations(const vector[Allocation]& allocations):
    from gpuarr import _accounts
    return [
        _accounts.Allocation(
            id=allocations[i].id,
            nbytes=allocations[i].bytes,
            dtype=numpy_dtype(allocations[i].dtype),
            shape=as_tuple(allocations[i].shape),
            tag=name_of_tag(allocations[i].tag),
            owner=OWNERS[<int>allocations[i].owner],
            state=state_of(allocations[i]),
            is_spilled=allocations[i].residency == Residency.Spilled,
            is_exported=allocations[i].is_exported,
        )
        for i in range(allocations.size())
    ]


def list_allocations(device):
    cdef Device target = as_device(device)
    cdef vector[Allocation] allocations
    with nogil:
        allocations = cpp_devices.list_allocations(target)
    return wrap_allocations(allocations)


def memory_held_by(ndarray a not None):
    """List the allocation that `a` views or, if it is pending, those that it will read."""
    cdef vector[Allocation] allocations
    with nogil:
        allocations = a.array.storage().get().memory_held()
    return wrap_allocations(allocations)


def state_and_tag(ndarray a not None):
    """The state is an allocation's, "pending", or "paused" if it is both pending and paused."""
    cdef Allocation allocation
    with nogil:
        allocation = a.array.storage().get().describe()
    state = state_of(allocation)
    if a.array.storage().get().is_pending():
        state = {"resident": "pending", "host": "paused"}.get(state, state)
    return state, name_of_tag(allocation.tag)


def refuse_allocations(long granted, long refused):
    """For the tests: fail some allocations after others. Return how many failed since the last."""
    return cpp_memory.refuse_allocations(granted, refused)
