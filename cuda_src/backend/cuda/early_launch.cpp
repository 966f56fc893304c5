#include "backend/cuda/early_launch.hpp"

namespace gpuarr::cuda {

bool can_start_early(const GpuStatus& gpu) { return gpu.major >= 9 && !gpu.runs_from_ptx; }

CUfunction function_of(const void* kernel) {
  CUfunction function = nullptr;
  check(cudaGetFuncBySymbol(&function, kernel), "loading a kernel");
  return function;
}

void queue(CUfunction function, LaunchSize size, bool starts_early,
           std::initializer_list<const void*> parameters) {
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{.gridDimX = size.blocks,
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = size.threads,
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(size.shared_bytes),
                              .hStream = stream(),
                              .attrs = &early,
                              .numAttrs = starts_early ? 1U : 0U};
  // The driver only reads them.
  auto** pointers = const_cast<void**>(parameters.begin());
  check(module_calls().cuLaunchKernelEx(&config, function, pointers, nullptr),
        "launching a kernel");
}

}  // namespace gpuarr::cuda
