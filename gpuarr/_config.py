"""The settings of the process, which start from its environment."""

import os
from collections.abc import Mapping

from gpuarr import _core
from gpuarr._accounts import parse_bytes
from gpuarr._typing import DeviceLike

_SWITCHES = {"0": False, "false": False, "1": True, "true": True}


def _parse_switch(text: str) -> bool:
    if text.lower() not in _SWITCHES:
        raise ValueError(f"expected 0 or 1, not {text!r}")
    return _SWITCHES[text.lower()]


class Config:
    """Settings that hold for all threads. Each starts from the variable ``GPUARR_<NAME>``."""

    __slots__ = ("_device", "_fuse", "_memory_limit", "_strict")

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._device: _core.ArrayDevice | None = None
        self._memory_limit: int | None = None
        self._strict = False
        self._fuse: bool | None = None
        for name, parse in (
            ("device", str),
            ("fuse", _parse_switch),
            ("memory_limit", str),
            ("strict", _parse_switch),
        ):
            variable = f"GPUARR_{name.upper()}"
            if text := environment.get(variable):
                try:
                    setattr(self, name, parse(text))
                except ValueError as error:
                    raise ValueError(f"{variable}: {error}") from None

    @property
    def device(self) -> _core.ArrayDevice | None:
        """The default device. None means "cuda:0" if it works, and else "cpu" with a warning.

        A GPU that is chosen here but cannot be used is an error when it is first needed.
        """
        return self._device

    @device.setter
    def device(self, device: DeviceLike) -> None:
        self._device = None if device is None else _core.ArrayDevice(device)
        _core.choose_default_device(self._device)

    @property
    def fuse(self) -> bool | None:
        """Whether elementwise results stay pending, to be computed with whatever uses them.

        None leaves it to the device: the CPU fuses, and a GPU does not.
        """
        return self._fuse

    @fuse.setter
    def fuse(self, fuse: bool | None) -> None:
        if fuse not in (True, False, None):
            raise TypeError(f"fuse must be True, False or None, not {fuse!r}")
        self._fuse = None if fuse is None else bool(fuse)
        _core.set_fusion(on_cpu=self._fuse is not False, on_gpus=self._fuse is True)

    @property
    def memory_limit(self) -> int | None:
        """The most bytes that gpuarr maps on each device, or None. Takes text such as "8GiB"."""
        return self._memory_limit

    @memory_limit.setter
    def memory_limit(self, limit: int | str | None) -> None:
        count = None if limit is None else parse_bytes(limit)
        _core.set_memory_limit(count, None)
        self._memory_limit = count

    @property
    def strict(self) -> bool:
        """Whether an implicit copy of a GPU array to NumPy, as by ``np.asarray``, is an error."""
        return self._strict

    @strict.setter
    def strict(self, strict: bool) -> None:
        if strict not in (True, False):
            raise TypeError(f"strict must be True or False, not {strict!r}")
        self._strict = bool(strict)

    def __repr__(self) -> str:
        device = None if self.device is None else str(self.device)
        return f"Config(device={device!r}, memory_limit={self.memory_limit}, strict={self.strict})"


config = Config(os.environ)
