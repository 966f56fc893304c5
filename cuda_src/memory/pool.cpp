#include "memory/pool.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "backend/vendor/handles.hpp"
#include "core/error.hpp"
#include "memory/spill_file.hpp"

namespace gpuarr {
namespace {

std::atomic<bool> resumes_on_use = true;

Allocation allocation_of(const Block& block) {
  return {.id = reinterpret_cast<uint64_t>(&block),
          .bytes = block.bytes,
          .dtype = block.dtype,
          .shape = block.shape,
          .tag = block.tag,
          .owner = block.owner,
          .residency = block.residency,
          .is_on_disk = block.is_backed_by<DiskBackup>(),
          .is_exported = block.exports > 0};
}

}  // namespace

void set_resume_on_use(bool resumes) { resumes_on_use = resumes; }

void refuse_if_discarded(const Block& block) {
  if (block.residency == Residency::Discarded) {
    fail(ErrorKind::Discarded,
         "this array's contents were discarded by pause(to='discard'); call resume() to get it "
         "back, filled with zeros");
  }
}

void check_usable(const Block& block) {
  refuse_if_discarded(block);
  if (block.residency == Residency::Paused && !resumes_on_use) {
    fail(ErrorKind::Runtime, "this needs an array that is paused, and on_paused is 'raise' ",
         "(GPUARR_ON_PAUSED): call gpuarr.resume(",
         block.tag != nullptr ? concat('\'', *block.tag, '\'') : "", ") first");
  }
}

size_t total_bytes(Pool::Blocks blocks) {
  size_t bytes = 0;
  for (const Block* block : blocks) bytes += block->bytes;
  return bytes;
}

Pool::Pool(Device device, Backend& backend)
    : device_(device),
      backend_(backend),
      arena_(device, backend),
      stream_order_(backend.streams()) {}

void Pool::allocate(Block& block, size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  // So that listing the block cannot fail.
  if (blocks_.size() == blocks_.capacity()) blocks_.reserve(2 * blocks_.size() + 1);
  while (!arena_.place(block, bytes, current_stream(device_))) {
    const size_t needed = arena_.segment_bytes_for(bytes);
    if (!spill_for(needed)) fail_for_lack_of(needed);
  }
  list(block);
  add_resident(bytes);
  claim_for_current_stream(block);
  // The segment's own stream now follows all that was freed, so following that one will do.
  block.segment->of_freed_blocks = block.uses.writes;
}

void Pool::adopt(Block& block, std::byte* address, size_t bytes, StreamHandle lender) {
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  list(block);
  block.owner = Owner::Foreign;
  block.address = address;
  block.bytes = bytes;
  block.was_shared = true;
  if (lender > kDefaultStream) stream_order_.activate();
  claim_for_current_stream(block);
  block.uses.lender = lender;
}

void Pool::claim_for_current_stream(Block& block) {
  if (!has_streams()) return;
  const StreamId stream = current_stream(device_);
  stream_order_.before_use(stream, block.uses, /*writes=*/true);
  stream_order_.after_use(stream, block.uses, /*writes=*/true);
}

StreamId Pool::acquire_stream() {
  const std::lock_guard lock(mutex_);
  return stream_order_.acquire();
}

void Pool::release_stream(StreamId stream) noexcept {
  const std::lock_guard lock(mutex_);
  stream_order_.release(stream);
}

Pool::BlockList Pool::select(Selection selection) const {
  BlockList selected;
  std::ranges::copy_if(blocks_, std::back_inserter(selected),
                       [&](const Block* block) { return selects(selection, block->tag); });
  return selected;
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
  try {
    // Nothing orders another library's streams with ours.
    if (block.was_shared || (block.owner == Owner::Borrower && has_streams()))
      backend_.synchronize();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Then no more work can be queued either, so reusing the range is harmless.
  }
  const std::lock_guard lock(mutex_);
  blocks_[block.slot] = blocks_.back();
  blocks_[block.slot]->slot = block.slot;
  blocks_.pop_back();
  if (block.owner == Owner::Foreign) return;
  if (block.residency == Residency::Resident) {
    resident_bytes_ -= block.bytes;
    arena_.let_go(*block.segment);
  } else {
    --absent_blocks_;
    // Other backups go with the block, once the lock has been let go.
    if (block.is_backed_by<InPlace>()) set_backup(block, {});
  }
  try {
    arena_.remove(block);
  } catch (const std::bad_alloc&) {
    // With no host memory to record the range as free, it stays out of use until its segment goes.
    return;
  }
}

void Pool::free_scratch(Block& block, StreamId stream) noexcept {
  if (has_streams()) {
    const std::lock_guard lock(mutex_);
    stream_order_.after_use(stream, block.uses, /*writes=*/true);
  }
  free(block);
}

void Pool::clear(Block& block) noexcept {
  free(block);
  block.bytes = 0;
  block.segment = nullptr;
  block.backup = {};
  block.residency = Residency::Resident;
}

void Pool::begin_use(Blocks blocks, size_t written, StreamId stream) {
  std::unique_lock lock(mutex_);
  // Otherwise a few busy threads could put a pause off for ever.
  gate_.wait(lock, [this] { return waiting_pauses_ == 0; });
  require_resident(blocks);
  for (size_t i = 0; has_streams() && i < blocks.size(); ++i) {
    stream_order_.before_use(stream, blocks[i]->uses, i + written >= blocks.size());
  }
  Pins::add(blocks, 1);
  ++users_;
}

void Pool::end_use(Blocks blocks, size_t written, StreamId stream) noexcept {
  const std::lock_guard lock(mutex_);
  for (size_t i = 0; has_streams() && i < blocks.size(); ++i) {
    stream_order_.after_use(stream, blocks[i]->uses, i + written >= blocks.size());
  }
  Pins::add(blocks, -1);
  if (--users_ == 0 && waiting_pauses_ > 0) gate_.notify_all();
}

void Pool::touch(Blocks blocks) {
  const std::lock_guard lock(mutex_);
  for (const Block* block : blocks) {
    if (block->segment != nullptr) arena_.touch(*block->segment);
  }
}

std::unique_lock<std::mutex> Pool::lock_when_unused() {
  std::unique_lock lock(mutex_);
  ++waiting_pauses_;
  gate_.wait(lock, [this] { return users_ == 0; });
  if (--waiting_pauses_ == 0) gate_.notify_all();
  return lock;
}

void Pool::require_resident(Blocks blocks) {
  bool is_any_absent = false;
  for (const Block* block : blocks) {
    if (block->segment != nullptr) arena_.touch(*block->segment);
    if (block->residency == Residency::Resident) continue;
    refuse_if_discarded(*block);
    is_any_absent = true;
  }
  if (!is_any_absent) return;
  // Operands may share a block.
  BlockList distinct(blocks.begin(), blocks.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  resume_locked(distinct);
}

void Pool::begin_export(Block& block) {
  const std::lock_guard lock(mutex_);
  require_resident(std::array{&block});
  claim_for_current_stream(block);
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

void Pool::release_vendors() {
  if (!vendor::is_any_open()) return;
  backend_.use_vendors([](vendor::Handles& handles) { handles.release(); });
}

void Pool::set_limit(std::optional<size_t> bytes) {
  const std::lock_guard lock(mutex_);
  arena_.set_limit(bytes);
  if (is_all_resident()) capacity_.reset();
  if (capacity_ && bytes) capacity_ = std::min(*capacity_, *bytes);
  has_warned_of_spilling_ = false;
}

void Pool::reset_peak() {
  const std::lock_guard lock(mutex_);
  peak_bytes_ = resident_bytes_;
}

void Pool::after_fork(bool in_child) {
  if (in_child) {
    users_ = 0;
    waiting_pauses_ = 0;
    for (const Block* block : blocks_) {
      if (block->segment != nullptr) block->segment->pins = 0;
    }
    if (const auto file = spill_file_.lock()) file->after_fork_in_child();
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
    if (block->owner == Owner::Foreign) {
      info.imported_bytes += block->bytes;
    } else if (block->residency == Residency::Resident) {
      if (block->exports > 0 || block->owner == Owner::Borrower)
        info.exported_bytes += block->bytes;
    } else {
      info.paused_bytes += block->bytes;
      if (block->is_backed_by<DiskBackup>()) {
        info.disk_bytes += block->bytes;
      } else if (!block->is_backed_by<std::monostate>()) {
        info.host_bytes += block->bytes;
      }
    }
  }
  return info;
}

Allocation Pool::describe(const Block& block) {
  const std::lock_guard lock(mutex_);
  return allocation_of(block);
}

std::vector<Allocation> Pool::describe_all() {
  const std::lock_guard lock(mutex_);
  std::vector<Allocation> allocations;
  allocations.reserve(blocks_.size());
  for (const Block* block : blocks_) allocations.push_back(allocation_of(*block));
  return allocations;
}

}  // namespace gpuarr
