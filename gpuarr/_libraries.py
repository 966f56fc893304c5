"""Says where NVIDIA's libraries may be. The core loads them and checks their versions."""

import ctypes
import os
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from gpuarr._build import build_summary

_KNOWN_MAJORS = (13, 12)
_RTLD_DI_LINKMAP = 2


class _LinkMap(ctypes.Structure):
    """The start of the loader's record of a library."""

    _fields_ = (("address", ctypes.c_void_p), ("path", ctypes.c_char_p))


def nvrtc_candidates(major: int) -> list[str]:
    """List the candidates for a CUDA major version, or for 0, which is any."""
    return library_candidates("nvrtc", (major,) if major else _KNOWN_MAJORS)


def nvtx_candidates() -> list[str]:
    """The library has had two names."""
    return _by_sonames(["libnvtx3interop.so.1", "libnvToolsExt.so.1"])


def library_candidates(name: str, majors: Sequence[int]) -> list[str]:
    """List what to try with dlopen, best first.

    cuda-pathfinder knows wheels, conda and toolkits. But it may be absent, and it prefers a copy
    that is loaded already, such as PyTorch's, whatever its version. So the exact names follow.
    """
    return _from_pathfinder(name) + _by_sonames([f"lib{name}.so.{major}" for major in majors])


def loaded_path(name: str) -> str | None:
    """Return the file that the loader chose for a name, or None if it has loaded none."""
    if sys.platform != "linux":
        return None
    try:
        library = ctypes.CDLL(name, mode=os.RTLD_NOLOAD)
    except OSError:
        return None
    record = ctypes.POINTER(_LinkMap)()
    handle = ctypes.c_void_p(library._handle)
    failed = ctypes.CDLL(None).dlinfo(handle, _RTLD_DI_LINKMAP, ctypes.byref(record))
    return None if failed else os.fsdecode(record.contents.path)


def _by_sonames(sonames: list[str]) -> list[str]:
    # These names and folders are Linux's. Any other system is left to cuda-pathfinder.
    if sys.platform != "linux":
        return []
    folders = _build_toolkit_folders() + _wheel_folders()
    paths = [str(path) for soname in sonames for folder in folders for path in folder.glob(soname)]
    return [*sonames, *paths]


def _from_pathfinder(name: str) -> list[str]:
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib

        path = load_nvidia_dynamic_lib(name).abs_path
    except (ImportError, OSError, RuntimeError):
        return []
    return [path] if path else []


def _build_toolkit_folders() -> list[Path]:
    found = re.search(r"^  CUDA toolkit +\S+ in (.+) \(from .+\)$", build_summary(), re.MULTILINE)
    if found is None:
        return []
    root = Path(found[1])
    return [root / "lib64", root / "lib", *root.glob("targets/*/lib")]


def _wheel_folders() -> list[Path]:
    package = find_spec("nvidia")
    places = package.submodule_search_locations if package else None
    return [folder for place in places or () for folder in Path(place).glob("*/lib")]
