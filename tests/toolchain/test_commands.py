"""The whole build, through setup.py and pip, on a miniature checkout."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

from toolchain.lock import BuildLock
from toolchain.toolkit import find_toolkit

IN_PLACE = ("build_ext", "--inplace")
LINK = "link gpuarr._core"
SHARED_OBJECTS = {"compile core/answer.cpp", "compile core/unrelated.cpp"}
CPU_LIBRARY = SHARED_OBJECTS | {"compile backend/no_cuda.cpp", "archive"}
KERNEL = "compile backend/cuda/kernel.cu"


def test_build_nvcc_alone_makes_the_library(project):
    assert project.build("build_nvcc") == CPU_LIBRARY
    assert len(list(project.root.glob("build/**/libgpuarr.a"))) == 1
    assert project.build("build_nvcc") == set()
    assert project.build("build_nvcc", "--force") == CPU_LIBRARY


def test_each_edit_rebuilds_what_depends_on_it(project):
    bindings = {"cythonize gpuarr/_core.pyx", "compile gpuarr/_core.cpp", LINK}
    assert project.build("build_nvcc", *IN_PLACE) == CPU_LIBRARY | bindings
    assert project.ask() == 41
    assert project.build(*IN_PLACE) == set()

    project.edit("cuda_src/core/answer.hpp", "40", "50")
    ran = project.build(*IN_PLACE)
    assert ran == {"compile core/answer.cpp", "archive", "compile gpuarr/_core.cpp", LINK}
    assert project.ask() == 51

    project.edit("gpuarr/_bindings/answer.pxi", "answer()", "-answer()")
    assert project.build(*IN_PLACE) == bindings
    assert project.ask() == -51

    project.edit("gpuarr/_cpp/core.pxd", "answer()", 'answer "backend"()')
    assert project.build(*IN_PLACE) == bindings
    assert project.ask() == -1


def test_deleted_source_leaves_the_library(project):
    project.build("build_nvcc")
    (project.root / "cuda_src/core/unrelated.cpp").unlink()
    assert project.build("build_nvcc") == {"archive"}
    (library,) = project.root.glob("build/**/libgpuarr.a")
    assert b"unrelated" not in library.read_bytes()


def test_switching_cuda_on_and_off_shares_and_keeps_objects(project, machine):
    cuda = {"CUDA_HOME": machine.add_toolkit("cuda")}
    summary = project.root / "gpuarr/_build_summary.txt"
    project.build(*IN_PLACE)
    ran = project.build(*IN_PLACE, **cuda)
    assert ran == {"compile backend/cuda/answer.cpp", KERNEL, "archive", LINK}

    assert project.build(*IN_PLACE) == set()
    assert project.ask() == 41
    assert "cpu only" in summary.read_text()

    assert project.build(*IN_PLACE, **cuda) == set()
    assert project.ask() == 42
    assert "cpu, cuda" in summary.read_text()


@pytest.mark.parametrize(
    ("variables", "recompiled", "kept"),
    [
        ({"DEBUG": 1}, SHARED_OBJECTS | {KERNEL}, set()),
        ({"CXXFLAGS": "-DEXTRA"}, SHARED_OBJECTS, {KERNEL}),
        ({"GPUARR_CUDA_ARCHS": "80;89"}, {KERNEL}, SHARED_OBJECTS),
        ({"NVCC_APPEND_FLAGS": "-lineinfo"}, {KERNEL}, SHARED_OBJECTS),
    ],
)
def test_other_flags_get_objects_of_their_own(project, machine, variables, recompiled, kept):
    cuda = {"CUDA_HOME": machine.add_toolkit("cuda")}
    project.build("build_nvcc", **cuda)
    ran = project.build("build_nvcc", **cuda, **variables)
    assert ran >= recompiled
    assert not ran & kept
    assert project.build("build_nvcc", **cuda) == set()


def test_moving_the_checkout_the_toolkit_and_numpy_rebuilds_nothing(project, machine, tmp_path):
    def surroundings(name):
        # As pip's isolated builds do, put NumPy somewhere new.
        site = tmp_path / f"site-{name}"
        site.mkdir()
        (site / "numpy").symlink_to(Path(np.__file__).parent)
        return {"CUDA_HOME": machine.add_toolkit(name), "PYTHONPATH": site}

    project.build(*IN_PLACE, **surroundings("first"))
    shutil.rmtree(machine.root / "first")
    shutil.rmtree(tmp_path / "site-first")
    project.root = project.root.rename(tmp_path / "moved")
    assert project.build(*IN_PLACE, **surroundings("second")) == set()


def test_module_in_use_is_replaced_and_not_overwritten(project):
    project.build(*IN_PLACE)
    (module,) = project.root.glob("gpuarr/*.so")
    original = module.read_bytes()
    with module.open("rb") as in_use:
        project.edit("cuda_src/backend/no_cuda.cpp", "1", "7")
        project.build(*IN_PLACE)
        assert in_use.read() == original
    assert project.ask() == 47


def test_build_waits_for_another(project):
    with BuildLock(project.root / "build/lock"):
        process = project.start("setup.py", "build_nvcc")
        assert any("waiting for another build" in line for line in process.stdout)
        assert not (project.root / "build/native").exists()
    output, _ = process.communicate()
    assert process.returncode == 0, output


def test_errors_come_without_a_traceback(project):
    project.write("cuda_src/core/broken.cpp", "int broken() { return undeclared; }\n")
    failed = project.python("setup.py", "build_nvcc", status=1)
    assert "undeclared" in failed
    assert failed.endswith("error: could not compile core/broken.cpp\n")

    misconfigured = project.python("setup.py", "build_nvcc", status=1, CUDA_HOME=project.root)
    assert "error: CUDA_HOME=" in misconfigured
    assert "Traceback" not in failed + misconfigured


def test_missing_python_headers_are_named(project, tmp_path):
    without_headers = f"""
