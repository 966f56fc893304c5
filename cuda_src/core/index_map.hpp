#pragma once

// Portable; see Note [Portable headers].

#include "core/divisor.hpp"

namespace gpuarr {

// Turns a flat index into the sum of its coordinates times their strides.
struct IndexMap {
  static constexpr int kMaxRank = 6;
  // Of every axis but the slowest, so that two coordinates can be added in 32 bits.
  static constexpr int64_t kMaxLength = int64_t{1} << 31;

  struct Axis {
    Divisor length;
    int64_t stride = 0;
  };

  struct Place {
    int64_t offset;
    int64_t run;  // how many indices, from this one on, differ in the fastest coordinate alone
  };

  int rank = 1;
  Axis axes[kMaxRank];  // fastest first

  GA_INLINE Place locate(int64_t index) const {
    if (rank == 1) return {index * axes[0].stride, axes[0].length.value() - index};
    int64_t rest = axes[0].length.divide(index);
    const int64_t fastest = index - rest * axes[0].length.value();
    int64_t offset = fastest * axes[0].stride;
    GA_NO_UNROLL
    for (int axis = 1; axis < rank - 1; ++axis) {
      const int64_t slower = axes[axis].length.divide(rest);
      offset += (rest - slower * axes[axis].length.value()) * axes[axis].stride;
      rest = slower;
    }
    return {offset + rest * axes[rank - 1].stride, axes[0].length.value() - fastest};
  }
};

}  // namespace gpuarr
