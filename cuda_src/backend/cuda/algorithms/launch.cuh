#pragma once

#include "backend/cuda/algorithms/algorithms.hpp"
#include "core/counters.hpp"

namespace gpuarr::cuda {

// How many blocks of the usual size fill a multiprocessor.
inline constexpr int kResidentBlocks = 8;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Grid grid, const Arguments&... arguments) {
  kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.shared_bytes, stream()>>>(
      arguments...);
  check(cudaGetLastError(), "launching a kernel");
  increment(Counter::Launches);
}

__device__ __forceinline__ int this_thread() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int64_t this_block() { return blockIdx.x; }

template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_index(int64_t count, const __grid_constant__ Body body) {
  const int64_t step = int64_t{gridDim.x} * kBlockThreads;
  for (int64_t i = this_block() * kBlockThreads + this_thread(); i < count; i += step) body(i);
}

// See Note [Shared loops].
struct Each {
  template <class Body>
  void operator()(int64_t count, const Body& body) const {
    constexpr int64_t kMostBlocks = int64_t{1} << 16;
    launch(for_each_index<Body>, {lesser(ceil_div<int64_t>(count, kBlockThreads), kMostBlocks)},
           count, body);
  }
};

// Memory answers late, so a thread starts this many loads before it uses the first.
template <class T>
inline constexpr int kBatch = sizeof(T) <= 4 ? 16 : 8;
template <class T>
inline constexpr int64_t kBlockBatch = int64_t{kBatch<T>} * kBlockThreads;

// Calls `use(element, index)` on the block's batches of `data`: number `first`, and every `step`th.
template <class T, class Use>
__device__ __forceinline__ void read_batches(const T* data, int64_t count, int64_t first,
                                             int64_t step, Use use) {
  for (int64_t start = first * kBlockBatch<T>; start < count; start += step * kBlockBatch<T>) {
    const int64_t own = start + this_thread();
    const int64_t left = count - start;
    const auto read = [&](auto is_there) {
      T batch[kBatch<T>] = {};
#pragma unroll
      for (int k = 0; k < kBatch<T>; ++k) {
        if (is_there(k)) batch[k] = data[own + k * kBlockThreads];
      }
#pragma unroll
      for (int k = 0; k < kBatch<T>; ++k) {
        if (is_there(k)) use(batch[k], own + k * kBlockThreads);
      }
    };
    if (left >= kBlockBatch<T>) {
      read([](int) { return true; });
    } else {
      read([&](int k) { return k * kBlockThreads + this_thread() < static_cast<int>(left); });
    }
  }
}

template <class T, class Use>
__global__ void __launch_bounds__(kBlockThreads)
    read_all(const T* data, int64_t count, const __grid_constant__ Use use) {
  read_batches(data, count, this_block(), gridDim.x, use);
}

// Calls `use(element, index)` on all of `data`, at the speed of the memory.
template <class T, class Use>
void stream_through(const T* data, int64_t count, const Use& use) {
  launch(read_all<T, Use>, {ceil_div(count, kBlockBatch<T>)}, data, count, use);
}

}  // namespace gpuarr::cuda
