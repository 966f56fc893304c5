#pragma once

#include "core/shape.hpp"

namespace gpuarr {

// Widens `shape` to the shape that it and `other` broadcast to; false if there is none.
[[nodiscard]] bool broadcast_with(Dims& shape, const Dims& other);

bool broadcasts_to(const Dims& shape, const Dims& target);

// The strides that show an array as `ndim` axes, aligned at the last: zero along each axis that it
// lacks or that has length one.
Dims broadcast_strides(const Dims& shape, const Dims& strides, size_t ndim);

}  // namespace gpuarr
