// Bringing blocks back, all or none; see Note [Pausing].

#include <algorithm>
#include <array>
#include <functional>
#include <unordered_set>

#include "core/error.hpp"
#include "core/progress.hpp"
#include "core/trace.hpp"
#include "memory/pool.hpp"

namespace gpuarr {
namespace {

size_t bytes_to_map(Pool::Blocks blocks) {
  std::unordered_set<const Segment*> counted;
  size_t bytes = 0;
  for (const Block* block : blocks) {
    if (block->is_resident() || block->segment->backing == Backing::Device) continue;
    if (counted.insert(block->segment).second) bytes += block->segment->bytes;
  }
  return bytes;
}

// Thrown through a copy, to stop it.
struct NoRoom : std::exception {};

}  // namespace

void Pool::resume(Block& block) {
  const std::lock_guard lock(mutex_);
  resume_locked(std::array{&block});
}

void Pool::resume(Selection selection) {
  const std::lock_guard lock(mutex_);
  BlockList required = select(selection);
  const BlockList optional = take_beyond_capacity(required);
  resume_locked(required);
  for (Block* block : optional) {
    if (!block->is_resident()) block->residency = Residency::Spilled;
  }
  for (Block* block : optional) {
    if (!try_to_resume(std::array{block})) return;
  }
  if (is_all_resident()) capacity_.reset();
}

// A program that has overflowed cannot have everything at once. This leaves in `blocks` as much of
// the most recently used as has fitted before, and whatever cannot wait to be used.
Pool::BlockList Pool::take_beyond_capacity(BlockList& blocks) const {
  BlockList rest;
  if (!capacity_) return rest;
  const auto can_wait = [](const Block* block) {
    return block->owner == Owner::Array && !block->is_backed_by<InPlace>() && block->exports == 0;
  };
  std::ranges::sort(blocks, std::greater(), [&](const Block* block) {
    return can_wait(block) ? block->segment->last_used : UINT64_MAX;
  });
  std::unordered_set<const Segment*> counted;
  size_t bytes = 0;
  std::erase_if(blocks, [&](Block* block) {
    if (block->segment != nullptr && counted.insert(block->segment).second) {
      bytes += block->segment->bytes;
    }
    const bool is_beyond = bytes > *capacity_ && can_wait(block);
    if (is_beyond) rest.push_back(block);
    return is_beyond;
  });
  return rest;
}

// No block may be listed twice.
void Pool::resume_locked(Blocks blocks) {
  const Pins pins(blocks);
  while (!try_to_resume(blocks)) {
    const size_t needed = bytes_to_map(blocks);
    if (!spill_for(needed)) fail_for_lack_of(needed);
  }
}

// False if there is no room.
bool Pool::try_to_resume(Blocks blocks) {
  BlockList absent(blocks.begin(), blocks.end());
  std::erase_if(absent, std::mem_fn(&Block::is_resident));
  if (absent.empty()) return true;

  // Finding out by trying would take the last of the card from its other users.
  if (const size_t needed = bytes_to_map(absent); needed > 0 && arena_.shortfall(needed) > 0) {
    arena_.trim();
    if (arena_.shortfall(bytes_to_map(absent)) > 0) return false;
  }

  BlockList held;
  held.reserve(absent.size());
  std::vector<HostBuffer> spent;
  spent.reserve(absent.size());
  try {
    restore(absent, held);
  } catch (const NoRoom&) {
    undo_holds(held);
    return false;
  } catch (...) {
    undo_holds(held);
    throw;
  }

  bool is_any_seen = false;
  for (Block* block : absent) {
    const bool is_blank =
        block->residency == Residency::Discarded || block->is_backed_by<std::monostate>();
    if (auto* buffer = std::get_if<HostBuffer>(&block->backup)) spent.push_back(std::move(*buffer));
    set_backup(*block, {});
    block->residency = Residency::Resident;
    --absent_blocks_;
    add_resident(block->bytes);
    if (is_blank) backend_.zero(block->address, block->bytes);
    is_any_seen |= block->exports > 0 || block->owner == Owner::Borrower;
  }
  HostBuffer::drop_pages(spent);
  // Nothing orders another library's streams after this one, nor our own others.
  if (is_any_seen || has_streams()) backend_.synchronize();
  return true;
}

// Lists in `held` each block whose segment it has held. The backups stay as they are.
void Pool::restore(Blocks blocks, BlockList& held) {
  const TraceRange range("resume");
  BlockList from_host;
  BlockList others;
  size_t copied_bytes = 0;
  for (Block* block : blocks) {
    (block->is_backed_by<HostBuffer>() ? from_host : others).push_back(block);
    if (!block->is_backed_by<std::monostate>()) copied_bytes += block->bytes;
  }
  const Progress progress("Resuming", copied_bytes);
  const auto hold = [&](Block* block) {
    if (!arena_.hold(*block->segment)) throw NoRoom();
    held.push_back(block);
  };

  // Those in place come last, since their moves are the costliest to undo.
  std::ranges::partition(others, std::not_fn(&Block::is_backed_by<InPlace>));
  for (Block* block : others) {
    hold(block);
    if (block->is_backed_by<InPlace>()) progress.advance(block->bytes);
  }

  std::vector<CopyRange> ranges;
  for (const Block* block : from_host) {
    ranges.push_back({block->address, std::get<HostBuffer>(block->backup).data(), block->bytes});
  }
  CopyHooks hooks;
  hooks.progress = &progress;
  hooks.before = [&](size_t index) { hold(from_host[index]); };
  if (!ranges.empty()) backend_.copy(Direction::ToDevice, ranges, hooks);
  for (const Block* block : others) {
    if (const auto* saved = std::get_if<DiskBackup>(&block->backup)) {
      saved->restore(backend_, block->address, progress);
    }
  }
}

// The backups are intact, so giving the memory back undoes everything.
void Pool::undo_holds(Blocks held) {
  for (const Block* block : held) arena_.let_go(*block->segment);
  arena_.trim();
  for (const Block* block : held) {
    Segment& segment = *block->segment;
    if (segment.resident_blocks == 0 && segment.backing == Backing::Device) {
      // If the host has no room either, the segment is as safe where it is.
      std::ignore = arena_.move_to_host(segment);
    }
  }
}

}  // namespace gpuarr
