"""Declares the compiled parts of gpuarr. The logic is in cuda_src/toolchain/."""

import sys
from pathlib import Path

from setuptools import Extension, setup

sys.path.insert(0, str(Path(__file__).resolve().parent / "cuda_src"))

from toolchain.commands import BuildExt, BuildNvcc, Clean, Sdist

setup(
    cmdclass={"build_ext": BuildExt, "build_nvcc": BuildNvcc, "clean": Clean, "sdist": Sdist},
    # Every module gets its own copy of what it uses from the static library, so only _core may
    # use the parts that hold process-wide state.
    ext_modules=[
        Extension(
            "gpuarr._core",
            ["gpuarr/_core.pyx"],
            include_dirs=[".", "gpuarr", "gpuarr/_bindings"],
        )
    ],
)
