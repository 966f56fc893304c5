#pragma once

// The math library, under one name for every compiler. Portable; see Note [Portable headers].

#if !defined(__CUDACC_RTC__)
#include <math.h>  // NVRTC declares these functions by itself
#endif

#include "core/element.hpp"

namespace gpuarr::math {

using ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign, ::cos,
    ::cosh, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmod, ::frexp, ::ldexp, ::log,
    ::log10, ::log1p, ::log2, ::pow, ::rint, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::trunc;

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kLn2 = 0.69314718055994530942;
inline constexpr double kLog2E = 1.44269504088896340736;
inline constexpr double kLog10E = 0.43429448190325182765;

template <class T>
struct Limits;

template <>
struct Limits<Half> {
  static constexpr uint16_t kInfinityBits = 0x7c00;
};

template <>
struct Limits<float> {
  static constexpr uint32_t kInfinityBits = 0x7f800000;
  static constexpr float kEpsilon = 0x1p-23F;
  static constexpr float kSmallestNormal = 0x1p-126F;
  static constexpr float kLargest = 0x1.fffffep127F;
  static constexpr float kLargestExpArgument = 88;
};

template <>
struct Limits<double> {
  static constexpr uint64_t kInfinityBits = 0x7ff0000000000000;
  static constexpr double kEpsilon = 0x1p-52;
  static constexpr double kSmallestNormal = 0x1p-1022;
  static constexpr double kLargest = 0x1.fffffffffffffp1023;
  static constexpr double kLargestExpArgument = 709;
};

template <class T>
using Bits = UnsignedOfSize<sizeof(T)>;

template <class T>
inline constexpr Bits<T> kSignBit = Bits<T>{1} << (8 * sizeof(T) - 1);

template <Floating T>
GA_INLINE T infinity() {
  return bit_cast<T>(Bits<T>{Limits<T>::kInfinityBits});
}

template <Floating T>
GA_INLINE T quiet_nan() {
  constexpr Bits<T> kInfinity = Limits<T>::kInfinityBits;
  return bit_cast<T>(static_cast<Bits<T>>(kInfinity | (kInfinity >> 1)));
}

template <Floating T>
GA_INLINE bool sign_bit(T x) {
  return (bit_cast<Bits<T>>(x) & kSignBit<T>) != 0;
}

// These three take any element type.

template <class T>
GA_INLINE bool is_nan(T x) {
  if constexpr (ComplexFloating<T>) {
    return is_nan(x.real) || is_nan(x.imag);
  } else if constexpr (is_same<T, Half>) {
    return is_nan(to_float(x));
  } else {
    return x != x;  // NOLINT(misc-redundant-expression)
  }
}

template <class T>
GA_INLINE bool is_infinite(T x) {
  if constexpr (ComplexFloating<T>) {
    return is_infinite(x.real) || is_infinite(x.imag);
  } else if constexpr (Floating<T>) {
    return (bit_cast<Bits<T>>(x) & (kSignBit<T> - 1)) == Limits<T>::kInfinityBits;
  } else {
    return false;
  }
}

template <class T>
GA_INLINE bool is_finite(T x) {
  return !is_nan(x) && !is_infinite(x);
}

// A step of Newton's method, with the squares' rounding errors taken into account.
template <Floating T>
GA_INLINE T refined_hypot(T length, T longer, T shorter) {
  constexpr T kLargest = sizeof(T) == 4 ? 0x1p40 : 0x1p400;  // for which those errors are exact
  if (!(length < kLargest && length > 1 / kLargest)) return length;
  const T square = length * length;
  const T longer_square = longer * longer;
  const T errors = fma(longer, longer, -longer_square) - fma(length, length, -square);
  return length + (fma(shorter, shorter, longer_square - square) + errors) / (2 * length);
}

// CUDA's is off by an ulp or two. That puts a pixel at a whole distance into the wrong ring, so it
// is refined. It also overflows even for hypot(largest, 1), so an overflow is checked by adding to
// the longer side what the shorter contributes, which may round to nothing.
template <Floating T>
GA_INLINE T hypot(T a, T b) {
  const T longer = greater(fabs(a), fabs(b));
  const T shorter = lesser(fabs(a), fabs(b));
#ifdef __CUDA_ARCH__
  const T length = refined_hypot(::hypot(a, b), longer, shorter);
#else
  const T length = ::hypot(a, b);
#endif
  if (!is_infinite(length) || is_infinite(a) || is_infinite(b)) return length;
  const T ratio = shorter / longer;
  return longer + shorter * ratio / (1 + sqrt(1 + ratio * ratio));
}

}  // namespace gpuarr::math
