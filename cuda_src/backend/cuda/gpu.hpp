#pragma once

#include <cuda_runtime_api.h>

#include <bit>

#include "backend/streams.hpp"

namespace gpuarr::cuda {

class CompiledKernels;

// What launches need to know of a card.
struct Gpu {
  int multiprocessors = 0;
  bool starts_early = false;  // see Note [Early launches]
  CompiledKernels* kernels = nullptr;
};

inline constexpr int kBlockThreads = 256;

struct Grid {
  int64_t blocks = 0;
  int threads = kBlockThreads;
  size_t shared_bytes = 0;
};

inline cudaStream_t as_stream(StreamHandle handle) { return std::bit_cast<cudaStream_t>(handle); }

// For every launch and copy.
inline cudaStream_t stream() { return as_stream(launch_stream()); }

// Throws unless `status` is success. `doing` completes "CUDA failed while ...".
void check(cudaError_t status, const char* doing);

}  // namespace gpuarr::cuda
