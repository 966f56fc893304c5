#pragma once

#include "array/array.hpp"
#include "core/scalar.hpp"

namespace gpuarr {

// Read-only zeros in the shape of `prototype`, which take the memory of one element.
Array constant_zeros_like(const Array& prototype);

// `count` elements that start with `first` and `second`, which have the array's dtype, and go on
// by the difference of the two. That is how NumPy defines the values of `arange`.
Array arange(int64_t count, const Scalar& first, const Scalar& second, Device device);

// Ones on the diagonal that lies `diagonal` places above the main one, and zeros elsewhere.
Array eye(int64_t rows, int64_t columns, int64_t diagonal, DType dtype, Order order, Device device);

}  // namespace gpuarr
