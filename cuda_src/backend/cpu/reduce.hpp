#pragma once

#include "backend/backend.hpp"

namespace gpuarr::cpu {

void reduce(const ReductionTask& task);

}  // namespace gpuarr::cpu
