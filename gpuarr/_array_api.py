"""The entry points of the Array API standard."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

from gpuarr._core import ArrayDevice, default_device, usable_devices
from gpuarr._typing import DeviceLike

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
# The standard has no float16.
_DTYPES = ("bool", *_INTEGERS, "float32", "float64", "complex64", "complex128")


def namespace(*, api_version: str | None = None) -> ModuleType:
    """Return the module `gpuarr`."""
    if api_version is not None and api_version not in VERSIONS:
        raise ValueError(f"api_version must be None or one of {VERSIONS}, not {api_version!r}")
    return sys.modules["gpuarr"]


def _check_device(device: DeviceLike) -> None:
    if device is not None and ArrayDevice(device) not in usable_devices():
        raise ValueError(f"there is no usable device {device}")


class __array_namespace_info__:
    """The Array API standard's questions about devices and dtypes."""

    __module__ = "gpuarr"

    def capabilities(self) -> dict[str, bool | int]:
        """Return which of the standard's optional features there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> ArrayDevice:
        """Return the device on which arrays are created when none is named."""
        return default_device()

    def devices(self) -> tuple[ArrayDevice, ...]:
        """Return the GPUs that can be used, and the CPU."""
        return tuple(usable_devices())

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, np.dtype[Any]]:
        """Return the dtype that each kind of number gets. It is the same on every device."""
        _check_device(device)
        kinds = {"real floating": float, "complex floating": complex, "integral": int}
        return {kind: np.dtype(python) for kind, python in (kinds | {"indexing": int}).items()}

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """Return the standard's dtypes by name: all, or those of a kind that `isdtype` knows."""
        _check_device(device)
        dtypes = {name: np.dtype(name) for name in _DTYPES}
        return {name: t for name, t in dtypes.items() if kind is None or np.isdtype(t, kind)}
