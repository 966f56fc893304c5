# Naming, choosing and describing devices.

cimport cython
from libcpp.optional cimport optional
from libcpp.vector cimport vector

from gpuarr._cpp cimport devices as cpp_devices
from gpuarr._cpp.core cimport Device, DeviceType, parse_device, to_string


@cython.final
cdef class ArrayDevice:
    """Where an array lives. It equals, and hashes as, its name: "cpu" or "cuda:N"."""

    cdef Device device

    def __init__(self, name):
        self.device = as_device(name)

    @property
    def type(self):
        """Either "cpu" or "cuda"."""
        return "cpu" if self.device.type == DeviceType.Cpu else "cuda"

    @property
    def index(self):
        """The number of the GPU; 0 for the CPU."""
        return self.device.index

    def __str__(self):
        return to_string(self.device).decode()

    def __repr__(self):
        return f"<device {self}>"

    def __hash__(self):
        return hash(str(self))

    def __eq__(self, other):
        if not isinstance(other, (ArrayDevice, str)):
            return NotImplemented
        return str(self) == str(other)

    def __reduce__(self):
        return ArrayDevice, (str(self),)


cdef ArrayDevice wrap_device(Device device):
    cdef ArrayDevice wrapped = ArrayDevice.__new__(ArrayDevice)
    wrapped.device = device
    return wrapped


cdef Device as_device(object device) except *:
    """A device or its name; None is the default device."""
    cdef Device default
    if device is None:
        with nogil:  # the first call loads the driver
            default = cpp_devices.default_device()
        return default
    if isinstance(device, ArrayDevice):
        return (<ArrayDevice>device).device
    if isinstance(device, str):
        return parse_device(device.encode())
    raise TypeError(f"device must be 'cpu', 'cuda', 'cuda:N' or an array's .device, not {device!r}")


cpdef object device_like(object device, object like):
    """The device that the `device` and `like` of a creation function ask for; None for neither."""
    if like is None:
        return device
    if not isinstance(like, ndarray):
        raise TypeError(f"like must be a gpuarr array, not {type(like).__name__}")
    return like.device if device is None else device


cdef optional[Device] as_optional_device(object device) except *:
    cdef optional[Device] result
    if device is not None:
        result = as_device(device)
    return result


def default_device():
    """Return the device on which arrays are created when none is named.

    That is the one of a ``with device(...)`` block, else ``config.device`` if it is set, else
    "cuda:0" if it works, else "cpu".
    """
    return wrap_device(as_device(None))


def choose_default_device(device):
    cpp_devices.choose_default_device(as_optional_device(device))


def exchange_thread_device(device):
    cdef optional[Device] chosen = as_optional_device(device)
    with nogil:
        chosen = cpp_devices.exchange_thread_device(chosen)
    return wrap_device(chosen.value()) if chosen.has_value() else None


def open_devices():
    """List the devices that have been used, the GPUs first."""
    cdef vector[Device] devices = cpp_devices.open_devices()
    return [wrap_device(device) for device in devices]


def synchronize():
    """Compute every pending array, and wait until all work on all devices has finished."""
    with nogil:
        cpp_devices.synchronize_all(True)


def shelve_broadcasts():
    """Exempt from `synchronize_unshelved` what is pending and far larger than its inputs."""
    with nogil:
        cpp_devices.shelve_broadcasts()


def synchronize_unshelved():
    with nogil:
        cpp_devices.synchronize_all(False)


def rebuild_advice(int major, int minor):
    return cpp_devices.rebuild_advice(major, minor).decode()


def cuda_status():
    """Describe the driver and the GPUs, without creating a CUDA context.

    Each "problem" says why CUDA, or that GPU, cannot be used, and is empty if it can.
    """
    cdef cpp_devices.CudaStatus status
    with nogil:
        status = cpp_devices.cuda_status()
    return {
        "problem": status.problem.decode(),
        "driver_version": status.driver_version,
        "runtime_version": status.runtime_version,
        "gpus": [
            {
                "name": gpu.name.decode(),
                "uuid": (<bytes>gpu.uuid).hex(),
                "compute_capability": (gpu.major, gpu.minor),
                "total_bytes": gpu.total_bytes,
                "runs_from_ptx": gpu.runs_from_ptx,
                "problem": gpu.problem.decode(),
            }
            for gpu in status.gpus
        ],
    }


def usable_devices():
    """List the GPUs that could be used, and then the CPU, without creating a CUDA context."""
    status = cuda_status()
    gpus = [] if status["problem"] else status["gpus"]
    names = [f"cuda:{index}" for index, gpu in enumerate(gpus) if not gpu["problem"]]
    return [ArrayDevice(name) for name in (*names, "cpu")]
