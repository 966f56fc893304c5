#pragma once

// Complex arithmetic and ordering as NumPy defines them. Portable; see Note [Portable headers].

#include "ops/real.hpp"

namespace gpuarr {

template <class T>
GA_INLINE Complex<T> operator-(Complex<T> z) {
  return {-z.real, -z.imag};
}

template <class T>
GA_INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.real + b.real, a.imag + b.imag};
}

template <class T>
GA_INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.real - b.real, a.imag - b.imag};
}

template <class T>
GA_INLINE Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

template <class T>
GA_INLINE Complex<T> operator*(Complex<T> z, T factor) {
  return {z.real * factor, z.imag * factor};
}

// Smith's method, which never squares the divisor and so does not overflow on the way.
template <class T>
GA_INLINE Complex<T> operator/(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imag == 0) return {a.real / math::fabs(b.real), a.imag / math::fabs(b.real)};
  if (math::fabs(b.real) >= math::fabs(b.imag)) {
    const T ratio = b.imag / b.real;
    const T scale = 1 / (b.real + b.imag * ratio);
    return Complex<T>{a.real + a.imag * ratio, a.imag - a.real * ratio} * scale;
  }
  const T ratio = b.real / b.imag;
  const T scale = 1 / (b.imag + b.real * ratio);
  return Complex<T>{a.real * ratio + a.imag, a.imag * ratio - a.real} * scale;
}

template <class T>
GA_INLINE bool operator==(Complex<T> a, Complex<T> b) {
  return a.real == b.real && a.imag == b.imag;
}

// By real part and then by imaginary part. A NaN in either part makes a number unordered.
template <class T>
GA_INLINE bool operator<(Complex<T> a, Complex<T> b) {
  if (a.real == b.real) return a.imag < b.imag;
  return a.real < b.real && !math::is_nan(a.imag) && !math::is_nan(b.imag);
}

template <class T>
GA_INLINE bool operator<=(Complex<T> a, Complex<T> b) {
  return a < b || a == b;
}

}  // namespace gpuarr
