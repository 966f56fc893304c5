"""When the PEP 517 back end asks for NVIDIA's compiler, and how the build then finds it."""

import subprocess
import sys
import tomllib

import pytest

from toolchain import compiler_wheels
from toolchain.compiler_wheels import REQUIREMENT
from toolchain.configuration import compiler_requirements, configure
from toolchain.settings import Settings

# Hides this machine's toolkits, wherever they are.
ASK = """
import os
from cuda_src.toolchain import backend, toolkit
if "CUDA_HOME" not in os.environ:
    toolkit._candidates = lambda *places: ()
print("needs", backend.get_requires_for_build_{}())
"""


def with_driver(folder, version, status=0):
    """Return the variables under which the loader finds an imitation driver."""
    source = f'extern "C" int cuDriverGetVersion(int* v) {{ *v = {version}; return {status}; }}'
    command = ["g++", "-shared", "-fPIC", "-x", "c++", "-", "-o", folder / "libcuda.so.1"]
    subprocess.run(command, input=source, text=True, check=True)
    return {"LD_LIBRARY_PATH": folder, "GPUARR_NO_CUDA": 0}


@pytest.mark.parametrize(
    ("hook", "version", "status", "asks"),
    [
        ("wheel", 13000, 0, True),
        ("editable", 14010, 0, True),
        ("sdist", 13000, 0, False),
        ("wheel", 12090, 0, False),
        ("wheel", 13000, 34, False),  # a toolkit's stub of the driver
    ],
)
def test_the_driver_decides(project, tmp_path, monkeypatch, hook, version, status, asks):
    monkeypatch.delenv("CUDA_HOME", raising=False)
    output = project.python("-c", ASK.format(hook), **with_driver(tmp_path, version, status))
    assert output.endswith(f"needs {[REQUIREMENT] if asks else []}\n")


def test_nothing_is_asked_for_without_a_driver(machine, monkeypatch):
    def missing(name):
        raise OSError(name)

    monkeypatch.setattr(compiler_wheels.ctypes, "CDLL", missing)
    assert compiler_requirements(machine.environ, machine.system_prefix) == []


def test_nothing_is_asked_for_with_a_toolkit_or_without_cuda(machine, monkeypatch):
    def requirements(**variables):
        return compiler_requirements(machine.environ | variables, machine.system_prefix)

    monkeypatch.setattr(compiler_wheels, "driver_runs_their_code", lambda: True)
    assert requirements() == [REQUIREMENT]
    assert requirements(GPUARR_NO_CUDA="1") == []
    machine.add_toolkit(machine.system_prefix.name)
    assert requirements() == []


def test_an_error_comes_without_a_traceback(project):
    output = project.python("-c", ASK.format("wheel"), status=1, CUDA_HOME=project.root)
    assert output.startswith("error: CUDA_HOME=")


def test_the_wheels_come_last_and_their_folder_is_not_recorded(machine, monkeypatch):
    def configured():
        return configure(Settings.from_environment({}), machine.environ, machine.system_prefix)

    machine.add_host_compiler()
    root = machine.add_toolkit("site/nvidia/cu13", "13.0.88", lib="lib")
    (root.parent / "__init__.py").touch()  # hides any real wheels
    monkeypatch.syspath_prepend(machine.root / "site")
    monkeypatch.delitem(sys.modules, "nvidia")
    assert configured().cuda.toolkit.root == root
    assert "13.0.88 from NVIDIA's wheels" in configured().summary()
    assert str(root) not in configured().summary()

    machine.add_toolkit(machine.system_prefix.name)
    assert configured().cuda.toolkit.root == machine.system_prefix


def test_the_extra_has_the_nvrtc_of_the_pinned_nvcc(project):
    metadata = tomllib.loads((project.root / "pyproject.toml").read_text())["project"]
    (libraries,) = (each for each in metadata["optional-dependencies"]["cu13"] if "nvrtc" in each)
    release = REQUIREMENT.partition("==")[2]
    assert libraries.endswith(f"=={release.rpartition('.')[0]}.*")
