#pragma once

// Comparing, and choosing by a comparison.
// Portable; see Note [Portable headers].

#include "ops/complex.hpp"

namespace gpuarr::functors {

template <class T>
GA_INLINE bool equal(T a, T b) {
  return a == b;
}

template <class T>
GA_INLINE bool not_equal(T a, T b) {
  return !(a == b);
}

template <class T>
GA_INLINE bool less(T a, T b) {
  return a < b;
}

template <class T>
GA_INLINE bool less_equal(T a, T b) {
  return a <= b;
}

template <class T>
GA_INLINE bool greater(T a, T b) {
  return b < a;
}

template <class T>
GA_INLINE bool greater_equal(T a, T b) {
  return b <= a;
}

template <class T>
GA_INLINE T maximum(T a, T b) {
  return b < a || math::is_nan(a) ? a : b;
}

template <class T>
GA_INLINE T minimum(T a, T b) {
  return a < b || math::is_nan(a) ? a : b;
}

template <class T>
GA_INLINE T fmax(T a, T b) {
  return b <= a || math::is_nan(b) ? a : b;
}

template <class T>
GA_INLINE T fmin(T a, T b) {
  return a <= b || math::is_nan(b) ? a : b;
}

template <class T>
GA_INLINE T clip(T x, T low, T high) {
  // `x` goes second so that it wins ties, and a zero within the bounds keeps its sign.
  return minimum(high, maximum(low, x));
}

template <class T>
GA_INLINE T where(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

}  // namespace gpuarr::functors
