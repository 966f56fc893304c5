#pragma once

// The parts of floating-point numbers: classes, signs, neighbours, exponents and whole parts.
// Portable; see Note [Portable headers].

#include "ops/cast.hpp"
#include "ops/pair.hpp"
#include "ops/real.hpp"

namespace gpuarr::functors {

template <class T>
GA_INLINE bool isnan(T x) {
  return math::is_nan(x);
}

template <class T>
GA_INLINE bool isinf(T x) {
  return math::is_infinite(x);
}

template <class T>
GA_INLINE bool isfinite(T x) {
  return math::is_finite(x);
}

template <class T>
GA_INLINE bool signbit(T x) {
  return math::sign_bit(x);
}

template <class T>
GA_INLINE T fabs(T x) {
  return math::fabs(x);
}

// On the bits, since a GPU drops the sign of a NaN when it widens a Half.
template <class T>
GA_INLINE T copysign(T a, T b) {
  using Bits = math::Bits<T>;
  constexpr Bits kSign = math::kSignBit<T>;
  return bit_cast<T>(static_cast<Bits>((bit_cast<Bits>(a) & ~kSign) | (bit_cast<Bits>(b) & kSign)));
}

template <class T>
GA_INLINE T heaviside(T x, T at_zero) {
  if (math::is_nan(x)) return x;
  return x == 0 ? at_zero : static_cast<T>(x > 0);
}

template <class T>
using AtLeastFloat = Conditional<is_same<T, Half>, float, T>;

template <class T>
GA_INLINE T nextafter(T x, T towards) {
  using Bits = math::Bits<T>;
  const auto from = cast<AtLeastFloat<T>>(x);
  const auto to = cast<AtLeastFloat<T>>(towards);
  if (math::is_nan(from) || math::is_nan(to)) return math::quiet_nan<T>();
  if (from == to) return towards;
  if (from == 0) return bit_cast<T>(static_cast<Bits>(to < 0 ? math::kSignBit<T> + 1 : 1));
  // Floats of one sign are ordered as their bits are.
  const auto bits = bit_cast<Bits>(x);
  return bit_cast<T>(static_cast<Bits>((from < to) == (from > 0) ? bits + 1 : bits - 1));
}

template <class T>
GA_INLINE T spacing(T x) {
  using Wide = AtLeastFloat<T>;
  if (!math::is_finite(x)) return math::quiet_nan<T>();
  // NumPy steps away from zero, except in float16, where it always steps up.
  const bool downwards = !is_same<T, Half> && cast<Wide>(x) < 0;
  const T next =
      nextafter(x, cast<T>(downwards ? -math::infinity<Wide>() : math::infinity<Wide>()));
  return cast<T>(cast<Wide>(next) - cast<Wide>(x));
}

template <class T>
GA_INLINE T ldexp(T x, int64_t exponent) {
  // Far enough to take any finite number to zero or to infinity.
  constexpr int64_t kReach = 4096;
  if (exponent < -kReach) exponent = -kReach;
  return math::ldexp(x, static_cast<int>(exponent < kReach ? exponent : kReach));
}

template <class T>
GA_INLINE Pair<T, int32_t> frexp(T x) {
  if (!math::is_finite(x)) return {x, 0};
  int exponent = 0;
  const T mantissa = math::frexp(x, &exponent);
  return {mantissa, exponent};
}

template <class T>
GA_INLINE Pair<T, T> modf(T x) {
  const T whole = math::trunc(x);
  return {math::copysign(math::is_infinite(x) ? T{0} : x - whole, x), whole};
}

template <class T>
GA_INLINE T floor(T x) {
  if constexpr (Floating<T>) x = math::floor(x);
  return x;
}

template <class T>
GA_INLINE T ceil(T x) {
  if constexpr (Floating<T>) x = math::ceil(x);
  return x;
}

template <class T>
GA_INLINE T trunc(T x) {
  if constexpr (Floating<T>) x = math::trunc(x);
  return x;
}

template <class T>
GA_INLINE T rint(T x) {
  if constexpr (ComplexFloating<T>) {
    return {math::rint(x.real), math::rint(x.imag)};
  } else {
    return math::rint(x);
  }
}

}  // namespace gpuarr::functors
