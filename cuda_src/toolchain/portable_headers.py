"""Chooses the headers that NVRTC may include, and plans the source file that embeds them."""

import re
import sys
from pathlib import Path

from .errors import BuildError
from .step import Step, Tool

# Patterns under cuda_src/. These headers are embedded with all that they include.
ROOTS = (
    "ops/formula_prelude.hpp",
    "ops/operation.hpp",
    "ops/reducers/extrema.hpp",
    "ops/reducers/position.hpp",
    "ops/reducers/product.hpp",
    "ops/reducers/sum.hpp",
    "ops/reducers/variance.hpp",
    "backend/cuda/reduce/columns.cuh",
    "backend/cuda/reduce/rows.cuh",
    "backend/cuda/compiled/[!.]*.cuh",
)

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"]+)"', re.MULTILINE)


def portable_headers(source_dir: Path) -> list[Path]:
    """Return the roots and whatever they include, in a fixed order."""
    found: set[Path] = set()
    unread = [path for pattern in ROOTS for path in source_dir.glob(pattern)]
    while unread:
        if (header := unread.pop()) in found:
            continue
        found.add(header)
        for name in _INCLUDE.findall(header.read_text(encoding="utf-8")):
            if not (source_dir / name).is_file():
                raise BuildError(
                    f'{header} includes "{name}". NVRTC reads that header, so it must name others '
                    f"by their paths under {source_dir}/."
                )
            unread.append(source_dir / name)
    return sorted(found)


def embedding_step(source_dir: Path, headers: list[Path]) -> Step:
    """Plan the writing of the C++ file that defines `embedded_headers`."""
    script = source_dir / "toolchain" / "embedder.py"
    embedder = Tool(
        "embedder", (sys.executable, "-I", str(script)), movable={"python": Path(sys.executable)}
    )
    output = embedder.output_dir / "embedded_headers.cpp"
    names = (header.relative_to(source_dir).as_posix() for header in headers)
    return Step(
        label="embed the portable headers",
        tool=embedder,
        arguments=(str(output), str(source_dir), *names),
        inputs=(script, *headers),
        output=output,
    )
