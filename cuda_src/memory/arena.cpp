#include "memory/arena.hpp"

#include <algorithm>
#include <utility>

#include "core/refusals.hpp"
#include "memory/block.hpp"

namespace gpuarr {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr size_t kLargestInSlab = kSlabBytes / 2;

// Others share the card, so a cache that has just failed to serve a request is cut back to the
// size of what is in use, or to this.
constexpr size_t kCacheAlwaysKept = size_t{1} << 30;

bool is_idle(const Segment& segment) {
  return segment.backing != Backing::None && segment.resident_blocks + segment.kept_blocks == 0;
}

}  // namespace

Arena::Arena(Device device, Backend& backend)
    : device_(device),
      backend_(backend),
      pages_(backend.pages()),
      device_bytes_(pages_.count().total_bytes) {}

bool Arena::place(Block& block, size_t bytes, StreamId stream) {
  if (is_allocation_refused()) return false;
  const auto placement = bytes <= kLargestInSlab
                             ? place_in_slab(round_up(bytes, kAlignment), {block.tag, stream})
                             : place_alone(segment_bytes_for(bytes), {nullptr, stream});
  if (!placement) return false;
  Segment& segment = *placement->segment;
  block.slot_in_segment = segment.blocks.size();
  segment.blocks.push_back(&block);
  block.segment = &segment;
  block.address = placement->address;
  block.bytes = bytes;
  block.uses = {.writes = segment.of_freed_blocks, .reads = {}};
  ++segment.resident_blocks;
  touch(segment);
  return true;
}

size_t Arena::segment_bytes_for(size_t bytes) const {
  return round_up(std::max(bytes, kSlabBytes), pages_.granularity());
}

std::optional<Arena::Placement> Arena::place_in_slab(size_t bytes, Kind kind) {
  auto best_fit = gaps_.lower_bound({kind, bytes, nullptr});
  if (best_fit == gaps_.end() || kind_of(*best_fit->second) != kind) {
    Segment* slab = add_segment(segment_bytes_for(bytes), kind);
    if (slab == nullptr) return std::nullopt;
    slab->is_slab = true;
    add_gap(*slab, slab->address, slab->bytes);
    best_fit = gaps_.lower_bound({kind, bytes, nullptr});
  }
  const auto [same_kind, gap_bytes, address] = best_fit->first;
  Segment& slab = *best_fit->second;
  if (gap_bytes == bytes) {
    remove_gap(slab, address, gap_bytes);
    return Placement{&slab, address};
  }
  // What is left of the gap keeps its nodes, which saves two allocations a call.
  auto by_size = gaps_.extract(best_fit);
  auto by_address = slab.gaps.extract(address);
  by_size.key() = {kind, gap_bytes - bytes, address + bytes};
  by_address.key() = address + bytes;
  by_address.mapped() = gap_bytes - bytes;
  gaps_.insert(std::move(by_size));
  slab.gaps.insert(std::move(by_address));
  return Placement{&slab, address};
}

std::optional<Arena::Placement> Arena::place_alone(size_t bytes, Kind kind) {
  // A close fit only, so that a small array never keeps a huge segment mapped. Under a limit, any
  // waste could be what keeps an operation's operands from fitting together.
  const size_t most = limit_ ? bytes : bytes + bytes / 8;
  const auto best_fit = cached_.lower_bound({kind, bytes, nullptr});
  if (best_fit != cached_.end() && kind_of(*best_fit->second) == kind &&
      best_fit->second->bytes <= most) {
    Segment& segment = *best_fit->second;
    cached_.erase(best_fit);
    cached_bytes_ -= segment.bytes;
    return Placement{&segment, segment.address};
  }
  const size_t kept = std::max(kCacheAlwaysKept, mapped_bytes_ - cached_bytes_ + bytes);
  if (cached_bytes_ > kept) trim(cached_bytes_ - kept);
  Segment* segment = add_segment(bytes, kind);
  if (segment == nullptr) return std::nullopt;
  return Placement{segment, segment->address};
}

void Arena::remove(const Block& block) {
  Segment& segment = *block.segment;
  segment.of_freed_blocks.add(block.uses.writes);
  segment.of_freed_blocks.add(block.uses.reads);
  if (segment.backing == Backing::Host) unmap_if_idle(segment);
  segment.blocks[block.slot_in_segment] = segment.blocks.back();
  segment.blocks.back()->slot_in_segment = block.slot_in_segment;
  segment.blocks.pop_back();
  if (segment.blocks.empty() && segment.backing == Backing::None) return drop_segment(segment);
  if (!segment.is_slab) {
    cached_.emplace(BySize::key_type(kind_of(segment), segment.bytes, segment.address), &segment);
    cached_bytes_ += segment.bytes;
    return;
  }
  std::byte* start = block.address;
  std::byte* end = start + round_up(block.bytes, kAlignment);
  if (const auto next = segment.gaps.find(end); next != segment.gaps.end()) {
    end += next->second;
    remove_gap(segment, next->first, next->second);
  }
  if (auto previous = segment.gaps.lower_bound(start); previous != segment.gaps.begin()) {
    if (--previous; previous->first + previous->second == start) {
      start = previous->first;
      remove_gap(segment, previous->first, previous->second);
    }
  }
  add_gap(segment, start, end - start);
}

