#include "memory/pool.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"

namespace gpuarr {

Pool::Pool(Device device, Backend& backend) : backend_(backend), arena_(device, backend) {}

void Pool::allocate(Block& block, size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  list(block);
  try {
    const Arena::Placement placement = arena_.place(bytes);
    block.segment = placement.segment;
    block.address = placement.address;
  } catch (...) {
    blocks_.pop_back();
    throw;
  }
  block.bytes = bytes;
  add_resident(bytes);
}

void Pool::adopt(Block& block, std::byte* address, size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  list(block);
  block.address = address;
  block.bytes = bytes;
  block.imported = true;
  block.was_shared = true;
}

void Pool::list(Block& block) {
  block.slot = blocks_.size();
  blocks_.push_back(&block);
}

void Pool::add_resident(size_t bytes) {
  resident_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, resident_bytes_);
}

void Pool::free(Block& block) noexcept {
  if (block.bytes == 0) return;
  bool reusable = true;
  try {
    // Nothing orders another library's streams with ours.
    if (block.was_shared) backend_.synchronize();
  } catch (const std::exception&) {
    reusable = false;
  }
  const std::lock_guard lock(mutex_);
  blocks_[block.slot] = blocks_.back();
  blocks_[block.slot]->slot = block.slot;
  blocks_.pop_back();
  if (block.imported || !reusable) return;
  if (block.residency == Residency::Resident) {
    resident_bytes_ -= block.bytes;
    arena_.let_go(*block.segment);
  }
  try {
    arena_.remove({block.segment, block.address}, block.bytes);
  } catch (const std::bad_alloc&) {
    // With no host memory to record the range as free, it stays out of use until its segment goes.
    return;
  }
}

void Pool::begin_use(Blocks blocks) {
  std::unique_lock lock(mutex_);
  // Otherwise a few busy threads could put a pause off for ever.
  gate_.wait(lock, [this] { return waiting_pauses_ == 0; });
  require_resident(blocks);
  ++users_;
}

void Pool::end_use() noexcept {
  const std::lock_guard lock(mutex_);
  if (--users_ == 0 && waiting_pauses_ > 0) gate_.notify_all();
}

std::unique_lock<std::mutex> Pool::lock_when_unused() {
  std::unique_lock lock(mutex_);
  ++waiting_pauses_;
  gate_.wait(lock, [this] { return users_ == 0; });
  if (--waiting_pauses_ == 0) gate_.notify_all();
  return lock;
}

void Pool::require_resident(Blocks blocks) {
  const auto any_is = [&](Residency residency) {
    return std::ranges::any_of(blocks, [&](Block* block) { return block->residency == residency; });
  };
  if (any_is(Residency::Discarded)) {
    fail(ErrorKind::Discarded,
         "this array's contents were discarded by pause(to='discard'); call resume() to get it "
         "back, filled with zeros");
  }
  if (!any_is(Residency::Paused)) return;
  // Operands may share a block.
  std::vector<Block*> distinct(blocks.begin(), blocks.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  resume_locked(distinct);
}

void Pool::begin_export(Block& block) {
  const std::lock_guard lock(mutex_);
  require_resident(std::array{&block});
  ++block.exports;
  block.was_shared = true;
}

void Pool::end_export(Block& block) noexcept {
  const std::lock_guard lock(mutex_);
  --block.exports;
}

size_t Pool::trim() {
  const std::lock_guard lock(mutex_);
  const size_t mapped_before = arena_.mapped_bytes();
  arena_.trim();
  return mapped_before - arena_.mapped_bytes();
}

void Pool::set_limit(std::optional<size_t> bytes) {
  const std::lock_guard lock(mutex_);
  arena_.set_limit(bytes);
}

void Pool::reset_peak() {
  const std::lock_guard lock(mutex_);
  peak_bytes_ = resident_bytes_;
}

void Pool::after_fork(bool in_child) {
  if (in_child) {
    users_ = 0;
    waiting_pauses_ = 0;
    std::construct_at(&gate_);  // destroying the old one would wait for its waiters
  }
  mutex_.unlock();
}

MemoryInfo Pool::info() {
  const MemoryCount count = backend_.pages().count();
  const std::lock_guard lock(mutex_);
  MemoryInfo info;
  info.resident_bytes = resident_bytes_;
  info.peak_bytes = peak_bytes_;
  info.cached_bytes = arena_.mapped_bytes() - resident_bytes_;
  info.limit_bytes = arena_.limit();
  info.free_bytes = count.free_bytes;
  info.total_bytes = count.total_bytes;
  for (const Block* block : blocks_) {
    if (block->residency != Residency::Resident) info.paused_bytes += block->bytes;
    if (block->residency == Residency::Paused) info.host_bytes += block->bytes;
    if (block->imported) {
      info.imported_bytes += block->bytes;
    } else if (block->exports > 0) {
      info.exported_bytes += block->bytes;
    }
  }
  return info;
}

}  // namespace gpuarr
