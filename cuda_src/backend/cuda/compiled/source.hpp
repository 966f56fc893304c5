#pragma once

#include "backend/compiler/compiler.hpp"
#include "backend/cuda/compiled/blueprint.hpp"

namespace gpuarr::cuda {

// See Note [Compiled kernels].
compiler::Source write_source(const Blueprint& blueprint);

}  // namespace gpuarr::cuda
