#pragma once

// Powers, roots and logarithms.
// Portable; see Note [Portable headers].

#include "ops/complex_exponential.hpp"
#include "ops/functors/arithmetic.hpp"

namespace gpuarr::functors {

// CUDA's pow may miss by the last bit even where the result is exact, as it is for 10.0 ** 3.
template <Floating T>
GA_INLINE T real_power(T base, T exponent) {
  if (exponent == 1) return base;
  if (exponent > 1 && exponent < 64 && exponent == math::trunc(exponent) &&
      base == math::trunc(base)) {
    const T product = math::repeated_product(base, static_cast<int>(exponent));
    if (math::fabs(product) < 2 / math::Limits<T>::kEpsilon) return product;
  }
  return math::pow(base, exponent);
}

// The caller has refused negative integer exponents, but for elements that it masks.
template <class T>
GA_INLINE T power(T base, T exponent) {
  if constexpr (Integer<T>) {
    T product = 1;
    for (auto left = static_cast<math::Bits<T>>(exponent); left != 0; left >>= 1) {
      if ((left & 1) != 0) product = multiply(product, base);
      base = square(base);
    }
    return product;
  } else if constexpr (Floating<T>) {
    return real_power(base, exponent);
  } else {
    return math::pow(base, exponent);
  }
}

template <class T>
GA_INLINE T float_power(T base, T exponent) {
  return power(base, exponent);
}

template <class T>
GA_INLINE T sqrt(T x) {
  return math::sqrt(x);
}

template <class T>
GA_INLINE T cbrt(T x) {
  return math::cbrt(x);
}

template <class T>
GA_INLINE T exp(T x) {
  return math::exp(x);
}

template <class T>
GA_INLINE T exp2(T x) {
  return math::exp2(x);
}

template <class T>
GA_INLINE T expm1(T x) {
  return math::expm1(x);
}

template <class T>
GA_INLINE T log(T x) {
  return math::log(x);
}

template <class T>
GA_INLINE T log2(T x) {
  const T logarithm = math::log2(x);
  if constexpr (Floating<T>) {
    // CUDA's may fall just short at a power of two, which ruins floor(log2(x)).
    constexpr auto kFractionMask = static_cast<math::Bits<T>>(1 / math::Limits<T>::kEpsilon) - 1;
    if ((bit_cast<math::Bits<T>>(x) & kFractionMask) == 0) return math::rint(logarithm);
  }
  return logarithm;
}

template <class T>
GA_INLINE T log10(T x) {
  return math::log10(x);
}

template <class T>
GA_INLINE T log1p(T x) {
  return math::log1p(x);
}

// Equal arguments come first here and below, since the difference of two infinities is NaN.
template <class T>
GA_INLINE T logaddexp(T a, T b) {
  if (a == b) return a + static_cast<T>(math::kLn2);
  return (a > b ? a : b) + math::log1p(math::exp(-math::fabs(a - b)));
}

template <class T>
GA_INLINE T logaddexp2(T a, T b) {
  if (a == b) return a + 1;
  const T excess = math::log1p(math::exp2(-math::fabs(a - b)));
  return (a > b ? a : b) + static_cast<T>(math::kLog2E) * excess;
}

}  // namespace gpuarr::functors
