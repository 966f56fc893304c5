// Compiled by nvcc, which alone knows the architectures of the build.

#include <algorithm>
#include <array>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/gpu.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace {

// In rising order, as 100 * major + 10 * minor. Each has machine code, and the last has PTX too.
constexpr std::array kBuiltArchitectures{__CUDA_ARCH_LIST__};

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

std::string old_driver_problem(int driver_version) {
  const bool can_rebuild = driver_version / 1000 == 12 && CUDART_VERSION / 1000 > 12;
  return concat("the driver supports CUDA ", version_text(driver_version),
                " but gpuarr was built with ", version_text(CUDART_VERSION),
                "; update the driver to one for CUDA ", CUDART_VERSION / 1000,
                can_rebuild ? ", or rebuild gpuarr with CUDA 12, as its environment.yml does" : "");
}

bool has_virtual_memory(int index) {
  const cuda::Driver& driver = cuda::driver();
  CUdevice device = 0;
  int supported = 0;
  cuda::check(driver.cuDeviceGet(&device, index), "describing the GPU");
  cuda::check(driver.cuDeviceGetAttribute(
                  &supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device),
              "describing the GPU");
  return supported != 0;
}

GpuStatus describe_gpu(int index, int driver_version) {
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index), "describing the GPU");
  GpuStatus gpu;
  gpu.name = properties.name;
  gpu.uuid.assign(properties.uuid.bytes, sizeof(properties.uuid.bytes));
  gpu.major = properties.major;
  gpu.minor = properties.minor;
  gpu.total_bytes = properties.totalGlobalMem;

  const int architecture = 100 * gpu.major + 10 * gpu.minor;
  const bool has_machine_code = std::ranges::any_of(kBuiltArchitectures, [&](int built) {
    return built / 100 == gpu.major && built <= architecture;
  });
  gpu.runs_from_ptx = !has_machine_code && kBuiltArchitectures.back() < architecture;
  // An older driver of the same major version runs machine code, but cannot read newer PTX.
  if (driver_version < CUDART_VERSION) gpu.runs_from_ptx = false;
  if (architecture < 750) {
    gpu.problem = concat("the ", gpu.name, " is older than compute capability 7.5");
  } else if (!has_machine_code && !gpu.runs_from_ptx) {
    gpu.problem = concat("this build has no code for the ", gpu.name, "; ",
                         rebuild_advice(gpu.major, gpu.minor));
  } else if (!has_virtual_memory(index)) {
    gpu.problem = concat("the ", gpu.name, " or its driver lacks CUDA's virtual memory API");
  }
  return gpu;
}

CudaStatus probe() {
  CudaStatus status;
  status.runtime_version = CUDART_VERSION;
  cudaDriverGetVersion(&status.driver_version);
  int count = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  if (status.driver_version == 0) {
    status.problem = concat("no NVIDIA driver was found; install one for CUDA ",
                            CUDART_VERSION / 1000, ", or give the container or job a GPU");
  } else if (counted == cudaErrorInsufficientDriver) {
    status.problem = old_driver_problem(status.driver_version);
  } else if (counted == cudaErrorSystemDriverMismatch) {
    status.problem = "the driver's library and kernel module differ; reboot if it was just updated";
  } else if (counted == cudaErrorNoDevice || (counted == cudaSuccess && count == 0)) {
    status.problem = "no GPU is visible (check CUDA_VISIBLE_DEVICES)";
  } else {
    try {
      cuda::check(counted, "looking for GPUs");
      for (int index = 0; index < std::min(count, kMaxGpus); ++index) {
        status.gpus.push_back(describe_gpu(index, status.driver_version));
      }
    } catch (const Error& error) {
      status.problem = error.what();
    }
  }
  return status;
}

}  // namespace

const CudaStatus& cuda_status() {
  static const CudaStatus status = probe();
  return status;
}

}  // namespace gpuarr
