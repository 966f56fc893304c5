#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "memory/accounts.hpp"
#include "memory/arena.hpp"
#include "memory/block.hpp"

namespace gpuarr {

// All of one device's memory. Every method is safe from any thread and may wait, so call them
// without the GIL. None runs Python code.
class Pool {
 public:
  using Blocks = std::span<Block* const>;

  Pool(Device device, Backend& backend);

  Backend& backend() const { return backend_; }

  // `block` must stay where it is until it is freed, which is valid in any state.
  void allocate(Block& block, size_t bytes);
  void adopt(Block& block, std::byte* address, size_t bytes);
  void free(Block& block) noexcept;

  // Resumes the blocks, all or none, and holds off every pause until `end_use`.
  void begin_use(Blocks blocks);
  void end_use() noexcept;

  // An exported block is resident, and pausing skips it.
  void begin_export(Block& block);
  void end_export(Block& block) noexcept;

  // These are idempotent, and change nothing if memory runs out; see Note [Pausing]. Without a
  // block they act on the whole device.
  PauseReport pause(Block& block, PauseTarget target);
  PauseReport pause(PauseTarget target);
  void resume(Block& block);
  void resume();

  // Returns the bytes given back.
  size_t trim();
  void set_limit(std::optional<size_t> bytes);
  void reset_peak();
  MemoryInfo info();

  // A child inherits the lock and the counts of threads that it does not have.
  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  std::unique_lock<std::mutex> lock_when_unused();
  void list(Block& block);
  void add_resident(size_t bytes);
  void require_resident(Blocks blocks);

  // In pause.cpp.
  PauseReport pause_locked(Blocks blocks, PauseTarget target);
  void back_up(Blocks blocks);
  void evict(Block& block, Residency residency) noexcept;
  void resume_locked(Blocks blocks);

  Backend& backend_;
  std::mutex mutex_;
  std::condition_variable gate_;
  size_t users_ = 0;
  size_t waiting_pauses_ = 0;
  Arena arena_;
  std::vector<Block*> blocks_;  // all that are not empty
  size_t resident_bytes_ = 0;
  size_t peak_bytes_ = 0;
};

}  // namespace gpuarr
