#pragma once

#include <atomic>
#include <cstddef>
#include <variant>

#include "backend/host_buffer.hpp"
#include "core/dtype.hpp"
#include "core/shape.hpp"
#include "memory/accounts.hpp"
#include "memory/disk_backup.hpp"
#include "memory/stream_order.hpp"
#include "memory/tag.hpp"

namespace gpuarr {

struct Segment;

// The bytes are still at the block's address; see Note [Host pages].
struct InPlace {};

using Backup = std::variant<std::monostate, HostBuffer, DiskBackup, InPlace>;

// The pool's record of one allocation. Its owner holds it in place and describes it, and the pool
// writes the rest, under the pool's lock. The address never changes.
struct Block {
  Owner owner = Owner::Array;
  Tag tag = nullptr;
  // Of the array that it was made for. Only reports need them.
  DType dtype = DType::UInt8;
  Dims shape;

  std::byte* address = nullptr;
  size_t bytes = 0;
  std::atomic<Residency> residency = Residency::Resident;

  Segment* segment = nullptr;  // null for empty and imported blocks
  size_t slot = 0;             // where the pool lists this block
  size_t slot_in_segment = 0;
  Backup backup;  // without one, a block that is not resident comes back as zeros
  std::atomic<int> exports = 0;
  UseRecord uses;
  bool was_shared = false;  // another library may have work queued on it, on any stream

  bool is_resident() const { return residency == Residency::Resident; }

  template <class Kind>
  bool is_backed_by() const {
    return std::holds_alternative<Kind>(backup);
  }
};

}  // namespace gpuarr
