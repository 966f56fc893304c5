#pragma once

#include "backend/elementwise_task.hpp"

namespace gpuarr::cpu {

// Runs the task on the calling thread.
void interpret(const ElementwiseTask& task);

}  // namespace gpuarr::cpu
