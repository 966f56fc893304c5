"""Imitation toolkits, and a miniature checkout that the real build can compile in seconds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]

BUILD_VARIABLES = (
    "CPPFLAGS",
    "CXXFLAGS",
    "DEBUG",
    "GPUARR_CUDA_ARCHS",
    "GPUARR_NO_CUDA",
    "LDFLAGS",
    "MAX_JOBS",
    "NVCC_APPEND_FLAGS",
    "NVCC_PREPEND_FLAGS",
)

# It answers the build's questions, and compiles .cu files as plain C++.
IMITATION_NVCC = r"""
case "$*" in
  --version) echo "Cuda compilation tools, release {version}, V{version}"; exit ;;
  --list-gpu-code) printf 'sm_%s\n' 70 75 80 86 89 90; exit ;;
  --dryrun*) echo '#$ _HERE_={prefix}/bin' >&2; exit ;;
  *" -E "*) [ -z '{complaint}' ] && exit; echo '{complaint}' >&2; exit 1 ;;
esac
compiler=$2
while [ "$1" != -MD ]; do shift; done
exec "$compiler" -x c++ -fPIC -Icuda_src "$@"
"""

MINIATURE_SOURCES = {
    "README.md": "A miniature.\n",
    "cuda_src/core/answer.hpp": "constexpr int base = 40;\nint answer();\nint backend();\n",
    "cuda_src/core/answer.cpp": (
        '#include "core/answer.hpp"\nint answer() { return base + backend(); }\n'
    ),
    "cuda_src/core/unrelated.cpp": "int unrelated() { return 0; }\n",
    "cuda_src/backend/no_cuda.cpp": "int backend() { return 1; }\n",
    # Its name is the same as that of a file in core/, which the archive must put up with.
    "cuda_src/backend/cuda/answer.cpp": (
        "#include <cuda_runtime.h>\nint kernel();\nint backend() { return kernel(); }\n"
    ),
    "cuda_src/backend/cuda/kernel.cu": "int kernel() { return 2; }\n",
    "gpuarr/__init__.py": "",
    "gpuarr/_cpp/core.pxd": 'cdef extern from "core/answer.hpp":\n    int answer()\n',
    "gpuarr/_bindings/answer.pxi": "def ask():\n    return answer()\n",
    "gpuarr/_core.pyx": (
        "cimport numpy\n"
        "from gpuarr._cpp.core cimport answer\n"
        "numpy.import_array()\n"
        'include "_bindings/answer.pxi"\n'
    ),
}


class Machine:
    """A folder in which to install imitation programs, and an environment that sees only them."""

    def __init__(self, root):
        self.root = root
        self.environ = {"PATH": str(root / "bin")}
        self.system_prefix = root / "system-cuda"

    def add_program(self, name, script, folder=None):
        path = (folder or self.root / "bin") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def add_host_compiler(self, name="g++", *, has_cxx20=True):
        self.add_program("ar", "")
        probe = "exit 0" if has_cxx20 else "echo 'unrecognized option -std=c++20'; exit 1"
        return self.add_program(name, f'[ "$1" = --version ] && echo "{name} 1.2" && exit\n{probe}')

    def add_toolkit(self, name, version="12.9.86", *, include="include", lib="lib64", complaint=""):
        prefix = self.root / name
        script = IMITATION_NVCC.format(prefix=prefix, version=version, complaint=complaint)
        self.add_program("nvcc", script, prefix / "bin")
        for folder in (include, lib):
            (prefix / folder).mkdir(parents=True)
        (prefix / include / "cuda_runtime.h").touch()
        (prefix / lib / "libcudart_static.a").write_text("!<arch>\n")
        return prefix

    def add_gpus(self, *capabilities):
        self.add_program("nvidia-smi", "".join(f"echo {each}\n" for each in capabilities))


class Project:
    """The real setup.py and toolchain round a few tiny sources."""

    def __init__(self, root):
        self.root = root
        for name, text in MINIATURE_SOURCES.items():
            self.write(name, text)
        for name in ("setup.py", "pyproject.toml", "MANIFEST.in", ".gitignore"):
            shutil.copy(CHECKOUT / name, root)
        shutil.copytree(CHECKOUT / "cuda_src/toolchain", root / "cuda_src/toolchain")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def edit(self, name, old, new):
        self.write(name, (self.root / name).read_text().replace(old, new))

    def start(self, *arguments, **variables):
        """Start Python in the project. The build has no CUDA unless CUDA_HOME is given."""
        environ = {name: value for name, value in os.environ.items() if name not in BUILD_VARIABLES}
        environ["GPUARR_NO_CUDA"] = "0" if "CUDA_HOME" in variables else "1"
        environ.update({name: str(value) for name, value in variables.items()})
        return subprocess.Popen(
            [sys.executable, *arguments],
            cwd=self.root,
            env=environ,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def python(self, *arguments, status=0, **variables):
        process = self.start(*arguments, **variables)
        output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    def build(self, *arguments, **variables):
        """Run setup.py, and return the steps that ran, such as "compile core/answer.cpp"."""
        output = self.python("setup.py", *arguments, **variables)
        labels = (line.rpartition(" (")[0] for line in output.splitlines() if line.endswith(" s)"))
        return {"archive" if label.startswith("archive") else label for label in labels}

    def ask(self):
        return int(self.python("-c", "from gpuarr._core import ask; print(ask())"))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    # The search also looks in the running Python's own conda environment, and in its wheels.
    monkeypatch.setitem(sys.modules, "nvidia", None)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "machine" / "python"))
    return Machine(tmp_path / "machine")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a checkout")
