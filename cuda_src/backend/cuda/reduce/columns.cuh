#pragma once

// Reduces along a slow axis, with neighbouring threads on neighbouring columns. Portable to NVRTC.

#include "backend/cuda/reduce/merge.cuh"

namespace gpuarr::cuda {

template <class Reducer, class Loader>
__global__ void __launch_bounds__(kReduceThreads, kBatching<Reducer>.column_blocks)
    reduce_columns(const __grid_constant__ Reducer reducer, const __grid_constant__ Loader loader,
                   const ColumnGeometry geometry, const Sink<Reducer> sink) {
  await_earlier_kernels();
  using Input = typename Reducer::Input;
  constexpr int kWidth = kBatching<Reducer>.column_width;
  constexpr int kRows = kBatching<Reducer>.column_rows;
  const int fold = geometry.fold;
  const int tile_width = geometry.tile_width;

  const int64_t strip = geometry.tiles.divide(blockIdx.x);
  const int64_t first_column = (blockIdx.x - strip * geometry.tiles.value()) * tile_width;
  const int64_t outer = geometry.split.spans.divide(strip);
  const int64_t span = strip - outer * geometry.split.spans.value();
  const int columns = static_cast<int>(lesser<int64_t>(tile_width, geometry.inner - first_column));

  // The block's states form a table of `fold` rows, of which each thread has kWidth cells.
  const int cell = threadIdx.x * kWidth;
  const int cell_row = cell / tile_width;
  const int cell_column = cell - cell_row * tile_width;
  const int cells_left = fold * tile_width - cell;
  const int width =
      geometry.tiles.value() == 1 ? cells_left : lesser(cells_left, columns - cell_column);

  int64_t row = span * geometry.split.span_length;
  const int64_t end_row = lesser(geometry.length, row + geometry.split.span_length);
  const int64_t skipped = cell_row * geometry.inner + first_column + cell_column;
  auto cursor = loader.seek((outer * geometry.length + row) * geometry.inner + skipped);
  // Cells past `width` collect garbage, which nothing reads.
  Remainder remainder = Remainder::of(width > 0 ? (end_row - row) * geometry.inner - skipped : 0,
                                      geometry.step, lesser(width, kWidth));

  typename Reducer::State states[kWidth];
  GA_UNROLL
  for (auto& state : states) state = reducer.start();

  const auto accumulate = [&](const Batch<Input, kRows, kWidth>& batch, int column, int count) {
    Input values[kRows];
    GA_UNROLL
    for (int i = 0; i < kRows; ++i) values[i] = batch.values[i][column];
    reducer.accumulate(states[column], values, count, {row + (cell + column) / tile_width, fold});
  };

  // See Note [Two loops].
  if (__all_sync(~0U, width <= 0 || loader.template is_regular<false>(cursor, remainder.width))) {
    GA_NO_UNROLL
    for (; remainder.fills(kRows); remainder.chunks -= kRows, row += kRows * fold) {
      const auto batch =
          loader.template load_regular<kRows, kWidth, false>(cursor, remainder.width);
      GA_UNROLL
      for (int column = 0; column < kWidth; ++column) accumulate(batch, column, kRows);
    }
  }
  GA_NO_UNROLL
  for (; remainder.chunks > 0; remainder.chunks -= kRows, row += kRows * fold) {
    const auto batch = loader.template load<kRows, kWidth>(cursor, remainder);
    GA_UNROLL
    for (int column = 0; column < kWidth; ++column) {
      const int count = lesser(kRows, remainder.chunks - (column >= remainder.last_width));
      if (count > 0) accumulate(batch, column, count);
    }
  }

  extern __shared__ uint4 shared_memory[];
  auto* table = reinterpret_cast<typename Reducer::Partial*>(shared_memory);
  GA_UNROLL
  for (int column = 0; column < kWidth; ++column) {
    table[cell + column] = reducer.summarize(states[column]);
  }
  merge_table(reducer, table, fold, tile_width);
  GA_NO_UNROLL
  for (int column = threadIdx.x; column < columns; column += blockDim.x) {
    sink.put(reducer, table[column], span, outer * geometry.inner + first_column + column);
  }
}

}  // namespace gpuarr::cuda
