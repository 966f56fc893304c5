import os
import subprocess
import sys
from pathlib import Path

import pytest

import gpuarr as ga

PREAMBLE = """
import os, signal, sys, threading, time
from pathlib import Path
import gpuarr as ga
from gpuarr._core import compile_kernel, counter_values, wait_for_compilations

def kernel(number):
    return f"__global__ void fill(int* x) {{ *x = {number}; }}", "fill"

def compilations():
    return counter_values()["compilations"]

def failure(*source):
    try:
        compile_kernel(*source)
    except RuntimeError as error:
        return str(error)

SLOW_KERNEL = (
    '#include "backend/cuda/reduce/rows.cuh"\\n#include "ops/reducers/sum.hpp"\\n'
    "using namespace gpuarr;",
    "cuda::reduce_rows<reducers::FloatSum<float, false>, cuda::StoredLoader<float>>",
)

def await_compilation(count=1):
    while compilations() < count:
        time.sleep(0.001)
"""


class Python:
    """Runs code in new processes, which know the names in PREAMBLE and share the test's cache."""

    def start(self, code, **variables):
        # Python warns of every fork in a process with threads.
        warnings = ["-W", "always", "-W", "ignore::DeprecationWarning"]
        return subprocess.Popen(
            [sys.executable, *warnings, "-c", PREAMBLE + code],
            cwd=Path(ga.__file__).parents[1],
            env=os.environ | {"GPUARR_JIT": "background"} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def finish(self, process):
        """Return the lines of output, warnings included, of a process that must succeed."""
        try:
            output, _ = process.communicate(timeout=120)
        finally:
            process.kill()
        assert process.returncode == 0, output
        return output.splitlines()

    def run(self, code, **variables):
        return self.finish(self.start(code, **variables))


@pytest.fixture
def python(kernels):
    return Python()


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """The folder of an empty cache's entries, which does not exist yet."""
    root = tmp_path / "caches" / "gpuarr"
    monkeypatch.setenv("GPUARR_CACHE_DIR", str(root))
    monkeypatch.setattr(ga.config, "cache_dir", root)
    return root / f"kernels-{os.geteuid()}"


@pytest.fixture
def nvrtc(kernels, monkeypatch):
    """NVRTC's status, with the compiler switched on and idle."""
    status = ga._core.nvrtc_status()
    if status["problem"]:
        pytest.skip(status["problem"])
    monkeypatch.setattr(ga.config, "jit", "background")
    ga._core.wait_for_compilations()
    return status
