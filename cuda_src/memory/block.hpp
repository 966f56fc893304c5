#pragma once

#include <atomic>
#include <cstddef>

#include "backend/host_buffer.hpp"

namespace gpuarr {

struct Segment;

enum class Residency : uint8_t {
  Resident,
  Paused,     // the bytes are in the backup
  Discarded,  // the bytes are gone; zeros after an explicit resume
};

// The pool's record of one allocation. Its owner holds it in place and the pool writes it, under
// the pool's lock. The address never changes.
struct Block {
  std::byte* address = nullptr;
  size_t bytes = 0;
  std::atomic<Residency> residency = Residency::Resident;

  Segment* segment = nullptr;  // null for empty and imported blocks
  size_t slot = 0;             // where the pool lists this block
  HostBuffer backup;
  std::atomic<int> exports = 0;
  bool imported = false;
  bool was_shared = false;  // another library may have work queued on it, on any stream
};

}  // namespace gpuarr
