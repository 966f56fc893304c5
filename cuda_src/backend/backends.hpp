#pragma once

// What `backend_for` chooses between. A build without CUDA links no_cuda.cpp in place of cuda/.

#include "backend/backend.hpp"

namespace gpuarr {

Backend& cpu_backend();

// The card must be one that `cuda_status` lists with no problem.
Backend& cuda_backend(int index);

}  // namespace gpuarr
