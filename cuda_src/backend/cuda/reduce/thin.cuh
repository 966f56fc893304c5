#pragma once

// Gives each thread whole outputs. That suits a short axis, where sharing an output would cost more
// than reading it, and any axis across so many columns that they fill the GPU. Portable to NVRTC.

#include "backend/cuda/reduce/geometry.hpp"

namespace gpuarr::cuda {

// A thread has Depth elements of each of its outputs in flight.
template <int Depth, class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, kThinBlocksResident)
    reduce_thin(const __grid_constant__ Reducer reducer, const __grid_constant__ Loader loader,
                const ThinGeometry geometry, void* results) {
  await_earlier_kernels();
  constexpr int kOutputs = kBatching<Reducer>.thin_elements / Depth;
  const int64_t inner = geometry.inner.value();
  const int64_t block_output = int64_t{blockIdx.x} * (kOutputs * kReduceThreads);
  const int last = static_cast<int>(
      lesser<int64_t>(geometry.outputs - block_output, kOutputs * kReduceThreads) - 1);
  const auto own = [](int k) { return static_cast<int>(threadIdx.x) + k * kReduceThreads; };

  if (own(0) > last) return;

  // See Note [Origins and distances]. Outputs past the end repeat the thread's first, which is
  // cheaper than guarding every load.
  const char* origins[kOutputs];
  const int64_t first_output = block_output + own(0);
  if (inner == 1 || inner == geometry.outputs) {  // evenly spaced
    auto cursor = loader.seek(inner == 1 ? first_output * geometry.length : first_output);
    origins[0] = cursor.address;
    GA_UNROLL
    for (int k = 1; k < kOutputs; ++k) {
      const char* next = loader.next_origin(cursor);
      origins[k] = own(k) <= last ? next : origins[0];
    }
  } else {
    GA_UNROLL
    for (int k = 0; k < kOutputs; ++k) {
      const int64_t output = own(k) <= last ? block_output + own(k) : first_output;
      origins[k] =
          loader.origin(output + geometry.inner.divide(output) * ((geometry.length - 1) * inner));
    }
  }

  typename Reducer::State states[kOutputs];
  GA_UNROLL
  for (auto& state : states) state = reducer.start();

  auto along = loader.first();
  const auto take = [&](int position, int count) {
    typename Reducer::Input values[kOutputs][Depth] = {};
    GA_UNROLL
    for (int i = 0; i < Depth; ++i) {
      if (i > 0 && i >= count) break;
      const int64_t distance = loader.next_distance(along);
      GA_UNROLL
      for (int k = 0; k < kOutputs; ++k) values[k][i] = Loader::element(origins[k], distance);
    }
    GA_UNROLL
    for (int k = 0; k < kOutputs; ++k)
      reducer.accumulate(states[k], values[k], count, {position, 1});
  };
  int position = 0;
  if constexpr (Depth > kShallowDepth) {  // the shallow kernel is for axes that one turn covers
    GA_NO_UNROLL
    for (; position + Depth <= geometry.length; position += Depth) take(position, Depth);
  }
  if (position < geometry.length) take(position, geometry.length - position);

  GA_UNROLL
  for (int k = 0; k < kOutputs; ++k) {
    if (own(k) > last) return;
    reducer.finish(reducer.summarize(states[k]), results, block_output + own(k));
  }
}

}  // namespace gpuarr::cuda
