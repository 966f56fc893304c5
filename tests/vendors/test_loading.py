"""Finding the real libraries, and doing without them."""

import os
import subprocess

import pytest

import gpuarr as ga
from processes import run_python
from stand_ins import blas, standing_in
from toolchain.host_compiler import find_host_compiler

pytestmark = pytest.mark.no_device

PACKAGES = {"cuBLAS": "cublas", "cuSOLVER": "cusolver", "cuFFT": "cufft", "cuDNN": "cudnn"}


@pytest.mark.parametrize("name", PACKAGES)
def test_a_missing_library_names_its_package_and_is_sought_again(name):
    result = run_python(f"""
from gpuarr import _core, _libraries
sought = []
_libraries.library_candidates = lambda *wanted: sought.append(wanted) or []
for _ in range(2):
    try:
        _core.library_status({name!r})
    except RuntimeError as error:
        print(error)
print(len(sought), ga.ones(3, device="cpu").sum())
""")
    *errors, last = result.stdout.splitlines()
    assert last == "2 3.0"
    assert len(errors) == 2
    assert errors[0].startswith(name)
    assert f"pip install nvidia-{PACKAGES[name]}" in errors[0].replace("'", "")


@pytest.mark.parametrize("name", PACKAGES)
def test_nothing_is_loaded_before_it_is_used(name):
    result = run_python(f"""
def is_loaded():
    return "lib{PACKAGES[name]}.so" in open("/proc/self/maps").read()

ga.linalg.inv(ga.fft.fft(ga.eye(3, device="cpu")) @ ga.eye(3, device="cpu"))
print(is_loaded())
try:
    print(ga._core.library_status({name!r})[1] > (9,), is_loaded())
except RuntimeError:
    print("missing")
""")
    if "missing" in result.stdout:
        pytest.skip(f"{name} is not installed")
    assert result.stdout.split() == ["False", "True", "True"]


@pytest.mark.parametrize("lead", [-1, 0, 1])
def test_a_cudnn_for_a_later_cuda_is_refused(lead, tmp_path):
    ours = ga._core.cuda_status()["runtime_version"] // 1000
    if not ours:
        pytest.skip("built without CUDA")
    path = tmp_path / "libcudnn.so.9"
    text = f"""
extern "C" int cudnnGetProperty(int, int* part) {{ *part = 9; return 0; }}
extern "C" unsigned long cudnnGetCudartVersion() {{ return {1000 * (ours + lead) + 90}; }}
"""
    command = [*find_host_compiler(os.environ).command, "-shared", "-fPIC", "-o", path]
    subprocess.run([*command, "-x", "c++", "-"], input=text, text=True, check=True)
    result = run_python(f"""
from gpuarr import _core, _libraries
_libraries.library_candidates = lambda *wanted: [{str(path)!r}]
try:
    print(_core.library_status("cuDNN")[1])
except RuntimeError as error:
    print(error)
""")
    refusal = f"cuDNN in {path} is for CUDA {ours + 1}, but gpuarr was built with CUDA {ours};"
    assert result.stdout.startswith(refusal if lead > 0 else "(9, 9, 9)")


def test_a_failure_names_the_call():
    with standing_in("cuBLAS"):
        blas.LIBRARY.failures["cublasGemmEx_64"] = [13]
        with pytest.raises(RuntimeError, match="cuBLAS failed in cublasGemmEx_64 with status 13"):
            ga.eye(9) @ ga.eye(9)
        assert float((ga.eye(9) @ ga.eye(9)).sum()) == 9
