#pragma once

// Merging partial results within a warp, within a block and across blocks. Portable to NVRTC.

#include "backend/cuda/early_launch.cuh"
#include "backend/cuda/reduce/geometry.hpp"
#include "backend/cuda/reduce/loader.cuh"

namespace gpuarr::cuda {

// Where a kernel's results go: finished, or to be merged with the other spans'.
template <class Reducer>
struct Sink {
  void* results;
  typename Reducer::Partial* partials;  // of shape (spans, outputs); null if there is one span
  int64_t outputs;

  __device__ __forceinline__ void put(const Reducer& reducer,
                                      const typename Reducer::Partial& partial, int64_t span,
                                      int64_t output) const {
    if (partials == nullptr) {
      reducer.finish(partial, results, output);
    } else {
      partials[span * outputs + output] = partial;
    }
  }
};

// Leaves the result of each group of `lanes` lanes in its first. The whole warp must call.
template <class Reducer, class Partial>
__device__ __forceinline__ Partial merge_lanes(const Reducer& reducer, Partial partial, int lanes) {
  GA_NO_UNROLL
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    auto other = bit_cast<Words<sizeof(Partial) / 4>>(partial);
    GA_UNROLL
    for (uint32_t& word : other.words) word = __shfl_down_sync(~0U, word, distance);
    partial = reducer.merge(partial, bit_cast<Partial>(other));
  }
  return partial;
}

// Merges the rows of a table in shared memory into its first row, pairwise. The whole block must
// call; it has a barrier on either side.
template <class Reducer, class Partial>
__device__ __forceinline__ void merge_table(const Reducer& reducer, Partial* table, int rows,
                                            int width) {
  __syncthreads();
  while (rows > 1) {
    const int kept = (rows + 1) / 2;
    GA_NO_UNROLL
    for (int cell = threadIdx.x; cell < (rows - kept) * width; cell += blockDim.x) {
      table[cell] = reducer.merge(table[cell], table[cell + kept * width]);
    }
    rows = kept;
    __syncthreads();
  }
}

template <class Reducer>
__global__ void __launch_bounds__(kReduceThreads)
    merge_spans(const __grid_constant__ Reducer reducer, const MergeGeometry geometry,
                const typename Reducer::Partial* __restrict__ partials, void* results) {
  await_earlier_kernels();
  using Partial = typename Reducer::Partial;
  __shared__ Partial table[kReduceThreads];
  const int width = 1 << geometry.width_bits;
  const int rows = kReduceThreads >> geometry.width_bits;
  const int64_t output = int64_t{blockIdx.x} * width + (threadIdx.x & (width - 1));

  Partial partial = reducer.summarize(reducer.start());
  if (output < geometry.outputs) {
#pragma unroll 2
    for (int64_t span = threadIdx.x >> geometry.width_bits; span < geometry.spans; span += rows) {
      partial = reducer.merge(partial, partials[span * geometry.outputs + output]);
    }
  }
  table[threadIdx.x] = partial;
  merge_table(reducer, table, static_cast<int>(lesser<int64_t>(rows, geometry.spans)), width);
  if (threadIdx.x < width && output < geometry.outputs) {
    reducer.finish(table[threadIdx.x], results, output);
  }
}

}  // namespace gpuarr::cuda
