#pragma once

// Copies between evenly spaced elements and adjacent ones, which do not overlap them.

#include <cstddef>

#include "core/portable.hpp"

namespace gpuarr::cpu {

// A stride of 0 repeats one element.
void gather_run(const std::byte* first, int64_t stride, int64_t itemsize, int64_t count,
                std::byte* values);

void scatter_run(std::byte* first, int64_t stride, int64_t itemsize, int64_t count,
                 const std::byte* values);

}  // namespace gpuarr::cpu
