#pragma once

#include "array/array.hpp"

namespace gpuarr {

// Both take host memory that holds the elements densely, in `axis_order`, and are done with it on
// return. An array that is not stored that way goes through a dense copy on its device.
void copy_from_host(const Array& destination, const void* source, const Dims& axis_order);
void copy_to_host(const Array& source, void* destination, const Dims& axis_order);

// A copy on `device` with the same memory order; `array` itself if it is there already.
Array to_device(const Array& array, Device device);

}  // namespace gpuarr
