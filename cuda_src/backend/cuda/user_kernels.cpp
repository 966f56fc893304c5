#include "backend/cuda/user_kernels.hpp"

#include <optional>

#include "backend/cuda/gpu.hpp"
#include "core/counters.hpp"
#include "core/error.hpp"

namespace gpuarr::cuda {
namespace {

// A kernel must ask for more than this.
constexpr uint32_t kUsualSharedBytes = 48 << 10;

std::optional<std::vector<size_t>> parameter_sizes(CUfunction function) {
  // Only drivers for CUDA 12.4 and later have it.
  using Describe = CUresult (*)(CUfunction, size_t index, size_t * offset, size_t * bytes);
  static const auto describe =
      reinterpret_cast<Describe>(find_driver_call("cuFuncGetParamInfo", 12040));
  if (describe == nullptr) return std::nullopt;
  std::vector<size_t> sizes;
  size_t offset = 0;
  size_t bytes = 0;
  while (describe(function, sizes.size(), &offset, &bytes) == CUDA_SUCCESS) sizes.push_back(bytes);
  return sizes;
}

class UserKernel final : public LoadedKernel {
 public:
  UserKernel(CUcontext context, const compiler::Job& job, std::string name)
      : context_(context),
        name_(std::move(name)),
        function_(load_function(job.image, job.symbol)),
        sizes_(parameter_sizes(function_)) {}

  void launch(const LaunchShape& shape, std::span<const std::string> arguments) const override {
    check_sizes(arguments);
    std::vector<void*> pointers;
    // The driver only reads them.
    for (const std::string& bytes : arguments) pointers.push_back(const_cast<char*>(bytes.data()));
    const auto [grid, block, shared_bytes] = shape;
    const CUlaunchConfig config{grid[0],  grid[1],      grid[2],  block[0], block[1],
                                block[2], shared_bytes, stream(), nullptr,  0};
    const ContextScope scope(context_);
    CUresult status = CUDA_SUCCESS;
    if (shared_bytes > kUsualSharedBytes) {
      status = module_calls().cuFuncSetAttribute(function_,
                                                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                 static_cast<int>(shared_bytes));
    }
    if (status == CUDA_SUCCESS) {
      status = module_calls().cuLaunchKernelEx(&config, function_, pointers.data(), nullptr);
    }
    if (status == CUDA_ERROR_INVALID_VALUE || status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) {
      fail(ErrorKind::Value, "this GPU cannot launch ", name_, " with a grid of ", text_of(grid),
           ", blocks of ", text_of(block), " and ", shared_bytes, " bytes of shared memory");
    }
    check(status, "launching a user's kernel");
    increment(Counter::Launches);
  }

 private:
  static std::string text_of(std::array<uint32_t, 3> sides) {
    return concat('(', sides[0], ", ", sides[1], ", ", sides[2], ')');
  }

  void check_sizes(std::span<const std::string> arguments) const {
    if (!sizes_) return;
    if (arguments.size() != sizes_->size()) {
      fail(ErrorKind::Type, name_, " takes ", sizes_->size(), " arguments, not ", arguments.size());
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].size() == (*sizes_)[i]) continue;
      fail(ErrorKind::Type, "argument ", i, " of ", name_, " has ", (*sizes_)[i],
           " bytes, but what was passed has ", arguments[i].size());
    }
  }

  CUcontext context_;
  std::string name_;
  CUfunction function_;
  std::optional<std::vector<size_t>> sizes_;
};

}  // namespace

const LoadedKernel& UserKernels::load(const compiler::Source& source) {
  const ContextScope scope(context_);
  const std::shared_ptr<const compiler::Job> job = compiler::compile_now(source, architecture_);
  const std::lock_guard lock(mutex_);
  const LoadedKernel*& kernel = kernels_[{job->image, job->symbol}];
  if (kernel == nullptr) kernel = new UserKernel(context_, *job, source.entry);
  return *kernel;
}

}  // namespace gpuarr::cuda
