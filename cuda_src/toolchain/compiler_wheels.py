"""NVIDIA's compiler wheels, which stand in for a toolkit where there is only a driver."""

import ctypes
from importlib.util import find_spec
from pathlib import Path

# One release for all five, since nvcc's parts work only with each other. The cu13 extra in
# pyproject.toml has the same minor version, so that NVRTC gives the same bits as nvcc.
REQUIREMENT = "cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.2"
# CUDA 12's wheels have no nvcc.
_MAJOR_VERSION = 13
_FOLDER = f"cu{_MAJOR_VERSION}"


def driver_runs_their_code() -> bool:
    """Tell whether this machine has a driver that is new enough. This touches no GPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    version = ctypes.c_int()
    status: int = driver.cuDriverGetVersion(ctypes.byref(version))
    return status == 0 and version.value // 1000 >= _MAJOR_VERSION


def installed_roots() -> list[Path]:
    """List the folders that the wheels would share, as far as this Python sees them."""
    package = find_spec("nvidia")
    places = package.submodule_search_locations if package else None
    return [Path(place, _FOLDER) for place in places or ()]


def is_their_root(root: Path) -> bool:
    """Tell whether the wheels installed a toolkit, in any environment."""
    return root.parts[-2:] == ("nvidia", _FOLDER)
