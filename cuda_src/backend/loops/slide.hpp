#pragma once

// The arithmetic of sliding sums. Products are added up a *run* of taps at a time in their own
// type, and the runs' sums in double precision, so that a long kernel loses no more than a short
// one.

#include "backend/algorithm_task.hpp"
#include "ops/complex.hpp"

namespace gpuarr::loops {

inline constexpr int kRunTaps = 256;

template <class T>
using TotalOf =
    Conditional<Integer<T>, T, Conditional<ComplexFloating<T>, Complex<double>, double>>;

// Fused on a GPU, where that halves the time.
template <class T>
GA_INLINE T plus_product(T sum, T a, T b) {
  if constexpr (ComplexFloating<T>) {
    return {plus_product(plus_product(sum.real, a.real, b.real), -a.imag, b.imag),
            plus_product(plus_product(sum.imag, a.real, b.imag), a.imag, b.real)};
#ifdef __CUDA_ARCH__
  } else if constexpr (Floating<T>) {
    return fma(a, b, sum);
#endif
  } else {
    return sum + a * b;
  }
}

// Calls `visitor(TypeTag<T>{})` with the type of the task's elements.
template <class Visitor>
void visit_slid(const SlideTask& task, const Visitor& visitor) {
  visit_dtype(task.dtype, [&]<class T>(TypeTag<T> tag) {
    if constexpr (ComplexFloating<T> || is_any_of<T, float, double, uint32_t, uint64_t>) {
      visitor(tag);
    }
  });
}

}  // namespace gpuarr::loops
