#pragma once

// Launching users' CUDA source on arrays.

#include <atomic>

#include "array/array.hpp"
#include "backend/compiler/compiler.hpp"
#include "backend/loaded_kernel.hpp"

namespace gpuarr {

// An array, which is passed as the address of its first element, or else the bytes of a value.
struct KernelArgument {
  const Array* array = nullptr;
  std::string bytes;
};

class RawKernel {
 public:
  explicit RawKernel(compiler::Source source) : source_(std::move(source)) {}

  // On the arrays' device. It counts as writing to all that are writeable. The first launch on a
  // GPU compiles, and may run Python code. Release the GIL.
  void launch(const LaunchShape& shape, const std::vector<KernelArgument>& arguments) const;

 private:
  const LoadedKernel& loaded_on(Device device) const;

  compiler::Source source_;
  mutable std::array<std::atomic<const LoadedKernel*>, kMaxGpus> loaded_{};
};

}  // namespace gpuarr
