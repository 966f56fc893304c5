#pragma once

// Powers, roots and logarithms.
// Portable; see Note [Portable headers].

#include "ops/complex_exponential.hpp"
#include "ops/functors/arithmetic.hpp"

namespace gpuarr::functors {

// A number in twice the precision: `low` is what rounding took from `high`.
template <Floating T>
struct Doubled {
  T high;
  T low;

  GA_INLINE Doubled times(Doubled other) const {
    const T product = high * other.high;
    const T error = math::fma(high, other.high, -product);
    return {product, math::fma(high, other.low, math::fma(low, other.high, error))};
  }

  GA_INLINE T reciprocal() const {
    const T estimate = 1 / high;
    const T error = math::fma(-low, estimate, math::fma(-high, estimate, T{1}));
    return math::fma(estimate, error, estimate);
  }

  GA_INLINE T rounded(bool is_inverted) const { return is_inverted ? reciprocal() : high + low; }
};

template <Floating T>
GA_INLINE Doubled<T> doubled_power(T base, int exponent) {
  Doubled<T> product{1, 0};
  GA_NO_UNROLL
  for (Doubled<T> factor{base, 0};; factor = factor.times(factor)) {
    if ((exponent & 1) != 0) product = product.times(factor);
    exponent >>= 1;
    if (exponent == 0) return product;
  }
}

// CUDA's pow is slow, and may miss by the last bit even where the result is exact, as it is for
// 10.0 ** 3. Small whole powers are therefore products that are rounded once, as glibc's pow is.
template <Floating T>
GA_INLINE T real_power(T base, T exponent) {
  if (exponent == 1) return base;
  if (math::fabs(exponent) < 64 && exponent == math::trunc(exponent)) {
    const Doubled<T> product = doubled_power(base, static_cast<int>(math::fabs(exponent)));
    // Nearer to the ends of the range, a low part would lose bits.
    constexpr T kSmallest = math::Limits<T>::kSmallestNormal / math::Limits<T>::kEpsilon;
    if (const T size = math::fabs(product.high); size > kSmallest && size < 1 / kSmallest) {
      return product.rounded(exponent < 0);
    }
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
  const T root = math::cbrt(x);
  const T whole = math::rint(root);
  return whole * whole * whole == x ? whole : root;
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
  const T logarithm = math::log10(x);
  if constexpr (Floating<T>) {
    // As for log2. Up to here a Doubled keeps its low part.
    constexpr T kLargest = sizeof(T) == 4 ? 30 : 290;
    const T whole = math::rint(logarithm);
    const T size = math::fabs(whole);
    if (size <= kLargest && math::fabs(logarithm - whole) < 4 * size * math::Limits<T>::kEpsilon &&
        x == doubled_power(T{10}, static_cast<int>(size)).rounded(whole < 0)) {
      return whole;
    }
  }
  return logarithm;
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
