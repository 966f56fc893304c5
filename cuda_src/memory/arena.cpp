#include "memory/arena.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace gpuarr {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr size_t kLargestInSlab = kSlabBytes / 2;

// Others share the card, so a cache that has just failed to serve a request is cut back to the
// size of what is in use, or to this.
constexpr size_t kCacheAlwaysKept = size_t{1} << 30;

}  // namespace

Arena::Arena(Device device, Backend& backend)
    : device_(device),
      backend_(backend),
      pages_(backend.pages()),
      device_bytes_(pages_.count().total_bytes) {}

Arena::Placement Arena::place(size_t bytes) {
  const Placement placement = bytes <= kLargestInSlab
                                  ? place_in_slab(round_up(bytes, kAlignment))
                                  : place_alone(round_up(bytes, pages_.granularity()));
  ++placement.segment->blocks;
  hold(*placement.segment);
  return placement;
}

Arena::Placement Arena::place_in_slab(size_t bytes) {
  auto best_fit = gaps_.lower_bound({bytes, nullptr});
  if (best_fit == gaps_.end()) {
    Segment& slab = add_segment(round_up(kSlabBytes, pages_.granularity()), true);
    add_gap(slab, slab.address, slab.bytes);
    best_fit = gaps_.lower_bound({bytes, nullptr});
  }
  const auto [gap_bytes, address] = best_fit->first;
  Segment& slab = *best_fit->second;
  if (gap_bytes == bytes) {
    remove_gap(slab, address, gap_bytes);
    return {&slab, address};
  }
  // What is left of the gap keeps its nodes, which saves two allocations a call.
  auto by_size = gaps_.extract(best_fit);
  auto by_address = slab.gaps.extract(address);
  by_size.key() = {gap_bytes - bytes, address + bytes};
  by_address.key() = address + bytes;
  by_address.mapped() = gap_bytes - bytes;
  gaps_.insert(std::move(by_size));
  slab.gaps.insert(std::move(by_address));
  return {&slab, address};
}

Arena::Placement Arena::place_alone(size_t bytes) {
  // A close fit only, so that a small array never keeps a huge segment mapped.
  const auto best_fit = cached_.lower_bound({bytes, nullptr});
  if (best_fit != cached_.end() && best_fit->first.first <= bytes + bytes / 8) {
    Segment& segment = *best_fit->second;
    cached_.erase(best_fit);
    cached_bytes_ -= segment.bytes;
    return {&segment, segment.address};
  }
  const size_t kept = std::max(kCacheAlwaysKept, mapped_bytes_ - cached_bytes_ + bytes);
  if (cached_bytes_ > kept) trim(cached_bytes_ - kept);
  Segment& segment = add_segment(bytes, false);
  return {&segment, segment.address};
}

void Arena::remove(Placement placement, size_t bytes) {
  Segment& segment = *placement.segment;
  --segment.blocks;
  if (segment.blocks == 0 && !segment.mapped) return drop_segment(segment);
  if (!segment.is_slab) {
    cached_.emplace(std::pair(segment.bytes, segment.address), &segment);
    cached_bytes_ += segment.bytes;
    return;
  }
  std::byte* start = placement.address;
  std::byte* end = start + round_up(bytes, kAlignment);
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
  if (slab.mapped) gaps_.emplace(std::pair(bytes, address), &slab);
}

void Arena::remove_gap(Segment& slab, std::byte* address, size_t bytes) noexcept {
  slab.gaps.erase(address);
  gaps_.erase({bytes, address});
}

Segment& Arena::add_segment(size_t bytes, bool is_slab) {
  // The driver calls an absurd reservation an invalid argument, which would mislead.
  const bool absurd = device_.type == DeviceType::Cuda && bytes > device_bytes_;
  std::byte* address = absurd ? nullptr : pages_.reserve(bytes);
  if (address == nullptr) fail_for_lack_of(bytes);
  Segment& segment = segments_[address];
  segment.address = address;
  segment.bytes = bytes;
  segment.is_slab = is_slab;
  try {
    map(segment);
  } catch (...) {
    drop_segment(segment);
    throw;
  }
  return segment;
}

void Arena::drop_segment(Segment& segment) noexcept {
  std::byte* address = segment.address;
  pages_.release(address, segment.bytes);
  segments_.erase(address);
}

void Arena::hold(Segment& segment) {
  if (!segment.mapped) map(segment);
  ++segment.resident_blocks;
}

void Arena::let_go(Segment& segment) noexcept {
  --segment.resident_blocks;
  segment.last_used = ++clock_;
}

void Arena::map(Segment& segment) {
  if (!try_map(segment)) {
    trim();
    if (!try_map(segment)) fail_for_lack_of(segment.bytes);
  }
  segment.mapped = true;
  mapped_bytes_ += segment.bytes;
  for (const auto& [address, bytes] : segment.gaps) {
    gaps_.emplace(std::pair(bytes, address), &segment);
  }
}

bool Arena::try_map(Segment& segment) {
  if (limit_ && mapped_bytes_ + segment.bytes > *limit_) return false;
  return pages_.map(segment.address, segment.bytes);
}

void Arena::unmap_if_idle(Segment& segment) noexcept {
  if (!segment.mapped || segment.resident_blocks > 0) return;
  pages_.unmap(segment.address, segment.bytes);
  segment.mapped = false;
  mapped_bytes_ -= segment.bytes;
  for (const auto& [address, bytes] : segment.gaps) gaps_.erase({bytes, address});
  if (cached_.erase({segment.bytes, segment.address}) > 0) cached_bytes_ -= segment.bytes;
  if (segment.blocks == 0) drop_segment(segment);
}

void Arena::trim(size_t bytes) {
  std::vector<Segment*> idle;
  for (auto& [address, segment] : segments_) {
    if (segment.mapped && segment.resident_blocks == 0) idle.push_back(&segment);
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

void Arena::fail_for_lack_of(size_t bytes) {
  const MemoryCount count = pages_.count();
  fail(ErrorKind::OutOfMemory, "out of memory on ", device_, ": ", format_bytes(bytes),
       " more were needed while gpuarr held ", format_bytes(mapped_bytes_),
       limit_ ? concat(" of its limit of ", format_bytes(*limit_)) : "", " and the device had ",
       format_bytes(count.free_bytes), " of ", format_bytes(count.total_bytes),
       " free. Delete or pause other arrays, and try again.");
}

}  // namespace gpuarr
