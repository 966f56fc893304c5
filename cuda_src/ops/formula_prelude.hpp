#pragma once

// What users' formulas are compiled with. Portable; see Note [Portable headers].

#include "ops/cast.hpp"
#include "ops/complex.hpp"

namespace gpuarr::prelude {

using gpuarr::int16_t, gpuarr::int32_t, gpuarr::int64_t, gpuarr::int8_t, gpuarr::uint16_t,
    gpuarr::uint32_t, gpuarr::uint64_t, gpuarr::uint8_t;

// For any two types. As CUDA's, they pass over a NaN.
template <class A, class B>
inline auto min(A a, B b) {
  return a < b || math::is_nan(b) ? a : b;
}

template <class A, class B>
inline auto max(A a, B b) {
  return a > b || math::is_nan(b) ? a : b;
}

}  // namespace gpuarr::prelude

#ifdef __CUDACC_RTC__
// What the host's <math.h> has and NVRTC lacks: constants, the names in std, and the overloads that
// take integers or mixed types as double.
#define GA_PROMOTING(name)                                               \
  namespace gpuarr::prelude {                                            \
  template <class... In>                                                 \
  requires(!(is_same<In, float> && ...) &&                               \
           !(is_same<In, double> && ...)) inline auto name(In... inputs) \
      -> decltype(::name(static_cast<double>(inputs)...)) {              \
    return ::name(static_cast<double>(inputs)...);                       \
  }                                                                      \
  }                                                                      \
  namespace std {                                                        \
  using ::name, gpuarr::prelude::name;                                   \
  }
#define GA_PROMOTING_FOUR(a, b, c, d) \
  GA_PROMOTING(a) GA_PROMOTING(b) GA_PROMOTING(c) GA_PROMOTING(d)
GA_PROMOTING_FOUR(sin, cos, tan, atan2)
GA_PROMOTING_FOUR(asin, acos, atan, hypot)
GA_PROMOTING_FOUR(sinh, cosh, tanh, pow)
GA_PROMOTING_FOUR(asinh, acosh, atanh, fma)
GA_PROMOTING_FOUR(exp, exp2, expm1, sqrt)
GA_PROMOTING_FOUR(log, log2, log10, log1p)
GA_PROMOTING_FOUR(erf, erfc, lgamma, tgamma)
GA_PROMOTING_FOUR(floor, ceil, trunc, round)
GA_PROMOTING_FOUR(rint, fabs, cbrt, copysign)
GA_PROMOTING_FOUR(fmin, fmax, fmod, remainder)
GA_PROMOTING_FOUR(isnan, isinf, isfinite, signbit)
#undef GA_PROMOTING_FOUR
#undef GA_PROMOTING

namespace std {
using ::abs;
}

namespace gpuarr::prelude {
inline constexpr double M_PI = math::kPi;
inline constexpr double M_E = 2.71828182845904523536;
inline constexpr double M_LN2 = math::kLn2;
inline constexpr double M_SQRT2 = 1.41421356237309504880;
}  // namespace gpuarr::prelude
#define INFINITY (gpuarr::math::infinity<float>())
#define NAN (gpuarr::math::quiet_nan<float>())
#endif

namespace gpuarr {

template <class Result, class Value>
GA_INLINE Result formula_result(Value value) {
  static_assert(Inexact<Result> || !Inexact<Value>,
                "the expression has a fraction but the result is an integer: "
                "pass floating-point operands, or give dtype= or returns=");
  static_assert(ComplexFloating<Result> || !ComplexFloating<Value>,
                "the expression is complex but the result is real: give returns=");
  return cast<Result>(value);
}

}  // namespace gpuarr
