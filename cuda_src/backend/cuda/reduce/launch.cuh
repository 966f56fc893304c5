#pragma once

#include "backend/cuda/compiled/kernels.hpp"
#include "backend/cuda/early_launch.hpp"
#include "backend/cuda/reduce/columns.cuh"
#include "backend/cuda/reduce/modules.hpp"
#include "backend/cuda/reduce/rows.cuh"
#include "backend/cuda/reduce/strategy.hpp"
#include "backend/cuda/reduce/thin.cuh"
#include "backend/cuda/reduce/tiles.hpp"
#include "core/counters.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr::cuda {

// See StoredLoader::aligned.
inline bool is_aligned(const ReductionTask& task, const Strategy& strategy, int64_t itemsize) {
  const IndexMap& map = task.plan.elements;
  const int64_t vector_bytes = lesser<int64_t>(16, strategy.chunk * itemsize);
  bool aligned = map.axes[0].stride == itemsize && strategy.pitch * itemsize % vector_bytes == 0 &&
                 reinterpret_cast<int64_t>(task.input) % vector_bytes == 0;
  for (int axis = 1; axis < map.rank; ++axis) {
    aligned = aligned && map.axes[axis].stride % vector_bytes == 0;
  }
  const bool chunks_fill_runs =
      strategy.pitch == strategy.chunk && map.axes[0].length.value() % strategy.chunk == 0;
  return aligned && (map.rank == 1 || chunks_fill_runs);
}

template <class T>
StoredLoader<T> loader_for(const ReductionTask& task, const Strategy& strategy) {
  const Layout layout(task.input, task.plan.elements);
  return {layout, layout.step_of(strategy.step), layout.step_of(strategy.output_step),
          is_aligned(task, strategy, sizeof(T))};
}

template <class Reducer>
void launch_stored(const Reducer& reducer, const ReductionTask& task, const Strategy& strategy,
                   const Sink<Reducer>& sink, const Gpu& gpu) {
  using Loader = StoredLoader<typename Reducer::Input>;
  const Loader loader = loader_for<typename Reducer::Input>(task, strategy);
  if (const auto* rows = std::get_if<RowGeometry>(&strategy.geometry)) {
    queue(reduce_rows<Reducer, Loader>, strategy.grid, gpu, reducer, loader, *rows, sink);
  } else if constexpr (!reducers::WholeArraysOnly<Reducer>) {
    if (const auto* columns = std::get_if<ColumnGeometry>(&strategy.geometry)) {
      queue(reduce_columns<Reducer, Loader>, strategy.grid, gpu, reducer, loader, *columns, sink);
    } else {
      const auto& thin = std::get<ThinGeometry>(strategy.geometry);
      constexpr int kFullDepth = kBatching<Reducer>.thin_elements;
      auto kernel = reduce_thin<kFullDepth, Reducer, Loader>;
      if (thin.depth == kMiddleDepth) kernel = reduce_thin<kMiddleDepth, Reducer, Loader>;
      if (thin.depth == kShallowDepth) kernel = reduce_thin<kShallowDepth, Reducer, Loader>;
      queue(kernel, strategy.grid, gpu, reducer, loader, thin, sink.results);
    }
  }
}

// A tile counts positions from its own start. Block y takes span y.
template <class Partial>
__global__ void shift_positions(Partial* partials, int64_t pitch, int64_t outputs, int64_t shift) {
  const int64_t output = int64_t{blockIdx.x} * kReduceThreads + threadIdx.x;
  if (output < outputs) partials[blockIdx.y * pitch + output].position += shift;
}

// See Note [Reducing tile by tile].
template <class Reducer>
void launch_tile(const Reducer& reducer, const TileReduction& tile, Sink<Reducer> sink,
                 const Gpu& gpu) {
  sink.results = tile.task.results;
  if (sink.partials != nullptr) sink.partials += tile.first_span * sink.outputs + tile.first_output;
  launch_stored(reducer, tile.task, tile.strategy, sink, gpu);
  if constexpr (requires { sink.partials->position; }) {
    if (tile.first_position == 0) return;
    const int64_t outputs = tile.task.plan.outputs();
    const dim3 blocks(ceil_div<int64_t>(outputs, kReduceThreads), tile.strategy.spans);
    shift_positions<<<blocks, kReduceThreads, 0, stream()>>>(sink.partials, sink.outputs, outputs,
                                                             tile.first_position);
    check(cudaGetLastError(), "launching a reduction");
    increment(Counter::Launches);
  }
}

template <class Reducer>
void launch_reduction(const Reducer& reducer, const ReductionTask& task, const Gpu& gpu,
                      Scratch& scratch) {
  using Partial = typename Reducer::Partial;
  const Strategy strategy = choose_strategy(task.plan, kBatching<Reducer>, gpu);
  Sink<Reducer> sink{task.results, nullptr, task.plan.outputs()};
  if (strategy.spans > 1) {
    const size_t bytes = strategy.spans * sink.outputs * sizeof(Partial);
    sink.partials = reinterpret_cast<Partial*>(scratch.allocate(bytes));
  }

  if (task.producer == nullptr) {
    launch_stored(reducer, task, strategy, sink, gpu);
  } else if (!gpu.kernels->reduce(*task.producer, {typeid(Reducer), kBatching<Reducer>}, strategy,
                                  &reducer, &sink)) {
    reduce_in_tiles(task, strategy, kBatching<Reducer>, gpu, scratch,
                    [&](const TileReduction& tile) { launch_tile(reducer, tile, sink, gpu); });
  }

  if (strategy.spans > 1) {
    const MergeGeometry merge = choose_merge(sink.outputs, strategy.spans, gpu);
    const int64_t blocks = ceil_div(sink.outputs, int64_t{1} << merge.width_bits);
    queue(merge_spans<Reducer>, {blocks, kReduceThreads}, gpu, reducer, merge, sink.partials,
          sink.results);
  }
}

template <class T>
void reduce_elements(const ReductionTask& task, const Gpu& gpu, Scratch& scratch) {
  reducers::visit_family(task.spec, [&]<reducers::Family F>(reducers::FamilyTag<F>) {
    if constexpr (F == reducers::Family::Counts) {
      count_elements(task, gpu, scratch);
    } else {
      reducers::visit_reducer_of<F, T>(task.spec, task.plan.positions, [&](const auto& reducer) {
        launch_reduction(reducer, task, gpu, scratch);
      });
    }
  });
}

}  // namespace gpuarr::cuda
