#include "backend/cpu/reduce/family.hpp"

namespace gpuarr::cpu {

void reduce_family(FamilyTag<Family::Products>, const ReductionTask& task) {
  run_family<Family::Products>(task);
}

}  // namespace gpuarr::cpu
