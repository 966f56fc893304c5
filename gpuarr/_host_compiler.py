"""Builds the loops of users' elementwise functions for the cpu device."""

import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from gpuarr._core import portable_headers

# Each step rounds, and signed integers wrap round, as in NumPy.
_FLAGS = ("-std=c++20", "-O2", "-ffp-contract=off", "-fwrapv", "-shared", "-fPIC")
_USUAL_COMPILERS = ("c++", "g++", "clang++")


def _compiler_command() -> list[str]:
    """With none installed, the first is named in the error."""
    installed = filter(shutil.which, _USUAL_COMPILERS)
    return shlex.split(os.environ.get("CXX") or next(installed, _USUAL_COMPILERS[0]))


def build_loop(source: str) -> int:
    """Return the address of the source's `gpuarr_loop`, which stays loaded."""
    compiler = _compiler_command()
    with tempfile.TemporaryDirectory(prefix="gpuarr-") as folder:
        for name, text in {**portable_headers(), "loop.cpp": source}.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        command = [*compiler, *_FLAGS, "-I.", "loop.cpp", "-o", "loop.so"]
        try:
            built = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
            )
        except OSError as error:
            raise RuntimeError(
                "on the cpu device, an elementwise function needs a C++20 compiler, but "
                f"{compiler[0]} cannot be run ({error.strerror}): install one, or name it in CXX"
            ) from None
        if built.returncode != 0:
            raise RuntimeError(f"cannot compile an elementwise function:\n{built.stderr}")
        try:
            loop = ctypes.CDLL(str(Path(folder, "loop.so"))).gpuarr_loop
        except OSError as error:
            raise RuntimeError(f"cannot load an elementwise function: {error}") from None
        return ctypes.c_void_p.from_buffer(loop).value or 0
