#include "backend/cpu/lanes.hpp"

#include "ops/compute.hpp"

namespace gpuarr::cpu {

void compute_lanes(const Instruction& instruction, const Lanes& lanes) {
  if (try_float_lanes(instruction, lanes)) return;
  if (try_wide_vectors(instruction, lanes) || try_common_divisor(instruction, lanes)) return;
  compute(instruction, lanes);
}

}  // namespace gpuarr::cpu
