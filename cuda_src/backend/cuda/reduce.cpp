#include "backend/cuda/reduce.hpp"

#include "backend/cuda/reduce/family.hpp"

namespace gpuarr::cuda {

void reduce(const ReductionTask& task, const Gpu& gpu, Scratch& scratch) {
  reducers::visit_family(task.spec, [&]<reducers::Family F>(reducers::FamilyTag<F>) {
    reduce_family<F>(task, gpu, scratch);
  });
}

}  // namespace gpuarr::cuda
