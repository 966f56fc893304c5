#pragma once

// What the pool reports about itself.

#include <optional>

#include "core/portable.hpp"

namespace gpuarr {

enum class PauseTarget : uint8_t { Host, Discard };

struct PauseReport {
  size_t freed_bytes = 0;     // given back to the device, cached memory included
  size_t paused_bytes = 0;    // of arrays that this call copied out or discarded
  size_t exported_bytes = 0;  // left resident, because another library can see them
  size_t imported_bytes = 0;  // left resident, because another library owns them

  PauseReport& operator+=(const PauseReport& other) {
    freed_bytes += other.freed_bytes;
    paused_bytes += other.paused_bytes;
    exported_bytes += other.exported_bytes;
    imported_bytes += other.imported_bytes;
    return *this;
  }
};

struct MemoryInfo {
  size_t resident_bytes = 0;  // what live arrays hold on the device
  size_t peak_bytes = 0;      // the most that `resident_bytes` has been
  size_t cached_bytes = 0;    // the rest of what is mapped
  size_t paused_bytes = 0;    // of arrays that are paused or discarded
  size_t host_bytes = 0;      // the part of `paused_bytes` that is backed up in host memory
  size_t exported_bytes = 0;  // the part of `resident_bytes` that other libraries can see
  size_t imported_bytes = 0;  // other libraries' memory that arrays view
  std::optional<size_t> limit_bytes;
  size_t free_bytes = 0;  // the device's own count, for all processes
  size_t total_bytes = 0;
};

}  // namespace gpuarr
