#pragma once

// Conversions of scalars on the host. The results are never weak.

#include "core/scalar.hpp"

namespace gpuarr {

// Whether an integer dtype can hold a Python int.
bool fits(const Scalar& python_int, DType dtype);

// Like `astype`, except that a Python int must fit.
Scalar cast_scalar(const Scalar& scalar, DType dtype);

// The real part.
double to_double(const Scalar& scalar);

}  // namespace gpuarr
