#pragma once

// Complex roots, exponentials, logarithms and powers. They scale where an intermediate result would
// overflow or lose bits, and follow Annex G of the C standard for infinities, NaNs and signed
// zeros. Portable; see Note [Portable headers].

#include "ops/complex.hpp"

namespace gpuarr::math {

template <class T>
GA_INLINE T largest_part(Complex<T> z) {
  return greater(fabs(z.real), fabs(z.imag));
}

template <class T>
GA_NOINLINE Complex<T> sqrt(Complex<T> z) {
  if (is_infinite(z.imag)) return {infinity<T>(), z.imag};
  if (z.real == 0 && z.imag == 0) return {0, z.imag};

  T root_of_scale = 1;
  if (largest_part(z) > Limits<T>::kLargest / 4) root_of_scale = static_cast<T>(0.5);
  if (largest_part(z) < Limits<T>::kSmallestNormal * 4) root_of_scale = 1 / Limits<T>::kEpsilon;
  const Complex<T> scaled = z * (root_of_scale * root_of_scale);
  // The larger part of the root comes from a sum, and the smaller from it, so nothing cancels.
  const T larger = sqrt((fabs(scaled.real) + hypot(scaled.real, scaled.imag)) / 2) / root_of_scale;
  const T smaller = fabs(z.imag) / (2 * larger);
  if (z.real < 0) return {smaller, copysign(larger, z.imag)};
  return {larger, copysign(smaller, z.imag)};
}

// z * (scale * exp(x)), even where the second factor alone overflows.
template <class T>
GA_NOINLINE Complex<T> times_exp(Complex<T> z, T x, T scale = 1) {
  if (!(x > Limits<T>::kLargestExpArgument)) return z * (scale * exp(x));
  const T fourth_root = exp(x / 4);
  return z * (scale * fourth_root) * fourth_root * fourth_root * fourth_root;
}

// exp(i * angle)
template <class T>
GA_NOINLINE Complex<T> phasor(T angle) {
  return {cos(angle), sin(angle)};
}

template <class T>
GA_INLINE Complex<T> exp(Complex<T> z) {
  if (z.imag == 0) return {exp(z.real), z.imag};
  if (is_infinite(z.real) && !is_finite(z.imag)) {
    if (z.real > 0) return {z.real, quiet_nan<T>()};
    return {0, copysign(T{0}, z.imag)};
  }
  return times_exp(phasor(z.imag), z.real);
}

template <class T>
GA_INLINE Complex<T> exp2(Complex<T> z) {
  return exp(z * static_cast<T>(kLn2));
}

template <class T>
GA_INLINE Complex<T> expm1(Complex<T> z) {
  const Complex<T> unit = phasor(z.imag);
  // cos(y) - 1 is -2 sin(y / 2)^2, which does not cancel.
  const T half_sine = phasor(z.imag / 2).imag;
  return {expm1(z.real) * unit.real - 2 * half_sine * half_sine, exp(z.real) * unit.imag};
}

// log(abs(z))
template <class T>
GA_NOINLINE T log_magnitude(Complex<T> z) {
  const T larger = largest_part(z);
  if (larger > static_cast<T>(0.5) && larger < 2 && !is_nan(z)) {
    const T smaller = lesser(fabs(z.real), fabs(z.imag));
    return log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2;
  }
  int exponent = 0;
  if (larger > Limits<T>::kLargest / 2) exponent = -1;
  if (larger < Limits<T>::kSmallestNormal) exponent = 64;
  const Complex<T> scaled = z * (exponent == 0 ? 1 : static_cast<T>(exponent < 0 ? 0.5 : 0x1p64));
  return log(hypot(scaled.real, scaled.imag)) - static_cast<T>(exponent) * static_cast<T>(kLn2);
}

template <class T>
GA_NOINLINE Complex<T> log(Complex<T> z) {
  return {log_magnitude(z), atan2(z.imag, z.real)};
}

template <class T>
GA_INLINE Complex<T> log2(Complex<T> z) {
  return log(z) * static_cast<T>(kLog2E);
}

template <class T>
GA_INLINE Complex<T> log10(Complex<T> z) {
  return log(z) * static_cast<T>(kLog10E);
}

template <class T>
GA_INLINE Complex<T> log1p(Complex<T> z) {
  Complex<T> result = log(Complex<T>{1 + z.real, z.imag});
  if (largest_part(z) < static_cast<T>(0.25)) {
    result.real = log1p(z.real * (2 + z.real) + z.imag * z.imag) / 2;
  }
  return result;
}

// Of at least one factor.
template <class T>
GA_INLINE Complex<T> repeated_product(Complex<T> z, int factors) {
  // Starting from z rather than from one keeps an infinite part from meeting a zero.
  Complex<T> product = z;
  for (int left = factors - 1; left != 0; left >>= 1) {
    if ((left & 1) != 0) product = product * z;
    z = z * z;
  }
  return product;
}

template <class T>
GA_NOINLINE Complex<T> pow(Complex<T> base, Complex<T> exponent) {
  constexpr Complex<T> kZero{0, 0};
  constexpr Complex<T> kOne{1, 0};
  if (exponent == kZero) return kOne;
  if (base == kZero) return exponent.real > 0 ? kZero : Complex<T>{quiet_nan<T>(), quiet_nan<T>()};
  // As in NumPy, small whole exponents multiply, so that Gaussian integers stay exact.
  if (exponent.imag == 0 && fabs(exponent.real) < 100 && exponent.real == trunc(exponent.real)) {
    const Complex<T> product = repeated_product(base, static_cast<int>(fabs(exponent.real)));
    return exponent.real < 0 ? kOne / product : product;
  }
  return exp(exponent * log(base));
}

}  // namespace gpuarr::math
