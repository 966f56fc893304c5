#pragma once

// Reduces along the fastest axis, whole arrays included. Portable to NVRTC.

#include "backend/cuda/reduce/merge.cuh"

namespace gpuarr::cuda {

// Takes in the chunks at `position`, `position + step`, ... of the row that starts at `first`.
template <class Reducer, class Loader>
__device__ __forceinline__ typename Reducer::Partial walk_row(const Reducer& reducer,
                                                              const Loader& loader, int64_t first,
                                                              int64_t position, int step,
                                                              int64_t end) {
  constexpr int kChunk = kBatching<Reducer>.row_chunk;
  constexpr int kChunks = kBatching<Reducer>.row_chunks;
  auto state = reducer.start();

  if (loader.aligned) {
    GA_NO_UNROLL
    for (; position + (kChunks - 1) * step + kChunk <= end; position += kChunks * step) {
      const auto batch = loader.template load_aligned<kChunks, kChunk>(first + position, step);
      GA_UNROLL
      for (int i = 0; i < kChunks; ++i) {
        reducer.accumulate(state, batch.values[i], kChunk, {position + i * step, 1});
      }
    }
  }

  // The same steps, for any alignment and for the end of the row.
  GA_NO_UNROLL
  for (; position < end; position += kChunks * step) {
    const auto extent = Extent::before<kChunks>(first + end, first + position, step, kChunk);
    const auto batch = loader.template load<kChunks, kChunk>(extent);
    GA_UNROLL
    for (int i = 0; i < kChunks; ++i) {
      if (i >= extent.chunks) break;
      reducer.accumulate(state, batch.values[i], extent.width_of(i), {position + i * step, 1});
    }
  }
  return reducer.summarize(state);
}

template <class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, 4)
    reduce_rows(const __grid_constant__ Reducer reducer, const __grid_constant__ Loader loader,
                const RowGeometry geometry, const Sink<Reducer> sink) {
  constexpr int kChunk = kBatching<Reducer>.row_chunk;
  const int team_size = 1 << geometry.team_bits;
  const int member = threadIdx.x & (team_size - 1);
  const int64_t team = (int64_t{blockIdx.x} * kReduceThreads + threadIdx.x) >> geometry.team_bits;
  const int64_t row = geometry.split.spans.divide(team);
  const int64_t span = team - row * geometry.split.spans.value();
  const int64_t begin = span * geometry.split.span_length;
  // Teams past the last row have nothing to read, but still take part in shuffles and barriers.
  const int64_t end =
      row < geometry.rows ? lesser(geometry.length, begin + geometry.split.span_length) : 0;

  auto partial = walk_row(reducer, loader, row * geometry.length, begin + member * kChunk,
                          team_size * kChunk, end);

  partial = merge_lanes(reducer, partial, lesser(team_size, kWarpSize));
  if (team_size > kWarpSize) {
    constexpr int kWarps = kReduceThreads / kWarpSize;
    __shared__ typename Reducer::Partial of_warp[kWarps];
    const int warp = threadIdx.x / kWarpSize;
    if (threadIdx.x % kWarpSize == 0) of_warp[warp] = partial;
    __syncthreads();
    if (member >= kWarpSize) return;
    partial = merge_lanes(reducer, of_warp[(warp + member) % kWarps], team_size / kWarpSize);
  }
  if (member == 0 && row < geometry.rows) sink.put(reducer, partial, span, row);
}

}  // namespace gpuarr::cuda
