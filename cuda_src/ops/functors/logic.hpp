#pragma once

// Truth values and bits.
// Portable; see Note [Portable headers].

#include "ops/cast.hpp"
#include "ops/functors/division.hpp"

namespace gpuarr::functors {

template <class T>
GA_INLINE bool logical_and(T a, T b) {
  return cast<bool>(a) && cast<bool>(b);
}

template <class T>
GA_INLINE bool logical_or(T a, T b) {
  return cast<bool>(a) || cast<bool>(b);
}

template <class T>
GA_INLINE bool logical_xor(T a, T b) {
  return cast<bool>(a) != cast<bool>(b);
}

template <class T>
GA_INLINE bool logical_not(T x) {
  return !cast<bool>(x);
}

template <class T>
GA_INLINE T bitwise_and(T a, T b) {
  return static_cast<T>(a & b);
}

template <class T>
GA_INLINE T bitwise_or(T a, T b) {
  return static_cast<T>(a | b);
}

template <class T>
GA_INLINE T bitwise_xor(T a, T b) {
  return static_cast<T>(a ^ b);
}

template <class T>
GA_INLINE T invert(T x) {
  if constexpr (Boolean<T>) {
    return !x;
  } else {
    return static_cast<T>(~x);
  }
}

// A count that is negative or too large, which hardware treats in different ways, shifts every bit
// out.
template <Integer T>
GA_INLINE bool keeps_some_bits(T count) {
  return static_cast<math::Bits<T>>(count) < 8 * sizeof(T);
}

template <class T>
GA_INLINE T left_shift(T x, T count) {
  return keeps_some_bits(count) ? static_cast<T>(static_cast<Wrapping<T>>(x) << count) : T{0};
}

template <class T>
GA_INLINE T right_shift(T x, T count) {
  if (keeps_some_bits(count)) return static_cast<T>(x >> count);
  return SignedInteger<T> ? static_cast<T>(x >> (8 * sizeof(T) - 1)) : T{0};
}

template <class T>
GA_INLINE uint8_t bitwise_count(T x) {
  const uint64_t bits = unsigned_magnitude(x);
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

}  // namespace gpuarr::functors
