// Sliding sums. A block holds a run of taps and the signal under them in shared memory. A thread
// makes neighbouring results, so each element that it reads from there serves many products.

#include "backend/cuda/algorithms/launch.cuh"
#include "backend/loops/slide.hpp"

namespace gpuarr::cuda {
namespace {

using loops::kRunTaps;

constexpr int kThreads = 128;

// Odd, so that threads which are this far apart use different banks of shared memory.
template <class T>
constexpr int kOwn = sizeof(T) == 4 ? 15 : 7;
template <class T>
constexpr int kTileResults = kOwn<T>* kThreads;

template <int Taps, class T>
__device__ __forceinline__ void add_products(T (&sums)[kOwn<T>], const T* signal, const T* kernel) {
  T window[kOwn<T> + Taps - 1];
#pragma unroll
  for (int i = 0; i < kOwn<T> + Taps - 1; ++i) window[i] = signal[i];
#pragma unroll
  for (int k = 0; k < Taps; ++k) {
#pragma unroll
    for (int i = 0; i < kOwn<T>; ++i) {
      sums[i] = loops::plus_product(sums[i], window[i + k], kernel[k]);
    }
  }
}

// Of `signal`, only what is in [first, end) exists. Zeros for the rest would turn a kernel's
// infinity into NaN.
template <class T>
__device__ __forceinline__ void add_run(T (&sums)[kOwn<T>], const T* signal, int64_t first,
                                        int64_t end, const T* kernel, int taps) {
  constexpr int kStep = kOwn<T> + 1;
  const int reach = taps + kOwn<T> - 1;
  if (first >= reach || end <= 0) return;
  if (first <= 0 && end >= reach) {
    int k = 0;
#pragma unroll 1
    for (; k + kStep <= taps; k += kStep) add_products<kStep>(sums, signal + k, kernel + k);
#pragma unroll 1
    for (; k < taps; ++k) add_products<1>(sums, signal + k, kernel + k);
    return;
  }
  const auto low = static_cast<int>(greater<int64_t>(first, 0));
  const auto high = static_cast<int>(lesser<int64_t>(end, reach));
#pragma unroll 1
  for (int k = 0; k < taps; ++k) {
#pragma unroll
    for (int i = 0; i < kOwn<T>; ++i) {
      if (k + i < low || k + i >= high) continue;
      sums[i] = loops::plus_product(sums[i], signal[k + i], kernel[k]);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(kThreads) slide_tiles(const SlideTask task) {
  using Total = loops::TotalOf<T>;
  __shared__ T tile[kTileResults<T> + kRunTaps];
  __shared__ __align__(16) T run_taps[kRunTaps];
  const auto* signal = reinterpret_cast<const T*>(task.signal);
  const auto* kernel = reinterpret_cast<const T*>(task.kernel);
  const int64_t first = this_block() * kTileResults<T>;
  const int64_t origin = first - task.before;
  const int64_t end_tap = lesser(task.taps, task.length - origin);
  const int own = this_thread() * kOwn<T>;

  Total totals[kOwn<T>] = {};
  for (int64_t run = greater<int64_t>(0, 1 - kTileResults<T> - origin); run < end_tap;
       run += kRunTaps) {
    const int64_t start = origin + run;
    const auto taps = static_cast<int>(lesser<int64_t>(kRunTaps, end_tap - run));
#pragma unroll
    for (int k = 0; k < kOwn<T> + kRunTaps / kThreads; ++k) {
      const int i = k * kThreads + this_thread();
      tile[i] = start + i >= 0 && start + i < task.length ? signal[start + i] : T{};
    }
    for (int k = this_thread(); k < taps; k += kThreads) run_taps[k] = kernel[run + k];
    __syncthreads();

    T sums[kOwn<T>] = {};
    add_run(sums, tile + own, -start - own, task.length - start - own, run_taps, taps);
#pragma unroll
    for (int i = 0; i < kOwn<T>; ++i) totals[i] = totals[i] + cast<Total>(sums[i]);
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kOwn<T>; ++i) tile[own + i] = cast<T>(totals[i]);
  __syncthreads();
  const auto count = static_cast<int>(lesser<int64_t>(kTileResults<T>, task.count - first));
  auto* results = reinterpret_cast<T*>(task.results) + first;
  for (int i = this_thread(); i < count; i += kThreads) results[i] = tile[i];
}

}  // namespace

void perform(const SlideTask& task, const Gpu& /*gpu*/, Scratch& /*scratch*/) {
  loops::visit_slid(task, [&]<class T>(TypeTag<T>) {
    launch(slide_tiles<T>, {ceil_div<int64_t>(task.count, kTileResults<T>), kThreads}, task);
  });
}

}  // namespace gpuarr::cuda
