"""NVIDIA's libraries, played by NumPy and SciPy, so that the calls of them run without a GPU.

Each module lists a library's functions in a `StandIn`. They work on the cpu device's memory, refuse
what the library's documentation forbids, and spoil what it says may be overwritten. They check our
side of the calls, and say nothing of how the real library behaves.
"""

import contextlib
import ctypes
import importlib

import numpy as np

import gpuarr as ga

MODULES = {"cuBLAS": "blas", "cuSOLVER": "solver", "cuFFT": "fft", "cuDNN": "dnn_graph"}
DATA_TYPES = {0: np.float32, 1: np.float64, 2: np.float16, 4: np.complex64, 5: np.complex128}

_PARAMETERS = {
    "b": ctypes.c_int8,
    "i": ctypes.c_int,
    "l": ctypes.c_int64,
    "d": ctypes.c_double,
    "p": ctypes.c_uint64,
}
_FAULT = 999


class StandIn:
    def __init__(self):
        self.functions = {}
        self.calls = []  # the names, since the test began
        self.faults = []  # what the functions raised, which cannot pass through C++
        self.failures = {}  # the statuses that the next calls of some functions return

    def function(self, parameters, name=None):
        """Register a function. Each letter is a parameter: int8, int, long, double or pointer."""

        def register(function):
            symbol = name or function.__name__

            def guarded(*arguments):
                self.calls.append(symbol)
                if self.failures.get(symbol) and (status := self.failures[symbol].pop(0)):
                    return status
                try:
                    with np.errstate(all="ignore"):
                        return function(*arguments) or 0
                except BaseException as fault:
                    self.faults.append(fault)
                    return _FAULT

            signature = ctypes.CFUNCTYPE(ctypes.c_int, *map(_PARAMETERS.get, parameters))
            self.functions[symbol] = signature(guarded)
            return function

        return register


def memory(address, dtype, shape=(), strides=None):
    """View the elements at an address. Strides are in elements, and not negative."""
    dtype = np.dtype(dtype)
    shape = (shape,) if isinstance(shape, int) else tuple(shape)
    if 0 in shape:
        return np.empty(shape, dtype)
    assert address, "a null pointer"
    assert address % dtype.itemsize == 0, "a misaligned pointer"
    if strides is None:
        strides = [int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
    extent = 1 + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    buffer = (ctypes.c_char * (extent * dtype.itemsize)).from_address(address)
    return np.ndarray(shape, dtype, buffer, strides=[each * dtype.itemsize for each in strides])


def matrix(address, dtype, rows, columns, leading):
    """View a matrix that is stored by columns."""
    assert rows >= 0
    assert columns >= 0
    assert leading >= max(1, rows), "the leading dimension is too small"
    return memory(address, dtype, (rows, columns), (1, leading))


def stand_in(library):
    return importlib.import_module(f"stand_ins.{MODULES[library]}").LIBRARY


@contextlib.contextmanager
def standing_in(*libraries):
    """Send the cpu device's work to the stand-ins, and raise whatever they found wrong."""
    # All are imported first, since one may add to another.
    for name, library in {name: stand_in(name) for name in libraries}.items():
        library.calls, library.faults, library.failures = [], [], {}
        addresses = {
            symbol: ctypes.cast(function, ctypes.c_void_p).value
            for symbol, function in library.functions.items()
        }
        ga._core.set_stand_in(name, addresses)
    try:
        yield
    finally:
        ga.memory.trim()  # which destroys the handles
        for name in libraries:
            ga._core.set_stand_in(name, {})
        for name in libraries:
            for fault in stand_in(name).faults:
                raise fault
