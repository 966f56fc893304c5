"""The settings of the process, which start from its environment."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from gpuarr import _core
from gpuarr._accounts import parse_bytes
from gpuarr._tracing import trace_operations
from gpuarr._typing import DeviceLike, JitMode, OnPaused

_SWITCHES = {"0": False, "false": False, "1": True, "true": True}


def _parse_switch(text: str) -> bool:
    if text.lower() not in _SWITCHES:
        raise ValueError(f"expected 0 or 1, not {text!r}")
    return _SWITCHES[text.lower()]


def _checked_switch(setting: str, value: bool) -> bool:
    if value not in (True, False):
        raise TypeError(f"{setting} must be True or False, not {value!r}")
    return bool(value)


def _default_cache_dir(environment: Mapping[str, str]) -> Path | None:
    # The XDG specification says to ignore a relative path.
    if (caches := Path(environment.get("XDG_CACHE_HOME", ""))).is_absolute():
        return caches / "gpuarr"
    try:
        return Path.home().absolute() / ".cache" / "gpuarr"
    except RuntimeError:  # a container's user may have no home
        return None


def _default_spill_dir(environment: Mapping[str, str]) -> Path:
    # /tmp is often host memory, which a pause to disk is meant to spare.
    for folder in (environment.get("TMPDIR"), "/var/tmp"):
        if folder and os.access(folder, os.W_OK):
            return Path(folder).absolute()
    return Path("/tmp")


def _parse_folder(setting: str, folder: str | os.PathLike[str]) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise TypeError(f"{setting} must be a path or None, not {folder!r}")
    if folder == "" or "\0" in str(folder):
        raise ValueError(f"{setting} must name a folder, not {folder!r}")
    try:
        return Path(folder).expanduser().absolute()
    except RuntimeError:
        raise ValueError(f"cannot find the home directory in {folder!r}") from None


class Config:
    """Settings that hold for all threads. Each starts from the variable ``GPUARR_<NAME>``."""

    __slots__ = (
        "_cache_dir",
        "_default_cache_dir",
        "_default_spill_dir",
        "_device",
        "_fuse",
        "_jit",
        "_memory_limit",
        "_nvtx",
        "_on_paused",
        "_spill_dir",
        "_strict",
        "_tf32",
    )

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._device: _core.ArrayDevice | None = None
        self._memory_limit: int | None = None
        self._strict = False
        self._fuse = True
        self._tf32 = False
        self._nvtx = False
        self._default_cache_dir = _default_cache_dir(environment)
        self.jit = "background"
        self.cache_dir = None
        self._default_spill_dir = _default_spill_dir(environment)
        self.spill_dir = None
        self._on_paused: OnPaused = "resume"
        for name, parse in (
            ("device", str),
            ("memory_limit", str),
            ("strict", _parse_switch),
            ("fuse", _parse_switch),
            ("tf32", _parse_switch),
            ("nvtx", _parse_switch),
            ("jit", str),
            ("cache_dir", str),
            ("spill_dir", str),
            ("on_paused", str),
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
    def fuse(self) -> bool:
        """Whether elementwise results stay pending, to be computed with whatever uses them."""
        return self._fuse

    @fuse.setter
    def fuse(self, fuse: bool) -> None:
        self._fuse = _checked_switch("fuse", fuse)
        _core.set_fusion(self._fuse)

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
        """Whether ``np.asarray`` of a GPU array, or a fall-back to the host, is an error."""
        return self._strict

    @strict.setter
    def strict(self, strict: bool) -> None:
        self._strict = _checked_switch("strict", strict)

    @property
    def tf32(self) -> bool:
        """Whether a GPU may round float32 to 10 bits, for faster products and convolutions."""
        return self._tf32

    @tf32.setter
    def tf32(self, tf32: bool) -> None:
        self._tf32 = _checked_switch("tf32", tf32)
        _core.allow_tf32(self._tf32)

    @property
    def nvtx(self) -> bool:
        """Whether each operation gets a range on a profiler's timeline."""
        return self._nvtx

    @nvtx.setter
    def nvtx(self, nvtx: bool) -> None:
        trace_operations(_checked_switch("nvtx", nvtx))
        self._nvtx = bool(nvtx)

    @property
    def jit(self) -> JitMode:
        """When GPU kernels are compiled.

        "background" compiles those that prove large or hot and interprets them meanwhile, "wait"
        compiles every one before it first runs, and "off" only interprets.
        """
        return self._jit

    @jit.setter
    def jit(self, mode: JitMode) -> None:
        if mode not in get_args(JitMode):
            raise ValueError(f"jit must be 'background', 'wait' or 'off', not {mode!r}")
        self._jit = mode  # first, since the warning that NVRTC is missing may be raised
        _core.set_jit_mode(mode)

    @property
    def cache_dir(self) -> Path | None:
        """The folder for compiled kernels, which is created when the first one is stored.

        Setting None restores the default: ``$XDG_CACHE_HOME/gpuarr``, or else ``~/.cache/gpuarr``.
        For a user without a home that is None, and kernels are not kept.
        """
        return self._cache_dir

    @cache_dir.setter
    def cache_dir(self, folder: str | os.PathLike[str] | None) -> None:
        path = self._default_cache_dir if folder is None else _parse_folder("cache_dir", folder)
        _core.set_cache_folder(path)
        self._cache_dir = path

    @property
    def spill_dir(self) -> Path:
        """The folder on whose disk paused arrays wait. Their files have no names.

        Setting None restores the default: ``$TMPDIR``, or else ``/var/tmp``.
        """
        return self._spill_dir

    @spill_dir.setter
    def spill_dir(self, folder: str | os.PathLike[str] | None) -> None:
        path = self._default_spill_dir if folder is None else _parse_folder("spill_dir", folder)
        _core.set_spill_folder(path)
        self._spill_dir = path

    @property
    def on_paused(self) -> OnPaused:
        """Whether using an array after ``pause`` will "resume" it, or "raise" a RuntimeError.

        What gpuarr has paused by itself always resumes.
        """
        return self._on_paused

    @on_paused.setter
    def on_paused(self, policy: OnPaused) -> None:
        if policy not in get_args(OnPaused):
            raise ValueError(f"on_paused must be 'resume' or 'raise', not {policy!r}")
        _core.set_resume_on_use(policy == "resume")
        self._on_paused = policy

    def __repr__(self) -> str:
        device = None if self.device is None else str(self.device)
        cache_dir = None if self.cache_dir is None else str(self.cache_dir)
        return (
            f"Config(device={device!r}, memory_limit={self.memory_limit}, strict={self.strict}, "
            f"fuse={self.fuse}, jit={self.jit!r}, cache_dir={cache_dir!r}, "
            f"spill_dir={str(self.spill_dir)!r}, on_paused={self.on_paused!r}, "
            f"tf32={self.tf32}, nvtx={self.nvtx})"
        )


config = Config(os.environ)
