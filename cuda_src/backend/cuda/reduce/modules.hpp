#pragma once

// The precompiled reductions. The driver loads all of a .cu file's kernels when one is first used,
// which takes 1 to 2 ms a megabyte. A program uses many statistics and few dtypes, so modules/ has
// a file for each dtype, or for those that share kernels.

#include "backend/cuda/gpu.hpp"
#include "backend/reduction_task.hpp"
#include "core/scratch.hpp"

namespace gpuarr::cuda {

// Defined in launch.cuh. `T` is the type of the task's input.
template <class T>
void reduce_elements(const ReductionTask& task, const Gpu& gpu, Scratch& scratch);

// The family of counts, whose kernels serve all dtypes of a size.
void count_elements(const ReductionTask& task, const Gpu& gpu, Scratch& scratch);

}  // namespace gpuarr::cuda
