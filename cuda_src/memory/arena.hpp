#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "backend/backend.hpp"
#include "memory/stream_order.hpp"
#include "memory/tag.hpp"

namespace gpuarr {

struct Block;

// One reservation of addresses, mapped in one piece or not at all: the unit of residency.
// It holds one large block, or is a slab that small blocks of one tag share.
struct Segment {
  std::byte* address = nullptr;
  size_t bytes = 0;
  bool is_slab = false;
  Tag tag = nullptr;    // of a slab
  StreamId stream = 0;  // the one that it serves; see Note [Streams]
  Uses of_freed_blocks;
  Backing backing = Backing::None;
  std::vector<Block*> blocks;  // live, in any state
  size_t resident_blocks = 0;  // while there is none, the segment may leave the device
  size_t kept_blocks = 0;      // paused in place; while there is one, it may not be unmapped
  size_t pins = 0;             // by operations in progress, which keep it from being spilled
  uint64_t last_used = 0;
  std::map<std::byte*, size_t> gaps;  // a slab's free ranges, never adjacent
};

// Places blocks in segments, and maps, caches and unmaps those. The pool's lock guards it. Whatever
// maps memory empties the cache before it reports that there is no room.
//
// A freed range is reused at once, even with work still queued on it: the next block's work
// follows.
class Arena {
 public:
  Arena(Device device, Backend& backend);

  // Gives the block its segment and address. It starts out resident.
  [[nodiscard]] bool place(Block& block, size_t bytes, StreamId stream);
  // The block must have been let go.
  void remove(const Block& block);
  // What placing a block maps, if it has to.
  size_t segment_bytes_for(size_t bytes) const;

  // Counts one more resident block in the segment, and brings it to the device if need be.
  [[nodiscard]] bool hold(Segment& segment);
  void let_go(Segment& segment) noexcept;
  void touch(Segment& segment) noexcept { segment.last_used = ++clock_; }

  // For a segment with no resident block.
  [[nodiscard]] bool move_to_host(Segment& segment);
  // No queued work may use the segment. Does nothing while a block in it is resident or kept.
  void unmap_if_idle(Segment& segment) noexcept;

  // Waits for the device and unmaps idle segments, the longest unused first, until `bytes` have
  // gone or there is none left.
  void trim(size_t bytes = ~size_t{0});

  // Those with resident blocks, the longest unused first.
  std::vector<const Segment*> resident_segments() const;

  // How much must go before `bytes` more can be mapped. On a shared card that is only advice.
  size_t shortfall(size_t bytes) const;

  // On the device.
  size_t mapped_bytes() const { return mapped_bytes_; }
  std::optional<size_t> limit() const { return limit_; }
  void set_limit(std::optional<size_t> bytes);

 private:
  struct Placement {
    Segment* segment;
    std::byte* address;
  };
  // What a block must have in common with its segment.
  using Kind = std::pair<Tag, StreamId>;
  using BySize = std::map<std::tuple<Kind, size_t, std::byte*>, Segment*>;

  static Kind kind_of(const Segment& segment) { return {segment.tag, segment.stream}; }

  std::optional<Placement> place_in_slab(size_t bytes, Kind kind);
  std::optional<Placement> place_alone(size_t bytes, Kind kind);
  Segment* add_segment(size_t bytes, Kind kind);
  void drop_segment(Segment& segment) noexcept;
  bool bring_to_device(Segment& segment);
  void set_backing(Segment& segment, Backing backing);
  void add_gap(Segment& slab, std::byte* address, size_t bytes);
  void remove_gap(Segment& slab, std::byte* address, size_t bytes) noexcept;

  Device device_;
  Backend& backend_;
  Pages& pages_;
  size_t device_bytes_;
  std::map<std::byte*, Segment> segments_;
  BySize gaps_;    // of the slabs on the device
  BySize cached_;  // mapped segments whose large block was freed; these have no tag
  size_t cached_bytes_ = 0;
  size_t mapped_bytes_ = 0;
  std::optional<size_t> limit_;
  uint64_t clock_ = 0;
};

}  // namespace gpuarr
