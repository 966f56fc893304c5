"""Choosing and embedding the headers that NVRTC reads."""

from pathlib import Path

import pytest

from toolchain.errors import BuildError
from toolchain.portable_headers import ROOTS, portable_headers

SOURCE_DIR = Path(__file__).parents[2] / "cuda_src"
DECLARATION = "backend/compiler/embedded_headers.hpp"
EMBEDDING = {"embed the portable headers", "compile embedded_headers.cpp", "archive"}


def test_every_named_root_exists():
    assert [root for root in ROOTS if "*" not in root and not (SOURCE_DIR / root).exists()] == []


def test_roots_bring_what_they_include_and_nothing_else(project):
    project.write("cuda_src/ops/operation.hpp", '#include <math.h>\n#include "core/a.hpp"\n')
    project.write("cuda_src/core/a.hpp", '  # include "core/b.hpp"\n// #include "core/gone.hpp"\n')
    project.write("cuda_src/core/b.hpp", '#include "core/a.hpp"\n')
    project.write("cuda_src/backend/cuda/compiled/map.cuh", "")
    project.write("cuda_src/backend/cuda/compiled/.#map.cuh", "")
    source_dir = project.root / "cuda_src"
    assert [str(path.relative_to(source_dir)) for path in portable_headers(source_dir)] == [
        "backend/cuda/compiled/map.cuh",
        "core/a.hpp",
        "core/b.hpp",
        "ops/operation.hpp",
    ]


def test_include_that_nvrtc_would_not_find_is_named(project):
    project.write("cuda_src/ops/operation.hpp", '#include "cast.hpp"\n')
    project.write("cuda_src/ops/cast.hpp", "")
    with pytest.raises(BuildError, match=r'operation\.hpp includes "cast\.hpp"'):
        portable_headers(project.root / "cuda_src")


def test_headers_are_embedded_exactly_and_rebuilt_by_content(project):
    project.write(f"cuda_src/{DECLARATION}", (SOURCE_DIR / DECLARATION).read_text())
    project.write("cuda_src/ops/operation.hpp", '#include "core/odd.hpp"\n')
    project.write("cuda_src/core/odd.hpp", "")
    assert project.build("build_nvcc") >= EMBEDDING

    project.write("cuda_src/core/odd.hpp", "")
    project.write("cuda_src/core/unused.hpp", "// Not included.\n")
    assert project.build("build_nvcc") == set()

    project.write("cuda_src/backend/cuda/compiled/map.cuh", "")
    assert project.build("build_nvcc") == EMBEDDING

    odd = '// "{}" \\\n\t1 ??/ )" \N{GREEK SMALL LETTER PI}2\r\n'.encode()
    (project.root / "cuda_src/core/odd.hpp").write_bytes(odd)
    assert project.build("build_nvcc") == EMBEDDING
    (library,) = project.root.glob("build/**/libgpuarr.a")
    assert b"\0" + odd + b"\0" in library.read_bytes()
