#pragma once

// Keeping what is nonzero. The size of a result depends on values, so each of these waits.

#include <vector>

#include "array/array.hpp"

namespace gpuarr {

// The elements where `mask`, which is boolean and of the same shape, is true, in C order.
Array compact(const Array& array, const Array& mask);

// `array[mask] = values`, where those are a vector of the array's dtype with an element for each.
void spread(const Array& array, const Array& mask, const Array& values);

Array flat_nonzero(const Array& array);
// A row of coordinates for each element, stored by columns. `nonzero` gives views of those.
Array argwhere(const Array& array);
std::vector<Array> nonzero(const Array& array);

// The coordinates of positions, which are not negative, that count through `shape` in C order.
std::vector<Array> unravel(const Array& positions, const Dims& shape);

}  // namespace gpuarr
