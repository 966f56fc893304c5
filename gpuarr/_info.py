"""Describes this build of gpuarr and the machine that it runs on."""

import platform

import numpy as np

from gpuarr._build import build_summary
from gpuarr._config import config
from gpuarr._core import cuda_status, library_status, nvrtc_advice, nvrtc_status, rebuild_advice
from gpuarr._libraries import loaded_path

_HOW_TO_GET_CUDA = (
    "to use a GPU, install gpuarr again without GPUARR_NO_CUDA: where there is a CUDA 13 driver "
    "or a CUDA toolkit, or else in the conda environment of its environment.yml"
)


def show_config() -> None:
    """Print how gpuarr was built, the GPUs that it finds, and how to mend what is unusable.

    This creates no CUDA context, so it takes no GPU memory. ``python -m gpuarr info`` prints the
    same.
    """
    missing = "gpuarr (the summary of its build is missing; reinstall it to get one)"
    print(build_summary() or missing)
    print("This machine")
    for label, text in _software_rows() + _compiler_rows() + _library_rows() + _cuda_rows():
        print(f"  {label:<16}{text}")


def _software_rows() -> list[tuple[str, str]]:
    return [
        ("System", platform.platform()),
        ("Python", platform.python_version()),
        ("NumPy", np.__version__),
    ]


def _compiler_rows() -> list[tuple[str, str]]:
    nvrtc = nvrtc_status()
    if nvrtc["problem"]:
        rows = [("NVRTC", f"unusable: {nvrtc['problem']}")]
    else:
        rows = [("NVRTC", f"{_cuda_version(nvrtc['version'])} in {nvrtc['path']}")]
        nvcc_version = cuda_status()["runtime_version"]  # the runtime comes with nvcc
        if nvcc_version and nvcc_version != nvrtc["version"]:
            effect = "the last bit of exp, sin and the like may change once a kernel is compiled"
            rows.append(("", f"differs from nvcc {_cuda_version(nvcc_version)}, so {effect}"))
            rows.append(("", f"get the matching one with {nvrtc_advice(nvcc_version)}"))
    return [*rows, ("Kernel cache", str(config.cache_dir or "none; set GPUARR_CACHE_DIR"))]


def _library_rows() -> list[tuple[str, str]]:
    if not cuda_status()["runtime_version"]:
        return []
    rows: list[tuple[str, str]] = []
    for name in ("cuBLAS", "cuSOLVER", "cuFFT", "cuDNN", "NCCL"):
        try:
            path, version = library_status(name)
        except RuntimeError as error:
            rows.append((name, f"unusable: {error}"))
        else:
            rows.append((name, f"{'.'.join(map(str, version))} in {loaded_path(path) or path}"))
    return rows


def _cuda_rows() -> list[tuple[str, str]]:
    status = cuda_status()
    rows = []
    if status["runtime_version"]:
        rows += [
            ("CUDA runtime", _cuda_version(status["runtime_version"])),
            ("CUDA driver", _describe_driver(status["driver_version"])),
        ]
    for index, gpu in enumerate(status["gpus"]):
        major, minor = gpu["compute_capability"]
        gibibytes = gpu["total_bytes"] / 2**30
        rows.append((f"cuda:{index}", f"{gpu['name']}, sm_{major}{minor}, {gibibytes:.1f} GiB"))
        if gpu["problem"]:
            rows.append(("", f"unusable: {gpu['problem']}"))
        elif gpu["runs_from_ptx"]:
            rows.append(("", f"runs from PTX, which starts slowly; {rebuild_advice(major, minor)}"))
    rows.append(("CUDA", f"unusable: {status['problem']}" if status["problem"] else "usable"))
    if not status["runtime_version"]:
        rows.append(("", _HOW_TO_GET_CUDA))
    return rows


def _describe_driver(version: int) -> str:
    if not version:
        return "not found"
    path = loaded_path("libcuda.so.1")
    return f"{_cuda_version(version)} in {path}" if path else _cuda_version(version)


def _cuda_version(number: int) -> str:
    """Spell CUDA's 12090 as 12.9."""
    return f"{number // 1000}.{number % 1000 // 10}"
