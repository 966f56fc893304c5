#pragma once

#include <map>
#include <optional>
#include <utility>

#include "backend/backend.hpp"

namespace gpuarr {

// One reservation of addresses, mapped in one piece or not at all: the unit of residency.
// It holds one large block, or is a slab that small blocks share.
struct Segment {
  std::byte* address = nullptr;
  size_t bytes = 0;
  bool is_slab = false;
  bool mapped = false;
  size_t blocks = 0;           // live, in any state
  size_t resident_blocks = 0;  // while there is none, the segment may be unmapped
  uint64_t last_used = 0;
  std::map<std::byte*, size_t> gaps;  // a slab's free ranges, never adjacent
};

// Places blocks in segments, and maps, caches and unmaps those. The pool's lock guards it.
//
// A freed range is reused at once, even with work still queued on it: later work runs in order.
class Arena {
 public:
  struct Placement {
    Segment* segment;
    std::byte* address;
  };

  Arena(Device device, Backend& backend);

  // The block starts out resident.
  Placement place(size_t bytes);
  // The block must have been let go.
  void remove(Placement placement, size_t bytes);

  // Counts one more resident block in the segment, and maps it if need be.
  void hold(Segment& segment);
  void let_go(Segment& segment) noexcept;

  // No queued work may use the segment. Does nothing while a block in it is resident.
  void unmap_if_idle(Segment& segment) noexcept;

  // Waits for the device and unmaps idle segments, the longest unused first, until `bytes` have
  // gone or there is none left.
  void trim(size_t bytes = ~size_t{0});

  size_t mapped_bytes() const { return mapped_bytes_; }
  std::optional<size_t> limit() const { return limit_; }
  void set_limit(std::optional<size_t> bytes);

 private:
  using BySize = std::map<std::pair<size_t, std::byte*>, Segment*>;

  Placement place_in_slab(size_t bytes);
  Placement place_alone(size_t bytes);
  Segment& add_segment(size_t bytes, bool is_slab);
  void drop_segment(Segment& segment) noexcept;
  void map(Segment& segment);
  bool try_map(Segment& segment);
  void add_gap(Segment& slab, std::byte* address, size_t bytes);
  void remove_gap(Segment& slab, std::byte* address, size_t bytes) noexcept;
  [[noreturn]] void fail_for_lack_of(size_t bytes);

  Device device_;
  Backend& backend_;
  Pages& pages_;
  size_t device_bytes_;
  std::map<std::byte*, Segment> segments_;
  BySize gaps_;    // of mapped slabs
  BySize cached_;  // mapped segments whose large block was freed
  size_t cached_bytes_ = 0;
  size_t mapped_bytes_ = 0;
  std::optional<size_t> limit_;
  uint64_t clock_ = 0;
};

}  // namespace gpuarr
