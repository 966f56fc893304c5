#include "backend/cpu/lanes.hpp"

#include "ops/compute.hpp"

namespace gpuarr::cpu {

void compute_lanes(const Instruction& instruction, const Lanes& lanes) {
  compute(instruction, lanes);
}

}  // namespace gpuarr::cpu
