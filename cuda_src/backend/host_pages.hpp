#pragma once

#include <optional>

#include "backend/backend.hpp"

namespace gpuarr {

// The host's virtual memory, on huge pages where the system allows: they are several times cheaper
// to touch for the first time, to pin and to free.
class HostPages final : public Pages {
 public:
  static constexpr size_t kHugePageBytes = size_t{2} << 20;

  size_t granularity() const override { return kHugePageBytes; }
  std::byte* reserve(size_t bytes) override;
  void release(std::byte* address, size_t bytes) noexcept override;
  bool map(std::byte* address, size_t bytes) override;
  void unmap(std::byte* address, size_t bytes) noexcept override;
  MemoryCount count() override;

  // How much more can be written before the system runs out, if it says. Mapping tells nothing:
  // Linux promises more than it has, and kills the process that finds out.
  static std::optional<size_t> room();
};

}  // namespace gpuarr
