#pragma once

#include <span>

#include "core/shape.hpp"

namespace gpuarr {

// Widens `shape` to the shape that it and `other` broadcast to; false if there is none.
[[nodiscard]] bool broadcast_with(Dims& shape, const Dims& other);

[[noreturn]] void refuse_to_broadcast(std::span<const Dims> shapes);

// The shape that all of `shapes` broadcast to. Throws if there is none.
Dims common_shape(std::span<const Dims> shapes);

bool broadcasts_to(const Dims& shape, const Dims& target);

// The strides that show an array as `ndim` axes, aligned at the last: zero along each axis that it
// lacks or that has length one.
Dims broadcast_strides(const Dims& shape, const Dims& strides, size_t ndim);

}  // namespace gpuarr
