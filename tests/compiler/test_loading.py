"""Finding NVRTC, and doing without it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gpuarr import _libraries
from toolchain.architectures import requested_architectures
from toolchain.configuration import Configuration, Cuda
from toolchain.host_compiler import find_host_compiler
from toolchain.settings import Settings
from toolchain.toolkit import Toolkit, find_toolkit

SOURCE_DIR = Path(__file__).parents[2] / "cuda_src"

DECLARATIONS_CHECK = """
#include <nvrtc.h>
#include <type_traits>
#include "backend/compiler/nvrtc_api.hpp"

using Ours = gpuarr::compiler::NvrtcApi;
using Result = nvrtcResult;
using Program = nvrtcProgram;
static_assert(sizeof(Ours::Result) == sizeof(Result) && std::is_pointer_v<Program>);
static_assert(static_cast<int>(Ours::Result::Success) == NVRTC_SUCCESS);

#define CHECK(name, signature) static_assert(std::is_same_v<decltype(name), signature>, #name);
GA_FOR_EACH_NVRTC_FUNCTION(CHECK)
"""


def run_compiler(text, *arguments):
    command = [*find_host_compiler(os.environ).command, "-std=c++20", *arguments, "-x", "c++", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def offering(*candidates):
    """Code that makes the search for NVRTC see only these."""
    return f"ga._libraries.nvrtc_candidates = lambda major: {list(map(str, candidates))}\n"


@pytest.fixture
def old_nvrtc(tmp_path):
    path = tmp_path / "libnvrtc.so.11"
    text = 'extern "C" int nvrtcVersion(int* a, int* b) { *a = 11; *b = 8; return 0; }'
    run_compiler(text, "-shared", "-fPIC", "-o", path).check_returncode()
    return path


def test_declarations_are_those_of_nvrtc_h():
    toolkit = None if os.getenv("GPUARR_NO_CUDA") == "1" else find_toolkit(os.environ).toolkit
    if toolkit is None or not (toolkit.include_dir / "nvrtc.h").is_file():
        pytest.skip("needs a CUDA toolkit with nvrtc.h")
    folders = (f"-I{SOURCE_DIR}", f"-I{toolkit.include_dir}")
    result = run_compiler(DECLARATIONS_CHECK, "-fsyntax-only", *folders)
    assert result.returncode == 0, result.stderr


def test_import_and_settings_load_and_create_nothing(python, kernels):
    code = """
ga.config.jit = "wait"
print("cuda.pathfinder" in sys.modules, "libnvrtc" in Path("/proc/self/maps").read_text())
"""
    assert python.run(code) == ["False False"]
    assert not kernels.parents[1].exists()


def test_without_nvrtc_there_is_one_warning_that_names_the_package(python):
    code = "for _ in range(3): print(failure(*kernel(1)))"
    warning, *failures = python.run(offering("/absent/libnvrtc.so") + code)
    assert "UserWarning" in warning
    assert "nvidia-cuda-nvrtc" in warning
    assert ["was not found" in line for line in failures] == [True] * 3


def test_search_waits_until_jit_leaves_off(python):
    code = """
print(failure(*kernel(1)), flush=True)
ga.config.jit = "off"
print("still off", flush=True)
ga.config.jit = "wait"
"""
    lines = python.run(offering() + code, GPUARR_JIT="off")
    assert lines[:2] == ["NVRTC has not been loaded", "still off"]
    assert "UserWarning" in lines[2]


def test_wrong_version_is_reported(python, old_nvrtc):
    (problem,) = python.run(offering(old_nvrtc) + "print(ga._core.nvrtc_status()['problem'])")
    assert f"{old_nvrtc} is version 11.8" in problem


def test_wrong_candidates_are_passed_over(python, old_nvrtc, nvrtc):
    candidates = offering(old_nvrtc, "libm.so.6", __file__, nvrtc["path"])
    assert python.run(candidates + "print(failure(*kernel(1)))") == ["None"]


def test_interrupted_search_can_be_repeated(python, nvrtc):
    code = """
real = ga._libraries.nvrtc_candidates
ga._libraries.nvrtc_candidates = lambda major: signal.raise_signal(signal.SIGINT)
try:
    compile_kernel(*kernel(1))
except KeyboardInterrupt:
    ga._libraries.nvrtc_candidates = real
    print(failure(*kernel(1)))
"""
    assert python.run(code) == ["None"]


@pytest.fixture
def bare_machine(monkeypatch):
    """One without cuda-pathfinder, NVIDIA's wheels or the build's toolkit."""
    monkeypatch.setitem(sys.modules, "cuda.pathfinder", None)
    monkeypatch.setitem(sys.modules, "nvidia", None)
    monkeypatch.setattr(_libraries, "build_summary", lambda: "")


def test_without_pathfinder_the_sonames_remain(bare_machine):
    assert _libraries.nvrtc_candidates(12) == ["libnvrtc.so.12"]
    assert _libraries.nvrtc_candidates(0) == ["libnvrtc.so.13", "libnvrtc.so.12"]


def test_without_pathfinder_a_wheel_of_the_right_version_is_found(
    bare_machine, monkeypatch, tmp_path
):
    for name in ("cuda_nvrtc/lib/libnvrtc.so.12", "cu13/lib/libnvrtc.so.13"):
        library = tmp_path / "nvidia" / name
        library.parent.mkdir(parents=True)
        library.touch()
    (tmp_path / "nvidia/__init__.py").touch()  # hides any real wheels
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "nvidia")
    assert _libraries.nvrtc_candidates(13) == ["libnvrtc.so.13", str(library)]


@pytest.mark.parametrize("folder", ["lib64", "lib", "targets/x86_64-linux/lib"])
def test_without_pathfinder_the_toolkit_of_the_build_is_found(
    bare_machine, monkeypatch, tmp_path, folder
):
    root = tmp_path / "cuda (in use)"
    library = root / folder / "libnvrtc.so.12"
    library.parent.mkdir(parents=True)
    library.touch()
    toolkit = Toolkit(root, "12.9.86", "PATH", root, root, root, frozenset({90}))
    settings = Settings.from_environment({"GPUARR_CUDA_ARCHS": "90"})
    cuda = Cuda(toolkit, requested_architectures(settings.architectures, toolkit.architectures))
    build = Configuration(settings, find_host_compiler(os.environ), cuda, ())
    monkeypatch.setattr(_libraries, "build_summary", build.summary)
    assert _libraries.nvrtc_candidates(12) == ["libnvrtc.so.12", str(library)]
