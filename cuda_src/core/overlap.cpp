#include "core/overlap.hpp"

#include <cstdlib>
#include <numeric>

#include "core/broadcast.hpp"

namespace gpuarr {
namespace {

struct ByteRange {
  uint64_t begin;
  uint64_t end;
};

ByteRange byte_range(const Footprint& view) {
  ByteRange range{view.address, view.address + view.itemsize};
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 0) return {0, 0};
    const int64_t reach = (view.shape[axis] - 1) * view.strides[axis];
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

// The largest number that divides the distance between any two elements; zero if there is one.
int64_t period(const Footprint& view) {
  int64_t divisor = 0;
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] > 1) divisor = std::gcd(divisor, view.strides[axis]);
  }
  return divisor;
}

}  // namespace

bool may_overlap(const Footprint& a, const Footprint& b) {
  const ByteRange first = byte_range(a);
  const ByteRange second = byte_range(b);
  if (first.end <= second.begin || second.end <= first.begin) return false;
  const int64_t common = std::gcd(period(a), period(b));
  if (common == 0) return true;
  const int64_t lag = (static_cast<int64_t>(b.address - a.address) % common + common) % common;
  return lag < a.itemsize || common - lag < b.itemsize;
}

bool may_overlap_itself(const Footprint& view) {
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    const int64_t step = std::abs(view.strides[axis]);
    int64_t faster_bytes = view.itemsize;
    for (size_t other = 0; other < view.shape.size(); ++other) {
      const int64_t own = std::abs(view.strides[other]);
      if (other != axis && own <= step) faster_bytes += (view.shape[other] - 1) * own;
    }
    if (view.shape[axis] > 1 && step < faster_bytes) return true;
  }
  return false;
}

bool coincides(const Footprint& input, const Footprint& output) {
  if (input.address != output.address || input.itemsize != output.itemsize) return false;
  const Dims strides = broadcast_strides(input.shape, input.strides, output.shape.size());
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (output.shape[axis] == 1) continue;
    if (strides[axis] == 0 || strides[axis] != output.strides[axis]) return false;
  }
  return true;
}

}  // namespace gpuarr
