#pragma once

// Views that rearrange axes or reinterpret elements. None of them touches memory, so none
// resumes a paused array.

#include "array/array.hpp"

namespace gpuarr {

// Without `axes`, reverses them.
Array transpose(const Array& array);
Array transpose(const Array& array, const Dims& axes);
Array matrix_transpose(const Array& array);
Array swapaxes(const Array& array, int64_t first, int64_t second);
Array moveaxis(const Array& array, const Dims& sources, const Dims& destinations);

// Without `axes`, drops every axis of length 1.
Array squeeze(const Array& array);
Array squeeze(const Array& array, const Dims& axes);
// `axes` are positions in the result.
Array expand_dims(const Array& array, const Dims& axes);

// Read-only. The two axes make way for a last one, `offset` places above their main diagonal.
Array diagonal(const Array& array, int64_t offset, int64_t first, int64_t second);

Array real_part(const Array& array);
// Refuses an array that is not complex.
Array imaginary_part(const Array& array);

// The same bytes as another dtype. If the sizes differ, the last axis makes up for it.
Array reinterpret(const Array& array, DType dtype);

// From the same first element. Refuses a view that is not aligned, or that leaves the storage.
Array with_strides(const Array& array, const Dims& shape, const Dims& strides);

// The first and last `count` positions of each axis. An axis longer than `2 * count` becomes two,
// of lengths 2 and `count`, so that one view holds all the corners.
Array edges(const Array& array, int64_t count);

// Whether another array, or another library, sees the same storage. This one may wait for a lock.
bool has_other_views(const Array& array);

// False only if the two certainly have no byte in common.
bool may_share_memory(const Array& a, const Array& b);

}  // namespace gpuarr
