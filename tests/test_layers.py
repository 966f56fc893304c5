"""The C++ core and the Python modules depend on each other in one direction."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.no_device

ROOT = Path(__file__).parents[1]
SOURCE_DIR = ROOT / "cuda_src"
LAYERS = ["core", "ops", "backend", "memory", "array"]


def includes(folder):
    paths = [path for path in (SOURCE_DIR / folder).rglob("[!.]*") if path.is_file()]
    assert paths
    for path in paths:
        for header in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
            yield path.relative_to(SOURCE_DIR).as_posix(), header


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_uses_none_below_it_and_no_python(layer):
    forbidden = (*(f"{name}/" for name in LAYERS[LAYERS.index(layer) + 1 :]), "Python", "numpy/")
    assert [each for each in includes(layer) if each[1].startswith(forbidden)] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_only_the_cuda_back_end_knows_cuda(layer):
    outside = [each for each in includes(layer) if not each[0].startswith("backend/cuda/")]
    assert [each for each in outside if each[1].startswith(("cuda", "cub/", "backend/cuda/"))] == []


def test_no_headers_include_each_other():
    graph = graphlib.TopologicalSorter()
    for layer in LAYERS:
        for path, header in includes(layer):
            graph.add(path, header)
    graph.prepare()  # raises with the cycle


def imports(path, modules):
    """Those at the top. One inside a function is how a lower module calls back a higher one."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in modules else node.module


def test_no_modules_import_each_other():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "gpuarr").rglob("*.py")
    }
    modules = {*paths, "gpuarr._core"}
    graph = {name: set(imports(path, modules)) for name, path in paths.items()}
    assert "gpuarr._core" in graph["gpuarr"]
    graphlib.TopologicalSorter(graph).prepare()  # raises with the cycle