void Arena::add_gap(Segment& slab, std::byte* address, size_t bytes) {
  slab.gaps.emplace(address, bytes);
  if (slab.backing == Backing::Device)
    gaps_.emplace(std::tuple(kind_of(slab), bytes, address), &slab);
}

void Arena::remove_gap(Segment& slab, std::byte* address, size_t bytes) noexcept {
  slab.gaps.erase(address);
  gaps_.erase({kind_of(slab), bytes, address});
}

Segment* Arena::add_segment(size_t bytes, Kind kind) {
  // The driver calls an absurd reservation an invalid argument, which would mislead.
  const bool absurd = device_.type == DeviceType::Cuda && bytes > device_bytes_;
  std::byte* address = absurd ? nullptr : pages_.reserve(bytes);
  if (address == nullptr) return nullptr;
  Segment& segment = segments_[address];
  segment.address = address;
  segment.bytes = bytes;
  std::tie(segment.tag, segment.stream) = kind;
  try {
    if (bring_to_device(segment)) return &segment;
  } catch (...) {
    drop_segment(segment);
    throw;
  }
  drop_segment(segment);
  return nullptr;
}

void Arena::drop_segment(Segment& segment) noexcept {
  std::byte* address = segment.address;
  pages_.release(address, segment.bytes);
  segments_.erase(address);
}

bool Arena::hold(Segment& segment) {
  if (segment.backing != Backing::Device && !bring_to_device(segment)) return false;
  ++segment.resident_blocks;
  touch(segment);
  return true;
}

void Arena::let_go(Segment& segment) noexcept {
  // Freeing one block of a slab is no use of the others.
  if (--segment.resident_blocks == 0) touch(segment);
}

bool Arena::bring_to_device(Segment& segment) {
  const auto attempt = [&] {
    if (is_allocation_refused()) return false;
    if (limit_ && mapped_bytes_ + segment.bytes > *limit_) return false;
    return segment.backing == Backing::Host
               ? pages_.move(segment.address, segment.bytes, Backing::Device)
               : pages_.map(segment.address, segment.bytes);
  };
  if (!attempt()) {
    trim();
    if (!attempt()) return false;
  }
  set_backing(segment, Backing::Device);
  return true;
}

bool Arena::move_to_host(Segment& segment) {
  if (!pages_.move(segment.address, segment.bytes, Backing::Host)) return false;
  set_backing(segment, Backing::Host);
  return true;
}

void Arena::set_backing(Segment& segment, Backing backing) {
  if (std::exchange(segment.backing, backing) == Backing::Device) {
    mapped_bytes_ -= segment.bytes;
    for (const auto& [address, bytes] : segment.gaps)
      gaps_.erase({kind_of(segment), bytes, address});
  }
  if (backing != Backing::Device) return;
  mapped_bytes_ += segment.bytes;
  for (const auto& [address, bytes] : segment.gaps) {
    gaps_.emplace(std::tuple(kind_of(segment), bytes, address), &segment);
  }
}

void Arena::unmap_if_idle(Segment& segment) noexcept {
  if (!is_idle(segment)) return;
  pages_.unmap(segment.address, segment.bytes);
  set_backing(segment, Backing::None);
  if (cached_.erase({kind_of(segment), segment.bytes, segment.address}) > 0)
    cached_bytes_ -= segment.bytes;
  if (segment.blocks.empty()) drop_segment(segment);
}

void Arena::trim(size_t bytes) {
  std::vector<Segment*> idle;
  for (auto& [address, segment] : segments_) {
    if (is_idle(segment)) idle.push_back(&segment);
  }
  if (idle.empty()) return;
  std::ranges::sort(idle, {}, &Segment::last_used);
  backend_.synchronize();
  const size_t mapped_before = mapped_bytes_;
  for (Segment* segment : idle) {
    if (mapped_before - mapped_bytes_ >= bytes) break;
    unmap_if_idle(*segment);
  }
}

void Arena::set_limit(std::optional<size_t> bytes) {
  limit_ = bytes;
  if (bytes && mapped_bytes_ > *bytes) trim(mapped_bytes_ - *bytes);
}

std::vector<const Segment*> Arena::resident_segments() const {
  std::vector<const Segment*> resident;
  for (const auto& [address, segment] : segments_) {
    if (segment.resident_blocks > 0) resident.push_back(&segment);
  }
  std::ranges::sort(resident, {}, &Segment::last_used);
  return resident;
}

size_t Arena::shortfall(size_t bytes) const {
  if (limit_ && mapped_bytes_ + bytes > *limit_) return mapped_bytes_ + bytes - *limit_;
  // The host promises whatever is asked of it.
  if (device_.type == DeviceType::Cpu) return 0;
  return bytes - std::min(bytes, pages_.count().free_bytes);
}

}  // namespace gpuarr
