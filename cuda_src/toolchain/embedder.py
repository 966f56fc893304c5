"""A program that writes headers into a C++ file: embedder.py OUTPUT SOURCE_DIR NAME..."""

import sys
from collections.abc import Iterable
from pathlib import Path

_TEMPLATE = """\
// Written by the build from the portable headers.

#include "backend/compiler/embedded_headers.hpp"

namespace gpuarr::compiler {{

std::span<const EmbeddedHeader> embedded_headers() {{
  static constexpr EmbeddedHeader kHeaders[] = {{
{rows}
  }};
  return kHeaders;
}}

}}  // namespace gpuarr::compiler
"""


def _literal(text: bytes) -> str:
    """Spell bytes in C++. Octal escapes end by themselves, and "?" could start a trigraph."""
    characters = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"?\\' else f"\\{byte:03o}" for byte in text
    )
    return f'"{"".join(characters)}"'


def _definition(source_dir: Path, names: Iterable[str]) -> str:
    rows = (
        f"    {{{_literal(name.encode())}, {_literal((source_dir / name).read_bytes())}}},"
        for name in names
    )
    return _TEMPLATE.format(rows="\n".join(rows))


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(_definition(Path(sys.argv[2]), sys.argv[3:]), encoding="ascii")
