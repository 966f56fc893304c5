#pragma once

#include "array/array.hpp"

namespace gpuarr {

// A read-only view that repeats `array` to fill `shape`.
Array broadcast_to(const Array& array, const Dims& shape);

}  // namespace gpuarr
