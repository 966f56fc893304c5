#include "backend/backend.hpp"

#include "backend/backends.hpp"
#include "core/error.hpp"

namespace gpuarr {

std::string rebuild_advice(int major, int minor) {
  return concat("rebuild it in its source folder with `GPUARR_CUDA_ARCHS=", major, minor,
                " pip install -e .`");
}

std::string problem_with(Device device) {
  if (device.type == DeviceType::Cpu) return {};
  const CudaStatus& status = cuda_status();
  if (!status.problem.empty()) return status.problem;
  if (static_cast<size_t>(device.index) >= status.gpus.size()) {
    return concat("the last visible GPU is cuda:", status.gpus.size() - 1);
  }
  return status.gpus[device.index].problem;
}

void check_usable(Device device) {
  if (const std::string problem = problem_with(device); !problem.empty()) {
    fail(ErrorKind::Runtime, "cannot use ", device, ": ", problem);
  }
}

Backend& backend_for(Device device) {
  check_usable(device);
  return device.type == DeviceType::Cpu ? cpu_backend() : cuda_backend(device.index);
}

}  // namespace gpuarr
