#include "backend/cpu/reduce/family.hpp"

namespace gpuarr::cpu {

void reduce_family(FamilyTag<Family::Variances>, const ReductionTask& task) {
  run_family<Family::Variances>(task);
}

}  // namespace gpuarr::cpu
