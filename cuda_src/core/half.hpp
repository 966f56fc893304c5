#pragma once

// Portable; see Note [Portable headers].

#include "core/portable.hpp"

namespace gpuarr {

// IEEE binary16, for storage only: as in NumPy, arithmetic happens in float.
struct Half {
  uint16_t bits;
};

GA_INLINE float to_float(Half half) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half.bits));
  return value;
#else
  const uint32_t sign = uint32_t{half.bits & 0x8000U} << 16;
  const uint32_t shifted = uint32_t{half.bits & 0x7fffU} << 13;
  // One multiplication corrects the exponent's bias and normalises subnormals.
  const auto finite = bit_cast<uint32_t>(bit_cast<float>(shifted) * 0x1p112F);
  return bit_cast<float>(sign | (shifted >= 0x0f800000U ? shifted | 0x7f800000U : finite));
#endif
}

// Rounds once, to nearest even. Going through float would round twice.
GA_INLINE Half to_half(double value) {
#ifdef __CUDA_ARCH__
  Half half;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(half.bits) : "d"(value));
  return half;
#else
  const auto bits = bit_cast<uint64_t>(value);
  const uint64_t sign = (bits >> 48) & 0x8000U;
  const uint64_t magnitude_bits = bits & ~(uint64_t{1} << 63);
  const auto magnitude = bit_cast<double>(magnitude_bits);
  uint64_t result = 0x7e00;  // NaN, which fails every comparison below
  if (magnitude < 0x1p-14) {
    // Doubles near 2^28 are spaced like subnormal halves, so this addition does the rounding.
    result = bit_cast<uint64_t>(magnitude + 0x1p28) - bit_cast<uint64_t>(0x1p28);
  } else if (magnitude < 0x1p16) {
    const uint64_t just_under_half = (uint64_t{1} << 41) - 1;
    const uint64_t odd = (magnitude_bits >> 42) & 1U;
    result = ((magnitude_bits + just_under_half + odd) >> 42) - (uint64_t{1023 - 15} << 10);
  } else if (magnitude >= 0x1p16) {
    result = 0x7c00;
  }
  return {static_cast<uint16_t>(sign | result)};
#endif
}

GA_INLINE Half to_half(float value) {
#ifdef __CUDA_ARCH__
  Half half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
  return half;
#else
  return to_half(static_cast<double>(value));
#endif
}

}  // namespace gpuarr
