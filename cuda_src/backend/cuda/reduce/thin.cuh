#pragma once

// Reduces along a short axis, where sharing an output among threads would cost more than reading
// it. Portable to NVRTC.

#include "backend/cuda/reduce/geometry.hpp"

namespace gpuarr::cuda {

template <class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, 4)
    reduce_thin(const __grid_constant__ Reducer reducer, const __grid_constant__ Loader loader,
                const ThinGeometry geometry, void* results) {
  constexpr int kOutputs = kBatching<Reducer>.thin_outputs;
  const int64_t inner = geometry.inner.value();
  const int64_t first_output = int64_t{blockIdx.x} * (kOutputs * kReduceThreads) + threadIdx.x;

  typename Reducer::State states[kOutputs];
  int64_t indices[kOutputs];
  GA_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    // Threads past the end repeat the last output, which is cheaper than guarding every load.
    const int64_t output = lesser(first_output + k * kReduceThreads, geometry.outputs - 1);
    indices[k] = output + geometry.inner.divide(output) * ((geometry.length - 1) * inner);
    states[k] = reducer.start();
  }

  GA_NO_UNROLL
  for (int64_t position = 0; position < geometry.length; position += kThinBatch) {
    const int count = static_cast<int>(lesser<int64_t>(kThinBatch, geometry.length - position));
    typename Reducer::Input values[kOutputs][kThinBatch] = {};
    loader.load_elements(values, indices, inner, count);
    GA_UNROLL
    for (int k = 0; k < kOutputs; ++k) {
      reducer.accumulate(states[k], values[k], count, {position, 1});
      indices[k] += kThinBatch * inner;
    }
  }

  GA_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    const int64_t output = first_output + k * kReduceThreads;
    if (output < geometry.outputs) reducer.finish(reducer.summarize(states[k]), results, output);
  }
}

}  // namespace gpuarr::cuda
