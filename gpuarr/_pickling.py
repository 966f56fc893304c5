"""Pickles of arrays.

Format 1 is a call of `restore` with a NumPy array, a device's name or None, and a bool. Stored
pickles name this module and that function, so neither may move, and arguments may only be added.
"""

from typing import Any

from numpy.typing import NDArray

from gpuarr._core import asarray, default_device, is_scalar_value, ndarray, usable_devices


def reduce(a: ndarray) -> tuple[Any, ...]:
    # A program that names no device gets all of its arrays on one, wherever it runs next.
    device = None if a.device == default_device() else str(a.device)
    return restore, (a.get(), device, is_scalar_value(a))


def restore(elements: NDArray[Any], device: str | None, is_value: bool) -> ndarray:
    if device not in (None, "cpu") and device not in map(str, usable_devices()):
        device = None
    a = asarray(elements, device=device)
    return a[()] if is_value else a
