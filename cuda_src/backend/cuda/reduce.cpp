#include "backend/cuda/reduce.hpp"

#include "backend/cuda/reduce/modules.hpp"
#include "core/dtype.hpp"

namespace gpuarr::cuda {

void reduce(const ReductionTask& task, const Gpu& gpu, Scratch& scratch) {
  visit_dtype(task.spec.input,
              [&]<class T>(TypeTag<T>) { reduce_elements<T>(task, gpu, scratch); });
}

}  // namespace gpuarr::cuda
