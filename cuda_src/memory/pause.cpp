// Note [Pausing]
// Each block is resident, paused or discarded on its own, and a segment is mapped for as long as
// one of its blocks is resident. Addresses stay reserved throughout, so views survive.
//
// Whatever can fail for lack of memory is done before the first block changes state. Mapping and
// unmapping cost by the piece, so they run on the calling thread while others copy.

#include <array>

#include "backend/host_pages.hpp"
#include "core/error.hpp"
#include "memory/pool.hpp"

namespace gpuarr {
namespace {

void require_host_room(size_t bytes) {
  if (const auto room = HostPages::room(); room && bytes > *room) {
    fail(ErrorKind::OutOfMemory, "out of host memory: pausing needs ", format_bytes(bytes),
         " for the copies, and the host has ", format_bytes(*room),
         " left. Nothing was paused. Pause fewer arrays, or use to='discard' for those that can "
         "go.");
  }
}

}  // namespace

PauseReport Pool::pause(Block& block, PauseTarget target) {
  if (block.bytes == 0) return {};
  const auto lock = lock_when_unused();
  return pause_locked(std::array{&block}, target);
}

PauseReport Pool::pause(PauseTarget target) {
  const auto lock = lock_when_unused();
  const size_t mapped_before = arena_.mapped_bytes();
  PauseReport report = pause_locked(blocks_, target);
  arena_.trim();
  report.freed_bytes = mapped_before - arena_.mapped_bytes();
  return report;
}

PauseReport Pool::pause_locked(Blocks blocks, PauseTarget target) {
  PauseReport report;
  std::vector<Block*> leaving;
  for (Block* block : blocks) {
    if (block->imported) {
      report.imported_bytes += block->bytes;
    } else if (block->exports > 0) {
      report.exported_bytes += block->bytes;
    } else if (block->residency == Residency::Resident ||
               (block->residency == Residency::Paused && target == PauseTarget::Discard)) {
      leaving.push_back(block);
      report.paused_bytes += block->bytes;
    }
  }
  if (leaving.empty()) return report;

  const size_t mapped_before = arena_.mapped_bytes();
  backend_.synchronize();
  if (target == PauseTarget::Host) {
    require_host_room(report.paused_bytes);
    back_up(leaving);
  } else {
    for (Block* block : leaving) {
      block->backup = {};
      evict(*block, Residency::Discarded);
    }
  }
  report.freed_bytes = mapped_before - arena_.mapped_bytes();
  return report;
}

void Pool::back_up(Blocks blocks) {
  std::vector<HostBuffer> backups;
  std::vector<CopyRange> ranges;
  for (const Block* block : blocks) {
    ranges.push_back({block->address, backups.emplace_back(block->bytes).data(), block->bytes});
  }
  CopyHooks hooks;
  hooks.after = [&](size_t index) {
    blocks[index]->backup = std::move(backups[index]);
    evict(*blocks[index], Residency::Paused);
  };
  backend_.copy(Direction::ToHost, ranges, hooks);
}

void Pool::evict(Block& block, Residency residency) noexcept {
  if (block.residency.exchange(residency) != Residency::Resident) return;
  resident_bytes_ -= block.bytes;
  arena_.let_go(*block.segment);
  arena_.unmap_if_idle(*block.segment);
}

void Pool::resume(Block& block) {
  const std::lock_guard lock(mutex_);
  resume_locked(std::array{&block});
}

void Pool::resume() {
  const std::lock_guard lock(mutex_);
  resume_locked(blocks_);
}

void Pool::resume_locked(Blocks blocks) {
  std::vector<Block*> discarded;
  std::vector<Block*> paused;
  std::vector<CopyRange> ranges;
  for (Block* block : blocks) {
    if (block->residency == Residency::Discarded) discarded.push_back(block);
    if (block->residency == Residency::Paused) {
      paused.push_back(block);
      ranges.push_back({block->address, block->backup.data(), block->bytes});
    }
  }

  std::vector<Block*> held;
  held.reserve(discarded.size() + paused.size());
  const auto hold = [&](Block* block) {
    arena_.hold(*block->segment);
    held.push_back(block);
  };
  try {
    for (Block* block : discarded) {
      hold(block);
      backend_.zero(block->address, block->bytes);
    }
    CopyHooks hooks;
    hooks.before = [&](size_t index) { hold(paused[index]); };
    if (!ranges.empty()) backend_.copy(Direction::ToDevice, ranges, hooks);
  } catch (...) {
    // The backups are intact, so giving the memory back undoes everything.
    for (Block* block : held) arena_.let_go(*block->segment);
    arena_.trim();
    throw;
  }

  for (Block* block : held) {
    block->backup = {};
    block->residency = Residency::Resident;
    add_resident(block->bytes);
  }
}

}  // namespace gpuarr
