#pragma once

// The portable headers, as text. toolchain/portable_headers.py chooses them, and the build writes
// the definition.

#include <span>

namespace gpuarr::compiler {

struct EmbeddedHeader {
  const char* name;  // its path under cuda_src/
  const char* text;
};

std::span<const EmbeddedHeader> embedded_headers();

}  // namespace gpuarr::compiler
