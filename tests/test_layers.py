"""The folders of the C++ core depend on each other in one direction."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.no_device

SOURCE_DIR = Path(__file__).parents[1] / "cuda_src"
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
