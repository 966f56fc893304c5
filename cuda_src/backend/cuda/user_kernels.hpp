#pragma once

#include <map>
#include <mutex>

#include "backend/compiler/compiler.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/loaded_kernel.hpp"

namespace gpuarr::cuda {

// One GPU's kernels from users' sources.
class UserKernels {
 public:
  UserKernels(CUcontext context, int architecture)
      : context_(context), architecture_(architecture) {}

  // See `Backend::load_kernel`.
  const LoadedKernel& load(const compiler::Source& source);

 private:
  CUcontext context_;
  int architecture_;
  std::mutex mutex_;
  // By image and symbol, so that running a notebook's cell again loads nothing.
  std::map<std::pair<std::string, std::string>, const LoadedKernel*> kernels_;
};

}  // namespace gpuarr::cuda
