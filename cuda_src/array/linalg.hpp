#pragma once

// cuSOLVER's routines for stacks of matrices, which lie along the last two axes and may be stored
// in any way. The callers check shapes and values, and pass nothing empty. The dtype is float32,
// float64 or complex. No operand is overwritten, and matrices come back stored by columns.
// Functions that can raise LinAlgError wait for the device.

#include <vector>

#include "array/array.hpp"

namespace gpuarr::linalg {

// The LU factors, and the pivots, which count from 1. A singular matrix is no error.
std::vector<Array> lu_factors(const Array& a);
// `a` and `b` have the same dtype, and stacks of one shape.
Array solve(const Array& a, const Array& b);

// The factor in the lower triangle, where the rest is arbitrary, and each matrix's status, which is
// zero if it is positive definite. Nothing is waited for.
std::vector<Array> cholesky_factor(const Array& a);

// Householder's reflectors below the diagonal with R on and above it, and their scales.
std::vector<Array> qr_factors(const Array& a);
// Q, in the shape of `reflectors`, whose first columns are those that `qr_factors` gave.
Array product_of_reflectors(const Array& reflectors, const Array& scales);

// The values, and if asked for the vectors. Both triangles of `a` must be filled.
std::vector<Array> hermitian_spectrum(const Array& a, bool vectors);
// As above; see `vendor::geev` for how the vectors are packed.
std::vector<Array> general_spectrum(const Array& a, bool vectors);
// The values, and if asked for U and Vh.
std::vector<Array> singular_spectrum(const Array& a, bool vectors, bool full_matrices);

}  // namespace gpuarr::linalg
