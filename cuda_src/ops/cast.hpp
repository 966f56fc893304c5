#pragma once

// Conversions between element types. Portable; see Note [Portable headers].

#include "core/element.hpp"

namespace gpuarr {

// Note [Floats to integers]
// C++ leaves the conversion undefined when the value does not fit, and GPUs saturate. Both devices
// give what NumPy gets from x86-64: the most negative 32- or 64-bit integer, whose low bits make
// the narrower types.
template <Integer To, Floating From>
GA_INLINE To truncate_to(From x) {
  if constexpr (is_same<To, uint64_t>) {
    constexpr auto kHalfRange = static_cast<From>(0x1p63);
    if (x >= kHalfRange) return truncate_to<int64_t>(x - kHalfRange) ^ (uint64_t{1} << 63);
    return truncate_to<int64_t>(x);
  } else {
    using Wide = Conditional<is_any_of<To, int64_t, uint32_t>, int64_t, int32_t>;
    constexpr auto kLowest = static_cast<From>(sizeof(Wide) == 8 ? -0x1p63 : -0x1p31);
    return static_cast<To>(static_cast<Wide>(x >= kLowest && x < -kLowest ? x : kLowest));
  }
}

// NumPy's `astype`. Complex numbers lose their imaginary part on the way to a real type.
template <class To, class From>
GA_INLINE To cast(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_same<From, Half>) {
    return cast<To>(to_float(x));
  } else if constexpr (ComplexFloating<To>) {
    using Part = decltype(To::real);
    if constexpr (ComplexFloating<From>) {
      return {cast<Part>(x.real), cast<Part>(x.imag)};
    } else {
      return {cast<Part>(x), 0};
    }
  } else if constexpr (ComplexFloating<From>) {
    if constexpr (Boolean<To>) {
      return x.real != 0 || x.imag != 0;
    } else {
      return cast<To>(x.real);
    }
  } else if constexpr (is_same<To, Half>) {
    // Every integer that a Half can hold is exact as a float, so this too rounds only once.
    return to_half(static_cast<Conditional<is_same<From, double>, double, float>>(x));
  } else if constexpr (Integer<To> && Floating<From>) {
    return truncate_to<To>(x);
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace gpuarr