import runpy, sys, sysconfig
real = sysconfig.get_path
sysconfig.get_path = lambda name, *more, **named: (
    {str(tmp_path)!r} if name == "include" else real(name, *more, **named)
)
sys.argv = ["setup.py", "build_ext", "--inplace"]
runpy.run_path("setup.py", run_name="__main__")
"""
    assert "python3-dev" in project.python("-c", without_headers, status=1)


def test_offline_editable_install_twice(project, tmp_path):
    install = ["-m", "pip", "install", "-v", "--no-index", "--no-build-isolation", "--no-deps"]
    # Without --ignore-installed, pip would first uninstall the real gpuarr.
    install += ["--ignore-installed", "--prefix", tmp_path / "prefix", "-e", "."]
    assert "running build_nvcc" in project.python(*install)
    assert project.ask() == 41
    assert " 0 built" in project.python(*install)


def test_wheel_from_an_sdist(project, tmp_path):
    backend = "from cuda_src.toolchain import backend; backend.build_{}('dist')"
    project.python("-c", backend.format("sdist"), CUDA_HOME=tmp_path / "not needed")
    (sdist,) = project.root.glob("dist/*.tar.gz")
    subprocess.run(["tar", "xf", sdist], cwd=tmp_path, check=True)
    (project.root,) = tmp_path.glob("gpuarr-*")
    assert (project.root / "cuda_src/backend/cuda/kernel.cu").exists()

    project.python("-c", backend.format("wheel"))
    (wheel,) = project.root.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert b"cpu only" in archive.read("gpuarr/_build_summary.txt")
        assert any(name.startswith("gpuarr/_core.cpython") for name in archive.namelist())


def test_with_the_real_toolkit(project):
    if os.environ.get("GPUARR_NO_CUDA") == "1" or not (found := find_toolkit(os.environ).toolkit):
        pytest.skip("needs a CUDA toolkit")
    project.write("cuda_src/backend/cuda/factor.cuh", "constexpr int factor = 1;\n")
    project.write(
        "cuda_src/backend/cuda/kernel.cu",
        '#include "backend/cuda/factor.cuh"\n'
        "__global__ void scale(float* x) { *x *= factor; }\n"
        "int kernel() { int v = 0; cudaRuntimeGetVersion(&v); return factor * (v / 1000); }\n",
    )
    cuda = {"CUDA_HOME": found.nvcc.parents[1], "GPUARR_CUDA_ARCHS": "75;90"}
    major = int(found.version.partition(".")[0])
    project.build(*IN_PLACE, **cuda)
    assert project.ask() == 40 + major
    assert project.build(*IN_PLACE, **cuda) == set()

    project.edit("cuda_src/backend/cuda/factor.cuh", "1", "2")
    assert project.build(*IN_PLACE, **cuda) == {KERNEL, "archive", LINK}
    assert project.ask() == 40 + 2 * major
