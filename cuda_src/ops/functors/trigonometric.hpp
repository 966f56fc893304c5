#pragma once

// Circular and hyperbolic functions, and angles.
// Portable; see Note [Portable headers].

#include "ops/complex_trigonometric.hpp"

namespace gpuarr::functors {

template <class T>
GA_INLINE T sin(T x) {
  return math::sin(x);
}

template <class T>
GA_INLINE T cos(T x) {
  return math::cos(x);
}

template <class T>
GA_INLINE T tan(T x) {
  return math::tan(x);
}

template <class T>
GA_INLINE T arcsin(T x) {
  return math::asin(x);
}

template <class T>
GA_INLINE T arccos(T x) {
  return math::acos(x);
}

template <class T>
GA_INLINE T arctan(T x) {
  return math::atan(x);
}

template <class T>
GA_INLINE T sinh(T x) {
  return math::sinh(x);
}

template <class T>
GA_INLINE T cosh(T x) {
  return math::cosh(x);
}

template <class T>
GA_INLINE T tanh(T x) {
  return math::tanh(x);
}

template <class T>
GA_INLINE T arcsinh(T x) {
  return math::asinh(x);
}

template <class T>
GA_INLINE T arccosh(T x) {
  return math::acosh(x);
}

template <class T>
GA_INLINE T arctanh(T x) {
  return math::atanh(x);
}

template <class T>
GA_INLINE T arctan2(T y, T x) {
  return math::atan2(y, x);
}

template <class T>
GA_INLINE T hypot(T a, T b) {
  return math::hypot(a, b);
}

template <class T>
GA_INLINE T deg2rad(T x) {
  return x * (static_cast<T>(math::kPi) / 180);
}

template <class T>
GA_INLINE T rad2deg(T x) {
  return x * (180 / static_cast<T>(math::kPi));
}

template <class T>
GA_INLINE T radians(T x) {
  return deg2rad(x);
}

template <class T>
GA_INLINE T degrees(T x) {
  return rad2deg(x);
}

}  // namespace gpuarr::functors
