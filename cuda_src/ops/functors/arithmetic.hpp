#pragma once

// Portable; see Note [Portable headers].

#include "ops/cast.hpp"
#include "ops/complex.hpp"

namespace gpuarr::functors {

// The type to compute in so that integers wrap round. Signed overflow is undefined, and narrow
// unsigned types would be promoted to signed int.
template <class T>
using Wrapping = Conditional<Integer<T>, Conditional<sizeof(T) == 8, uint64_t, uint32_t>, T>;

template <class T>
GA_INLINE T add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <class T>
GA_INLINE T subtract(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <class T>
GA_INLINE T multiply(T a, T b) {
  if constexpr (Boolean<T>) {
    return a && b;
  } else {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }
}

template <class T>
GA_INLINE T divide(T a, T b) {
  return a / b;
}

template <class T>
GA_INLINE T negative(T x) {
  return static_cast<T>(-static_cast<Wrapping<T>>(x));
}

template <class T>
GA_INLINE T positive(T x) {
  return x;
}

template <class T>
using RealOf =
    Conditional<ComplexFloating<T>, Conditional<is_same<T, Complex<float>>, float, double>, T>;

template <class T>
GA_INLINE RealOf<T> absolute(T x) {
  if constexpr (ComplexFloating<T>) {
    return math::hypot(x.real, x.imag);
  } else if constexpr (Floating<T>) {
    return math::fabs(x);
  } else if constexpr (SignedInteger<T>) {
    return x < 0 ? negative(x) : x;
  } else {
    return x;
  }
}

template <class T>
GA_INLINE T sign(T x) {
  if constexpr (ComplexFloating<T>) {
    using Real = RealOf<T>;
    const bool along_real = math::is_infinite(x.real);
    const bool along_imag = math::is_infinite(x.imag);
    if (along_real && !along_imag) return {math::copysign(Real{1}, x.real), 0};
    if (along_imag && !along_real) return {0, math::copysign(Real{1}, x.imag)};
    // The magnitude must neither overflow nor be subnormal.
    const Real size = math::fabs(x.real) + math::fabs(x.imag);
    if (size > math::Limits<Real>::kLargest / 2) x = x * static_cast<Real>(0.5);
    if (size < 2 * math::Limits<Real>::kSmallestNormal) x = x * static_cast<Real>(0x1p64);
    const Real magnitude = absolute(x);
    return magnitude == 0 ? T{0, 0} : T{x.real / magnitude, x.imag / magnitude};
  } else if constexpr (UnsignedInteger<T>) {
    return x != 0;
  } else {
    return math::is_nan(x) ? x : static_cast<T>(int{x > 0} - int{x < 0});
  }
}

template <class T>
GA_INLINE T conjugate(T x) {
  if constexpr (ComplexFloating<T>) x.imag = -x.imag;
  return x;
}

template <class T>
GA_INLINE T square(T x) {
  return multiply(x, x);
}

template <class T>
GA_INLINE T reciprocal(T x) {
  if constexpr (ComplexFloating<T>) {
    if (x.real == 0 && x.imag == 0) {
      return {math::infinity<RealOf<T>>(), math::quiet_nan<RealOf<T>>()};
    }
    // Smith's method again; dividing 1 + 0i would give other zeros and infinities than NumPy's.
    if (math::fabs(x.imag) <= math::fabs(x.real)) {
      const auto ratio = x.imag / x.real;
      const auto denominator = x.real + x.imag * ratio;
      return {1 / denominator, -ratio / denominator};
    }
    const auto ratio = x.real / x.imag;
    const auto denominator = x.real * ratio + x.imag;
    return {ratio / denominator, -1 / denominator};
  } else if constexpr (Floating<T>) {
    return 1 / x;
  } else {
    // NumPy divides in floating point, so zero gives whatever infinity casts to.
    return cast<T>(1 / static_cast<float>(x));
  }
}

}  // namespace gpuarr::functors
