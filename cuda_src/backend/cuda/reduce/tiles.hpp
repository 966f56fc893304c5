#pragma once

// Note [Reducing tile by tile]
// Until its kernel is compiled, a computed operand is interpreted into scratch memory a tile at a
// time, and each tile goes to the kernel for stored arrays. A tile is whole spans of some outputs,
// and is launched with the teams, folds and spans of the whole, so the bits are the same.

#include <functional>

#include "backend/cuda/reduce/strategy.hpp"
#include "backend/reduction_task.hpp"
#include "core/scratch.hpp"

namespace gpuarr::cuda {

struct TileReduction {
  const ReductionTask& task;  // over the scratch memory, with `results` at its first output
  const Strategy& strategy;
  int64_t first_output;
  int64_t first_span;
  int64_t first_position;  // along the reduced axis
};

void reduce_in_tiles(const ReductionTask& task, const Strategy& strategy, const Batching& batching,
                     const Gpu& gpu, Scratch& scratch,
                     const std::function<void(const TileReduction&)>& reduce);

}  // namespace gpuarr::cuda
