#include "backend/cpu/reduce.hpp"

#include "backend/cpu/reduce/family.hpp"

namespace gpuarr::cpu {

void reduce(const ReductionTask& task) {
  reducers::visit_family(task.spec, [&](auto family) { reduce_family(family, task); });
}

}  // namespace gpuarr::cpu
