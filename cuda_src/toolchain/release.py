"""A program that builds a wheel for other machines: release.py FOLDER. .ci/release runs it."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from .audit import check_module
from .errors import BuildError
from .settings import Settings
from .toolkit import Toolkit, find_toolkit


def release_environment(toolkit: Toolkit, environ: Mapping[str, str]) -> dict[str, str]:
    """Replace the user's flags, which may tie the code to this processor or to a conda prefix."""
    # Seven architectures make the module several times as large. The stronger compression needs
    # a newer driver than CUDA 12's oldest.
    is_cuda_12 = toolkit.version.startswith("12.")
    compression = "-Xfatbin=-compress-all" if is_cuda_12 else "--compress-mode=size"
    return {
        **environ,
        "GPUARR_CUDA_ARCHS": Settings.from_environment(environ).architectures or "all",
        "GPUARR_NO_CUDA": "0",
        "DEBUG": "0",
        "CPPFLAGS": "",
        "CXXFLAGS": "",
        "LDFLAGS": "-static-libstdc++ -s",
        "NVCC_PREPEND_FLAGS": "",
        "NVCC_APPEND_FLAGS": compression,
    }


def build_wheel(scratch: Path) -> Path:
    """Build a wheel whose local version names the toolkit, as cu130 does 13.0."""
    toolkit = find_toolkit(os.environ).toolkit
    if toolkit is None:
        raise BuildError("a release needs a CUDA toolkit; set CUDA_HOME")
    major, minor, _ = toolkit.version.split(".")
    # The package is staged afresh, since setuptools would ship files that an earlier build left.
    options = scratch / "setup.cfg"
    options.write_text(
        f"[egg_info]\ntag_build = +cu{major}{minor}\n[build]\nbuild_base = {scratch}/staging\n"
    )
    environ = release_environment(toolkit, os.environ) | {"DIST_EXTRA_CONFIG": str(options)}
    pip = ("pip", "wheel", "--verbose", "--no-build-isolation", "--no-deps")
    _run_module(*pip, "--wheel-dir", scratch / "built", ".", environ=environ)
    (wheel,) = scratch.glob("built/*.whl")
    return wheel


def make_portable(wheel: Path, scratch: Path, destination: Path) -> None:
    """Check the modules, and have auditwheel give the wheel the oldest tag that it satisfies."""
    _run_module("wheel", "unpack", "--dest", scratch / "unpacked", wheel)
    (contents,) = scratch.glob("unpacked/*")
    for module in contents.rglob("*.so"):
        # conda's compilers add their own prefix to whatever they link.
        subprocess.run(["patchelf", "--remove-rpath", module], check=True)
        check_module(module)
    _run_module("wheel", "pack", "--dest-dir", wheel.parent, contents)
    _run_module("auditwheel", "repair", "--wheel-dir", destination, wheel)


def _run_module(*arguments: str | Path, environ: Mapping[str, str] | None = None) -> None:
    subprocess.run([sys.executable, "-m", *arguments], env=environ, check=True)


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            make_portable(build_wheel(Path(folder)), Path(folder), Path(sys.argv[1]))
    except (BuildError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
