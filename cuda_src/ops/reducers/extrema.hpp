#pragma once

// Minimum, maximum and range. Portable; see Note [Reducers].

#include "ops/reducers/reducer.hpp"

namespace gpuarr::reducers {

// NumPy's order: by the real parts, then by the imaginary ones.
template <class Real>
GA_INLINE bool precedes(Complex<Real> a, Complex<Real> b) {
  return a.real < b.real || (a.real == b.real && a.imag < b.imag);
}

// The type in which T is compared.
template <class T>
using Compared =
    Conditional<is_same<T, Half>, float, Conditional<Integer<T> && (sizeof(T) < 4), int32_t, T>>;

template <class T>
struct Bounds {
  Compared<T> low;
  Compared<T> high;
};

template <Inexact T>
struct Bounds<T> {
  Compared<T> low;  // NaN is left out of both
  Compared<T> high;
  int saw_nan;
};

// Tracks both ends, which memory is too slow to notice, so one reducer serves min, max, ptp and
// their nan variants.
template <class T>
struct Extrema : Mergeable<Bounds<T>> {
  using Input = T;
  using Value = Compared<T>;
  ReductionSpec spec;

  GA_INLINE Bounds<T> start() const {
    if constexpr (ComplexFloating<T>) {
      const auto top = math::infinity<decltype(T::real)>();
      return {{top, top}, {-top, -top}, 0};
    } else if constexpr (Floating<T>) {
      return {math::infinity<Value>(), -math::infinity<Value>(), 0};
    } else {
      const auto top = static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + SignedInteger<T>));
      return {top, static_cast<T>(~top)};
    }
  }

  template <int N>
  GA_INLINE void accumulate(Bounds<T>& bounds, const T (&values)[N], int count, Positions) const {
    GA_UNROLL
    for (int i = 0; i < N; ++i) {
      const T value = i < count ? values[i] : values[0];
      if constexpr (Inexact<T>) bounds.saw_nan |= math::is_nan(value);
      if constexpr (ComplexFloating<T>) {
        if (!math::is_nan(value)) widen(bounds, value, value);
      } else {
        widen(bounds, part_of<T>(value), part_of<T>(value));
      }
    }
  }

  GA_INLINE Bounds<T> merge(Bounds<T> a, const Bounds<T>& b) const {
    widen(a, b.low, b.high);
    if constexpr (Inexact<T>) a.saw_nan |= b.saw_nan;
    return a;
  }

  GA_INLINE void finish(const Bounds<T>& bounds, void* results, int64_t index) const {
    Value result = spec.statistic == Statistic::Min ? bounds.low : bounds.high;
    if (spec.statistic == Statistic::Range) result = difference(bounds.high, bounds.low);
    if constexpr (ComplexFloating<T>) {
      const auto nan = math::quiet_nan<decltype(T::real)>();
      if (spec.skip_nan ? precedes(bounds.high, bounds.low) : bounds.saw_nan) result = {nan, nan};
    } else if constexpr (Floating<T>) {
      if (spec.skip_nan ? bounds.high < bounds.low : bounds.saw_nan)
        result = math::quiet_nan<Value>();
    }
    if constexpr (is_same<T, Half>) {
      static_cast<T*>(results)[index] = to_half(result);
    } else {
      static_cast<T*>(results)[index] = static_cast<T>(result);
    }
  }

 private:
  // A real NaN leaves the bounds as they are.
  static GA_INLINE void widen(Bounds<T>& bounds, Value low, Value high) {
    if constexpr (ComplexFloating<T>) {
      if (precedes(low, bounds.low)) bounds.low = low;
      if (precedes(bounds.high, high)) bounds.high = high;
    } else {
#ifdef __CUDA_ARCH__
      // One instruction each, where a comparison and a selection are two.
      bounds.low = ::min(bounds.low, low);
      bounds.high = ::max(bounds.high, high);
#else
      bounds.low = lesser(bounds.low, low);
      bounds.high = greater(bounds.high, high);
#endif
    }
  }

  static GA_INLINE Value difference(Value a, Value b) {
    if constexpr (ComplexFloating<T>) {
      return {a.real - b.real, a.imag - b.imag};
    } else if constexpr (Floating<T>) {
      return a - b;
    } else {
      return static_cast<Value>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
    }
  }
};

}  // namespace gpuarr::reducers
