#pragma once

// Portable; see Note [Portable headers].
//
// Note [Reducers]
// A reducer is the arithmetic of a reduction, with no loop and no address. Both devices run it:
//
//   Input                   the type that is loaded
//   State start()           what one thread carries along, for one output
//   accumulate(state, values, count, where)
//                           takes in the first `count` of a few values; `count` is at least 1,
//                           and the others are garbage
//   Partial summarize(state)
//   Partial merge(a, b)     either may have seen nothing
//   finish(partial, results, index)
//
// What is cheap to decide at run time is in the ReductionSpec, which keeps the kernels few.

#include "core/element.hpp"
#include "ops/real.hpp"

namespace gpuarr {

enum class Statistic : uint8_t {
  Sum,
  Mean,
  Product,
  Variance,
  Deviation,
  Min,
  Max,
  Range,
  ArgMin,
  ArgMax,
  Count,
  Any,
  All,
};

struct ReductionSpec {
  Statistic statistic;
  bool skip_nan;
  DType input;
  DType result;
  int64_t length;  // elements per output
  double ddof;
};

// Value i of a batch is element `first + i * step` along the reduced axis.
struct Positions {
  int64_t first;
  int64_t step;
};

namespace reducers {

// Bools are loaded as bytes, since a view can put any byte in one.
template <class T>
using Loaded = Conditional<Boolean<T>, uint8_t, T>;

template <class T>
inline constexpr int kParts = ComplexFloating<T> ? 2 : 1;

// Whether double has precision to spare for sums and products of T.
template <class T>
inline constexpr bool kNarrow = sizeof(T) <= 2 || is_any_of<T, float, Complex<float>>;

// The real or the imaginary part, in a type that has arithmetic.
template <class T>
GA_INLINE auto part_of(Loaded<T> value, [[maybe_unused]] int part = 0) {
  if constexpr (ComplexFloating<T>) {
    return part == 0 ? value.real : value.imag;
  } else if constexpr (is_same<T, Half>) {
    return to_float(value);
  } else if constexpr (Boolean<T>) {
    return value != 0 ? 1 : 0;
  } else {
    return value;
  }
}

// Always fused, whatever the compiler is told about contraction.
GA_INLINE double multiply_add(double a, double b, double c) {
#ifdef __CUDA_ARCH__
  return __fma_rn(a, b, c);
#else
  return __builtin_fma(a, b, c);
#endif
}

// Divides by a count of elements or degrees of freedom. The GPU's own division leaves its fast path
// for a dividend of zero, and so would make constant data slow.
GA_INLINE double divide_by_count(double dividend, double count) {
#ifdef __CUDA_ARCH__
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
  const double error = multiply_add(-count, rough, 1);
  const double reciprocal = multiply_add(rough, multiply_add(error, error, error), rough);
  const double estimate = dividend * reciprocal;
  const double quotient =
      multiply_add(multiply_add(-count, estimate, dividend), reciprocal, estimate);
  // The refinement gives NaN for an infinite dividend or a count of zero.
  return quotient == quotient ? quotient : dividend * rough;
#else
  return dividend / count;
#endif
}

// Combines values as a balanced tree, which rounds less and has a shorter critical path than a
// chain. N is a power of two.
template <int Width = 0, class Value, int N, class Combine>
GA_INLINE Value fold_pairwise(Value (&values)[N], Combine combine) {
  constexpr int kHalf = (Width == 0 ? N : Width) / 2;
  if constexpr (kHalf == 0) {
    return values[0];
  } else if constexpr (kHalf == 2) {
    // Neighbours first, so that a few large terms of alternating sign cancel as they do in NumPy.
    return combine(combine(values[0], values[1]), combine(values[2], values[3]));
  } else {
    GA_UNROLL
    for (int i = 0; i < kHalf; ++i) values[i] = combine(values[i], values[i + kHalf]);
    return fold_pairwise<kHalf>(values, combine);
  }
}

template <class Value, int N>
GA_INLINE Value sum_pairwise(Value (&values)[N]) {
  return fold_pairwise(values, [](Value a, Value b) { return a + b; });
}

// Rounds to `dtype`, or to its parts' dtype, and writes the index-th number of that size.
GA_INLINE void store_real(void* results, int64_t index, DType dtype, double value) {
  if (dtype == DType::Float32 || dtype == DType::Complex64) {
    static_cast<float*>(results)[index] = static_cast<float>(value);
  } else if (dtype == DType::Float16) {
    static_cast<Half*>(results)[index] = to_half(value);
  } else {
    static_cast<double*>(results)[index] = value;
  }
}

// The base of reducers whose running state can be merged as it is.
template <class Accumulator>
struct Mergeable {
  using State = Accumulator;
  using Partial = Accumulator;

  GA_INLINE Partial summarize(const State& state) const { return state; }
};

}  // namespace reducers
}  // namespace gpuarr
