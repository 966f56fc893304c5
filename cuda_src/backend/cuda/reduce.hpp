#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/gpu.hpp"

namespace gpuarr::cuda {

// Queues the reduction on the default stream of `gpu`, whose context must be current.
void reduce(const ReductionTask& task, const Gpu& gpu, Scratch& scratch);

}  // namespace gpuarr::cuda
