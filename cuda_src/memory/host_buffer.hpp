#pragma once

#include <cstddef>
#include <memory>

#include "core/portable.hpp"

namespace gpuarr {

// Host memory for a backup. Large ones are mapped on their own, so that freeing them really returns
// the memory, and on huge pages, which are several times cheaper to touch for the first time.
class HostBuffer {
 public:
  HostBuffer() = default;
  explicit HostBuffer(size_t bytes);

  std::byte* data() const { return data_.get(); }

 private:
  struct Deleter {
    size_t bytes;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Deleter> data_;
};

}  // namespace gpuarr
