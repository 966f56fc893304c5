#pragma once

#include <variant>

#include "backend/cuda/gpu.hpp"
#include "backend/cuda/reduce/geometry.hpp"
#include "core/reduction_plan.hpp"

namespace gpuarr::cuda {

struct Strategy {
  std::variant<RowGeometry, ColumnGeometry, ThinGeometry> geometry;
  Grid grid{.threads = kReduceThreads};
  int64_t spans = 1;
  int chunk = 1;            // how many consecutive elements a thread loads
  int64_t step = 1;         // from one of its chunks to the next
  int64_t output_step = 0;  // from one of a thin thread's outputs to its next, if even
  int64_t pitch = 1;        // every chunk starts at a multiple of this many elements
};

// Looks at the plan's three lengths and at nothing else of it, unless it has positions.
Strategy choose_strategy(const ReductionPlan& plan, const Batching& batching, const Gpu& gpu);

// How many elements of an output are reduced before they are merged with the rest.
int64_t span_length_of(const Strategy& strategy);

// For some whole spans of some outputs, with the same order of additions as in `whole`.
Strategy strategy_for_part(const Strategy& whole, const ReductionPlan& part,
                           const Batching& batching);

MergeGeometry choose_merge(int64_t outputs, int64_t spans, const Gpu& gpu);

}  // namespace gpuarr::cuda
