#pragma once

#include <cstddef>

#include "core/reduction_plan.hpp"
#include "ops/reducers/reducer.hpp"

namespace gpuarr {

struct Producer;

struct ReductionTask {
  const ReductionSpec& spec;
  const ReductionPlan& plan;
  const std::byte* input;
  std::byte* results;  // dense, of shape (outer, inner); there is at least one
  // Stands in for `input`. The plan is then contiguous, not empty, and has no `positions`.
  const Producer* producer = nullptr;
};

}  // namespace gpuarr
