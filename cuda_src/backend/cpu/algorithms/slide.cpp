#include "backend/loops/slide.hpp"

#include <array>

#include "backend/cpu/algorithms/algorithms.hpp"
#include "backend/cpu/vectors.hpp"

namespace gpuarr::cpu {
namespace {

// Their sums stay in the first cache.
constexpr int64_t kTileResults = 512;

template <class T>
struct SlideTile {
  const SlideTask& task;

  GA_INLINE void operator()(int64_t first) const {
    using Total = loops::TotalOf<T>;
    const auto* signal = reinterpret_cast<const T*>(task.signal);
    const auto* kernel = reinterpret_cast<const T*>(task.kernel);
    const int64_t count = lesser(kTileResults, task.count - first);
    const int64_t origin = first - task.before;
    const int64_t end_tap = lesser(task.taps, task.length - origin);

    std::array<Total, kTileResults> totals{};
    for (int64_t run = greater<int64_t>(0, 1 - count - origin); run < end_tap;
         run += loops::kRunTaps) {
      std::array<T, kTileResults> sums{};
      for (int64_t k = run; k < lesser(run + loops::kRunTaps, end_tap); ++k) {
        const int64_t end = lesser(count, task.length - origin - k);
        GA_VECTOR_LOOP
        for (int64_t i = greater<int64_t>(0, -origin - k); i < end; ++i) {
          sums[i] = loops::plus_product(sums[i], signal[origin + k + i], kernel[k]);
        }
      }
      for (int64_t i = 0; i < count; ++i) totals[i] = totals[i] + cast<Total>(sums[i]);
    }
    auto* results = reinterpret_cast<T*>(task.results) + first;
    for (int64_t i = 0; i < count; ++i) results[i] = cast<T>(totals[i]);
  }
};

}  // namespace

void perform(const SlideTask& task, Scratch& /*scratch*/) {
  loops::visit_slid(task, [&]<class T>(TypeTag<T>) {
    const SlideTile<T> tile{task};
    for (int64_t first = 0; first < task.count; first += kTileResults) run_vectorized(tile, first);
  });
}

}  // namespace gpuarr::cpu
