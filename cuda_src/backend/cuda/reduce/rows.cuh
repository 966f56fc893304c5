#pragma once

// Reduces along the fastest axis, whole arrays included. Portable to NVRTC.

#include "backend/cuda/reduce/merge.cuh"

namespace gpuarr::cuda {

// Takes in one thread's chunks of the row that starts at `first`, from `position` on.
template <class Reducer, class Loader>
__device__ __forceinline__ typename Reducer::Partial walk_row(const Reducer& reducer,
                                                              const Loader& loader, int64_t first,
                                                              int64_t position, int step,
                                                              Remainder remainder) {
  constexpr int kChunk = kBatching<Reducer>.row_chunk;
  constexpr int kChunks = kBatching<Reducer>.row_chunks;
  auto state = reducer.start();
  auto cursor = loader.seek(first + position);

  // See Note [Two loops].
  if (__all_sync(~0U, loader.template is_regular<true>(cursor, kChunk))) {
    GA_NO_UNROLL
    for (; remainder.fills(kChunks); remainder.chunks -= kChunks, position += kChunks * step) {
      const auto batch = loader.template load_regular<kChunks, kChunk, true>(cursor, kChunk);
      GA_UNROLL
      for (int i = 0; i < kChunks; ++i) {
        reducer.accumulate(state, batch.values[i], kChunk, {position + i * step, 1});
      }
    }
  }
  GA_NO_UNROLL
  for (; remainder.chunks > 0; remainder.chunks -= kChunks, position += kChunks * step) {
    const auto batch = loader.template load<kChunks, kChunk>(cursor, remainder);
    GA_UNROLL
    for (int i = 0; i < kChunks; ++i) {
      if (i >= remainder.chunks) break;
      reducer.accumulate(state, batch.values[i], remainder.width_of(i), {position + i * step, 1});
    }
  }
  return reducer.summarize(state);
}

template <class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, kRowBlocksResident)
    reduce_rows(const __grid_constant__ Reducer reducer, const __grid_constant__ Loader loader,
                const RowGeometry geometry, const Sink<Reducer> sink) {
  await_earlier_kernels();
  constexpr int kChunk = kBatching<Reducer>.row_chunk;
  const int team_size = 1 << geometry.team_bits;
  const int member = threadIdx.x & (team_size - 1);
  const int64_t team = (int64_t{blockIdx.x} * kReduceThreads + threadIdx.x) >> geometry.team_bits;
  int64_t row = team;
  int64_t span = 0;
  int64_t position = member * kChunk;
  int64_t end = geometry.length;
  if (geometry.split.spans.value() > 1) {
    row = geometry.split.spans.divide(team);
    span = team - row * geometry.split.spans.value();
    position += span * geometry.split.span_length;
    end = lesser(end, (span + 1) * geometry.split.span_length);
  }
  // Teams past the last row have nothing to read, but still take part in shuffles and barriers.
  if (row >= geometry.rows) end = 0;

  auto partial = walk_row(reducer, loader, row * geometry.length, position, team_size * kChunk,
                          Remainder::of(end - position, geometry.step, kChunk));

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
