#include "backend/cuda/reduce/launch.cuh"

namespace gpuarr::cuda {

void count_elements(const ReductionTask& task, const Gpu& gpu, Scratch& scratch) {
  reducers::visit_reducer<reducers::Family::Counts>(
      task.spec, task.plan.positions,
      [&](const auto& reducer) { launch_reduction(reducer, task, gpu, scratch); });
}

}  // namespace gpuarr::cuda
