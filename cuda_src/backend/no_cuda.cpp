#include "backend/backends.hpp"
#include "backend/rehearsal.hpp"
#include "core/error.hpp"

namespace gpuarr {

const CudaStatus& cuda_status() {
  static const CudaStatus status = [] {
    CudaStatus absent;
    absent.problem = "gpuarr was built without CUDA";
    return absent;
  }();
  return status;
}

Backend& cuda_backend(int /*index*/) { fail(ErrorKind::Runtime, cuda_status().problem); }

std::optional<Device> gpu_holding(const std::byte* /*address*/) {
  fail(ErrorKind::Runtime, cuda_status().problem);
}

void start_rehearsal() {}
std::vector<compiler::Source> finish_rehearsal() { return {}; }
void rehearse(const ElementwiseTask& /*task*/) {}
void rehearse(const ReductionTask& /*task*/) {}

}  // namespace gpuarr
