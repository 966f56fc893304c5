#include <array>
#include <mutex>

#include "backend/backends.hpp"
#include "backend/cuda/algorithms/algorithms.hpp"
#include "backend/cuda/compiled/kernels.hpp"
#include "backend/cuda/early_launch.hpp"
#include "backend/cuda/interpreter.hpp"
#include "backend/cuda/pages.hpp"
#include "backend/cuda/peer_sums.hpp"
#include "backend/cuda/pinned_ring.hpp"
#include "backend/cuda/reduce.hpp"
#include "backend/cuda/streams.hpp"
#include "backend/cuda/user_kernels.hpp"
#include "backend/vendor/handles.hpp"
#include "core/error.hpp"

namespace gpuarr {
namespace cuda {
namespace {

int architecture_of(int index) {
  const GpuStatus& gpu = cuda_status().gpus[index];
  return 10 * gpu.major + gpu.minor;
}

Gpu describe(int index, CompiledKernels* kernels) {
  Gpu gpu{.starts_early = can_start_early(cuda_status().gpus[index]), .kernels = kernels};
  check(cudaDeviceGetAttribute(&gpu.multiprocessors, cudaDevAttrMultiProcessorCount, index),
        "describing the GPU");
  return gpu;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index)
      : context_(retain_context(index)),
        gpu_(describe(index, &kernels_)),
        kernels_(architecture_of(index), gpu_),
        user_kernels_(context_, architecture_of(index)),
        pages_(index, context_),
        streams_(context_),
        ring_(context_, gpu_) {}

  Pages& pages() override { return pages_; }
  Streams& streams() override { return streams_; }

  void run(const ElementwiseTask& task, Scratch& /*scratch*/) override {
    const ContextScope scope(context_);
    if (!kernels_.run(task)) interpret(task, gpu_);
  }

  void reduce(const ReductionTask& task, Scratch& scratch) override {
    const ContextScope scope(context_);
    cuda::reduce(task, gpu_, scratch);
  }

  void perform(const AlgorithmTask& task, Scratch& scratch) override {
    const ContextScope scope(context_);
    std::visit([&](const auto& one) { cuda::perform(one, gpu_, scratch); }, task);
  }

  const LoadedKernel& load_kernel(const compiler::Source& source) override {
    compiler::nvrtc_status();  // looks for it
    return user_kernels_.load(source);
  }

  std::unique_ptr<PeerSums> open_peer_sums() override { return cuda::open_peer_sums(context_); }

  void use_vendors(const std::function<void(vendor::Handles&)>& work) override {
    const ContextScope scope(context_);
    handles_.use(work);
  }

  void zero(std::byte* address, size_t bytes) override {
    const ContextScope scope(context_);
    check(cudaMemsetAsync(address, 0, bytes, stream()), "clearing memory");
  }

  void copy(Direction direction, std::span<const CopyRange> ranges,
            const CopyHooks& hooks) override {
    const ContextScope scope(context_);
    ring_.copy(direction, ranges, hooks);
  }

  void synchronize() override {
    const ContextScope scope(context_);
    check(cudaDeviceSynchronize(), "waiting for queued work");
  }

 private:
  CUcontext context_;
  Gpu gpu_;
  CompiledKernels kernels_;
  UserKernels user_kernels_;
  GpuPages pages_;
  GpuStreams streams_;
  PinnedRing ring_;
  vendor::Handles handles_;
};

}  // namespace
}  // namespace cuda

std::optional<Device> gpu_holding(const std::byte* address) {
  if (const std::string& problem = cuda_status().problem; !problem.empty()) {
    fail(ErrorKind::Runtime, "cannot use another library's GPU memory: ", problem);
  }
  int index = -1;
  const CUresult status = cuda::driver().cuPointerGetAttribute(
      &index, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, reinterpret_cast<CUdeviceptr>(address));
  if (status != CUDA_SUCCESS || index < 0 || index >= kMaxGpus) return std::nullopt;
  return Device{DeviceType::Cuda, index};
}

Backend& cuda_backend(int index) {
  // Never destroyed: by the time that static destructors run, the driver may be gone.
  static std::array<cuda::CudaBackend*, kMaxGpus> backends{};
  static std::mutex mutex;

  std::unique_lock lock(mutex);
  if (backends[index] != nullptr) return *backends[index];
  Backend& backend = *(backends[index] = new cuda::CudaBackend(index));
  lock.unlock();

  compiler::prepare();
  if (const GpuStatus& gpu = cuda_status().gpus[index]; gpu.runs_from_ptx) {
    warn(
        WarningKind::User,
        concat("gpuarr has no machine code for the ", gpu.name, ", so the driver compiles its ",
               "kernels from PTX, which can take minutes; ", rebuild_advice(gpu.major, gpu.minor)));
  }
  return backend;
}

}  // namespace gpuarr
