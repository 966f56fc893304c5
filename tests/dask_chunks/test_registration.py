"""A program needs no call to make Dask know our array, and no Dask to use gpuarr."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import gpuarr as ga
from processes import run_python

pytestmark = pytest.mark.no_device

ROOT = Path(ga.__file__).parents[1]

USE = """
import sys
x = gpuarr.ones(1000)
assert type((dask.array.ones(1000) + x).compute()) is gpuarr.ndarray
assert sys.modules["dask.sizeof"].sizeof(x) == 8000
assert distributed.protocol.serialize(x)[0]["serializer"] == "dask"
with dask.config.set({"array.backend": "gpuarr"}):
    assert type(dask.array.ones(3).compute()) is gpuarr.ndarray
print("ok")
"""


def output_of(code, *folders):
    """Unlike `run_python`, this does not import gpuarr first."""
    path = os.pathsep.join([*map(str, folders), *sys.path])
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": path, "GPUARR_DEVICE": "cpu"},
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@pytest.fixture
def installed(tmp_path):
    """A folder that declares the project's entry points, as installing it would."""
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    record = tmp_path / "gpuarr-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: gpuarr\nVersion: 0\n")
    sections = [f"[{group}]\ngpuarr = {points['gpuarr']}\n" for group, points in groups.items()]
    (record / "entry_points.txt").write_text("".join(sections))
    return tmp_path


def test_gpuarr_does_not_import_dask():
    code = "import gpuarr.dask, sys\nprint({'dask', 'distributed'} & set(sys.modules))"
    assert run_python(code).stdout.strip() == "set()"


def test_the_submodule_says_that_it_must_be_imported():
    code = "try:\n    ga.dask\nexcept AttributeError as error:\n    print(error)"
    assert "Import gpuarr.dask first" in run_python(code).stdout


@pytest.mark.parametrize(
    "order",
    [
        "gpuarr, dask.array, distributed",
        "dask.array, distributed, gpuarr",
        "distributed, gpuarr, dask.array",
    ],
)
def test_any_order_of_imports(order):
    assert output_of(f"import {order}\n{USE}") == "ok"


def test_the_entry_point_gives_the_back_end(installed):
    code = """
import importlib.metadata, dask.array.backends
(point,) = importlib.metadata.entry_points(group="dask.array.backends", name="gpuarr")
backend = dask.array.backends.array_creation_dispatch.register_backend("gpuarr", point.load()())
print(repr(backend.ones(3).compute().device))
"""
    assert output_of(code, installed) == "<device cpu>"


def test_the_cluster_says_what_to_install():
    code = """
import sys
sys.modules["distributed"] = None
from gpuarr.dask import local_cluster
try:
    local_cluster()
except ImportError as error:
    print(error)
"""
    assert 'pip install "gpuarr[dask]"' in run_python(code).stdout
