#pragma once

#include <string>
#include <string_view>

#include "core/portable.hpp"

namespace gpuarr::compiler {

inline constexpr size_t kDigestLength = 64;

// SHA-256, as kDigestLength lower-case hexadecimal digits.
std::string sha256(std::string_view message);

}  // namespace gpuarr::compiler
