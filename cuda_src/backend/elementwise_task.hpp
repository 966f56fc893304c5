#pragma once

#include <cstddef>
#include <span>

#include "core/iteration_plan.hpp"
#include "core/scalar.hpp"
#include "ops/program.hpp"

namespace gpuarr {

// One run of a program over at least one element; see Note [Programs]. An output either coincides
// with an input or shares no byte with it. Nothing here need outlive the call that queues the task.
struct ElementwiseTask {
  const Program& program;
  const IterationPlan& plan;
  std::span<std::byte* const> operands;  // the first element of each, on the device
  std::span<const Scalar> arguments;     // already of the dtypes that the program fetches
};

}  // namespace gpuarr
