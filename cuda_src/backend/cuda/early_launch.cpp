#include "backend/cuda/early_launch.hpp"

#include "core/counters.hpp"

namespace gpuarr::cuda {

bool can_start_early(const GpuStatus& gpu) { return gpu.major >= 9 && !gpu.runs_from_ptx; }

CUfunction function_of(const void* kernel) {
  CUfunction function = nullptr;
  check(cudaGetFuncBySymbol(&function, kernel), "loading a kernel");
  return function;
}

void queue(CUfunction function, const Grid& grid, const Gpu& gpu, ArgumentPointers arguments) {
  queue_uncounted(function, grid, gpu, arguments);
  increment(Counter::Launches);
}

void queue_uncounted(CUfunction function, const Grid& grid, const Gpu& gpu,
                     ArgumentPointers arguments) {
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(grid.blocks),
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = static_cast<unsigned>(grid.threads),
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(grid.shared_bytes),
                              .hStream = stream(),
                              .attrs = &early,
                              .numAttrs = gpu.starts_early ? 1U : 0U};
  // The driver only reads them.
  auto** pointers = const_cast<void**>(arguments.begin());
  check(module_calls().cuLaunchKernelEx(&config, function, pointers, nullptr),
        "launching a kernel");
}

}  // namespace gpuarr::cuda
