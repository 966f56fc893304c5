#pragma once

// Complex circular and hyperbolic functions and their inverses. The inverses use W. Kahan's
// formulas, in which the sign of a zero chooses the side of a branch cut.
// Portable; see Note [Portable headers].

#include "ops/complex_exponential.hpp"

namespace gpuarr::math {

// Beyond this, exp(-x) is lost beside exp(x) in any precision.
inline constexpr int kOneSidedExpArgument = 20;

// i * conj(z). Mirroring both argument and result turns an odd hyperbolic function into its
// circular twin and back, and changes no sign on the way.
template <class T>
GA_INLINE Complex<T> mirrored(Complex<T> z) {
  return {z.imag, z.real};
}

// Whether z * z + 1 is z * z; true if either part is infinite.
template <class T>
GA_INLINE bool dwarfs_one(Complex<T> z) {
  return fabs(z.real) > 1 / Limits<T>::kEpsilon || fabs(z.imag) > 1 / Limits<T>::kEpsilon;
}

// (cosh(x) * factors.real, sinh(x) * factors.imag), even where cosh(x) alone overflows.
template <class T>
GA_NOINLINE Complex<T> times_cosh_and_sinh(Complex<T> factors, T x) {
  if (!(fabs(x) > kOneSidedExpArgument)) return {cosh(x) * factors.real, sinh(x) * factors.imag};
  if (x < 0) factors.imag = -factors.imag;
  return times_exp(factors, fabs(x), static_cast<T>(0.5));
}

template <class T>
GA_INLINE Complex<T> cosh(Complex<T> z) {
  if (z.imag == 0) return {cosh(z.real), is_nan(z.real) ? z.imag : copysign(T{1}, z.real) * z.imag};
  if (!is_finite(z.imag) && z.real == 0) return {quiet_nan<T>(), 0};
  if (!is_finite(z.imag) && is_infinite(z.real)) return {infinity<T>(), quiet_nan<T>()};
  return times_cosh_and_sinh(phasor(z.imag), z.real);
}

template <class T>
GA_INLINE Complex<T> sinh(Complex<T> z) {
  if (z.imag == 0) return {sinh(z.real), z.imag};
  if (!is_finite(z.imag) && z.real == 0) return {z.real, quiet_nan<T>()};
  if (!is_finite(z.imag) && is_infinite(z.real)) return {infinity<T>(), quiet_nan<T>()};
  return mirrored(times_cosh_and_sinh(mirrored(phasor(z.imag)), z.real));
}

template <class T>
GA_NOINLINE Complex<T> tanh(Complex<T> z) {
  if (z.imag == 0) return {tanh(z.real), z.imag};
  if (!is_finite(z.imag) && z.real == 0) return {z.real, quiet_nan<T>()};
  if (!is_finite(z.imag) && is_infinite(z.real)) {
    return {copysign(T{1}, z.real), copysign(T{0}, z.imag)};
  }
  const Complex<T> unit = phasor(z.imag);
  const T sine_cosine = unit.imag * unit.real;
  if (fabs(z.real) > kOneSidedExpArgument && is_finite(z.imag)) {
    const T decay = 2 * exp(-fabs(z.real));
    return {copysign(T{1}, z.real), sine_cosine * decay * decay};
  }
  const T hyperbolic_sine = sinh(z.real);
  const T denominator = hyperbolic_sine * hyperbolic_sine + unit.real * unit.real;
  return {hyperbolic_sine * cosh(z.real) / denominator, sine_cosine / denominator};
}

template <class T>
GA_INLINE Complex<T> cos(Complex<T> z) {
  return cosh(Complex<T>{-z.imag, z.real});
}

template <class T>
GA_INLINE Complex<T> sin(Complex<T> z) {
  return mirrored(sinh(mirrored(z)));
}

template <class T>
GA_INLINE Complex<T> tan(Complex<T> z) {
  return mirrored(tanh(mirrored(z)));
}

// What asin and acos share: two numbers in proportion to the sine and cosine of the real part of
// asin(z), and its imaginary part.
template <class T>
struct ArcSineParts {
  T real_sine;
  T real_cosine;
  T imag;
};

template <class T>
GA_NOINLINE ArcSineParts<T> arc_sine_parts(Complex<T> z) {
  if (dwarfs_one(z)) {
    return {z.real, fabs(z.imag), copysign(log_magnitude(z) + static_cast<T>(kLn2), z.imag)};
  }
  if (z.real == 0) return {z.real, 1, asinh(z.imag)};
  const Complex<T> below = sqrt(Complex<T>{1 - z.real, -z.imag});
  const Complex<T> above = sqrt(Complex<T>{1 + z.real, z.imag});
  return {z.real, below.real * above.real - below.imag * above.imag,
          asinh(below.real * above.imag - below.imag * above.real)};
}

template <class T>
GA_INLINE Complex<T> asin(Complex<T> z) {
  const ArcSineParts<T> parts = arc_sine_parts(z);
  return {atan2(parts.real_sine, parts.real_cosine), parts.imag};
}

template <class T>
GA_INLINE Complex<T> acos(Complex<T> z) {
  const ArcSineParts<T> parts = arc_sine_parts(z);
  return {atan2(parts.real_cosine, parts.real_sine), -parts.imag};
}

template <class T>
GA_INLINE Complex<T> asinh(Complex<T> z) {
  return mirrored(asin(mirrored(z)));
}

template <class T>
GA_INLINE Complex<T> acosh(Complex<T> z) {
  const Complex<T> angle = acos(z);
  return {fabs(angle.imag), copysign(angle.real, z.imag)};
}

template <class T>
GA_NOINLINE Complex<T> atanh(Complex<T> z) {
  const T right_angle = is_nan(z.imag) ? z.imag : copysign(static_cast<T>(kPi / 2), z.imag);
  if (is_infinite(z)) return {copysign(T{0}, z.real), right_angle};
  if (z.real == 0) return {z.real, atan(z.imag)};
  if (dwarfs_one(z) && !is_nan(z)) {
    const T half_magnitude = hypot(z.real / 2, z.imag / 2);
    return {z.real / half_magnitude / 4 / half_magnitude, right_angle};
  }
  const T x = fabs(z.real);
  const T y = z.imag;
  // Beside the pole, y * y may underflow.
  const T real = x == 1 && fabs(y) < Limits<T>::kEpsilon
                     ? (static_cast<T>(kLn2) - log(fabs(y))) / 2
                     : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
  return {copysign(real, z.real), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class T>
GA_INLINE Complex<T> atan(Complex<T> z) {
  return mirrored(atanh(mirrored(z)));
}

}  // namespace gpuarr::math
