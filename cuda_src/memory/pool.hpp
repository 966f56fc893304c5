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

// Whether using a block that was paused on request resumes it. If not, that is an error.
void set_resume_on_use(bool resumes);

// For the tests, which stand in for a driver that has none.
void allow_host_pages(bool is_allowed);

// Refuses, as an operand of a call, a block that only an explicit resume may bring back.
void check_usable(const Block& block);
void refuse_if_discarded(const Block& block);

// While one lives, says whether this thread may get memory by pausing others; see Note [Spilling].
class SpillPermit {
 public:
  explicit SpillPermit(bool is_granted);
  SpillPermit(const SpillPermit&) = delete;
  SpillPermit& operator=(const SpillPermit&) = delete;
  ~SpillPermit();

  static bool is_granted();

 private:
  bool was_granted_;
};

// All of one device's memory. Every method is safe from any thread and may wait, so call them
// without the GIL. None runs Python code.
class Pool {
 public:
  using Blocks = std::span<Block* const>;

  Pool(Device device, Backend& backend);

  Device device() const { return device_; }
  Backend& backend() const { return backend_; }

  // `block` must stay where it is until it is freed, which is valid in any state.
  void allocate(Block& block, size_t bytes);
  // `lender` is as in UseRecord.
  void adopt(Block& block, std::byte* address, size_t bytes, StreamHandle lender);
  void free(Block& block) noexcept;
  // Frees the block, and leaves it ready to be allocated again.
  void clear(Block& block) noexcept;

  // Resumes the blocks, all or none. Until `end_use` they are not spilled, and every pause waits.
  // The use is on `stream`, and writes to the last `written` of the blocks.
  void begin_use(Blocks blocks, size_t written, StreamId stream);
  void end_use(Blocks blocks, size_t written, StreamId stream) noexcept;
  // Frees a block that was allocated during a use on `stream`.
  void free_scratch(Block& block, StreamId stream) noexcept;
  void wait_until_unused() { lock_when_unused(); }
  // Makes the blocks the last to be spilled.
  void touch(Blocks blocks);

  // The block is resident afterwards, and from then on always has memory behind it. The current
  // stream follows all work on it.
  void begin_export(Block& block);
  void end_export(Block& block) noexcept;

  // These are idempotent, and change nothing if they fail; see Note [Pausing].
  PauseReport pause(Block& block, PauseTarget target);
  PauseReport pause(Selection selection, PauseTarget target);
  void resume(Block& block);
  void resume(Selection selection);
  // Spills all that can be, and empties the cache.
  PauseReport spill_all();
  // Spills what is beyond a limit that has been lowered, as far as that is possible.
  void spill_to_limit();

  // See StreamOrder.
  StreamId acquire_stream();
  void release_stream(StreamId stream) noexcept;
  StreamHandle handle_of(StreamId stream) const { return stream_order_.handle_of(stream); }
  bool has_streams() const { return stream_order_.is_active(); }

  bool is_all_resident() const { return absent_blocks_ == 0; }

  // Empties the cache, and returns the bytes given back.
  size_t trim();
  // Lets the vendors' libraries give back what they hold outside the pool. Never inside an Access.
  void release_vendors();
  void set_limit(std::optional<size_t> bytes);
  void reset_peak();
  MemoryInfo info();
  Allocation describe(const Block& block);
  std::vector<Allocation> describe_all();

  // A child inherits the lock and the counts of threads that it does not have.
  void before_fork() { mutex_.lock(); }
  void after_fork(bool in_child);

 private:
  using BlockList = std::vector<Block*>;

  // Keeps the blocks' segments from being spilled.
  class Pins {
   public:
    explicit Pins(Blocks blocks) : blocks_(blocks) { add(blocks_, 1); }
    Pins(const Pins&) = delete;
    Pins& operator=(const Pins&) = delete;
    ~Pins() { add(blocks_, -1); }

    static void add(Blocks blocks, int count) noexcept {
      for (const Block* block : blocks) {
        if (block->segment != nullptr) block->segment->pins += count;
      }
    }

   private:
    Blocks blocks_;
  };

  // The rest needs the lock.
  std::unique_lock<std::mutex> lock_when_unused();
  BlockList select(Selection selection) const;
  void list(Block& block);
  void add_resident(size_t bytes);
  void require_resident(Blocks blocks);
  void claim_for_current_stream(Block& block);

  // In pause.cpp.
  struct Departure;
  PauseReport pause_locked(Blocks blocks, PauseTarget target, Residency residency);
  Departure plan_departure(Blocks blocks, PauseTarget target);
  std::vector<DiskBackup> write_to_disk(Blocks blocks, const Progress& progress);
  void move_to_host_pages(const Departure& departure, Residency residency,
                          const Progress& progress);
  void copy_to_host(Blocks blocks, Residency residency, const Progress& progress);
  void evict(Block& block, Residency residency, Backup backup) noexcept;
  void set_backup(Block& block, Backup backup) noexcept;

  // In resume.cpp.
  BlockList take_beyond_capacity(BlockList& blocks) const;
  void resume_locked(Blocks blocks);
  bool try_to_resume(Blocks blocks);
  void restore(Blocks blocks, BlockList& held);
  void undo_holds(Blocks held);

  // In spill.cpp.
  bool spill_for(size_t bytes);
  struct Victims;
  Victims choose_victims(size_t bytes) const;
  void overflow(Blocks victims);
  PauseReport spill(Blocks blocks);
  [[noreturn]] void fail_for_lack_of(size_t bytes, const std::string& obstacle = {});

  Device device_;
  Backend& backend_;
  std::mutex mutex_;
  std::condition_variable gate_;
  size_t users_ = 0;
  size_t waiting_pauses_ = 0;
  Arena arena_;
  StreamOrder stream_order_;
  BlockList blocks_;  // all that are not empty
  std::atomic<size_t> absent_blocks_ = 0;
  size_t resident_bytes_ = 0;
  size_t peak_bytes_ = 0;
  std::weak_ptr<SpillFile> spill_file_;
  // What was mapped when memory last ran out, unless everything has fitted since.
  std::optional<size_t> capacity_;
  bool has_warned_of_spilling_ = false;  // since the limit was last set
};

size_t total_bytes(Pool::Blocks blocks);

}  // namespace gpuarr
