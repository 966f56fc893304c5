#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace gpuarr::cuda {

class GpuPages final : public Pages {
 public:
  GpuPages(int index, CUcontext context);

  size_t granularity() const override { return granularity_; }
  std::byte* reserve(size_t bytes) override;
  void release(std::byte* address, size_t bytes) noexcept override;
  bool map(std::byte* address, size_t bytes) override;
  void unmap(std::byte* address, size_t bytes) noexcept override;
  MemoryCount count() override;

 private:
  CUcontext context_;
  CUmemAllocationProp properties_{};
  size_t granularity_ = 0;
};

}  // namespace gpuarr::cuda
