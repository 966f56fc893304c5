#pragma once

#include "backend/cuda/gpu.hpp"
#include "backend/elementwise_task.hpp"

namespace gpuarr::cuda {

// Queues the task on the default stream of `gpu`, which must be the current device.
void interpret(const ElementwiseTask& task, const Gpu& gpu);

}  // namespace gpuarr::cuda
