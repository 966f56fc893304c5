#pragma once

// Portable; see Note [Portable headers].

#include "core/portable.hpp"

namespace gpuarr {

// Divides by a number known before the launch, with one multiplication and a shift. A GPU has no
// integer divider, and its 64-bit division routine costs about a hundred instructions.
class Divisor {
 public:
  Divisor() = default;

#ifndef __CUDACC_RTC__
  explicit Divisor(int64_t divisor) : divisor_(divisor) {
    while ((uint64_t{1} << shift_) < static_cast<uint64_t>(divisor)) ++shift_;
    // The reciprocal, rounded up, has 65 bits. The top one is always set and `divide` adds it.
    const uint64_t excess = (uint64_t{1} << shift_) - divisor;
    multiplier_ = static_cast<uint64_t>((static_cast<__uint128_t>(excess) << 64) / divisor) + 1;
  }
#endif

  GA_INLINE int64_t value() const { return divisor_; }

  // `dividend` must not be negative.
  GA_INLINE int64_t divide(int64_t dividend) const {
    const auto n = static_cast<uint64_t>(dividend);
#ifdef __CUDA_ARCH__
    const uint64_t high = __umul64hi(n, multiplier_);
#else
    const auto high = static_cast<uint64_t>((static_cast<__uint128_t>(n) * multiplier_) >> 64);
#endif
    return static_cast<int64_t>((high + n) >> shift_);
  }

  // For a divisor and a dividend below 2^31, in a third of the instructions.
  GA_INLINE uint32_t divide_narrow(uint32_t dividend) const {
    const auto multiplier = static_cast<uint32_t>(multiplier_ >> 32) + 1;
    const auto high = static_cast<uint32_t>((uint64_t{dividend} * multiplier) >> 32);
    return (high + dividend) >> shift_;
  }

 private:
  int64_t divisor_ = 1;
  uint64_t multiplier_ = 1;
  uint32_t shift_ = 0;
};

}  // namespace gpuarr
