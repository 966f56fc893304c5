"""show_config and the command line."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gpuarr as ga
from gpuarr import _demo, _info, _libraries
from gpuarr.__main__ import main

H100 = {
    "name": "NVIDIA H100",
    "compute_capability": (9, 0),
    "total_bytes": 80 * 2**30,
    "runs_from_ptx": False,
    "problem": "",
}


@pytest.fixture
def report(monkeypatch, capsys):
    """Return what show_config prints on a machine in the given state, with spaces collapsed."""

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
    assert result.stdout.startswith("gpuarr ")
    for expected in ("Devices", "Host compiler", np.__version__, "usable"):
        assert expected in result.stdout
    assert result.stderr == ""


def test_working_gpu(report):
    assert report(gpus=[H100])[-4:] == [
        "CUDA runtime 12.9",
        "CUDA driver 13.1",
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


@pytest.mark.parametrize(("runtime", "differs"), [(12080, False), (12090, True), (0, False)])
def test_nvrtc_is_compared_with_nvcc(report, monkeypatch, runtime, differs):
    status = {"problem": "", "path": "/cuda/libnvrtc.so.12", "version": 12080}
    monkeypatch.setattr(_info, "nvrtc_status", lambda: status)
    lines = report(runtime_version=runtime)
    assert "NVRTC 12.8 in /cuda/libnvrtc.so.12" in lines
    assert any(line.startswith("differs from nvcc") for line in lines) == differs
    assert f"Kernel cache {ga.config.cache_dir}" in lines


def test_missing_nvrtc_gets_its_reason(report, monkeypatch):
    monkeypatch.setattr(_info, "nvrtc_status", lambda: {"problem": "it was not found"})
    assert "NVRTC unusable: it was not found" in report()


def test_missing_summary(report, monkeypatch, tmp_path):
    monkeypatch.setattr(_libraries.resources, "files", lambda package: tmp_path)
    assert "missing" in report()[0]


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
