#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/portable.hpp"

namespace gpuarr {

// Uninitialised host memory. Large buffers get their own pages, so that freeing them really
// returns the memory to the system.
class HostBuffer {
 public:
  // malloc seldom returns freed memory to the system. Below this, whole pages would waste too much.
  static constexpr size_t kOwnPagesFrom = size_t{16} << 10;

  HostBuffer() = default;
  explicit HostBuffer(size_t bytes);

  std::byte* data() const { return data_.get(); }

  // A forked child gets no share of a large buffer, and so cannot keep its memory from being freed.
  void keep_from_forks() const;

  // Loses the contents of large buffers, which makes destroying gigabytes of them quicker.
  static void drop_pages(std::span<HostBuffer> buffers) noexcept;

 private:
  struct Deleter {
    size_t bytes;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Deleter> data_;
};

}  // namespace gpuarr
