#pragma once

#include <cuda_runtime_api.h>

namespace gpuarr::cuda {

class CompiledKernels;

// What launches need to know of a card.
struct Gpu {
  int multiprocessors = 0;
  CompiledKernels* kernels = nullptr;
};

// Throws unless `status` is success. `doing` completes "CUDA failed while ...".
void check(cudaError_t status, const char* doing);

}  // namespace gpuarr::cuda
