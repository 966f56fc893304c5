"""show_config and the command line."""

import ctypes
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from gpuarr import _build, _demo, _info, _libraries
from gpuarr.__main__ import main
from processes import run_python

H100 = {
    "name": "NVIDIA H100",
    "compute_capability": (9, 0),
    "total_bytes": 80 * 2**30,
    "runs_from_ptx": False,
    "problem": "",
}
LOADED = {"libcuda.so.1": "/driver/libcuda.so.1", "libcudnn.so.9": "/site/libcudnn.so.9"}


@pytest.fixture
def report(monkeypatch, capsys):
    """Return what show_config prints on a machine in the given state, with spaces collapsed."""

    monkeypatch.setattr(_info, "loaded_path", LOADED.get)

    def report(**changes):
        status = {"problem": "", "driver_version": 13010, "runtime_version": 12090, "gpus": []}
        monkeypatch.setattr(_info, "cuda_status", lambda: status | changes)
        ga.show_config()
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return report


def test_info_command_shows_the_build_and_the_machine():
    result = subprocess.run(
        [sys.executable, "-m", "gpuarr", "info"], capture_output=True, text=True, check=True
    )
    assert result.stdout.startswith(f"gpuarr {ga.__version__}\n")
    for expected in ("Commit", "Devices", "Host compiler", np.__version__, "usable"):
        assert expected in result.stdout
    assert result.stderr == ""


def test_working_gpu(report):
    assert report(gpus=[H100])[-4:] == [
        "CUDA runtime 12.9",
        "CUDA driver 13.1 in /driver/libcuda.so.1",
        "cuda:0 NVIDIA H100, sm_90, 80.0 GiB",
        "CUDA usable",
    ]


def test_gpu_that_runs_from_ptx_gets_the_command_to_rebuild(report):
    assert "GPUARR_CUDA_ARCHS=90 pip install" in report(gpus=[H100 | {"runs_from_ptx": True}])[-2]


def test_unusable_gpu_gets_its_reason(report):
    lines = report(gpus=[H100, H100 | {"problem": "it is too old"}])
    assert lines[-3:-1] == ["cuda:1 NVIDIA H100, sm_90, 80.0 GiB", "unusable: it is too old"]


def test_no_driver(report):
    lines = report(problem="there is no driver", driver_version=0)
    assert lines[-2:] == ["CUDA driver not found", "CUDA unusable: there is no driver"]


def test_build_without_cuda_makes_no_claim_about_the_driver(report):
    lines = report(problem="built without CUDA", driver_version=0, runtime_version=0)
    assert not any(line.startswith("CUDA driver") for line in lines)
    assert "environment.yml" in lines[-1]


@pytest.mark.no_device
@pytest.mark.parametrize(
    ("version", "advice"),
    [
        (0, "no NVIDIA driver was found; install one for CUDA {major}"),
        (11080, "supports CUDA 11.8 but gpuarr was built with {major}."),
        (11080, "update the driver to one for CUDA {major}\n"),
        (12040, "or rebuild gpuarr with CUDA 12, as its environment.yml does"),
    ],
)
def test_a_driver_that_will_not_do_gets_a_remedy(tmp_path, version, advice):
    major = ga._core.cuda_status()["runtime_version"] // 1000
    if major <= version // 1000:
        pytest.skip("needs a build with a later CUDA")
    source = f'extern "C" int cuDriverGetVersion(int* v) {{ *v = {version}; return 0; }}'
    command = ["g++", "-shared", "-fPIC", "-x", "c++", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=source, text=True, check=True)
    output = run_python("ga.show_config()", LD_LIBRARY_PATH=str(tmp_path)).stdout
    assert advice.format(major=major) in output


def test_each_library_gets_its_file_or_its_remedy(report, monkeypatch):
    def library_status(name):
        if name == "cuFFT":
            raise RuntimeError("get it with pip")
        return {"cuDNN": "libcudnn.so.9"}.get(name, f"/cuda/{name}.so"), (9, 1, 0)

    monkeypatch.setattr(_info, "library_status", library_status)
    assert {
        "cuBLAS 9.1.0 in /cuda/cuBLAS.so",
        "cuFFT unusable: get it with pip",
        "cuDNN 9.1.0 in /site/libcudnn.so.9",
    } <= set(report())


def test_the_loader_names_a_file_only_once_it_is_loaded(tmp_path):
    library = tmp_path / f"lib{tmp_path.name}.so"
    command = ["g++", "-shared", f"-Wl,-soname,{library.name}", "-x", "c++", os.devnull]
    subprocess.run([*command, "-o", library], check=True)
    assert _libraries.loaded_path(str(library)) is None
    ctypes.CDLL(str(library))
    assert _libraries.loaded_path(library.name) == str(library)


def test_other_systems_rely_on_pathfinder_alone(monkeypatch):
    monkeypatch.setattr(_libraries, "_from_pathfinder", lambda name: [f"{name}64_13.dll"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        found = _libraries.library_candidates("cublas", [13]), _libraries.loaded_path("libc.so.6")
    assert found == (["cublas64_13.dll"], None)


def test_the_version_is_the_one_that_the_build_recorded(monkeypatch):
    monkeypatch.setattr(_build, "build_summary", lambda: "gpuarr 1.2+cu130\n  Mode  release")
    assert _build.build_version() == "1.2+cu130"


@pytest.mark.parametrize(("runtime", "differs"), [(12080, False), (12090, True), (0, False)])
def test_nvrtc_is_compared_with_nvcc(report, monkeypatch, runtime, differs):
    status = {"problem": "", "path": "/cuda/libnvrtc.so.12", "version": 12080}
    monkeypatch.setattr(_info, "nvrtc_status", lambda: status)
    lines = report(runtime_version=runtime)
    assert "NVRTC 12.8 in /cuda/libnvrtc.so.12" in lines
    assert any(line.startswith("differs from nvcc") for line in lines) == differs
    assert any(line.endswith("'nvidia-cuda-nvrtc-cu12==12.9.*'`") for line in lines) == differs
    assert f"Kernel cache {ga.config.cache_dir}" in lines


def test_missing_nvrtc_gets_its_reason(report, monkeypatch):
    monkeypatch.setattr(_info, "nvrtc_status", lambda: {"problem": "it was not found"})
    assert "NVRTC unusable: it was not found" in report()


def test_sources_that_were_not_built_say_so(tmp_path):
    shutil.copytree(
        Path(ga.__file__).parent, tmp_path / "gpuarr", ignore=shutil.ignore_patterns("_core.*")
    )
    # Without site, an editable install cannot supply the missing module.
    command = [sys.executable, "-S", "-m", "gpuarr", "info"]
    environment = os.environ | {"PYTHONPATH": str(Path(np.__file__).parents[1])}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "pip install -e ." in result.stderr.splitlines()[-1]


def test_missing_summary(report, monkeypatch, tmp_path):
    monkeypatch.setattr(_build, "_SUMMARY_FILE", tmp_path / "lost")
    assert "missing" in report()[0]
    assert _build.build_version() == "0+unknown"


@pytest.mark.parametrize(("arguments", "path"), [([], None), (["a.npy"], Path("a.npy"))])
def test_demo_gets_the_file_and_sets_the_exit_status(monkeypatch, arguments, path):
    calls = []
    monkeypatch.setattr(_demo, "main", lambda file: calls.append(file) or 3)
    assert main(["demo", *arguments]) == 3
    assert calls == [path]


@pytest.mark.parametrize("arguments", [[], ["unknown"]])
def test_usage(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "usage: python -m gpuarr" in capsys.readouterr().err
