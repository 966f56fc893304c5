#pragma once

#include "backend/cuda/gpu.hpp"
#include "backend/reduction_task.hpp"
#include "core/scratch.hpp"
#include "ops/reducers/table.hpp"

namespace gpuarr::cuda {

// Defined in launch.cuh. Each family has a .cu file that instantiates it, so they build in parallel
// and the driver loads only the kernels of the families that a program uses.
template <reducers::Family F>
void reduce_family(const ReductionTask& task, const Gpu& gpu, Scratch& scratch);

}  // namespace gpuarr::cuda
