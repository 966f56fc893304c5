#pragma once

#include <array>
#include <span>
#include <string>

#include "core/portable.hpp"

namespace gpuarr {

struct LaunchShape {
  std::array<uint32_t, 3> grid{};
  std::array<uint32_t, 3> block{};
  uint32_t shared_bytes = 0;
};

// A user's kernel on one GPU. It lives as long as the process.
class LoadedKernel {
 public:
  // Each argument is its bytes. Refuses those whose number or sizes are not the kernel's, if the
  // driver tells them.
  virtual void launch(const LaunchShape& shape, std::span<const std::string> arguments) const = 0;

 protected:
  ~LoadedKernel() = default;
};

}  // namespace gpuarr
