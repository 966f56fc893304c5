#include "array/correlation.hpp"

#include "array/algorithm.hpp"
#include "array/indexing.hpp"
#include "array/reduction.hpp"
#include "array/ufunc.hpp"

namespace gpuarr {
namespace {

// Of one reduction. Without fusion they are stored.
int64_t most_terms() { return int64_t{1} << (is_fusion_enabled() ? 30 : 19); }

// A SlideTask shares out the results alone, so with fewer most of a GPU would idle.
constexpr int64_t kFewestSlidResults = 2048;

// Reads of memory that another library can see are never deferred, and so never fused.
Array unshared(const Array& array) { return array.storage()->is_shared() ? copy(array) : array; }

// Integers wrap alike whatever their sign, and a count of bools must not wrap at all.
DType sliding_dtype(DType dtype, int64_t taps) {
  if (is_inexact(dtype)) return summing_dtype(dtype);
  return itemsize(dtype) == 8 || taps > UINT32_MAX ? DType::UInt64 : DType::UInt32;
}

void slide(const Array& signal, const Array& kernel, int64_t before, const Array& sums) {
  perform({&signal, &kernel}, {&sums}, [&](const Access& access) {
    return SlideTask{sums.dtype(),        signal.size(), access.read(signal), kernel.size(),
                     access.read(kernel), before,        sums.size(),         access.write(sums)};
  });
}

// For places that do not overhang.
void reduce_windows(const Array& signal, const Array& kernel, const Array& sums) {
  const int64_t most = std::max<int64_t>(most_terms() / kernel.size(), 1);
  const int64_t step = signal.strides()[0];
  const Dims axes{1};
  for (int64_t first = 0; first < sums.size(); first += most) {
    const int64_t count = std::min(most, sums.size() - first);
    const Array windows = signal.view({count, kernel.size()}, {step, step}, first * step);
    assign(slice(sums, 0, first, count),
           reduce(Statistic::Sum, apply(Ufunc::Multiply, {windows, kernel}),
                  {.axes = &axes, .dtype = sums.dtype()}));
  }
}

}  // namespace

Array sliding_dot(const Array& signal, const Array& kernel, int64_t before, int64_t after) {
  check_device(kernel, signal.device());
  const DType dtype = promote_types(signal.dtype(), kernel.dtype());
  const int64_t count = before + signal.size() - kernel.size() + 1 + after;
  if (before + after == 0 && count < kFewestSlidResults && kernel.size() > kFewestSlidResults) {
    const Array sums = Array::empty({count}, summing_dtype(dtype), signal.device());
    reduce_windows(unshared(signal), as_dtype(unshared(kernel), sums.dtype()), sums);
    return as_dtype(sums, dtype);
  }
  const Array sums = Array::empty({count}, sliding_dtype(dtype, kernel.size()), signal.device());
  slide(densified(as_dtype(signal, sums.dtype())), densified(as_dtype(kernel, sums.dtype())),
        before, sums);
  return as_dtype(sums, dtype);
}

}  // namespace gpuarr
