#pragma once

#include "core/shape.hpp"

namespace gpuarr {

// Where a view's elements are. Addresses, not storages, are compared, since memory that another
// library lends can sit behind two storages.
struct Footprint {
  uint64_t address;
  int64_t itemsize;
  const Dims& shape;
  const Dims& strides;
};

// False only if the two share no byte. Tells apart separate ranges, and interleaved views such as
// `a[::2]` and `a[1::2]`; the exact question is NP-hard, and a false alarm costs only a copy.
bool may_overlap(const Footprint& a, const Footprint& b);

// False only if no two of its elements share a byte.
bool may_overlap_itself(const Footprint& view);

// Whether each element of `output` lies exactly on the element of `input` that is broadcast to it,
// and on no other. An elementwise operation may then work in place.
bool coincides(const Footprint& input, const Footprint& output);

}  // namespace gpuarr
