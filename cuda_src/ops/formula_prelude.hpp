#pragma once

// What users' formulas are compiled with. Portable; see Note [Portable headers].

#include "ops/cast.hpp"
#include "ops/complex.hpp"

namespace gpuarr::prelude {

using gpuarr::int16_t, gpuarr::int32_t, gpuarr::int64_t, gpuarr::int8_t, gpuarr::uint16_t,
    gpuarr::uint32_t, gpuarr::uint64_t, gpuarr::uint8_t;

#ifndef __CUDACC__
// As CUDA's, which pass over a NaN.
inline auto min(auto a, auto b) { return a < b || math::is_nan(b) ? a : b; }
inline auto max(auto a, auto b) { return a > b || math::is_nan(b) ? a : b; }
#endif

}  // namespace gpuarr::prelude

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
