#pragma once

// Records the kernels that a GPU would compile for the CPU's work, so that a machine without one
// can check that they compile. A build without CUDA records nothing.

#include <vector>

#include "backend/compiler/compiler.hpp"
#include "backend/elementwise_task.hpp"
#include "backend/reduction_task.hpp"

namespace gpuarr {

void start_rehearsal();
std::vector<compiler::Source> finish_rehearsal();

// These do nothing outside a rehearsal.
void rehearse(const ElementwiseTask& task);
void rehearse(const ReductionTask& task);

}  // namespace gpuarr
